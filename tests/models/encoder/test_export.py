"""int8 graphs agree with the torch module that they came from, and give its weights back."""

import numpy as np
import pytest
import torch
from torch import nn

from relatum.models.encoder.export import export_graph, graph_weights, quantise, watching_inputs
from relatum.models.encoder.runtime import open_graph


class Block(nn.Module):
    """Two layers that share their input, one without a bias, and a third after a GELU."""

    def __init__(self):
        super().__init__()
        self.first, self.second, self.last = nn.Linear(96, 128), nn.Linear(96, 128, bias=False), nn.Linear(128, 64)

    def forward(self, rows):
        return self.last(nn.functional.gelu(self.first(rows) + self.second(rows)))


@pytest.mark.parametrize("watched", [False, True])
def test_int8_stays_close_even_with_one_huge_channel(watched):
    torch.manual_seed(0)
    block, (seen, new) = Block(), torch.randn(2, 4, 50, 96) * torch.tensor([12] + [1] * 95)
    with watching_inputs(block) as ranges:
        block(seen)
    graph = quantise(export_graph(block, {"rows": seen}, ["out"]), ranges if watched else None)
    session = open_graph(graph)
    (found,), expected = session.run(None, {"rows": new.numpy()}), block(new).detach().numpy()
    assert np.linalg.norm(found - expected) < 0.05 * np.linalg.norm(expected)
    assert np.array_equal(session.run(None, {"rows": new[2:3].numpy()})[0], found[2:3])
    stored = graph_weights(graph)
    for name, weights in block.named_parameters():
        assert (stored[name] - weights).norm() < 0.04 * weights.norm()
