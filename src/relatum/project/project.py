"""One project folder, and what can be done with it."""

import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from secrets import token_urlsafe
from typing import TYPE_CHECKING, Self

from filelock import FileLock
from sqlalchemy import func, insert, select

from relatum import __version__
from relatum.active.questions import Answer
from relatum.batches import batches
from relatum.document import Document
from relatum.errors import ProjectError
from relatum.files import replacing
from relatum.models.base import Model, RunOptions, TrainOptions
from relatum.models.folder import MANIFEST
from relatum.models.systems import fit_model
from relatum.progress import log
from relatum.project import DATABASE, SCHEMA, is_project, labels, matching, tables
from relatum.project.answer_log import AnswerLog, Entry, not_undone
from relatum.project.cache import Cache
from relatum.project.checked import CheckedModel
from relatum.project.database import open_database
from relatum.project.documents import Documents, digest
from relatum.project.overlay import within_schema
from relatum.project.records import to_answer
from relatum.project.schema_file import StoredSchema, bundled_schema, read_schema
from relatum.project.settings import Settings, read_settings, write_settings
from relatum.project.status import Status
from relatum.project.trained import Job, TrainedModels
from relatum.project.type_ids import Types, register_types
from relatum.schema import Schema, respell

if TYPE_CHECKING:
    from relatum.project.learning import Learning

SETTINGS = "settings.toml"
BATCH_DOCUMENTS, BATCH_CHARACTERS = 500, 1_000_000  # of one transaction, during which answers wait


@dataclass
class Added:
    """What `add` did, in documents."""

    new: int = 0
    known: int = 0  # their text was there already
    empty: int = 0
    labelled: int = 0  # came with labels that are new
    predicted: int = 0  # came with a model's scores, so only their text was taken
    new_types: tuple[str, ...] = ()
    same_id: int = 0  # new, and kept beside another text with their id
    contradicted: int = 0  # keep an earlier relation that their new labels lack
    untyped: int = 0  # names that were left out, for want of a type
    respelled: tuple[tuple[str, str], ...] = ()  # labels, each with the type that it was taken for
    dated: int = 0  # known, and given the date that they lacked


