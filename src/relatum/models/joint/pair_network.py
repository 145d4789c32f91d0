"""The network that scores every pair of a passage's entities. A mask is given only in training."""

import torch
from torch import Tensor, nn

from relatum.models.joint.layers import PAIR_WORD, table, take
from relatum.models.joint.settings import Labels

PAIR, KIND, PATH = 128, 64, 32
LOOKS, LOOK = 4, 32  # how many ways a pair looks at its passage, and the size of each view
FARTHEST_WORD, FARTHEST_ENTITY, WIDEST_GAP = 20, 8, 96  # longer distances all look the same
EXACT_GAP = 8  # wider gaps share a row, four rows for each doubling
# Names are the quickest thing to learn by heart. These make position and wording count for more from the start.
NAME_GAIN, CONTEXT_GAIN, POSITION_SPREAD = 0.5, 3, 0.6


class PairScorer(nn.Module):
    symmetry: Tensor

    def __init__(self, labels: Labels, statuses: int) -> None:
        super().__init__()
        self.kind = table(len(labels.kinds), KIND, spread=1)
        self.reader = Reader()
        self.dropout = nn.Dropout(0.2)
        self.roles = nn.Linear(3 * PAIR_WORD + KIND, 4 * PAIR + 2 * LOOKS * LOOK)
        self.position = Position()
        self.context = Context()
        self.triangles = nn.ModuleList(Triangle() for _ in range(2))
        self.finish = nn.Sequential(nn.LayerNorm(PAIR), nn.GELU(), nn.Dropout(0.1))
        self.link = nn.Linear(PAIR, max(len(labels.links), 1))
        # Being related at all, and words such as "former", mean the same for every relation: both have a shared part.
        self.any_link = nn.Linear(PAIR, 1, bias=False)
        self.any_status = nn.Linear(PAIR, statuses)
        self.link_status = nn.Linear(PAIR, self.link.out_features * statuses)
        symmetric = torch.tensor(labels.symmetric if labels.links else [False])
        self.register_buffer("symmetry", symmetric / 2, persistent=False)

    def forward(
        self, words: Tensor, members: Tensor, starts: Tensor, ends: Tensor, kinds: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Logits by [passage, head, tail, link], and by [passage, head, tail, link, status]."""
        members, kinds = members.float(), self.kind(kinds)
        sizes = members.sum(-1, keepdim=True)
        places = torch.arange(words.shape[1], device=words.device)
        # [passage, entity, word]: how far each word lies before (below 0) or after each entity.
        away = (places - ends[..., None]).clamp(min=0) + (places - starts[..., None]).clamp(max=0)
        edges = (members * (places == edge[..., None]) for edge in (starts, ends))
        words = self.reader(words, [members, *edges], kinds, mask)
        parts = [take(words, starts), take(words, ends), (members / sizes.clamp(min=1)) @ words, kinds]
        roles = self.roles(self.dropout(torch.cat(parts, -1)))
        head, tail, head_gate, tail_gate, queries = roles.split([PAIR] * 4 + [2 * LOOKS * LOOK], -1)
        pairs = NAME_GAIN * (head[:, :, None] + tail[:, None] + head_gate[:, :, None] * tail_gate[:, None])
        pairs = pairs + self.position(starts, ends) + CONTEXT_GAIN * self.context(words, queries, away, mask)
        real = None if mask is None else (sizes[:, :, None] * sizes[:, None] > 0)
        for layer in self.triangles:
            pairs = layer(pairs, real)
        pairs = self.finish(pairs)
        links = self.link(pairs) + self.any_link(pairs)
        statuses = self.link_status(pairs).unflatten(3, (self.link.out_features, self.any_status.out_features))
        statuses = statuses + self.any_status(pairs)[:, :, :, None]
        return (
            links + self.symmetry * (links.transpose(1, 2) - links),
            statuses + self.symmetry[:, None] * (statuses.transpose(1, 2) - statuses),
        )

    def position_weights(self) -> list[Tensor]:
        """Each of these is met by few pairs and has far to go, so they learn at a higher rate."""
        return [*self.position.parameters(), self.context.nearness.weight, self.context.between]


class Reader(nn.Module):
    """Reads the passage again in both directions, with its entities marked."""

    def __init__(self) -> None:
        super().__init__()
        self.marks = nn.Linear(3 * KIND, PAIR_WORD)
        self.lstm = nn.LSTM(PAIR_WORD, PAIR_WORD // 2, batch_first=True, bidirectional=True)

    def forward(self, words: Tensor, marked: list[Tensor], kinds: Tensor, mask: Tensor | None) -> Tensor:
        words = words + self.marks(torch.cat([where.transpose(1, 2) @ kinds for where in marked], -1))
        return words + CONTEXT_GAIN * self.lstm(words if mask is None else words * mask[..., None])[0]


class Position(nn.Module):
    """How many words, and how many entities, lie from head to tail."""

    gap_rows: Tensor

    def __init__(self) -> None:
        super().__init__()
        gaps = torch.arange(-WIDEST_GAP, WIDEST_GAP + 1)
        steps = gaps.abs().clamp(max=EXACT_GAP) + (4 * (gaps.abs() / EXACT_GAP).clamp(min=1).log2()).long()
        self.register_buffer("gap_rows", steps * gaps.sign() + steps.max(), persistent=False)
        self.gap = table(2 * int(steps.max()) + 1, PAIR, POSITION_SPREAD)
        self.order = table(2 * FARTHEST_ENTITY + 1, PAIR, POSITION_SPREAD)

    def forward(self, starts: Tensor, ends: Tensor) -> Tensor:
        ahead = (starts[:, None] - ends[:, :, None]).clamp(0, WIDEST_GAP)
        rank = torch.arange(starts.shape[1], device=starts.device)
        order = (rank - rank[:, None]).clamp(-FARTHEST_ENTITY, FARTHEST_ENTITY) + FARTHEST_ENTITY
        return self.gap(self.gap_rows[ahead - ahead.transpose(1, 2) + WIDEST_GAP]) + self.order(order)


class Context(nn.Module):
    """Lets each pair pick out the words that tie its two entities, such as the verb between them."""

    def __init__(self) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.1)
        self.keys, self.values = nn.Linear(PAIR_WORD, LOOKS * LOOK), nn.Linear(PAIR_WORD, LOOKS * LOOK)
        self.nearness = table(2 * FARTHEST_WORD + 1, 2 * LOOKS)
        self.between = nn.Parameter(torch.tensor([6.0, 3.0, 0.0, 0.0]))
        self.mix = nn.Linear(LOOKS * LOOK, PAIR)
        # At first two looks favour the words between the entities, one those by the head, one those by the tail.
        closeness = -torch.arange(-FARTHEST_WORD, FARTHEST_WORD + 1).abs().clamp(max=8) / 2
        self.nearness.weight.data[:, 2] += closeness
        self.nearness.weight.data[:, LOOKS + 3] += closeness

    def forward(self, words: Tensor, queries: Tensor, away: Tensor, mask: Tensor | None) -> Tensor:
        passages, entities, _ = away.shape
        words = self.dropout(words)
        keys, values = (f(words).reshape(passages, -1, LOOKS, LOOK).transpose(1, 2) for f in (self.keys, self.values))
        nearness = self.nearness(away.clamp(-FARTHEST_WORD, FARTHEST_WORD) + FARTHEST_WORD)
        queries = queries.reshape(passages, entities, 2 * LOOKS, LOOK).transpose(1, 2)
        interest = queries @ keys.repeat(1, 2, 1, 1).transpose(2, 3) * LOOK**-0.5 + nearness.permute(0, 3, 1, 2)
        side = away.sign().float()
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
