"""The report on a model, from the audit answers. They were drawn at random and are never trained on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from relatum.active.answers import to_document
from relatum.active.choice import Fitted, Takeover, best_model, cast
from relatum.active.entries import Entry, Preparer, in_context
from relatum.active.estimates import PAPER_ROUND, PAPER_ROUNDS, audit_weights, paper_rule, proportion
from relatum.active.questions import Answer, SentenceQuestion, pair_key
from relatum.active.ranking import ENOUGH_EXAMPLES
from relatum.active.reports import Advice, Quality, Report, Verdict
from relatum.document import Document
from relatum.models.base import Model
from relatum.models.quick.pairs import NOISE, decided
from relatum.models.quick.ridge import Targets, similarity, solve
from relatum.scoring.scores import Counts
from relatum.scoring.strict import strict_scores

CURVE_POINTS = 8
FEWEST_AUDITS = 10
SETTLED = 0.88  # the F1 between the predictions now and a third of the answers ago


def audit_report(
    fitted: Fitted,
    takeover: Takeover | None,
    training: list[Answer],
    audits: list[Answer],
    preparer: Preparer,
    pool: dict[str, Entry],
    is_exhausted: bool,
) -> Report:
    # The two kinds of audit measure different things, so only the commoner kind is used.
    sentences = [answer for answer in audits if isinstance(answer.question, SentenceQuestion)]
    whole = bool(sentences) and 2 * len(sentences) >= len(audits)
    used = [answer for answer in audits if isinstance(answer.question, SentenceQuestion) == whole and answer.complete]
    entries, gold = [], []
    for number, answer in enumerate(used):
        # Whatever is predicted for a wrong entity is wrong, so that answer counts as "none".
        sentence, known = answer.question.sentence, to_document([replace(answer, wrong_entities=())], preparer.schema)
        earlier = pool.get(sentence.key)
        entries.append(
            preparer.read(sentence, fitted.tagger, known, ())
            if whole
            else preparer.prepare(sentence, fitted.tagger, known, earlier)
        )
        gold.append(replace(in_context(known, entries[-1].entities), id=str(number)))
    weights = audit_weights([answer.question.audit for answer in used if answer.question.audit])

    members, names = cast(fitted, takeover), preparer.schema.relation_names
    can_predict = any(any(member.finds) for member in members) if whole else bool(members)
    counts = _counts(best_model(fitted, takeover) if gold and can_predict else None, gold, names, whole)
    history = History(fitted, training, entries, gold, weights)
    points = sorted({round(len(training) * n / CURVE_POINTS) for n in range(1, CURVE_POINTS + 1)})
    return Report(
        answers=len(training),
        audits=len(audits),
        overall=_quality(counts.sum(2), weights, fitted.positives.sum()),
        relations={name: _quality(counts[..., n], weights, fitted.positives[n]) for n, name in enumerate(names)},
        whole_sentences=whole,
        curve=[(point, history.f1(point)) for point in points] if history.can_tell else [],
        advice=_advice(history, names, is_exhausted),
        learners={
            name: "+".join(sorted((m.name for m in members if m.shares[n]), reverse=True)) or "quick"
            for n, name in enumerate(names)
        },
    )


def _counts(model: Model | None, gold: list[Document], names: list[str], whole: bool) -> np.ndarray:
    """[correct, predicted or gold; audit; relation]."""
    counts = np.zeros((3, len(gold), len(names)))
    if model:
        for mark in strict_scores(gold, list(model.predict(gold, not whole)), model.schema).relations.marks:
            counts[:, mark.document, names.index(mark.label)] += mark.correct, mark.predicted, mark.gold
    return counts


def _quality(counts: np.ndarray, weights: np.ndarray, examples: int) -> Quality:
    correct, predicted, gold = counts

    def typical(among: np.ndarray) -> float:
        return float((weights[among] if among.any() else weights).mean()) if len(weights) else 0.0

    precision = proportion(correct, predicted, weights, typical(predicted > 0))
    return Quality(precision, proportion(correct, gold, weights, typical(predicted == 0)), int(examples))


class History:
    """What the quick learner, with the starter's help, predicted for the audited sentences after so many answers."""

    def __init__(
        self,
        fitted: Fitted,
        training: list[Answer],
        entries: Sequence[Entry],
        gold: list[Document],
        weights: np.ndarray,
    ) -> None:
        self.fitted, self.answers = fitted, len(training)
        links, head = fitted.quick.links, fitted.quick.pairs
        paired = [entry for entry in entries if len(entry.ends)]
        self.can_tell = len(paired) >= FEWEST_AUDITS and head is not None
        if not (self.can_tell and head):
            return
        self.kernel = similarity(np.concatenate([entry.features for entry in paired], dtype=np.float32), head.examples)
        self.allowed = np.concatenate([entry.allowed for entry in paired])
        self.starter_scores = np.concatenate([entry.starter_scores for entry in paired])
        self.truth = Targets.join([links.targets(d, e.ends) for d, e in zip(gold, entries, strict=True)], links.outputs)
        self.weights = np.repeat(weights, [len(entry.ends) for entry in entries])
        turns = {answer.question.key: number for number, answer in enumerate(training)}
        self.turns = np.array(
            [
                turns.get(
                    pair_key(key, *(lesson.entry.entities[end] for end in lesson.entry.ends[row])),
                    turns.get((key,), -1),
                )
                for lesson, row in fitted.examples.sources
                for key in [lesson.entry.sentence.key]
            ]
        )

    def given(self, answers: int) -> np.ndarray:
        fitted, targets = self.fitted, self.fitted.examples.targets
        weights = solve(fitted.gram, Targets(targets.values, targets.known & (self.turns < answers)[:, None]), NOISE)
        quick = fitted.quick.links.probabilities(self.kernel @ weights, self.allowed)
        return decided(fitted.mixed(self.starter_scores, quick, fitted.starter_shares))

    def f1(self, answers: int) -> float:
        given = self.given(answers)
        values, known = (part[:, : given.shape[1]] for part in (self.truth.values, self.truth.known))
        return float(Counts(*(self.weights @ part.sum(1) for part in (given & values, given & known, values))).f1)

    def steadiness(self) -> float:
        """This needs no labels, so it can use every pair of the audited sentences."""
        now, before = self.given(self.answers), self.given(self.answers * 2 // 3)
        return Counts(int((now & before).sum()), int(now.sum()), int(before.sum())).f1


def _advice(history: History, names: list[str], is_exhausted: bool) -> Advice:
    fitted, answers = history.fitted, history.answers
    rare = [
        n
        for n, count, share in zip(names, fitted.positives, fitted.starter_shares, strict=True)
        if count < ENOUGH_EXAMPLES and not share
    ]
    verdict: Verdict
    if is_exhausted:
        verdict, text = "exhausted", "Every question in the pool is answered. Add documents to go on."
    elif not history.can_tell:
        verdict, text = "too-few", "There are too few answers to tell. Keep answering: this early, each one helps."
    elif (steadiness := history.steadiness()) < SETTLED:
        change = f"the last third of them changed {1 - steadiness:.0%} of the predictions"
        verdict, text = "improving", f"More answers are likely to help: {change}."
    else:
        change = f"the last third of them changed only {1 - steadiness:.0%} of the predictions"
        verdict, text = "levelling-off", f"More answers are likely to help only a little: {change}."
    if rare and history.can_tell and not is_exhausted:
        text += f" Search for examples of {', '.join(rare)}: there are fewer than {ENOUGH_EXAMPLES} of each."
    last_round = [history.f1(answers - PAPER_ROUND), history.f1(answers)] if history.can_tell else []
    return Advice(verdict, text, paper_rule(last_round) or answers >= PAPER_ROUNDS * PAPER_ROUND)
