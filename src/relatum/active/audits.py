"""The report on a model, from the audit answers. They were drawn at random and are never trained on."""

from dataclasses import replace

import numpy as np

from relatum.active.advice import History, advise, entity_steadiness
from relatum.active.choice import Fitted, Takeover, best_model, cast
from relatum.active.entries import Entry, Preparer, Tagger
from relatum.active.estimates import audit_weights, proportion
from relatum.active.known import in_context, to_document
from relatum.active.questions import Answer, SentenceQuestion
from relatum.active.reports import Quality, Report
from relatum.document import Document
from relatum.models.base import Model
from relatum.scoring.strict import strict_scores


def audit_report(
    fitted: Fitted,
    takeover: Takeover | None,
    training: list[Answer],
    audits: list[Answer],
    preparer: Preparer,
    is_exhausted: bool,
) -> Report:
    whole = 2 * sum(map(_is_whole, audits)) >= len(audits) > 0
    used = _usable(audits, training, whole)
    audited = [_audited(answer, preparer, fitted.tagger) for answer in used]
    gold = [replace(document, id=str(number)) for number, (_, document) in enumerate(audited)]
    weights = audit_weights([answer.question.audit for answer in used if answer.question.audit])
    _, sentences = np.unique([answer.question.sentence.key for answer in used], return_inverse=True)

    members, names = cast(fitted, takeover), preparer.schema.relation_names
    can_predict = any(any(member.finds) for member in members) if whole else bool(members)
    counts = _counts(best_model(fitted, takeover) if gold and can_predict else None, gold, names, whole)
    learners = [sorted((m.name for m in members if m.shares[n]), reverse=True) for n in range(len(names))]
    history = History.of(fitted, training, audited, weights)
    return Report(
        answers=len(training),
        audits=len(audits),
        overall=_quality(counts.sum(2), weights, sentences, fitted.positives.sum()),
        relations={
            name: _quality(counts[..., n], weights, sentences, fitted.positives[n]) for n, name in enumerate(names)
        },
        whole_sentences=whole,
        curve=history.curve() if history else [],
        advice=advise(history, is_exhausted, lambda: entity_steadiness(fitted, [e for e, _ in audited], preparer)),
        learners={name: "+".join(own) or "quick" for name, own in zip(names, learners, strict=True)},
    )


def _is_whole(answer: Answer) -> bool:
    return isinstance(answer.question, SentenceQuestion)


def _usable(audits: list[Answer], training: list[Answer], whole: bool) -> list[Answer]:
    """The audits of one kind, since the two measure different things, except those that a later answer taught."""
    taught = {answer.question.sentence.key for answer in training if _is_whole(answer) != whole}
    return [a for a in audits if _is_whole(a) == whole and a.complete and a.question.sentence.key not in taught]


def _audited(answer: Answer, preparer: Preparer, tagger: Tagger) -> tuple[Entry, Document]:
    # Whatever is predicted for a wrong entity is wrong, so that answer counts as "none".
    sentence, known = answer.question.sentence, to_document([replace(answer, wrong_entities=())], preparer.schema)
    entry = preparer.prepare(sentence, tagger, known)
    return entry, in_context(known, entry.entities)


def _counts(model: Model | None, gold: list[Document], names: list[str], whole: bool) -> np.ndarray:
    """[correct, predicted or gold; audit; relation]."""
    counts = np.zeros((3, len(gold), len(names)))
    if model:
        for mark in strict_scores(gold, list(model.predict(gold, not whole)), model.schema).relations.marks:
            counts[:, mark.document, names.index(mark.label)] += mark.correct, mark.predicted, mark.gold
    return counts


def _quality(counts: np.ndarray, weights: np.ndarray, sentences: np.ndarray, examples: int) -> Quality:
    correct, predicted, gold = counts

    def typical(among: np.ndarray) -> float:
        return float((weights[among] if among.any() else weights).mean()) if len(weights) else 0.0

    precision = proportion(correct, predicted, weights, sentences, typical(predicted > 0))
    return Quality(precision, proportion(correct, gold, weights, sentences, typical(predicted == 0)), int(examples))
