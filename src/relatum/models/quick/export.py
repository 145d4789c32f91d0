"""Turning a Hugging Face encoder into the graph that the quick learner reads. The only part that needs torch."""

from pathlib import Path

import torch

from relatum.models.encoder.export import export_graph, quantise
from relatum.models.encoder.pretrained import load_encoder


class Frozen(torch.nn.Module):
    """For one passage: the states of three layers, and the attention of every head."""

    def __init__(self, encoder: torch.nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, vectors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        result = self.encoder(inputs_embeds=vectors, output_hidden_states=True, output_attentions=True)
        depth = len(result.attentions)
        states = [result.hidden_states[round(depth * share)] for share in (1 / 2, 2 / 3, 1)]
        return torch.cat(states), torch.cat(result.attentions, 1)[0]


def export_encoder(name: str, folder: Path) -> bytes:
    """Save the vocabulary in the folder, and return the int8 graph."""
    encoder, vocabulary = load_encoder(name, attn_implementation="eager")
    vocabulary.save(folder)
    sample = {"vectors": torch.zeros(1, 7, vocabulary.table.shape[1])}
    return quantise(export_graph(Frozen(encoder), sample, ["states", "attention"]))