class Project:
    """Get one from `create` or `open`. Threads and processes may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = open_database(path / DATABASE)
        weakref.finalize(self, self.database.close)  # which folds SQLite's side files back in
        self.documents = Documents(self.database)
        self.log = AnswerLog(self.database)
        self.trained = TrainedModels(self.database, path / "trained")

    @classmethod
    def create(cls, path: str | Path, schema: Schema | None = None, settings: Settings | None = None) -> Self:
        """Make a project in a new folder, or beside what a folder holds. Without a schema, one found there is used."""
        path = Path(path)
        if is_project(path):
            raise ProjectError(f"{path} is a project already. Add to it with `relatum add`, or choose another name.")
        if path.is_file():
            raise ProjectError(f"{path} is a file, and a project is a folder. Choose another name.")
        found = read_schema(path / SCHEMA).schema if (path / SCHEMA).exists() else None
        if found and schema and found != schema:
            raise ProjectError(f"{path / SCHEMA} exists. Leave out the schema to use that one, or move it away.")
        if (path / SETTINGS).exists() and read_settings(path / SETTINGS) != (settings or Settings()):
            raise ProjectError(f"{path / SETTINGS} exists, with other settings. Move it away.")
        path.mkdir(parents=True, exist_ok=True)
        write_settings(path / SETTINGS, settings or Settings())
        with replacing(path / DATABASE) as new:  # the last thing to appear, so that a failed start can be repeated
            database = open_database(new)
            try:
                register_types(database, StoredSchema(schema or found or Schema()), path / SCHEMA, write=True)
            finally:
                database.close()
        return cls(path)

    @classmethod
    def open(cls, path: str | Path) -> Self:
        if not is_project(path):
            raise ProjectError(f"{path} is not a project: it has no {DATABASE}. Make one with `relatum init {path}`.")
        return cls(Path(path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()
        if "cache" in vars(self):
            self.cache.close()

    @cached_property
    def cache(self) -> Cache:
        cache = Cache(self.path / "cache.sqlite")
        weakref.finalize(self, cache.close)
        return cache

    @cached_property
    def identity(self) -> str:
        return str(self.database.value(select(tables.identity.c.id)))

    def secrets(self, annotators: Sequence[str], renew: bool = False) -> dict[str, str]:
        """Each annotator's secret. It stays the same from one run to the next, so that their links go on working."""
        rows = [{"name": name, "secret": token_urlsafe(24)} for name in annotators]
        with self.database.writing() as connection:
            connection.execute(insert(tables.annotators).prefix_with("OR REPLACE" if renew else "OR IGNORE"), rows)
            stored = {row.name: row.secret for row in connection.execute(select(tables.annotators))}
        return {name: stored[name] for name in annotators}

    def types(self) -> Types:
        """The schema as its file now stands."""
        return register_types(self.database, read_schema(self.path / SCHEMA), self.path / SCHEMA)

    def editing_schema(self) -> FileLock:
        """Hold it from reading the types to setting them, or another process's edit could be lost."""
        return FileLock(self.path / "schema.lock")

    def set_schema(self, schema: StoredSchema) -> Types:
        return register_types(self.database, schema, self.path / SCHEMA, write=True)

    def settings(self) -> Settings:
        return read_settings(self.path / SETTINGS)

    def starting_folder(self) -> Path | None:
        """The model that the learners begin from. The starter is of use only if it knows one of the entity types."""
        start_from, types = self.settings().start_from, self.types()
        if start_from != "starter":
            return self.path / start_from if start_from else None
        if not set(types.renamed(bundled_schema("newsroom")).entity_names) & set(types.schema.entity_names):
            return None
        from relatum.models.starter import starter_folder

        return starter_folder()

    def stamp(self) -> tuple[object, ...]:
        """Changes with anything, other than answers and new documents, that the learners were built from."""
        counts = [self.database.value(select(func.max(table.c.id))) for table in (tables.labels, tables.removals)]
        return (self.types().stored, self.settings(), *counts)

    def add(self, documents: Iterable[Document], replace_labels: bool = False) -> Added:
        """Store the texts that are new, and any labels. If it is interrupted, run it again."""
        self.types()  # a broken schema is best known before a long import
        added, numbers, labelled = Added(), [], []
        for batch in batches(documents, lambda document: len(document.text), BATCH_CHARACTERS, BATCH_DOCUMENTS):
            with_text = [document for document in batch if document.text.strip()]
            added.empty += len(batch) - len(with_text)
            for document, stored in zip(with_text, self.documents.add(with_text), strict=True):
                added.new += stored.is_new
                added.known += not stored.is_new
                added.same_id += stored.shares_id
                added.dated += stored.is_dated
                added.predicted += labels.is_predicted(document)
                if labels.is_labelled(document):
                    numbers.append(stored.number)
                    labelled.append(document)
        if labelled:
            self._add_labels(numbers, labelled, replace_labels, added)
        return added

    def remove(self, numbers: Sequence[int]) -> None:
        """Erase documents with their answers, labels and features, and every model that learnt from them."""
        query = select(tables.answers.c.document).union(select(tables.labels.c.document))
        if {number for (number,) in self.database.rows(query)} & set(numbers):
            self.trained.erase()
        self.cache.erase(numbers)
        with self.database.writing() as connection:
            self.documents.erase(connection, numbers)
        self.database.forget_deleted()

    def as_answers(self, entries: Iterable[Entry], types: Types) -> list[Answer]:
        """The entries that are not undone, as the question loop knows them."""
        kept = not_undone(entries)
        texts = self.documents.get(reply.asked.document for _, reply in kept)
        return [
            to_answer(reply, entry.annotator, texts[reply.asked.document].text[slice(*reply.asked.sentence)], types)
            for entry, reply in kept
            if reply.asked.document in texts
        ]

    def imported_documents(self, types: Types) -> dict[int, Document]:
        return labels.imported_documents(self.database, self.documents, types)

    def judged_documents(self, types: Types, audits: bool = True) -> dict[int, Document]:
        """By number, each document with all that people said about it."""
        answers = [a for a in self.as_answers(self.log.entries(), types) if audits or not a.question.audit]
        return labels.with_answers(self.imported_documents(types), answers, self.documents, types.schema)

    def labelled_documents(self) -> Iterator[Document]:
        """The documents that have labels or answers. Those of a removed type are there too, under its last name."""
        types = self.types()
        return labels.simplified(self.judged_documents(types).values(), types.schema)

    def status(self) -> Status:
        types = self.types()
        annotators = Counter(entry.annotator for entry, reply in not_undone(self.log.entries()) if not reply.skipped)
        imported = self.database.value(select(func.count(tables.labels.c.document.distinct())))
        status = Status(len(self.documents), imported, dict(annotators), types.schema)
        if not annotators and not imported:
            return status
        learning = self._learning()
        return replace(status, report=learning.loop.report(), contest=learning.contest)

    def model(self, options: RunOptions | None = None) -> Model:
        """The model that `status` describes. On the project's own documents, what people said overrides it."""
        learning = self._learning(options)
        return CheckedModel(learning.loop.model(), self.judged_documents(learning.types).values())

    def entity_finder(self) -> Model | None:
        """The same model, unless it cannot find entities yet."""
        learning = self._learning()
        if not learning.loop.finds_entities():
            return None
        return CheckedModel(learning.loop.model(), self.judged_documents(learning.types).values())

    def fingerprint(self) -> str:
        """Changes with anything that changes what `model` finds, and loads no model."""
        start, trained = self.starting_folder(), self.trained.newest()
        manifest = start and (start / MANIFEST).is_file() and (start / MANIFEST).read_bytes()
        state = __version__, self.identity, self.stamp(), self.log.last(), trained and trained.folder.name, manifest
        return digest(repr(state)).hex()

    def train(self, options: TrainOptions | None = None) -> Model:
        """Bring the project's model up to date. A system other than `joint` is trained apart, and given as it is."""
        options, learning = options or TrainOptions(), self._learning()
        if options.system != "joint":
            schema, judged = learning.types.schema, self.judged_documents(learning.types, audits=False)
            return fit_model([within_schema(d, schema) for d in judged.values()], schema, learning.completed(options))
        if not learning.train(_train_here, options):
            log.info("There are too few answers to fine-tune on, so this is the model that asks the questions.")
        learning.adopt_newest()
        if not learning.loop.finds_entities():
            log.warning("This model will need --keep-entities. To teach it entities, correct some whole sentences.")
        if contest := learning.contest:
            log.info(Status.describe_contest(contest))
        return learning.loop.model()

    def _learning(self, options: RunOptions | None = None) -> "Learning":
        from relatum.project.learning import Learning

        learning = Learning(self, options)
        learning.loop.refit()
        learning.adopt_newest()
        return learning

    def _add_labels(self, numbers: Sequence[int], given: Sequence[Document], replacing: bool, added: Added) -> None:
        types = self.types()
        spellings = matching.other_spellings(labels.types_used(given), types)
        added.respelled = tuple((label, name) for (_, label), name in spellings.items())
        documents = respell(given, types.schema, spellings)
        if matching.lacks_types(documents, types.schema):
            documents, left_out = matching.with_types(documents, types.schema, self.entity_finder())
            added.untyped = len(left_out)
        used = labels.types_used(documents)
        labelled = list(zip(numbers, respell(documents, used), strict=True))
        types, added.new_types = self._extend_schema(used)
        matching.warn_of_unlearnt([document for _, document in labelled], types)
        had_labels = self.database.value(select(func.max(tables.labels.c.id)))
        added.labelled = labels.store_labels(self.database, labelled, types, used, replacing)
        if had_labels and added.labelled:
            added.contradicted = labels.count_contradicted(labelled, self.imported_documents(types), used)

    def _extend_schema(self, used: Schema) -> tuple[Types, tuple[str, ...]]:
        with self.editing_schema():
            types = self.types()
            entities = tuple(kind for kind in used.entities if not types.find("entities", kind.name))
            relations = tuple(kind for kind in used.relations if not types.find("relations", kind.name))
            earlier = (matching.widened(kind, used) for kind in types.schema.relations)
            if (schema := Schema((*types.schema.entities, *entities), (*earlier, *relations))) != types.schema:
                types = self.set_schema(replace(types.stored, schema=schema))
        return types, (*(kind.name for kind in entities), *(kind.name for kind in relations))


def _train_here(job: Job, folder: Path) -> None:
    fit_model(job.documents, job.schema, job.options).save(folder)
