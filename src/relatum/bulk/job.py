"""What a run is asked to do, and what it is given to read."""

import hashlib
import os
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from relatum import __version__
from relatum.document import Document
from relatum.formats.source import STANDARD_INPUT, Source
from relatum.formats.walking import companions
from relatum.models.base import Model, RunOptions
from relatum.models.folder import MANIFEST


@dataclass(frozen=True)
class Job:
    model: Model
    settings: dict[str, Any]  # all that changes the records, by the name that a message gives it
    options: RunOptions  # for Ray's copies of the model
    keep_entities: bool = False
    overwrite: bool = False
    ray: str | None = None
    correct: Callable[[Document], Document] | None = None  # gives people the last word on a result


class Input(NamedTuple):
    documents: Iterable[Document]  # lazy: an input that has not changed is never opened
    path: bytes | None = None
    stamp: str | None = None  # changes whenever the documents may have; None if there is no telling


def stamped(sources: Iterable[tuple[Source, Iterable[Document]]]) -> Iterator[Input]:
    for source, documents in sources:
        own = None if source.path == STANDARD_INPUT else _status(source.path)
        # The documents' ids come from the file's, and a later relatum may read it better.
        stamp = own and repr((__version__, source.id, own, *map(_status, companions(source.path))))
        yield Input(documents, os.fsencode(source.path.absolute()), stamp or None)


def fingerprint(model: Model | Path) -> str:
    """Tells one model from another, wherever it is kept: its manifest has the checksum of each of its files."""
    if isinstance(model, Path):
        return hashlib.sha256((model / MANIFEST).read_bytes()).hexdigest()
    with tempfile.TemporaryDirectory(prefix="relatum-") as scratch:
        model.save(Path(scratch, "model"))
        return fingerprint(Path(scratch, "model"))


def _status(path: Path) -> tuple[int, ...] | None:
    """`ctime` shows the edits after which a program puts the modification time back."""
    try:
        status = path.stat()
    except OSError:
        return None  # reading it will say why
    return (status.st_size, status.st_mtime_ns, status.st_ctime_ns) if stat.S_ISREG(status.st_mode) else None
