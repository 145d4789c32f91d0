"""The question loop of a stored project: built from its labels, and kept in step with its log."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from relatum.active.loop import Loop, LoopOptions
from relatum.active.reports import Contest
from relatum.errors import ModelError
from relatum.models.base import Model, RunOptions, TrainOptions
from relatum.models.folder import read_manifest
from relatum.models.systems import load_model
from relatum.progress import log
from relatum.project.documents import passage_key
from relatum.project.overlay import within_schema
from relatum.project.trained import Job, Trainer, Training

if TYPE_CHECKING:
    from relatum.project.project import Project


class Learning:
    """It holds for one schema and one set of imported labels: when `Project.stamp` changes, make a new one."""

    def __init__(self, project: "Project", run: RunOptions | None = None) -> None:
        self.project, self._run = project, run
        self.stamp = project.stamp()
        self.types, self.settings = project.types(), project.settings()
        imported = project.imported_documents(self.types)
        self.imported = {number: within_schema(d, self.types.schema) for number, d in imported.items()}
        self._start_from = project.starting_folder()
        if self._start_from and not self._start_from.is_dir():
            raise ModelError(
                f"{self._start_from} is not a model: the folder is gone. Put it back, or change start_from in "
                f"{project.path / 'settings.toml'}."
            )
        starter = self._load(self._start_from) if self._start_from else None
        self.starter_relations = set(starter.schema.relation_names if starter else ())
        self.loop = Loop(
            self.types.schema,
            LoopOptions(doubled_share=self.settings.doubled_share, encoder=self.settings.encoder or None),
            starter=starter,
            # The cache files features under these ids, and so erases them with their document.
            labelled=[replace(d, id=passage_key(n, (0, len(d.text)))) for n, d in self.imported.items()],
            cache=project.cache,
        )
        self.read_up_to = 0  # the last row of the log that the loop knows
        self.answered: dict[str, str] = {}  # by token, the sentence of each answer that is not undone
        self.training: Training | None = None
        self.contest: Contest | None = None
        self._reading, self._adopting = threading.Lock(), threading.Lock()
        self.catch_up()

    @property
    def size(self) -> int:
        """How much there is to learn from."""
        return len(self.answered) + len(self.imported)

    def catch_up(self) -> None:
        """Tell the loop what was logged since the last call, by this process or another."""
        with self._reading:
            entries = self.project.log.entries(after=self.read_up_to)
            answers = {answer.id: answer for answer in self.project.as_answers(entries, self.types)}
            for entry in entries:
                if entry.reply and (answer := answers.get(entry.reply.token)):
                    self.loop.record(answer)
                    self.answered[answer.id] = answer.question.sentence.key
                elif entry.undoes and self.answered.pop(entry.undoes, None):
                    self.loop.undo(entry.undoes)
                self.read_up_to = entry.number

    def adopt_newest(self) -> None:
        """Let the newest trained model take over, if it does better on the held-out answers."""
        with self._adopting:
            newest = self.project.trained.newest()
            if not newest or newest == self.training:
                return
            self.training = newest
            try:
                self.contest = self.loop.challenge(self._load(newest.folder, newest.type_ids))
            except ModelError as error:
                log.warning(f"The project's trained model is set aside. {error}")

    def train(self, trainer: Trainer, options: TrainOptions, wait: bool = True) -> bool:
        """Train the project's own system, unless there are too few answers for that to be worth it."""
        size, documents = self.size, self.loop.joint_documents()
        if documents:
            options = replace(self.completed(options), system=self.settings.system)
            if options.system == "joint" and not (options.start_from or options.encoder) and self._starts_from_joint():
                options = replace(options, start_from=self._start_from)
            if options.system == "joint" and not self.settings.start_from:
                options = replace(options, settings={"starter_share": 0} | options.settings)
            self.project.trained.train(Job(documents, self.types.schema, options), self.types, size, trainer, wait)
        return bool(documents)

    def completed(self, options: TrainOptions) -> TrainOptions:
        """The options, with the project's settings for what they leave open."""
        return replace(
            options,
            encoder=options.encoder or self.settings.encoder or None,
            language=options.language or self.settings.language or None,
        )

    def _starts_from_joint(self) -> bool:
        return self._start_from is not None and read_manifest(self._start_from).system == "joint"

    def _load(self, folder: Path, type_ids: dict[str, dict[str, str]] | None = None) -> Model:
        return load_model(folder, self._run, rename=lambda schema: self.types.renamed(schema, type_ids))
