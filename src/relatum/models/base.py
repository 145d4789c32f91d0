"""What every learner takes and what every model can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from relatum.batches import batches
from relatum.document import Document
from relatum.errors import InputError
from relatum.models.folder import save_folder
from relatum.progress import log
from relatum.schema import Schema

if TYPE_CHECKING:
    import numpy as np

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEVICES = ("cpu", "cuda")
CHARACTERS_A_WORKER = 10_000  # under a second of work, which is what an interrupted extraction loses
MOST_CHARACTERS_AT_ONCE = 70_000  # a blend's members remember two such batches


@dataclass(frozen=True)
class TrainOptions:
    """A user's choices for training. Each system reads those that concern it."""

    system: str = "joint"
    preset: str = "fast"
    seed: int = 0
    encoder: str | None = None  # a Hugging Face name or a folder; None is the system's default
    language: str | None = None
    epochs: int | None = None  # None follows from the data
    start_from: Path | None = None  # a joint model's folder to go on from
    settings: dict[str, Any] = field(default_factory=dict)  # particular to one system
    device: str | None = None  # one of DEVICES; None is a GPU if there is one

    def __post_init__(self) -> None:
        _check_device(self.device)


@dataclass(frozen=True)
class RunOptions:
    """How a saved model is run."""

    precision: str | None = None  # "int8" or "fp32"; None is what training chose
    workers: int | None = None  # None is every core that the process may use
    device: str | None = None  # one of DEVICES; None is the CPU

    def __post_init__(self) -> None:
        _check_device(self.device)


def _check_device(device: str | None) -> None:
    if device not in (None, *DEVICES):
        raise InputError(f"There is no device {device!r}. Choose {' or '.join(DEVICES)}.")


def document_batches(documents: Iterable[Document], workers: int) -> Iterator[list[Document]]:
    """For the models that do not stream passage by passage."""
    size = min(workers * CHARACTERS_A_WORKER, MOST_CHARACTERS_AT_ONCE)
    return batches(documents, lambda document: len(document.text), size)


def kind_finder(schema: Schema) -> Callable[[str], int | None]:
    """`Schema.kind_of` for given entities. It says once of each unknown type that it gets no relations."""

    @cache
    def kind_of(label: str) -> int | None:
        if (kind := schema.kind_of(label)) is None:
            known = ", ".join(schema.entity_names)
            log.warning("Entities of type %r are kept without relations: the model knows %s.", label, known)
        return kind

    return kind_of


def _as_document(number: int, text: object) -> Document:
    if isinstance(text, str | Document):
        return Document(text) if isinstance(text, str) else text
    raise InputError(
        f"Text {number} is {text!r:.70}. Give a string or a Document: `relatum.read` makes those from paths and "
        'records, and `fillna("")` fills a column\'s empty cells.'
    )


class Model(ABC):
    """A trained system."""

    system: str
    schema: Schema
    workers = 1  # the threads that share its work
    reads_sentences_apart = False  # if so, cutting a text between two sentences changes no result

    @abstractmethod
    def predict(self, documents: Iterable[Document], keep_entities: bool = False) -> Iterator[Document]:
        """One new document for each one given, in order, lazily, with `entities` and `relations` set."""

    @abstractmethod
    def score_pairs(self, documents: Sequence[Document], pairs: Sequence[tuple[int, int, int]]) -> "np.ndarray":
        """For each (document, head, tail), the probability of each relation in the schema's order."""

    @abstractmethod
    def write(self, folder: Path) -> dict[str, Any]:
        """Write the weights into an empty folder, and return the settings that loading needs."""

    def as_member(self, relations: Collection[str]) -> "Model":
        """This model as a part of another, which wants only these relations and asks about each passage twice."""
        return self

    def extract(self, text: str | Document, keep_entities: bool = False) -> Document:
        """The entities and relations of one text."""
        (document,) = self.extract_many([text], keep_entities)
        return document

    def extract_many(self, texts: Iterable[str | Document], keep_entities: bool = False) -> Iterator[Document]:
        """The entities and relations of each text, in order, as a stream."""
        if isinstance(texts, str):
            raise InputError("extract_many takes several texts, and was given one string. Use extract for that.")
        if isinstance(texts, Mapping) or hasattr(texts, "columns"):  # going through these gives names, not texts
            raise InputError('extract_many takes texts, and was given a table. Give one column, as in table["text"].')
        return self.predict(starmap(_as_document, enumerate(texts, 1)), keep_entities)

    def save(self, folder: str | Path) -> None:
        """Write a self-contained model folder. An earlier model there is replaced only on success."""
        save_folder(Path(folder), self.system, self.schema, self.write)
