"""When the background training starts, and what became of it."""

import threading
import time
from typing import Any

from filelock import Timeout

from relatum.models.base import TrainOptions
from relatum.progress import log
from relatum.project.background import TrainingProcess
from relatum.project.learning import Learning
from relatum.project.trained import Trainer

# A new training needs this many more answers than the last one had, and this many times as many.
MORE_ANSWERS, GROWTH = 50, 1.3
LOOK_AGAIN_AFTER = 10  # answers, while there are too few to train on


class Retraining:
    """One training at a time, each in a thread that only waits for the trainer."""

    def __init__(self, trainer: Trainer | None = None) -> None:
        self._process = TrainingProcess()
        self._trainer = trainer or self._process
        self._thread: threading.Thread | None = None
        self._not_before = 1  # answers
        self._started = 0.0
        self._requested = False
        self._too_few = False
        self._failure: str | None = None

    @property
    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def request(self) -> None:
        self._requested = True

    def start_if_due(self, learning: Learning) -> None:
        if not self.running and (self._requested or learning.size >= self._due(learning)):
            self._requested, self._started = False, time.monotonic()
            self._thread = threading.Thread(target=self._train, args=[learning], name="training", daemon=True)
            self._thread.start()

    def describe(self, learning: Learning | None) -> dict[str, Any]:
        return {
            "running": self.running,
            "seconds": round(time.monotonic() - self._started) if self.running else None,
            "doing": self._process.last_line if self.running else None,
            "failure": self._failure,
            "too_few": self._too_few,
            "next_in": learning and max(0, self._due(learning) - learning.size),
            "trained_on": learning and learning.training and learning.training.answers,
            "contest": learning and learning.contest,
        }

    def stop(self) -> None:
        self._process.stop()
        if self._thread:
            self._thread.join(timeout=5)

    def _due(self, learning: Learning) -> int:
        newest = learning.project.trained.newest()
        return max(self._not_before, _after(newest.answers) if newest else 0)

    def _train(self, learning: Learning) -> None:
        size = learning.size
        self._not_before, self._failure = _after(size), None
        try:
            self._too_few = not learning.train(self._trainer, TrainOptions(), wait=False)
            if self._too_few:
                self._not_before = size + LOOK_AGAIN_AFTER
            learning.adopt_newest()
        except Timeout:
            self._too_few = False
            log.info("Another process is training this project, and its model will be used.")
        except Exception as error:  # whatever went wrong, people must be able to go on answering
            if not self._process.stopped:
                self._failure = str(error) or type(error).__name__
                log.warning(f"The background training failed, and every answer is safe. {self._failure}")


def _after(answers: int) -> int:
    return max(answers + MORE_ANSWERS, round(answers * GROWTH))
