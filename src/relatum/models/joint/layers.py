"""Small pieces that both networks use."""

import torch
from torch import Tensor, nn
from torch.nn import functional

PAIR_WORD = 128  # the size of the word states that pass from the span network to the pair network


def table(rows: int, size: int, spread: float = 0.2) -> nn.Embedding:
    embedding = nn.Embedding(rows, size)
    nn.init.normal_(embedding.weight, std=spread)
    return embedding


def take(states: Tensor, positions: Tensor) -> Tensor:
    """states[b, positions[b, i]], in a form whose gradient is the same from run to run."""
    rows = positions + torch.arange(states.shape[0], device=states.device)[:, None] * states.shape[1]
    return functional.embedding(rows, states.flatten(0, 1))
