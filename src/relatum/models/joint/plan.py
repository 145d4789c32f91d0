"""Reading a model's settings off its training data, so that users have nothing to tune."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np

from relatum.document import ASSERTED, STATUSES, Document, JudgedStretch, Span
from relatum.models.encoder.vocabulary import Vocabulary
from relatum.models.joint.settings import Overlap, Settings
from relatum.models.passages.cutting import SPACED_SIGN, Reading, join_sentences
from relatum.models.passages.excerpts import Excerpt, extent
from relatum.progress import log
from relatum.schema import Schema
from relatum.text.sentences import split_sentences
from relatum.text.words import split_words

CROSSING_SHARE = 0.1  # with fewer relations across sentences, hardly any is learned, and windows halve the speed
SHORTEST_WINDOW, LONGEST_WINDOW = 64, 256
NARROWEST_SPAN, WIDEST_SPAN = 8, 64
COMMON_OVERLAP_SHARE = 0.03
RARE_OVERLAP_SCORE = 0.9


def plan_reading(documents: Sequence[Document], vocabulary: Vocabulary, positions: int) -> Reading:
    """Sentence by sentence, unless relations cross sentences; in windows like the passages trained on."""

    def length(text: str, span: Span) -> int:
        return sum(len(vocabulary.subwords(text[a:b])) for a, b in split_words(text, *span))

    reaches, crossing, longest_sentence = [], 0, 0
    for document in documents:
        text = document.text
        sentences = join_sentences(split_sentences(text), ((e.start, e.end) for e in document.entities or []))
        starts = [start for start, _ in sentences]
        longest_sentence = max([longest_sentence, *(length(text, sentence) for sentence in sentences)])
        for start, end in (extent(document, r.head, r.tail) for r in document.relations or []):
            crossing += bisect_right(starts, start) != bisect_right(starts, end - 1)
            reaches.append(length(text, (start, min(end, start + 20 * LONGEST_WINDOW))))
    across = crossing > CROSSING_SHARE * len(reaches)
    if crossing and not across:
        log.info(
            "%d of %d relations run across sentences. That is too few to learn from, so the model looks within each.",
            crossing,
            len(reaches),
        )
    wanted = 3 * int(np.quantile(reaches, 0.9)) if across else longest_sentence * 5 // 4
    window = min(max(wanted, SHORTEST_WINDOW), LONGEST_WINDOW, positions * 7 // 8 - 4)  # room for padding
    tokenised = sum(bool(SPACED_SIGN.search(document.text)) for document in documents) > len(documents) / 2
    return Reading(window, window // 3, across, tokenised, recased=True)


def plan_settings(excerpts: Sequence[Excerpt], schema: Schema, encoder: str, layers: int, reading: Reading) -> Settings:
    """What the labels show to be possible: span widths, overlaps, gaps, shared pairs and statuses."""
    documents = [excerpt.document for excerpt in excerpts]
    kinds, links = schema.entity_names, schema.relation_names
    entities = [entity for d in documents for entity in d.entities or []]
    relations = [relation for d in documents for relation in d.relations or []]
    labelled = [item for excerpt in excerpts for item in span_kinds(excerpt, kinds).items()]
    widest = np.quantile([end - first for (first, end), _ in labelled] or [1], 0.998, method="higher")
    statuses = {ASSERTED, *(relation.status for relation in relations)}
    judgements = (judgement for d in documents for judgement in d.judgements())
    return Settings(
        encoder=encoder,
        layers=layers,
        reading=reading,
        span_width=int(np.clip(widest, NARROWEST_SPAN, WIDEST_SPAN)),
        span_classes=[list(found) for found in sorted({(), *(tuple(sorted(found)) for _, found in labelled)})],
        overlaps=_overlaps(documents, kinds),
        discontinuous=sorted({kinds.index(entity.label) for entity in entities if len(entity.spans) > 1}),
        reflexive=sorted({links.index(relation.label) for relation in relations if relation.head == relation.tail}),
        companions=_companions(documents, links),
        statuses=[status for status in STATUSES if status in statuses],
        finds_entities=any(isinstance(j, JudgedStretch) and j.entity_types != () for j in judgements),
    )


def span_kinds(excerpt: Excerpt, names: list[str]) -> dict[Span, set[int]]:
    """The kinds of each labelled range of words. `names` are the schema's entity types."""
    kinds: dict[Span, set[int]] = defaultdict(set)
    for entity in excerpt.document.entities or []:
        for piece in excerpt.passage.pieces(entity.spans):
            kinds[piece].add(names.index(entity.label) if len(entity.spans) == 1 else len(names))
    return kinds


def _overlaps(documents: Sequence[Document], names: list[str]) -> list[Overlap]:
    """An overlap that the data hardly has is more often a doubt about one entity's edges."""
    mentions: Counter[int] = Counter()
    seen: Counter[tuple[int, int, bool]] = Counter()
    for document in documents:
        plain = [(e.spans[0], names.index(e.label)) for e in document.entities or [] if len(e.spans) == 1]
        mentions.update(kind for _, kind in plain)
        for (a, a_kind), (b, b_kind) in permutations(plain, 2):
            if a != b and a[0] < b[1] and b[0] < a[1] and a[1] - a[0] >= b[1] - b[0]:
                seen[a_kind, b_kind, a[0] <= b[0] and b[1] <= a[1]] += 1
    return [
        Overlap(
            a, b, nested, 0 if count >= COMMON_OVERLAP_SHARE * min(mentions[a], mentions[b]) else RARE_OVERLAP_SCORE
        )
        for (a, b, nested), count in sorted(seen.items())
    ]


def _companions(documents: Sequence[Document], names: list[str]) -> list[list[int]]:
    by_pair: dict[tuple[int, int, int], set[int]] = defaultdict(set)
    for number, document in enumerate(documents):
        for relation in document.relations or []:
            by_pair[number, relation.head, relation.tail].add(names.index(relation.label))
            if relation.symmetric:
                by_pair[number, relation.tail, relation.head].add(names.index(relation.label))
    return [list(two) for two in sorted({two for links in by_pair.values() for two in combinations(sorted(links), 2)})]
