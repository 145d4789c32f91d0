"""Dropping the feed-forward units of an encoder that its other units can stand in for.

They are two thirds of its work. Which ones are needed depends on the text, so the choice is made on the user's, and on
some invented news in French, Spanish and English, so that a model trained in one language still reads the others.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from relatum.errors import InputError
from relatum.models.encoder.runtime import same_shape_batches
from relatum.models.encoder.vocabulary import Vocabulary
from relatum.text.words import WORD

THREE_LANGUAGES = Path(__file__).with_name("three_languages.txt")
FEWEST_SUBWORDS = 5000  # of the user's: with fewer, training could not make up for what is lost
MOST_SUBWORDS = 16_000
RIDGE = 0.1  # of the units' mean variance


@torch.no_grad()
def narrow(encoder: Any, vocabulary: Vocabulary, passages: Sequence[np.ndarray], share: float) -> None:
    """Keep this share of each layer's units, in place. `passages` are subword ids, in random order."""
    lengths = np.cumsum([len(ids) for ids in passages])
    if share == 1 or lengths[-1] < FEWEST_SUBWORDS:
        return
    layers = [layer for layer in encoder.modules() if hasattr(layer, "intermediate")]
    if not layers:
        raise InputError("kept_share needs an encoder with BERT's layers. Leave it out for this one.")
    sentences = THREE_LANGUAGES.read_text(encoding="utf-8").splitlines()
    general = [vocabulary.encode(list(map(vocabulary.subwords, WORD.findall(text)))).ids for text in sentences]
    read = [*passages[: int(np.searchsorted(lengths, MOST_SUBWORDS)) + 1], *general]
    for layer, products in zip(layers, _products(encoder, layers, vocabulary, read), strict=True):
        _keep_units(layer.intermediate.dense, layer.output.dense, products, share)


def _products(encoder: Any, layers: list[Any], vocabulary: Vocabulary, passages: list[np.ndarray]) -> list[Tensor]:
    """For each layer, the sums over all tokens of each unit times each other. A last unit is always 1."""
    sums = [torch.zeros(2 * [layer.output.dense.in_features + 1]) for layer in layers]

    def add(total: Tensor, module: nn.Module, inputs: tuple[Tensor]) -> None:
        units = nn.functional.pad(inputs[0].flatten(0, 1), (0, 1), value=1)
        total.addmm_(units.T, units)

    with ExitStack() as hooks:
        for layer, total in zip(layers, sums, strict=True):
            hooks.enter_context(layer.output.dense.register_forward_pre_hook(partial(add, total)))
        for batch in same_shape_batches([ids.shape for ids in passages]):
            encoder.eval()(inputs_embeds=torch.from_numpy(vocabulary.vectors(np.stack([passages[n] for n in batch]))))
    return sums


def _keep_units(into: nn.Linear, out: nn.Linear, products: Tensor, share: float) -> None:
    """Keep the units that the rest could least replace, and refit the way out by least squares."""
    moments = products / products[-1, -1]
    mean = moments[-1, :-1]
    covariance = moments[:-1, :-1] - mean[:, None] * mean
    covariance += RIDGE * covariance.diag().mean() * torch.eye(len(mean))
    loss_if_dropped = out.weight.square().sum(0) / covariance.inverse().diag()
    kept = loss_if_dropped.topk(max(1, round(share * len(mean)))).indices
    weight = torch.linalg.solve(covariance[kept][:, kept], covariance[kept] @ out.weight.T).T.contiguous()
    out.bias.add_(out.weight @ mean - weight @ mean[kept])
    out.weight, into.weight, into.bias = map(nn.Parameter, (weight, into.weight[kept], into.bias[kept]))
