"""The two networks: one reads words and scores spans, the other scores pairs of entities.

Masks are given only in training. Exported graphs get batches that need none.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from relatum.models.joint.passages import SHAPES
from relatum.models.joint.settings import Labels, Settings

WORD, SPAN, PAIR = 256, 128, 128
LOOKS, LOOK = 4, 32  # how many ways a pair looks at its passage, and the size of each view
PATH = 32
FARTHEST_WORD, FARTHEST_ENTITY = 20, 8  # longer distances all look the same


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
        self.shape = _table(SHAPES, WORD)
        self.neighbours = nn.ModuleList(Neighbours(distance) for distance in (1, 2))
        self.norm = nn.LayerNorm(WORD)
        self.dropout = nn.Dropout(0.2)
        self.start, self.end = nn.Linear(WORD, SPAN), nn.Linear(WORD, SPAN)
        self.width = _table(width, SPAN)
        self.classify = nn.Linear(SPAN, classes)
        self.classify.bias.data[0] = 4  # most spans are nothing

    def forward(self, vectors: Tensor, first: Tensor, last: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
        return self.score(self.encoder(inputs_embeds=vectors).last_hidden_state, first, last, shapes)

    def score(self, states: Tensor, first: Tensor, last: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
        """Word states, and logits by [passage, first word, width - 1, class]."""
        words = self.word(torch.cat([_take(states, first), _take(states, last)], -1)) + self.shape(shapes)
        for layer in self.neighbours:
            words = layer(words, (shapes > 0)[..., None].float())
        words = self.norm(words)
        starts, ends = (layer(self.dropout(words)) for layer in (self.start, self.end))
        width = self.width.num_embeddings
        reached = torch.arange(words.shape[1], device=words.device)[:, None] + torch.arange(width, device=words.device)
        ends = functional.pad(ends, (0, 0, 0, width)).index_select(1, reached.flatten())
        spans = starts[:, :, None] + ends.reshape(words.shape[0], -1, width, SPAN) + self.width.weight
        return words, self.classify(functional.gelu(spans))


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


class PairScorer(nn.Module):
    symmetry: Tensor

    def __init__(self, labels: Labels, statuses: int) -> None:
        super().__init__()
        self.kind = _table(len(labels.kinds), 64, spread=1)
        self.dropout = nn.Dropout(0.2)
        self.roles = nn.Linear(3 * WORD + 64, 4 * PAIR + 2 * LOOKS * LOOK)
        self.distance, self.order = _table(2 * FARTHEST_WORD + 1, PAIR), _table(2 * FARTHEST_ENTITY + 1, PAIR)
        self.context = Context()
        self.triangles = nn.ModuleList(Triangle() for _ in range(2))
        self.finish = nn.Sequential(nn.LayerNorm(PAIR), nn.GELU(), nn.Dropout(0.1))
        self.link = nn.Linear(PAIR, max(len(labels.links), 1))
        nn.init.constant_(self.link.bias, -4)  # most pairs are nothing
        # Words such as "former" mean the same for every relation, so status has a shared part.
        self.any_status = nn.Linear(PAIR, statuses)
        self.link_status = nn.Linear(PAIR, self.link.out_features * statuses)
        symmetric = torch.tensor(labels.symmetric if labels.links else [False])
        self.register_buffer("symmetry", symmetric / 2, persistent=False)

    def forward(
        self, words: Tensor, members: Tensor, starts: Tensor, ends: Tensor, kinds: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Logits by [passage, head, tail, link], and by [passage, head, tail, link, status]."""
        members = members.float()
        sizes = members.sum(-1, keepdim=True)
        parts = [_take(words, starts), _take(words, ends), (members / sizes.clamp(min=1)) @ words, self.kind(kinds)]
        roles = self.roles(self.dropout(torch.cat(parts, -1)))
        head, tail, head_gate, tail_gate, queries = roles.split([PAIR] * 4 + [2 * LOOKS * LOOK], -1)
        rank = torch.arange(starts.shape[1], device=starts.device)[None]
        pairs = head[:, :, None] + tail[:, None] + head_gate[:, :, None] * tail_gate[:, None]
        pairs = pairs + self.distance(_offsets(starts, starts, FARTHEST_WORD))
        pairs = pairs + self.order(_offsets(rank, rank, FARTHEST_ENTITY))
        pairs = pairs + self.context(words, queries, starts, ends, mask)
        real = None if mask is None else (sizes[:, :, None] * sizes[:, None] > 0)
        for layer in self.triangles:
            pairs = layer(pairs, real)
        pairs = self.finish(pairs)
        links = self.link(pairs)
        statuses = self.link_status(pairs).unflatten(3, (self.link.out_features, self.any_status.out_features))
        statuses = statuses + self.any_status(pairs)[:, :, :, None]
        return (
            links + self.symmetry * (links.transpose(1, 2) - links),
            statuses + self.symmetry[:, None] * (statuses.transpose(1, 2) - statuses),
        )


