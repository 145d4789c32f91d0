"""The one training loop of the published systems.

An example's `excluded` field marks the classes that its labels rule out. The loss is the negative log of the
probability left on the others: cross-entropy where one class is left, and nothing where nobody looked.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from relatum.errors import ModelError
from relatum.models.encoder.devices import is_fast_at_bf16
from relatum.models.published.features import Batch, Example, collate
from relatum.progress import track

NEGATIVES_PER_POSITIVE = 2
EASY_LOSS = 0.02  # added to a negative's last loss, so that easy ones are still drawn now and then
WORDS_PER_PREDICTION = 4096
HAS_BF16 = is_fast_at_bf16(torch.device("cpu"))


class Output(NamedTuple):
    log_probabilities: Tensor
    penalty: Tensor | float = 0.0


@dataclass(frozen=True)
class Recipe:
    epochs: int
    batch_size: int
    rate: float
    fewest_steps: int  # a few sentences get more epochs, up to this many steps
    own_rates: dict[str, float] = field(default_factory=dict)  # by the start of a parameter's name


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Fix torch's initial weights and dropout, and leave the process's random state as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def train(
    network: nn.Module,
    examples: Sequence[Example],
    recipe: Recipe,
    seed: int,
    negative: np.ndarray | None = None,
    validate: Callable[[], float] | None = None,
) -> None:
    """Fit the network. Where `negative` examples abound, each epoch draws some of them, the hard ones first.

    With `validate`, the best of the epochs in the second half is kept.
    """
    random = np.random.default_rng(seed)
    negative = np.zeros(len(examples), bool) if negative is None else negative
    positives, negatives = np.flatnonzero(~negative), np.flatnonzero(negative)
    drawn = min(len(negatives), max(NEGATIVES_PER_POSITIVE * len(positives), 4 * recipe.batch_size))
    steps_per_epoch = math.ceil((len(positives) + drawn) / recipe.batch_size)
    epochs = max(recipe.epochs, math.ceil(recipe.fewest_steps / steps_per_epoch))
    optimiser, schedule = _optimiser(network, recipe, epochs * steps_per_epoch)
    lengths = np.array([example["length"] for example in examples])
    last_losses = np.full(len(examples), 0.5)
    best_score, best_weights = -math.inf, None
    for epoch in track(range(epochs), "Training"):
        network.train()
        # The largest of the weights over exponential draws are a weighted sample without replacement.
        urgency = (last_losses[negatives].clip(max=1) + EASY_LOSS) / random.exponential(size=len(negatives))
        chosen = np.concatenate([positives, negatives[np.argsort(-urgency)[:drawn]]])
        for rows in _batches(chosen, lengths, steps_per_epoch, random):
            last_losses[rows] = _step(network, collate([examples[row] for row in rows]), optimiser)
            schedule.step()
        network.eval()
        if validate and epoch in np.linspace(epochs // 2, epochs - 1, 6, dtype=int):
            score = validate()
            if score >= best_score:
                best_score, best_weights = score, {name: w.clone() for name, w in network.state_dict().items()}
    if best_weights:
        network.load_state_dict(best_weights)


def probabilities(network: Callable[[Batch], Output], examples: Sequence[Example]) -> list[np.ndarray]:
    """The network's output for each example, computed in batches of similar length."""
    order = sorted(range(len(examples)), key=lambda row: -int(examples[row]["length"]))
    results: dict[int, np.ndarray] = {}
    while len(results) < len(order):
        size = max(WORDS_PER_PREDICTION // int(examples[order[len(results)]]["length"]), 1)
        rows = order[len(results) : len(results) + size]
        with torch.inference_mode():
            output = network(collate([examples[row] for row in rows]))
        results.update(zip(rows, output.log_probabilities.exp().numpy(), strict=True))
    return [results[row] for row in range(len(examples))]


def _step(network: nn.Module, batch: Batch, optimiser: torch.optim.Optimizer) -> np.ndarray:
    with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BF16):
        output = network(batch)
    losses = -output.log_probabilities.masked_fill(batch["excluded"], -torch.inf).logsumexp(-1)
    losses = losses.view(len(losses), -1).sum(1)
    optimiser.zero_grad()
    (losses.mean() + output.penalty).backward()
    if not nn.utils.clip_grad_norm_(network.parameters(), 5).isfinite():
        raise ModelError("Training diverged. Train again with another --seed.")
    optimiser.step()
    return losses.detach().numpy()


def _batches(rows: np.ndarray, lengths: np.ndarray, count: int, random: np.random.Generator) -> list[np.ndarray]:
    """Batches of roughly equal length, in random order."""
    batches = np.array_split(rows[np.argsort(lengths[rows] * random.uniform(0.85, 1.15, len(rows)))], count)
    return [batches[number] for number in random.permutation(count)]


def _optimiser(
    network: nn.Module, recipe: Recipe, steps: int
) -> tuple[torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler]:
    by_rate: dict[float, list[nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        rate = next((rate for start, rate in recipe.own_rates.items() if name.startswith(start)), recipe.rate)
        by_rate.setdefault(rate, []).append(parameter)
    groups = [{"params": group, "lr": rate} for rate, group in by_rate.items()]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.15, fused=True)

    def share(step: int) -> float:
        """Warm up for a twentieth of the steps, and fall to zero over the second half."""
        return min(20 * (step + 1) / steps, 1, 2 * (steps - step) / steps)

    return optimiser, torch.optim.lr_scheduler.LambdaLR(optimiser, share)
