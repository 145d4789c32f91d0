"""The metric of the eHealth-KD 2019 challenge (Piad-Morffis et al. 2019)."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from relatum.document import Document, Entity
from relatum.schema import label_key
from relatum.scoring.items import Coverage, prepare
from relatum.scoring.scores import Mark, Score, Scores

SAME_AS = "same-as"


def _overlap(one: Entity, other: Entity) -> bool:
    return any(start < stop and begin < end for start, end in one.spans for begin, stop in other.spans)


# Entities are matched in three passes, each with the points that it gives: correct, incorrect, partial.
PASSES: tuple[tuple[Callable[[Entity, Entity], bool], float], ...] = (
    (lambda one, other: one.spans == other.spans and one.label == other.label, 1),
    (lambda one, other: one.spans == other.spans, 0),
    (_overlap, 0.5),
)


def ehealth_scores(gold: Sequence[Document], predicted: Sequence[Document]) -> Scores:
    """Scenario 1 is `overall`, scenario 2 `entities` and scenario 3 `relations`."""
    # The challenge skips a sentence with no gold entity, whether or not anybody read it.
    comparison = prepare([d if d.entities else replace(d, entities=None, judged=None) for d in gold], predicted)
    entities: list[Mark] = []
    relations: list[Mark] = []
    for number, (truth, answer) in enumerate(comparison.pairs):
        judged = Coverage(truth)
        marks, matches = _match_entities(number, truth, answer, judged)
        entities += marks
        relations += _match_relations(number, truth, answer, judged, matches)
    return Scores(Score(entities), Score(relations), len(comparison.pairs), comparison.skipped)


def _match_entities(
    number: int, truth: Document, answer: Document, judged: Coverage
) -> tuple[list[Mark], dict[int, int]]:
    """The marks, and the gold position of each predicted entity that earned points."""
    free = dict(enumerate(truth.entities or []))
    unmatched = {n: e for n, e in enumerate(answer.entities or []) if judged.has_entity(e.label, e.spans)}
    marks = [Mark(number, entity.label, 0, 0, 1) for entity in free.values()]
    matches = {}
    for fits, points in PASSES:
        for position, entity in list(unmatched.items()):
            match = next((n for n, candidate in free.items() if fits(entity, candidate)), None)
            if match is None:
                continue
            # A partial match may have another type: it counts under the gold one.
            marks.append(Mark(number, free[match].label if points else entity.label, points, 1, 0))
            del free[match], unmatched[position]
            if points:
                matches[position] = match
    return marks + [Mark(number, entity.label, 0, 1, 0) for entity in unmatched.values()], matches


def _match_relations(
    number: int, truth: Document, answer: Document, judged: Coverage, matches: dict[int, int]
) -> list[Mark]:
    gold = {(r.label, r.head, r.tail) for r in truth.relations or []}
    group = list(range(len(truth.entities or [])))  # equal for entities that `same-as` joins
    for label, head, tail in gold:
        if label_key(label) == SAME_AS:
            group = [group[head] if member == group[tail] else member for member in group]
    wanted = Counter((label, group[head], group[tail]) for label, head, tail in gold)
    marks = [Mark(number, label, 0, 0, 1) for label, _, _ in gold]
    spans = [entity.spans for entity in answer.entities or []]
    for label, head, tail in {(r.label, r.head, r.tail) for r in answer.relations or []}:
        if head in matches and tail in matches and wanted[key := (label, group[matches[head]], group[matches[tail]])]:
            wanted[key] -= 1
            marks.append(Mark(number, label, 1, 1, 0))
        elif judged.has_relation(label, spans[head], spans[tail]):
            marks.append(Mark(number, label, 0, 1, 0))
    return marks
