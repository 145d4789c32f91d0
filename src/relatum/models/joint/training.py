"""The training loop: batches and the loss."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
import torch
from torch.nn import functional

from relatum.errors import ModelError
from relatum.models.base import TrainOptions
from relatum.models.encoder.devices import is_fast_at_bf16, training_device
from relatum.models.encoder.vocabulary import Vocabulary
from relatum.models.joint.augmentation import Augmenter
from relatum.models.joint.dropout import use_strip_dropout
from relatum.models.joint.examples import Example
from relatum.models.joint.network import Network
from relatum.models.joint.optimiser import Optimiser
from relatum.models.joint.recipe import Recipe
from relatum.models.passages.cutting import padded
from relatum.progress import has_bars, log, track

FEWEST_EPOCHS, FEWEST_STEPS, SHORTEST_EPOCH = 2, 240, 8
HEAVIEST_LINKS = 4
SAMPLE_BATCHES = 16
MOST_REPLAYS = 3  # steps of the pair network alone, after each step of the whole
REPLAYED_BATCHES = 100  # older word states no longer match the encoder


@dataclass(frozen=True)
class ReadBatch:
    """A batch once the encoder has read it."""

    examples: list[Example]
    words: torch.Tensor
    real_words: torch.Tensor


def expect_rare_links(network: Network, examples: Sequence[Example]) -> None:
    """Start each link at its odds in the data. Otherwise the first steps go to flattening every pair alike."""
    targets = [target for example in examples for target in example.pairs]
    if targets:
        linked = sum(np.count_nonzero(target.status, axis=(0, 1)) for target in targets)
        known = sum(np.count_nonzero(target.known, axis=(0, 1)) for target in targets)
        network.pairs.link.bias.data[:] = torch.tensor(np.log((linked + 1) / (known + 20)))


def train_network(
    network: Network, examples: Sequence[Example], vocabulary: Vocabulary, recipe: Recipe, options: TrainOptions
) -> None:
    """Fit the network in place, and leave it on the CPU."""
    rng = np.random.default_rng(options.seed)
    batches = _schedule(examples, recipe, options.epochs, rng)
    augmenter = Augmenter(examples, vocabulary, rng)
    link_weight = _link_weight(examples)
    device = training_device(options.device)
    bf16 = is_fast_at_bf16(device)
    log.info(
        "Training on %d passages: %d steps, %s, %s.", len(examples), len(batches), device, "bf16" if bf16 else "fp32"
    )
    use_strip_dropout(network)
    network.to(device).train()
    optimiser = Optimiser(network, recipe, len(batches), torch.bfloat16 if bf16 else torch.float32)
    epochs = sum(map(len, batches)) // len(examples)
    replays = min(max(recipe.pair_epochs // epochs - 1, 0), MOST_REPLAYS)
    recent: deque[ReadBatch] = deque(maxlen=REPLAYED_BATCHES)
    for step, batch in enumerate(track(batches, "Training"), 1):
        if step % max(1, len(batches) // 10) == 0 and not has_bars():
            log.info("Training: step %d of %d.", step, len(batches))
        read, span_loss = _read(network, batch, _span_inputs(batch, augmenter, recipe), device)
        _backward(span_loss + link_weight * _pair_loss(network, read), recipe)
        optimiser.step()
        if replays and any(example.pairs for example in batch):
            recent.append(replace(read, words=read.words.detach()))
            for number in rng.integers(len(recent), size=replays):
                _backward(link_weight * _pair_loss(network, recent[number]), recipe)
                optimiser.update()
    optimiser.finish()
    network.cpu().eval()


def run_sample(network: Network, examples: Sequence[Example], vocabulary: Vocabulary, recipe: Recipe) -> None:
    """Pass some training batches through the network on the CPU, without learning from them."""
    rng = np.random.default_rng(0)
    augmenter = Augmenter(examples, vocabulary, rng)
    with torch.no_grad():
        for batch in _schedule(examples, recipe, 1, rng)[:SAMPLE_BATCHES]:
            read, _ = _read(network, batch, _span_inputs(batch, augmenter, recipe), torch.device("cpu"))
            _pair_loss(network, read)


def _schedule(
    examples: Sequence[Example], recipe: Recipe, epochs: int | None, rng: np.random.Generator
) -> list[list[Example]]:
    """Every batch of the run. Its length depends on the data alone, not on the machine's speed."""
    lengths = np.array([len(example.passage.encoded.ids) for example in examples])
    size = min(recipe.batch_subwords, max(lengths.sum() // SHORTEST_EPOCH, 64))
    if epochs is None:
        affordable = min(recipe.most_epochs, round(recipe.subwords / lengths.sum()))
        epochs = max(affordable, FEWEST_EPOCHS, ceil(FEWEST_STEPS / ceil(lengths.sum() / size)))
    return [[examples[i] for i in batch] for _ in range(epochs) for batch in _epoch(lengths, size, rng)]


def _epoch(lengths: np.ndarray, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Batches of passages of nearly one length, in random order."""
    rounded = np.array([_rounded_up(length) for length in lengths.tolist()])
    waiting, batches = np.argsort(rng.random(len(lengths)) - rounded), []
    while len(waiting):
        count = max(1, round(size / rounded[waiting[0]]))
        batches.append(waiting[:count])
        waiting = waiting[count:]
    return (batches[number] for number in rng.permutation(len(batches)))


def _rounded_up(length: int) -> int:
    """Batches come in few shapes, because each new one makes the bf16 library compile its kernels again."""
    step = max(2, 2 ** (length.bit_length() - 4))
    return ceil(length / step) * step


def _span_inputs(batch: list[Example], augmenter: Augmenter, recipe: Recipe) -> list[np.ndarray]:
    length = _rounded_up(max(len(example.passage.encoded.ids) for example in batch))
    varied = (augmenter.vary(example, length, recipe.swapped_share, recipe.masked_share) for example in batch)
    encoded, shapes = zip(*varied, strict=True)
    return [
        augmenter.vocabulary.vectors(padded([passage.ids for passage in encoded], [length])),
        padded([passage.first for passage in encoded]),
        padded([passage.last for passage in encoded]),
        padded(shapes),
        padded([np.ones_like(passage.ids) for passage in encoded], [length]),
    ]


def _read(
    network: Network, batch: list[Example], inputs: list[np.ndarray], device: torch.device
) -> tuple[ReadBatch, torch.Tensor]:
    """The words' states, and the loss on spans."""
    vectors, first, last, shapes, mask = (torch.from_numpy(array).to(device) for array in inputs)
    words, spans = network.spans(vectors, first, last, shapes, mask)
    # A span should be in one of the classes that are not ruled out, whichever that is.
    ruled_out = torch.from_numpy(padded([example.ruled_out for example in batch])).to(device)
    loss = (spans.logsumexp(-1) - spans.masked_fill(ruled_out, -1e4).logsumexp(-1)).sum()
    return ReadBatch(batch, words, shapes > 0), loss


def _pair_loss(network: Network, read: ReadBatch) -> torch.Tensor:
    device = read.words.device

    def stacked(arrays: list[np.ndarray]) -> torch.Tensor:
        return torch.from_numpy(padded(arrays)).to(device)

    rows = [row for row, example in enumerate(read.examples) for _ in example.pairs]
    if not rows:
        return read.words.new_zeros(())
    targets = [target for example in read.examples for target in example.pairs]
    mentions = {name: stacked([target.mentions[name] for target in targets]) for name in targets[0].mentions}
    chosen, length = torch.tensor(rows, device=device), mentions["members"].shape[-1]
    words, real_words = read.words.index_select(0, chosen)[:, :length], read.real_words[chosen, :length]
    links, statuses = network.pairs(words, **mentions, mask=real_words)
    known, status = stacked([target.known for target in targets]), stacked([target.status for target in targets])
    linked = known & (status > 0)
    link_loss = functional.binary_cross_entropy_with_logits(links, linked.float(), known.float(), reduction="sum")
    return link_loss + functional.cross_entropy(statuses[linked], status[linked].long() - 1, reduction="sum")


def _backward(loss: torch.Tensor, recipe: Recipe) -> None:
    if not loss.isfinite():
        raise ModelError("Training diverged: the loss is no longer finite. Try another --seed or --encoder.")
    (loss * 20 / recipe.batch_subwords).backward()


def _link_weight(examples: Sequence[Example]) -> int:
    """Where entities far outnumber relations, they would otherwise be all that the encoder learns."""
    links = sum(int(np.count_nonzero(targets.status)) for example in examples for targets in example.pairs)
    return min(max(sum(len(example.names) for example in examples) // max(links, 1), 1), HEAVIEST_LINKS)
