"""A labelled document cut into passages, each with the labels and judgements that fall inside it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from relatum.document import Document, JudgedMention, JudgedPair, JudgedStretch, Judgement, Relation, Span
from relatum.models.encoder.vocabulary import Vocabulary
from relatum.models.passages.cutting import Passage, Reading, SpanIndex, split_passages


@dataclass(frozen=True)
class Excerpt:
    """A passage and its labels as a document of their own. Offsets count from the passage's start."""

    passage: Passage
    document: Document


def extent(document: Document, head: int, tail: int) -> Span:
    """The characters from the first of two entities to the end of the last."""
    first, second = (document.entities or [])[head], (document.entities or [])[tail]
    return min(first.start, second.start), max(first.end, second.end)


def rows_by_pair(pairs: Iterable[tuple[int, int, int]]) -> dict[int, dict[tuple[int, int], list[int]]]:
    """By document and by (head, tail): the positions at which `score_pairs` was asked for it."""
    rows: dict[int, dict[tuple[int, int], list[int]]] = {}
    for row, (document, head, tail) in enumerate(pairs):
        rows.setdefault(document, {}).setdefault((head, tail), []).append(row)
    return rows


def given_spans(document: Document) -> list[Span]:
    """The entities and the pairs that were put to someone: no sentence ends inside these."""
    pairs = [extent(document, j.head, j.tail) for j in document.judged or [] if isinstance(j, JudgedPair)]
    return [(entity.start, entity.end) for entity in document.entities or []] + pairs


def split_excerpts(document: Document, vocabulary: Vocabulary, reading: Reading) -> Iterator[Excerpt]:
    """The passages about which something is known."""
    entities, judgements = document.entities or [], document.judgements()
    mentions = [j for j in judgements if isinstance(j, JudgedMention)]
    stretches = [j for j in judgements if isinstance(j, JudgedStretch)]
    stretch_spans = np.array([stretch.span for stretch in stretches]).reshape(-1, 2)
    entity_index = SpanIndex(document.text, [entity.spans for entity in entities])
    mention_index = SpanIndex(document.text, [mention.spans for mention in mentions])
    by_head: dict[int, list[Relation | JudgedPair]] = defaultdict(list)
    for link in [*(document.relations or []), *judgements]:
        if isinstance(link, Relation | JudgedPair):
            by_head[link.head].append(link)

    whole = given_spans(document)
    if not reading.across_sentences:
        whole += [extent(document, r.head, r.tail) for r in document.relations or []]
    for passage in split_passages(document.text, vocabulary, reading, whole):
        start, end = passage.span
        held = entity_index.inside(passage)
        place = {number: position for position, number in enumerate(held)}
        links = [replace(x, head=place[h], tail=place[x.tail]) for h in held for x in by_head[h] if x.tail in held]
        length = end - start
        moved = replace(passage, words=[(a - start, b - start) for a, b in passage.words], span=(0, length))
        judged: list[Judgement] = [link for link in links if isinstance(link, JudgedPair)]
        judged += [replace(mentions[n], spans=moved.offsets(p)) for n, p in mention_index.inside(passage).items()]
        for number in np.flatnonzero((stretch_spans[:, 0] < end) & (stretch_spans[:, 1] > start)):
            first, last = stretches[number].span
            judged.append(replace(stretches[number], span=(max(first - start, 0), min(last - start, length))))
        if held or judged:
            found = [replace(entities[number], spans=moved.offsets(pieces)) for number, pieces in held.items()]
            relations = [link for link in links if isinstance(link, Relation)]
            yield Excerpt(moved, Document(document.text[start:end], None, {}, found, relations, judged))
