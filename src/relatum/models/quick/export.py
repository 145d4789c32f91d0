"""Turning a Hugging Face encoder into the graphs that the quick learner reads. The only part that needs torch."""

from pathlib import Path

import onnx
import torch
from onnx.utils import Extractor

from relatum.models.encoder.export import export_graph, quantise
from relatum.models.encoder.pretrained import load_encoder


class Frozen(torch.nn.Module):
    """For one passage: two layers' states, the attention below them, the upper of the two alone, and the last layer."""

    def __init__(self, encoder: torch.nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, vectors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        result = self.encoder(inputs_embeds=vectors, output_hidden_states=True, output_attentions=True)
        middle, upper = (round(len(result.attentions) * share) for share in (1 / 2, 2 / 3))
        states, attention = result.hidden_states, torch.cat(result.attentions[:upper], 1)[0]
        return torch.cat([states[middle], states[upper]]), attention, states[upper], states[-1]


def export_encoder(name: str, folder: Path) -> tuple[bytes, bytes]:
    """Save the vocabulary in the folder, and return the int8 graphs of the encoder's lower part and of its top."""
    encoder, vocabulary = load_encoder(name, attn_implementation="eager")
    vocabulary.save(folder)
    sample = {"vectors": torch.zeros(1, 7, vocabulary.table.shape[1])}
    graph = export_graph(Frozen(encoder), sample, ["states", "attention", "upper", "last"])
    whole = Extractor(onnx.load_from_string(graph))
    lower = whole.extract_model(["vectors"], ["states", "attention"])
    top = whole.extract_model(["vectors", "upper"], ["last"])
    return quantise(lower.SerializeToString()), quantise(top.SerializeToString())
