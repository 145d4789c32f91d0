"""Updating the weights: a rate for each part of the network, and a full-precision copy of the encoder."""

import re
from typing import Any

import torch

from relatum.models.joint.network import Network
from relatum.models.joint.recipe import Recipe

POSITION_BOOST = 15
LARGEST_GRADIENT = 5.0


class Optimiser:
    """AdamW, warming up and then slowing to nothing.

    The encoder computes in `dtype` until `finish`. Its steps are too small for bf16, so they go to a copy.
    """

    def __init__(self, network: Network, recipe: Recipe, steps: int, dtype: torch.dtype) -> None:
        self.network, encoder = network, network.spans.encoder
        self.exact = {name: weights.detach() for name, weights in encoder.named_parameters()}
        depths = {name: _depth(name) for name in self.exact}
        top = max(depths.values())
        lowest = int(top * recipe.frozen_share)
        rate = recipe.encoder_rate * (384 / encoder.config.hidden_size) ** 1.5
        groups: list[dict[str, Any]] = [
            {"params": [], "lr": rate * recipe.lowest_rate_share ** (1 - depth / max(top, 1))}
            for depth in range(top + 1)
        ]
        self.copies: list[tuple[torch.Tensor, torch.Tensor]] = []
        for name, working in encoder.to(dtype).named_parameters():
            if depths[name] < lowest:
                working.requires_grad_(False)
            elif working.requires_grad:
                groups[depths[name]]["params"].append(self.exact[name])
                self.copies.append((working, self.exact[name]))
        positions = network.pairs.position_weights()
        apart = {*positions, *encoder.parameters()}
        groups.append({"params": [w for w in network.parameters() if w not in apart], "lr": recipe.head_rate})
        groups.append({"params": positions, "lr": recipe.head_rate * POSITION_BOOST})
        self.weights = [weights for group in groups for weights in group["params"]]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        warm_up = max(1, steps // 10)
        self.rates = torch.optim.lr_scheduler.LambdaLR(
            self.adam, lambda step: min((step + 1) / warm_up, (steps - step) / max(1, steps - warm_up))
        )

    @torch.no_grad()
    def step(self) -> None:
        for working, exact in self.copies:
            exact.grad = None if working.grad is None else working.grad.float()
        self.update()
        self.rates.step()
        for working, exact in self.copies:
            working.copy_(exact)

    def update(self) -> None:
        """Move the weights that have a gradient, at the present rates. This is all that the pair network needs."""
        torch.nn.utils.clip_grad_norm_(self.weights, LARGEST_GRADIENT, foreach=True)
        self.adam.step()
        self.adam.zero_grad()
        self.network.zero_grad()

    def finish(self) -> None:
        self.network.spans.encoder.float().load_state_dict(self.exact, strict=False)


def _depth(name: str) -> int:
    """The number of the layer that holds these weights, from 1; 0 for the embeddings."""
    found = re.search(r"layers?\.(\d+)", name)
    return int(found[1]) + 1 if found else 0
