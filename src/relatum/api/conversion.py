"""Reading documents from anywhere, and writing them in another format."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from relatum.document import Document
from relatum.errors import InputError
from relatum.formats import read_documents, write_documents
from relatum.formats.reading import read_objects
from relatum.formats.writing import among_documents
from relatum.progress import track
from relatum.project import is_project

Location = str | os.PathLike[str]
Input = Location | Document | dict[str, Any]
Inputs = Input | Iterable[Input]


def read(
    inputs: Inputs,
    format: str | None = None,
    *,
    text_column: str | None = None,
    unreadable: list[str] | None = None,
    gold: Sequence[Document] | None = None,
    exclude: Location | None = None,
) -> Iterator[Document]:
    """The documents of files, folders, projects or `-`, one at a time. Documents and records pass through, checked.

    The keywords are those of `relatum.formats.reading.read_sources`.
    """
    read_files = partial(
        read_documents,
        format=format,
        text_column=text_column,
        unreadable=unreadable,
        gold=gold,
        exclude=Path(exclude) if exclude else None,
    )

    def streams() -> Iterator[Iterable[Document]]:
        for kind, group in groupby(enumerate(_several(inputs), 1), key=lambda item: _kind(item[1])):
            if kind == "file":
                yield read_files([Path(path) for _, path in group])
            elif kind == "project":
                from relatum.project import Project

                yield from (Project.open(Path(path)).labelled_documents() for _, path in group)
            else:
                yield read_objects(group, text_column)

    return chain.from_iterable(streams())


def convert(
    inputs: Inputs,
    out: Location | None,
    *,
    from_format: str | None = None,
    to_format: str | None = None,
    text_column: str | None = None,
) -> list[str]:
    """Write the inputs to `out` in another format, and return what that format could not hold."""
    documents = read(inputs, from_format, text_column=text_column, exclude=out)
    if out is None or str(out) == "-":
        return write_documents(documents, None, to_format)
    is_inside = lies_in(Path(out), [path for path in paths_among(inputs) if not is_project(path)])
    with among_documents(Path(out)) if is_inside else nullcontext():
        return write_documents(track(documents, "Converting"), Path(out), to_format)


def lies_in(out: Path, folders: Iterable[Path]) -> bool:
    return not {folder.resolve() for folder in folders}.isdisjoint(out.resolve().parents)


def lone_project(inputs: Inputs) -> Path | None:
    """The project's folder, if the inputs are one project and nothing else."""
    match inputs:
        case (str() | os.PathLike() as path) | [str() | os.PathLike() as path] if is_project(Path(path)):
            return Path(path)
    return None


def paths_among(inputs: Inputs) -> list[Path]:
    """The inputs that are paths. An iterator is left unread."""
    return [Path(item) for item in _listed(inputs) if isinstance(item, str | os.PathLike)]


def plain_paths(inputs: Inputs) -> list[Path]:
    """The inputs, if all are paths and none is a project. Otherwise none."""
    return paths_among(inputs) if all(_kind(item) == "file" for item in _listed(inputs)) else []


def _listed(inputs: Inputs) -> Sequence[Any]:
    return inputs if isinstance(inputs, Sequence) and not isinstance(inputs, str) else [inputs]


def _several(inputs: Inputs) -> Iterable[Any]:
    if hasattr(inputs, "columns"):  # going through it would give their names
        raise InputError('A table cannot be read as it is. Give its rows, as in table.to_dict("records").')
    return [inputs] if isinstance(inputs, str | dict) or not isinstance(inputs, Iterable) else inputs


def _kind(item: Input) -> str:
    if not isinstance(item, str | os.PathLike):
        return "document"
    return "project" if is_project(item) else "file"
