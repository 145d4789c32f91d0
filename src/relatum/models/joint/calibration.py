"""After training: the thresholds, and whether int8 is good enough."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import sqrt

from relatum.document import Document
from relatum.models.base import RunOptions
from relatum.models.joint.model import JointModel
from relatum.models.joint.settings import Thresholds
from relatum.progress import log
from relatum.scoring.bootstrap import paired_difference
from relatum.scoring.scores import Score, Scores
from relatum.scoring.strict import strict_scores

CANDIDATES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
CAUTION = 2.5  # the F1 that a threshold must gain for each unit it moves, times the root of the gold count
CLEAR_LOSS = 0.02  # rounding alone moves F1 by 0.01 on a hundred sentences


def calibrate(model: JointModel, held_out: Sequence[Document], trained_on: Sequence[Document]) -> JointModel:
    """Tune on held-out documents. With none, keep the thresholds and check int8 on those trained on."""
    documents = [document for document in held_out or trained_on if document.judgements()]
    scores = {}
    for precision in ("fp32", "int8"):
        model = JointModel(
            model.schema, replace(model.settings, precision=precision), model.vocabulary, model.graphs, RunOptions()
        )
        scores[precision] = model, _scores(model, documents)
    (full_model, full), (_, small) = scores["fp32"], scores["int8"]
    log.info(
        "F1 on %d %s texts, int8 / fp32: entities %.3f / %.3f, relations %.3f / %.3f.",
        len(documents),
        "held-out" if held_out else "training",
        *(small.entities.f1, full.entities.f1, small.relations.f1, full.relations.f1),
    )
    if clearly_worse(small, full):
        log.warning("int8 clearly loses F1 here, so this model runs at full precision.")
        model = full_model
    if held_out:
        _tune_thresholds(model, documents)
    return model


def clearly_worse(scores: Scores, reference: Scores) -> bool:
    """Worse by a margin that matters and that the choice of documents does not explain."""
    gaps = (
        paired_difference(scores.entities, reference.entities, scores.documents),
        paired_difference(scores.relations, reference.relations, scores.documents),
    )
    return any(gap.difference < -CLEAR_LOSS and gap.interval[1] < 0 for gap in gaps)


def _scores(model: JointModel, documents: Sequence[Document]) -> Scores:
    predicted = model.predict(documents, keep_entities=not model.settings.finds_entities)
    return strict_scores(documents, list(predicted), model.schema)


def _tune_thresholds(model: JointModel, documents: Sequence[Document]) -> None:
    """Predict once with low thresholds, then see what each higher one would have kept."""
    usual, lowest = Thresholds(), CANDIDATES[0]

    def predict(thresholds: Thresholds, keep_entities: bool = False) -> list[Document]:
        model.settings = replace(model.settings, thresholds=thresholds)
        return list(model.predict(documents, keep_entities))

    def best_for_relations(predicted: list[Document], default: float) -> float:
        def score(threshold: float) -> Score:
            kept = [
                replace(d, relations=[r for r in d.relations or [] if _passes(r.score, threshold)]) for d in predicted
            ]
            return strict_scores(documents, kept, model.schema).relations

        return _best(score, default)

    given = predict(replace(usual, relation_given_entities=lowest), keep_entities=True)
    tuned = replace(usual, relation_given_entities=best_for_relations(given, usual.relation_given_entities))
    if model.settings.finds_entities:
        found = predict(replace(usual, entity=lowest, relation=1))

        def score_entities(threshold: float) -> Score:
            kept = [
                replace(d, entities=[e for e in d.entities or [] if _passes(e.score, threshold)], relations=[])
                for d in found
            ]
            return strict_scores(documents, kept, model.schema).entities

        tuned = replace(tuned, entity=_best(score_entities, usual.entity))
        tuned = replace(tuned, relation=best_for_relations(predict(replace(tuned, relation=lowest)), usual.relation))
    model.settings = replace(model.settings, thresholds=tuned)


def _passes(score: float | None, threshold: float) -> bool:
    return score is None or score >= threshold


def _best(score: Callable[[float], Score], default: float) -> float:
    """The threshold with the best F1. The less evidence there is, the nearer it stays to the default."""

    def merit(threshold: float) -> float:
        result = score(threshold)
        return result.f1 - CAUTION * abs(threshold - default) / sqrt(max(result.micro.gold, 1))

    return max((default, *CANDIDATES), key=merit)
