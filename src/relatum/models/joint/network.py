"""The network that reads words and scores spans, and the whole that it makes with the pair network.

A mask is given only in training. Exported graphs get batches that need none.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from relatum.models.joint.layers import PAIR_WORD, table, take
from relatum.models.joint.pair_network import PairScorer
from relatum.models.joint.settings import Labels, Settings
from relatum.models.passages.cutting import JOINED_STOP

WORD, SPAN = 256, 128


class Network(nn.Module):
    def __init__(self, encoder: Any, labels: Labels, settings: Settings) -> None:
        super().__init__()
        self.spans = SpanScorer(encoder, len(settings.span_classes), settings.span_width)
        self.pairs = PairScorer(labels, len(settings.statuses))


class SpanScorer(nn.Module):
    def __init__(self, encoder: Any, classes: int, width: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.word = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * encoder.config.hidden_size, WORD))
        self.shape = table(JOINED_STOP + 1, WORD)
        self.for_pairs = PairWords(encoder.config.hidden_size, encoder.get_input_embeddings().embedding_dim)
        self.neighbours = nn.ModuleList(Neighbours(distance) for distance in (1, 2))
        self.norm = nn.LayerNorm(WORD)
        self.dropout = nn.Dropout(0.2)
        self.start, self.end = nn.Linear(WORD, SPAN), nn.Linear(WORD, SPAN)
        self.width = table(width, SPAN)
        self.classify = nn.Linear(SPAN, classes)
        self.classify.bias.data[0] = 6  # most spans are nothing

    def forward(
        self, vectors: Tensor, first: Tensor, last: Tensor, shapes: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Word states for the pair network, and logits by [passage, first word, width - 1, class]."""
        states = self.encoder(inputs_embeds=vectors.to(self.encoder.dtype), attention_mask=mask).last_hidden_state
        read, written = (torch.cat([take(each, first), take(each, last)], -1) for each in (states.float(), vectors))
        words = self.word(read) + self.shape(shapes)
        for layer in self.neighbours:
            words = layer(words, (shapes > 0)[..., None].float())
        words = self.norm(words)
        starts, ends = (layer(self.dropout(words)) for layer in (self.start, self.end))
        width = self.width.num_embeddings
        reached = torch.arange(words.shape[1], device=words.device)[:, None] + torch.arange(width, device=words.device)
        ends = functional.pad(ends, (0, 0, 0, width)).index_select(1, reached.flatten())
        spans = starts[:, :, None] + ends.reshape(words.shape[0], -1, width, SPAN) + self.width.weight
        return self.for_pairs(read, written, shapes), self.classify(functional.gelu(spans))


class PairWords(nn.Module):
    """Learning to find entities makes all other words alike, so the pair network also gets each word as written."""

    def __init__(self, state_size: int, vector_size: int) -> None:
        super().__init__()
        self.read = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * state_size, PAIR_WORD))
        self.written = nn.Sequential(
            nn.LayerNorm(2 * vector_size, elementwise_affine=False), nn.Linear(2 * vector_size, PAIR_WORD)
        )
        self.shape = table(JOINED_STOP + 1, PAIR_WORD)
        self.norm = nn.LayerNorm(PAIR_WORD)

    def forward(self, read: Tensor, written: Tensor, shapes: Tensor) -> Tensor:
        return self.norm(self.read(read) + self.written(written) + self.shape(shapes))


class Neighbours(nn.Module):
    """Mixes each word with the one before and the one after: the work of an LSTM, in int8 and in parallel."""

    def __init__(self, distance: int) -> None:
        super().__init__()
        self.distance = distance
        self.norm = nn.LayerNorm(WORD)
        self.mix = nn.Sequential(nn.Linear(3 * WORD, WORD), nn.GELU(), nn.Dropout(0.1), nn.Linear(WORD, WORD))

    def forward(self, words: Tensor, real: Tensor) -> Tensor:
        own = self.norm(words) * real
        wide = functional.pad(own, (0, 0, self.distance, self.distance))
        return words + self.mix(torch.cat([wide[:, : -2 * self.distance], own, wide[:, 2 * self.distance :]], -1))
