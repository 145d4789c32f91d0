"""Between documents and formats in which a record is one pair of entities in its sentence."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, permutations
from typing import Any

from relatum.document import UNTYPED, Document, Entity, JudgedPair, JudgedStretch, Relation, Spans
from relatum.formats.export import Export
from relatum.formats.tokens import safe_cuts
from relatum.schema import label_key

LONGEST_UNCUT = 600  # characters; each record repeats its text, so a longer document is cut into sentences
MOST_ENTITIES_PAIRED = 30


@dataclass
class Gathered:
    """The pairs of one sentence, on their way to being one document."""

    text: str
    id: str | None
    meta: dict[str, Any] = field(default_factory=dict)
    entities: list[Entity] = field(default_factory=list)
    positions: dict[Spans, dict[str, int]] = field(default_factory=dict)  # by spans, then by type
    relations: dict[Relation, None] = field(default_factory=dict)
    judged: dict[JudgedPair, None] = field(default_factory=dict)

    def add(self, document: Document) -> None:
        new = [self._position(entity) for entity in document.entities or []]
        for relation in document.relations or []:
            self.relations[replace(relation, head=new[relation.head], tail=new[relation.tail])] = None
        for pair in document.judged or []:
            if isinstance(pair, JudgedPair):
                self.judged[replace(pair, head=new[pair.head], tail=new[pair.tail])] = None

    def document(self) -> Document:
        if not self.positions:
            return Document(self.text, self.id, self.meta)
        relations = list(self.relations) if self.judged else None
        return Document(self.text, self.id, self.meta, self.entities, relations, list(self.judged))

    def _position(self, entity: Entity) -> int:
        """A type that is typed again in another case, or left out in some rows, makes no second mention."""
        known, kind = self.positions.setdefault(entity.spans, {}), label_key(entity.label)
        if known and kind == label_key(UNTYPED):
            return next(iter(known.values()))
        if kind not in known:
            known[kind] = known.pop(label_key(UNTYPED), len(self.entities))
            self.entities[known[kind] : known[kind] + 1] = [entity]
        return known[kind]


def gather(documents: Iterable[Document]) -> Iterator[Document]:
    """Join consecutive records of one sentence, so that none of them denies what the next one states."""
    sentence = None
    for document in documents:
        if sentence is None or sentence.text != document.text:
            if sentence:
                yield sentence.document()
            sentence = Gathered(document.text, document.id)
        sentence.add(document)
    if sentence:
        yield sentence.document()


Pairs = dict[tuple[int, int], list[Relation]]  # an empty list for an ordered pair known to have no relation


def passages(document: Document, export: Export, all_checked_pairs: bool) -> Iterator[tuple[Document, Pairs]]:
    """The document, or its sentences if it is long, each with its entities and its judged pairs.

    `all_checked_pairs` adds the unrelated pairs inside a stretch that was checked as a whole.
    """
    entities = document.entities or []
    starts = [0, *(safe_cuts(document) if entities and len(document.text) > LONGEST_UNCUT else [])]
    export.lose("repeats the text for each pair: cut {} long document(s) into sentences", len(starts) > 1)
    home = [bisect_right(starts, entity.start) - 1 for entity in entities]
    members: dict[int, list[int]] = defaultdict(list)
    for position, passage in enumerate(home):
        members[passage].append(position)
    pairs: dict[int, Pairs] = defaultdict(dict)
    for relation in document.relations or []:
        pairs[home[relation.head]].setdefault((relation.head, relation.tail), []).append(relation)
    mirrored = {(relation.tail, relation.head) for relation in document.relations or [] if relation.symmetric}
    for head, tail in _checked_pairs(document, members.values() if all_checked_pairs else [], export):
        if (head, tail) not in mirrored:
            pairs[home[head]].setdefault((head, tail), [])
    narrow = (j for j in document.judged or [] if isinstance(j, JudgedPair) and len(j.relation_types or ()) == 1)
    export.lose(
        "cannot say which relation was ruled out: {} pair(s) checked for only one will seem to have none at all",
        sum(pairs[home[j.head]].get((j.head, j.tail)) == [] for j in narrow),
    )
    for passage, (start, end) in enumerate(pairwise([*starts, len(document.text)])):
        new = {old: new for new, old in enumerate(members[passage])}
        moved = [replace(e, spans=((e.start - start, e.end - start),)) for e in map(entities.__getitem__, new)]
        renumbered = {(new[head], new[tail]): found for (head, tail), found in pairs[passage].items()}
        yield Document(document.text[start:end], document.id, entities=moved), renumbered


def paired_passages(document: Document, export: Export) -> Iterator[tuple[Document, Pairs]]:
    """The passages that have a judged pair, for formats that hold nothing else."""
    for passage, pairs in passages(document, export, all_checked_pairs=True):
        unpaired = len(passage.entities or []) - len({end for pair in pairs for end in pair})
        export.lose("holds checked pairs only: left out {} mention(s) in no such pair", unpaired)
        export.lose("holds checked pairs only: left out {} passage(s) without one", not pairs)
        if pairs:
            yield passage, pairs


def _checked_pairs(document: Document, groups: Iterable[list[int]], export: Export) -> Iterator[tuple[int, int]]:
    entities, judgements = document.entities or [], document.judgements()
    yield from ((j.head, j.tail) for j in judgements if isinstance(j, JudgedPair) and j.relation_types != ())
    stretches = [j.span for j in judgements if isinstance(j, JudgedStretch) and j.relation_types != ()]
    for positions in groups if stretches else []:
        if len(positions) > MOST_ENTITIES_PAIRED:
            export.lose(f"left out the unrelated pairs of {{}} passage(s) with over {MOST_ENTITIES_PAIRED} entities")
            continue
        for start, end in stretches:
            yield from permutations([p for p in positions if start <= entities[p].start and entities[p].end <= end], 2)
