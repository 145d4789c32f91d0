"""The official metric of SemEval-2010 task 8 (Hendrickx et al. 2010)."""

from collections.abc import Sequence

from relatum.document import Document, Spans
from relatum.schema import label_key
from relatum.scoring.items import Coverage, prepare
from relatum.scoring.scores import Mark, Score, Scores, compare
from relatum.scoring.strict import entity_marks

OTHER = "other"


def semeval_scores(gold: Sequence[Document], predicted: Sequence[Document]) -> Scores:
    """Macro F1 over the relation types, direction required, `Other` left out. Entity types play no part."""
    comparison = prepare(gold, predicted)
    entities: list[Mark] = []
    relations: list[Mark] = []
    for number, (truth, answer) in enumerate(comparison.pairs):
        judged = Coverage(truth)
        entities += entity_marks(number, truth, answer, judged)
        found = {item for item in _one_a_pair(answer) if judged.has_relation(*item, either_way=True)}
        relations += compare(number, _one_a_pair(truth), found)
    return Scores(Score(entities), Score(relations, is_macro=True), len(comparison.pairs), comparison.skipped)


def _one_a_pair(document: Document) -> set[tuple[str, Spans, Spans]]:
    """The task takes one answer for a pair, so the relation with the highest score stands for it."""
    spans = [entity.spans for entity in document.entities or []]
    best: dict[frozenset[Spans], tuple[str, Spans, Spans]] = {}
    for relation in sorted(document.relations or [], key=lambda relation: -(relation.score or 0)):
        head, tail = spans[relation.head], spans[relation.tail]
        best.setdefault(frozenset((head, tail)), (relation.label, head, tail))
    return {item for item in best.values() if label_key(item[0]) != OTHER}
