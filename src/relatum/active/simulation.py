"""Replaying a labelled corpus through the loop that projects use, and scoring the model on the way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from math import inf

import numpy as np

from relatum.active.expert import Expert, seconds
from relatum.active.loop import Loop, LoopOptions
from relatum.active.questions import Answer
from relatum.active.strategies import strategy_name
from relatum.document import Document
from relatum.errors import InputError
from relatum.models.base import Model, TrainOptions
from relatum.models.quick.encoder import open_encoder
from relatum.models.quick.fitting import excerpts_of
from relatum.models.recent import Recent
from relatum.models.systems import SYSTEMS, fit_model
from relatum.progress import log
from relatum.schema import Schema
from relatum.scoring.metrics import Metric
from relatum.scoring.scores import Scores
from relatum.scoring.strict import strict_scores

LEARNERS = ("default", *SYSTEMS)
ROUND, SLOW_ROUND = 10, 20  # answers between two refits; the page refits after each one
POOL_SIZE, ROTATED = 3000, 50  # sentences


@dataclass(frozen=True)
class Protocol:
    """`default` is a project's learner: the quick one, until the joint model does better."""

    learner: str = "default"
    points: tuple[int, ...] = (600,)  # the numbers of answers at which the model is scored; the last is the budget
    raw: bool = False
    whole_sentences: bool = False
    training: TrainOptions = TrainOptions()
    starter: Model | None = None
    metric: Metric = strict_scores

    def __post_init__(self) -> None:
        if self.learner not in LEARNERS:
            raise InputError(f"There is no learner {self.learner!r}. Choose one of: {', '.join(LEARNERS)}.")

    @property
    def checkpoints(self) -> set[int]:
        """Where the joint model is trained: near a third of the budget, and at its end."""
        if self.learner not in ("default", "joint"):
            return set()
        return {min(self.points, key=lambda point: abs(point - self.points[-1] / 3)), self.points[-1]}


@dataclass(frozen=True)
class Point:
    answers: int
    minutes: float
    scores: Scores


@dataclass(frozen=True)
class Run:
    seed: int
    points: list[Point]
    answers: list[Answer]
    predictions: list[Document]


class Simulator:
    """Runs share the sentences' features, so only the first one pays for them."""

    def __init__(self, pool: Sequence[Document], test: Sequence[Document], schema: Schema, protocol: Protocol) -> None:
        self.test, self.schema, self.protocol = test, schema, protocol
        excerpts = excerpts_of(pool, open_encoder(protocol.training.encoder))
        self.expert = Expert([excerpt.document for excerpt in excerpts], schema, protocol.raw)
        # From raw text, features follow the entities that one run has learnt to find.
        self.cache: dict[str, bytes] | None = None if protocol.raw else {}
        self.memo = None if protocol.raw else Recent(inf)

    def run(self, strategy: str, seed: int) -> Run:
        protocol, points = self.protocol, []
        training = replace(protocol.training, system="joint", seed=seed)
        for point, loop, answers in self.replay(strategy, seed):
            is_checkpoint = point in protocol.checkpoints or len(answers) < point and protocol.checkpoints
            if protocol.learner == "joint" and not is_checkpoint:
                continue
            if protocol.learner == "joint":
                predictions = self.predict(fit_model(loop.training_documents(), self.schema, training))
            else:
                if is_checkpoint and (documents := loop.joint_documents()):
                    contest = loop.challenge(fit_model(documents, self.schema, training))
                    figures = len(answers), contest.with_joint, contest.without_joint
                    log.info("Joint model after %d answers: held-out F1 %.3f with it, %.3f without.", *figures)
                predictions = self.predict(loop.model())
            points.append(Point(len(answers), sum(map(seconds, answers)) / 60, protocol.metric(self.test, predictions)))
        return Run(seed, points, answers, predictions)

    def predict(self, model: Model) -> list[Document]:
        return list(model.predict(self.test, keep_entities=not self.protocol.raw))

    def replay(self, strategy: str, seed: int) -> Iterator[tuple[int, Loop, list[Answer]]]:
        """Give the loop at each point, just refitted. Every question counts: first examples, audits and skips too."""
        protocol, rng = self.protocol, np.random.default_rng(seed)
        is_slow = protocol.learner not in ("default", "quick", "joint")
        system = replace(protocol.training, system=protocol.learner, seed=seed) if is_slow else None
        options = LoopOptions(strategy, seed, 0.0, protocol.training.encoder, protocol.whole_sentences, system)
        loop = Loop(self.schema, options, starter=protocol.starter, cache=self.cache, memo=self.memo)
        answers = self.expert.first_examples(rng)[: protocol.points[-1]]
        for answer in answers:
            loop.record(answer)
        waiting = (self.expert.sentences[number] for number in rng.permutation(len(self.expert.sentences)))
        loop.add(islice(waiting, POOL_SIZE))
        loop.refit()
        is_blind = strategy_name(strategy) == "random" and not protocol.raw
        size = protocol.points[-1] if is_blind else SLOW_ROUND if is_slow else ROUND
        for point in (point for point in protocol.points if point >= len(answers)):
            while (before := len(answers)) < point:
                while len(answers) < min(point, before + size) and (question := loop.ask()):
                    answers.append(self.expert.answer(question, str(len(answers))))
                    loop.record(answers[-1])
                arriving = list(islice(waiting, ROTATED * max(1, (len(answers) - before) // ROUND)))
                loop.remove(loop.spent(len(arriving)))
                loop.add(arriving)
                loop.refit()
                if len(answers) == before and not arriving:
                    log.warning("The pool has only %d questions, so the curve ends there.", before)
                    yield point, loop, answers
                    return
            yield point, loop, answers


def even_points(budget: int) -> tuple[int, ...]:
    """Round numbers up to the budget, at most ten, with one more at the start where the curve is steep."""
    steps = (unit * 10**power for power in count(1) for unit in (1, 2, 5))
    step = next(step for step in steps if budget <= 10 * step)
    return (*(point for point in (step // 2, *range(step, budget, step)) if point < budget), budget)
