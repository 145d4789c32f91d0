"""The models of a project: the one it starts from, and those trained on its answers."""

import secrets
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import delete, func, insert, select

from relatum.document import Document
from relatum.models.base import TrainOptions
from relatum.progress import log
from relatum.project.database import Database, now
from relatum.project.documents import digest
from relatum.project.tables import removals, trainings
from relatum.project.type_ids import Types
from relatum.schema import Schema

KEPT = 2  # the one before the newest stays too, since another process may be loading it


@dataclass(frozen=True)
class Job:
    documents: list[Document]
    schema: Schema
    options: TrainOptions

    @property
    def fingerprint(self) -> str:
        return digest(repr(self)).hex()


Trainer = Callable[[Job, Path], None]  # writes a model folder at the path


@dataclass(frozen=True)
class Training:
    """A finished training. `answers` counts what the project then had to learn from."""

    folder: Path
    at: str
    answers: int
    fingerprint: str
    type_ids: dict[str, dict[str, str]]


class TrainedModels:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder

    def newest(self) -> Training | None:
        """The last training, unless somebody deleted its model."""
        for row in self._database.rows(select(trainings).order_by(trainings.c.id.desc()).limit(1)):
            if (self._folder / row.folder).is_dir():
                return Training(self._folder / row.folder, row.at, row.answers, row.fingerprint, row.type_ids)
        return None

    def train(self, job: Job, types: Types, answers: int, trainer: Trainer, wait: bool) -> None:
        """Run the job unless the newest model comes from the very same. Without `wait`, `filelock.Timeout` may come."""
        self._folder.mkdir(exist_ok=True)
        lock = FileLock(self._folder / "lock")
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            if not wait:
                raise
            log.info("This project is being trained already, perhaps by its page. Waiting for that to end.")
            held = lock.acquire()
        with held:
            if (newest := self.newest()) and newest.fingerprint == job.fingerprint:
                return
            removed, name = self._database.value(select(func.count(removals.c.id))), f"model-{secrets.token_hex(4)}"
            try:
                trainer(job, self._folder / name)
                row = {"folder": name, "at": now(), "answers": answers, "fingerprint": job.fingerprint}
                with self._database.writing() as connection:
                    # A document that was removed meanwhile must not live on in the weights.
                    if connection.scalar(select(func.count(removals.c.id))) == removed:
                        connection.execute(insert(trainings), row | {"type_ids": types.stored.ids})
            finally:
                self._sweep()

    def erase(self) -> None:
        with self._database.writing() as connection:
            names = connection.scalars(delete(trainings).returning(trainings.c.folder)).all()
        for name in names:
            if (self._folder / name).exists():
                shutil.rmtree(self._folder / name)

    def _sweep(self) -> None:
        """Delete older models, and whatever an interrupted training left."""
        rows = self._database.rows(select(trainings.c.folder).order_by(trainings.c.id.desc()).limit(KEPT))
        for path in [*self._folder.glob("model-????????"), *self._folder.glob(".model-*")]:
            if path.name not in {row.folder for row in rows}:
                shutil.rmtree(path, ignore_errors=True)
