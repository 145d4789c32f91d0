"""A project that people are answering in. One worker thread does all that is slow, so that they never wait."""

import threading
import time
from dataclasses import dataclass, field
from typing import Literal, Self

from filelock import FileLock, Timeout

from relatum.active.questions import Question
from relatum.errors import ProjectError, RelatumError
from relatum.progress import log
from relatum.project.background import give_way
from relatum.project.cards import Card, to_card
from relatum.project.learning import Learning
from relatum.project.pool import CAPACITY, Pool
from relatum.project.project import Project
from relatum.project.records import Reply, to_question
from relatum.project.retraining import Retraining
from relatum.project.trained import Trainer

FIRST_SENTENCES = 60  # in the pool before the first question
SENTENCES_A_RANKING = 200  # while it fills and nobody answers
LOOK_AROUND_SECONDS = 1.0  # how often other processes' changes and edited files are noticed
SILENCE_SECONDS = 150  # after which a page's questions go to others; a hidden tab calls once a minute

State = Literal["ready", "preparing", "done", "empty"]


@dataclass
class _Holder:
    """A page, and the questions that it has not answered yet."""

    heard: float = 0
    questions: dict[object, Question] = field(default_factory=dict)


class Workbench:
    """Only one may be open on a project, or two people could get the same question."""

    def __init__(self, project: Project, trainer: Trainer | None = None, capacity: int = CAPACITY) -> None:
        self._only_one = FileLock(project.path / "annotating.lock", blocking=False, thread_local=False)
        try:
            self._only_one.acquire()
        except Timeout:
            raise ProjectError(
                f"{project.path} is being annotated already. Use that server's page, or stop it first."
            ) from None
        self.project, self.retraining, self._capacity = project, Retraining(trainer), capacity
        self.problem: str | None = None
        self.learning: Learning | None = None
        self._pool: Pool | None = None
        self._holders: dict[str, _Holder] = {}
        self._changed = threading.Condition()  # guards the flags below and the holders
        self._if_no_question: State = "preparing"
        self._serving = self._starved = self._closed = False
        self._news = self._edited = True
        self._learnt_up_to, self._unranked, self._looked_around = -1, 0, 0.0
        self._worker = threading.Thread(target=self._work, name="workbench", daemon=True)
        self._worker.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._worker.join()
        self.retraining.stop()
        self._only_one.release()

    def ask(self, annotator: str, holder: str = "", count: int = 1, wait: float = 60) -> tuple[list[Card], State]:
        """Up to `count` new questions, kept for this holder. With none, the state says why."""
        deadline = time.monotonic() + wait
        with self._changed:
            while True:
                learning = self.learning if self._serving else None
                questions: list[Question] = []
                while learning and len(questions) < count and (question := learning.loop.ask(annotator)):
                    questions.append(question)
                if learning and questions:
                    self.heard_from(holder).questions.update({question.key: question for question in questions})
                    return [to_card(question, learning.types) for question in questions], "ready"
                if self._if_no_question != "preparing":
                    return [], self._if_no_question
                if learning and not self._starved:
                    self._starved = True
                    self._tell_worker()
                if self.problem or self._closed or not self._changed.wait(deadline - time.monotonic()):
                    return [], "preparing"

    def answer(self, reply: Reply, annotator: str, holder: str = "") -> None:
        """Store an answer. The learners take it in afterwards."""
        self.project.log.append(reply, annotator)
        if learning := self._catch_up():
            with self._changed:
                self.heard_from(holder).questions.pop(to_question(reply.asked, "", learning.types).key, None)

    def undo(self, token: str, annotator: str) -> None:
        self.project.log.undo(token, annotator)
        self._catch_up()

    def heard_from(self, holder: str) -> _Holder:
        with self._changed:
            found = self._holders.setdefault(holder, _Holder())
            found.heard = time.monotonic()
            return found

    def release(self, holder: str, keys: list[str] | None = None) -> None:
        """Give back the questions of these cards, or all that the holder has."""
        with self._changed:
            held = self._holders.get(holder, _Holder()).questions
            for key in [key for key in held if keys is None or repr(key) in keys]:
                question = held.pop(key)
                if self.learning:
                    self.learning.loop.release(question)

    def refresh(self) -> None:
        """Call it after changing the documents or the schema, so that the very next question knows."""
        with self._changed:
            self._edited, self._serving = True, False
            self._tell_worker()

    def ready(self, wait: float = 120) -> tuple[Learning, Pool]:
        """The learners, once they know the project as it stands."""
        with self._changed:
            self._changed.wait_for(lambda: self._serving or self.problem or self._if_no_question == "empty", wait)
            if not (self._serving and self.learning and self._pool):
                raise ProjectError(self.problem or "There is no model yet. Add documents and types, or wait a moment.")
            return self.learning, self._pool

    def learnt(self, wait: float = 120) -> Learning:
        """The learners, once they have taken in every answer so far, and the newest trained model."""
        learning, _ = self.ready(wait)
        read_up_to = learning.read_up_to
        with self._changed:
            self._changed.wait_for(lambda: self._learnt_up_to >= read_up_to or self.problem or self._closed, wait)
        learning.adopt_newest()
        return learning

    def _catch_up(self) -> Learning | None:
        if learning := self.learning:
            learning.catch_up()
        with self._changed:
            self._tell_worker()
        return learning

    def _tell_worker(self) -> None:
        self._news, self._if_no_question = True, "preparing"
        self._changed.notify_all()

    def _work(self) -> None:
        busy, is_starting = True, True
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._news or self._closed, 0 if busy else LOOK_AROUND_SECONDS)
                if self._closed:
                    return
                edited, starved = self._edited, self._starved
                self._news = self._edited = self._starved = False
            # A schema that is half edited must not stop the learning under the one before it.
            problems = []
            try:
                if edited or time.monotonic() - self._looked_around > LOOK_AROUND_SECONDS:
                    self._look_around()
            except Exception as error:
                problems.append(error)
            try:
                busy = self._step(starved)
            except Exception as error:
                busy = False
                problems.append(error)
            self._report(problems)
            if is_starting and self._serving:  # until now, somebody was waiting for this thread
                is_starting = False
                give_way()

    def _look_around(self) -> None:
        self._looked_around = time.monotonic() if not self.problem else 0
        for holder in [
            name for name, h in self._holders.copy().items() if time.monotonic() - h.heard > SILENCE_SECONDS
        ]:
            self.release(holder)
            del self._holders[holder]
        if self.learning and self.learning.stamp == self.project.stamp():
            if not self.retraining.running:
                self.learning.adopt_newest()
            return
        with self._changed:
            self._serving, self.learning, self._pool, self._holders = False, None, None, {}
            self._if_no_question = "preparing"
        # The learners before these may have cached a document while it was being removed.
        self.project.cache.erase(self.project.documents.missing(self.project.cache.documents()))
        if self.project.documents.last_sentence() and self.project.types().schema.entities:
            learning = Learning(self.project)
            self._pool = Pool(learning, seed=learning.read_up_to, capacity=self._capacity)
            self.learning, self._learnt_up_to, self._unranked = learning, -1, 0
        else:
            self._if_no_question = "empty"

    def _step(self, starved: bool) -> bool:
        """Learn from new answers, or take in a few sentences. Say whether there is more to do at once."""
        learning, pool = self.learning, self._pool
        if not (learning and pool):
            return False
        learning.catch_up()
        read_up_to = learning.read_up_to
        is_learnt = read_up_to == self._learnt_up_to
        arrived = 0
        if is_learnt or not self._serving or pool.is_due:
            arrived = pool.tend(starved and is_learnt and not self._unranked)
            self._unranked += arrived
        if not self._serving and arrived and self._unranked < FIRST_SENTENCES:
            return True
        needs_ranking = starved or not arrived or self._unranked >= SENTENCES_A_RANKING
        if not is_learnt or (self._unranked and needs_ranking):
            learning.loop.refit()
            if self._unranked and not arrived and is_learnt:
                pool.forget_unused_features()
            self._learnt_up_to, self._unranked = read_up_to, 0
        with self._changed:
            self._serving = not self._edited
            if not self._news:
                self._if_no_question = "preparing" if pool.has_more or self._unranked else "done"
            self._changed.notify_all()
        self.retraining.start_if_due(learning)
        return bool(arrived) or not is_learnt

    def _report(self, errors: list[Exception]) -> None:
        problem = " ".join(str(error) or type(error).__name__ for error in errors) or None
        if problem and problem != self.problem:
            log.error(problem, exc_info=None if isinstance(errors[0], RelatumError | OSError) else errors[0])
            self._looked_around = 0
        with self._changed:
            if problem != self.problem or not self.learning:
                self.problem = problem
                self._changed.notify_all()
