"""The recurrent layers and pooling that the networks share. Padding never changes a result."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def present(lengths: Tensor, padded: Tensor) -> Tensor:
    """Which positions of a padded batch hold a word."""
    return torch.arange(padded.shape[1]) < lengths[:, None]


def reverse(values: Tensor, lengths: Tensor) -> Tensor:
    """Each sequence from its end to its start, with the padding still after it."""
    count, longest, _ = values.shape
    order = (lengths[:, None] - 1 - torch.arange(longest)) % longest + longest * torch.arange(count)[:, None]
    return values.flatten(0, 1).index_select(0, order.flatten()).view_as(values)


def max_pool(values: Tensor, chosen: Tensor) -> Tensor:
    return values.masked_fill(~chosen[..., None], -torch.inf).max(1).values


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """As torch's own, which spends as long drawing its mask on a CPU as an LSTM does on its input."""
    if not training:
        return values
    count = values.numel()
    random_bytes = torch.empty(count // 8 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.uint8)
    dropped = round(256 * rate)
    kept = (random_bytes[:count] >= dropped).view(values.shape).to(values.dtype)
    return values * kept.mul_(256 / (256 - dropped))


class BiLSTM(nn.Module):
    """Two one-way LSTMs. Unlike a packed bidirectional one, they run in the CPU's fused kernel."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(inputs, units, batch_first=True)
        self.backwards = nn.LSTM(inputs, units, batch_first=True)

    def forward(self, values: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        return self.forwards(values)[0], reverse(self.backwards(reverse(values, lengths))[0], lengths)


class ReluBiLSTM(nn.Module):
    """A BiLSTM with ReLU in place of tanh, and a dropout mask on its state that holds for a whole sentence."""

    def __init__(self, inputs: int, units: int, recurrent_dropout: float) -> None:
        super().__init__()
        self.units, self.recurrent_dropout = units, recurrent_dropout
        self.project = nn.Linear(inputs, 2 * 4 * units)
        self.recur = nn.Parameter(torch.stack([nn.init.orthogonal_(torch.empty(units, 4 * units)) for _ in range(2)]))

    def forward(self, values: Tensor, lengths: Tensor) -> Tensor:
        forwards, backwards = self.project(values).float().chunk(2, -1)
        steps = torch.stack([forwards, reverse(backwards, lengths)]).unbind(2)  # both directions step together
        state = cell = torch.zeros(2, len(values), self.units)
        kept = functional.dropout(torch.ones_like(state), self.recurrent_dropout, self.training)
        states = []
        with torch.autocast("cpu", enabled=False):  # these products are too small to gain from bf16
            for step in steps:
                gates, candidate = torch.baddbmm(step, state * kept, self.recur).split(3 * self.units, -1)
                write, keep, show = gates.sigmoid().chunk(3, -1)
                cell = torch.addcmul(keep * cell, write, candidate.relu())
                state = show * cell  # the cell is never negative, so a ReLU on it would change nothing
                states.append(state)
        forwards, backwards = torch.stack(states, 2)
        return torch.cat([forwards, reverse(backwards, lengths)], -1)
