"""Dropout that is cheap on a CPU, where drawing a number for every value takes a fifth of a training step."""

import torch
from torch import Tensor, nn

STRIP = 1 << 20


class StripDropout(nn.Module):
    """Takes each mask from a random place in one long strip, which is drawn once."""

    p = 0.0  # transformers reads this to drop attention weights itself, the slow way

    def __init__(self, rate: float, strips: dict[tuple[float, torch.dtype], Tensor]) -> None:
        super().__init__()
        self.rate, self.strips = rate, strips

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        key, count = (self.rate, values.dtype), values.numel()
        if key not in self.strips or len(self.strips[key]) < count + STRIP:
            self.strips[key] = nn.functional.dropout(values.new_ones(2 * count + STRIP), self.rate)
        start = int(torch.randint(STRIP, ()))
        return values * self.strips[key][start : start + count].view(values.shape)


def use_strip_dropout(network: nn.Module) -> None:
    strips: dict[tuple[float, torch.dtype], Tensor] = {}
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Dropout):
                setattr(parent, name, StripDropout(child.p, strips))
