"""Looking back over the answers: the learning curve, and whether more of them would help."""

from collections.abc import Callable, Sequence

import numpy as np

from relatum.active.choice import Fitted, link_f1, mixed
from relatum.active.entries import Entry, Preparer
from relatum.active.estimates import PAPER_ROUND, PAPER_ROUNDS, paper_rule
from relatum.active.known import mention_of
from relatum.active.lessons import fit_tagger
from relatum.active.questions import Answer
from relatum.active.ranking import ENOUGH_EXAMPLES, PoolPairs
from relatum.active.reports import Advice, Verdict
from relatum.document import Document
from relatum.models.quick.pairs import NOISE, decided
from relatum.models.quick.ridge import Targets, similarity, solve
from relatum.scoring.scores import Counts

CURVE_POINTS = 8
FEWEST_AUDITS, MOST_RETAGGED = 10, 40
SETTLED = 0.88  # the F1 between the predictions now and a third of the answers ago


class History:
    """What the quick learner predicted for the audited sentences after so many answers."""

    def __init__(
        self, fitted: Fitted, training: list[Answer], audited: Sequence[tuple[Entry, Document]], weights: np.ndarray
    ) -> None:
        self.fitted, self.answers = fitted, len(training)
        links, entries = fitted.quick.links, [entry for entry, _ in audited]
        features = np.concatenate([entry.features for entry in entries if len(entry.ends)], dtype=np.float32)
        assert fitted.quick.pairs
        self.kernel = similarity(features, fitted.quick.pairs.examples)
        self.allowed = np.concatenate([entry.allowed for entry in entries])
        self.starter_scores = np.concatenate([entry.starter_scores for entry in entries])
        self.truth = Targets.join([links.targets(gold, entry.ends) for entry, gold in audited], links.outputs)
        self.weights = np.repeat(weights, [len(entry.ends) for entry in entries])
        self.pair_weights = PoolPairs(entries).weights
        turn = {answer.question.key: number for number, answer in enumerate(training)}
        keys = (lesson.entry.key(row) for lesson, row in fitted.examples.sources)
        self.turns = np.array([turn.get(key, turn.get((key[0],), -1)) for key in keys])

    @classmethod
    def of(
        cls, fitted: Fitted, training: list[Answer], audited: Sequence[tuple[Entry, Document]], weights: np.ndarray
    ) -> "History | None":
        """`None` while there is too little to tell from."""
        is_enough = fitted.quick.pairs and sum(len(entry.ends) > 0 for entry, _ in audited) >= FEWEST_AUDITS
        return cls(fitted, training, audited, weights) if is_enough else None

    def curve(self) -> list[tuple[int, float]]:
        points = sorted({round(self.answers * n / CURVE_POINTS) for n in range(1, CURVE_POINTS + 1)})
        return [(point, self.f1(point)) for point in points]

    def f1(self, answers: int, with_starter: bool = True) -> float:
        return link_f1(self._given(answers, with_starter), self.truth, self.weights)

    def steadiness(self) -> float:
        """The quick learner's own, since the starter never changes. It needs no labels, so it uses every pair."""
        now, before = (self._given(answers, with_starter=False) for answers in (self.answers, self.answers * 2 // 3))
        return Counts(*(self.pair_weights @ given.sum(1) for given in (now & before, now, before))).f1

    def _given(self, answers: int, with_starter: bool) -> np.ndarray:
        fitted, targets = self.fitted, self.fitted.examples.targets
        weights = solve(fitted.gram, Targets(targets.values, targets.known & (self.turns < answers)[:, None]), NOISE)
        quick = fitted.quick.links.probabilities(self.kernel @ weights, self.allowed)
        return decided(mixed(self.starter_scores, quick, fitted.starter_shares * with_starter))


def entity_steadiness(fitted: Fitted, audited: Sequence[Entry], preparer: Preparer) -> float:
    """The F1 between the entities that the tagger finds now, and found without the last third of its sentences."""
    lessons = [lesson for lesson in fitted.lessons if lesson.words]
    sentences = {entry.sentence for entry in audited[-MOST_RETAGGED:] if entry.sentence.entities is None}
    if not (lessons and sentences):
        return 1.0
    now, before = (
        {
            (sentence.key, mention_of(entity))
            for sentence in sentences
            for entity in preparer.read(sentence, tagger, None).found
            if entity.label in preparer.learnt
        }
        for tagger in (fitted.tagger, fit_tagger(lessons[: len(lessons) * 2 // 3]))
    )
    return Counts(len(now & before), len(now), len(before)).f1 if now or before else 1.0


def advise(history: History | None, is_exhausted: bool, of_entities: Callable[[], float]) -> Advice:
    """`of_entities` gives their steadiness. It is slow, and is asked only once the relations have settled."""
    if is_exhausted:
        return Advice("exhausted", "Every question in the pool is answered. Add documents to go on.", False)
    if not history:
        return Advice(
            "too-few", "There are too few answers to tell. Keep answering: this early, each one helps.", False
        )
    fitted, answers, steadiness = history.fitted, history.answers, history.steadiness()
    if steadiness >= SETTLED:
        steadiness = min(steadiness, of_entities())
    verdict: Verdict = "improving" if steadiness < SETTLED else "levelling-off"
    text = "More answers are likely to help" + (" only a little" if verdict == "levelling-off" else "")
    text += f": the last third of them changed {1 - steadiness:.0%} of the predictions."
    is_rare = (fitted.positives < ENOUGH_EXAMPLES) & (fitted.starter_shares == 0)
    if rare := [name for name, lacks in zip(fitted.quick.links.names, is_rare, strict=True) if lacks]:
        text += f" Search for examples of {', '.join(rare)}: there are fewer than {ENOUGH_EXAMPLES} of each."
    last_round = [history.f1(n, with_starter=False) for n in (answers - PAPER_ROUND, answers)]
    return Advice(verdict, text, paper_rule(last_round) or answers >= PAPER_ROUNDS * PAPER_ROUND)