class Context(nn.Module):
    """Lets each pair pick out the words that tie its two entities, such as the verb between them."""

    def __init__(self) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.1)
        self.keys, self.values = nn.Linear(WORD, LOOKS * LOOK), nn.Linear(WORD, LOOKS * LOOK)
        self.nearness = _table(2 * FARTHEST_WORD + 1, 2 * LOOKS)
        self.between = nn.Parameter(torch.tensor([6.0, 3.0, 0.0, 0.0]))
        self.mix = nn.Linear(LOOKS * LOOK, PAIR)
        # At first two looks favour the words between the entities, one those by the head, one those by the tail.
        closeness = -torch.arange(-FARTHEST_WORD, FARTHEST_WORD + 1).abs().clamp(max=8) / 2
        self.nearness.weight.data[:, 2] += closeness
        self.nearness.weight.data[:, LOOKS + 3] += closeness

    def forward(self, words: Tensor, queries: Tensor, starts: Tensor, ends: Tensor, mask: Tensor | None) -> Tensor:
        passages, entities = starts.shape
        words = self.dropout(words)
        keys, values = (f(words).reshape(passages, -1, LOOKS, LOOK).transpose(1, 2) for f in (self.keys, self.values))
        places = torch.arange(words.shape[1], device=words.device)
        after, before = (places - ends[..., None]).clamp(min=0), (places - starts[..., None]).clamp(max=0)
        nearness = self.nearness((after + before).clamp(-FARTHEST_WORD, FARTHEST_WORD) + FARTHEST_WORD)
        queries = queries.reshape(passages, entities, 2 * LOOKS, LOOK).transpose(1, 2)
        interest = queries @ keys.repeat(1, 2, 1, 1).transpose(2, 3) * LOOK**-0.5 + nearness.permute(0, 3, 1, 2)
        side = (after + before).sign().float()
        between = (-side[:, :, None] * side[:, None]).relu()
        scores = interest[:, :LOOKS, :, None] + interest[:, LOOKS:, None]  # [passage, look, head, tail, word]
        scores = scores + self.between[:, None, None, None] * between[:, None]
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None, None, None], -1e4)
        seen = scores.flatten(2, 3).softmax(-1) @ values
        return self.mix(seen.transpose(1, 2).reshape(passages, entities, entities, LOOKS * LOOK))


class Triangle(nn.Module):
    """Lets pair (i, j) see the pairs that share an entity with it."""

    def __init__(self) -> None:
        super().__init__()
        self.legs = nn.Sequential(nn.LayerNorm(PAIR), nn.Linear(PAIR, 6 * PATH))
        self.mix = nn.Sequential(nn.LayerNorm(3 * PATH), nn.Linear(3 * PATH, PAIR))
        self.feed = nn.Sequential(
            nn.LayerNorm(PAIR), nn.Linear(PAIR, PAIR), nn.GELU(), nn.Dropout(0.1), nn.Linear(PAIR, PAIR)
        )

    def forward(self, pairs: Tensor, real: Tensor | None) -> Tensor:
        legs = self.legs(pairs) if real is None else self.legs(pairs) * real
        a, b, c, d, e, f = legs.permute(0, 3, 1, 2).contiguous().split([PATH] * 6, 1)
        # Through a third entity k: the chain i→k→j, a shared tail i→k←j, and a shared head i←k→j.
        paths = torch.cat([a @ b, c @ d.transpose(2, 3), e.transpose(2, 3) @ f], 1)
        pairs = pairs + self.mix(paths.permute(0, 2, 3, 1))
        return pairs + self.feed(pairs)


def _table(rows: int, size: int, spread: float = 0.2) -> nn.Embedding:
    table = nn.Embedding(rows, size)
    nn.init.normal_(table.weight, std=spread)
    return table


def _take(states: Tensor, positions: Tensor) -> Tensor:
    """states[b, positions[b, i]], in a form whose gradient is the same from run to run."""
    rows = positions + torch.arange(states.shape[0], device=states.device)[:, None] * states.shape[1]
    return functional.embedding(rows, states.flatten(0, 1))


def _offsets(origins: Tensor, targets: Tensor, farthest: int) -> Tensor:
    return (targets[:, None] - origins[:, :, None]).clamp(-farthest, farthest) + farthest
