"""The verbs `graph` and `rows`."""

import gc
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from relatum.api.conversion import Inputs, Location, lone_project, plain_paths, read
from relatum.errors import InputError
from relatum.formats.dates import iso_date
from relatum.formats.reading import read_sources
from relatum.graphs.exports import choose_format, write_graph
from relatum.graphs.index.place import default_index
from relatum.graphs.model import Graph
from relatum.graphs.rows import entity_rows, relation_rows
from relatum.graphs.selection import EVERYTHING, Selection
from relatum.progress import log, track
from relatum.schema import Schema

if TYPE_CHECKING:
    from relatum.models.base import Model
    from relatum.project import Project


def graph(
    inputs: Inputs,
    out: Location | None = None,
    *,
    format: str | None = None,
    corrections: Location | None = None,
    around: str | Iterable[str] | None = None,
    relation: str | Iterable[str] | None = None,
    since: str | date | None = None,
    min_score: float = 0,
    index: Location | None = None,
    schema: Schema | None = None,
) -> Graph:
    """Merge the names of extracted or labelled documents into a graph, and write it to `out` if that is given.

    `around`, `relation`, `since` and `min_score` select a part. For large files it comes from an index, which is kept
    beside them unless `index` names a folder.
    The corrections are by default beside the output or the input: `graph.corrections.toml` for `graph.html`.
    A schema gives the page its types' names in each language.
    """
    if not 0 <= min_score <= 1:
        raise InputError(f"The lowest score is {min_score}. Give a number from 0 to 1.")
    selection = Selection(_several(around), _several(relation), None if since is None else _day(since), min_score)
    target, paths = None if out is None else Path(out), _paths_on_disk(inputs)
    if target:
        format = choose_format(target, format)  # before the long part
    elif format:
        raise InputError(f"A graph in {format} is a file. Name it with --out.")
    rules = Path(corrections) if corrections else next(filter(Path.exists, usual_corrections(paths, target)), None)
    if rules and not corrections:
        log.info(f"Using the corrections in {rules}.")
    if index is None and paths and selection != EVERYTHING:
        index = default_index(paths)
    with collector_paused():
        if index is None:
            result = _in_memory(inputs, target, rules, selection)
        elif paths:
            from relatum.graphs.index.updating import graph_from_index

            result = graph_from_index(list(read_sources(paths, exclude=target)), Path(index), rules, selection)
        else:
            raise InputError(f"The index {index} can only be made from files and folders that exist. Check the inputs.")
        result.schema = schema or result.schema
        if target:
            write_graph(result, target, format)
    if not result.nodes and selection.keeps_lone_nodes and not lone_project(inputs):
        log.warning("These documents have no entities. For raw text, run `relatum extract` first.")
    return result


def _several(values: str | Iterable[str] | None) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values or ())


def _day(since: str | date) -> str:
    """A year or a month stands for its first day."""
    written = str(since).strip()
    day = iso_date(f"{written}-01-01"[:10] if re.fullmatch(r"\d{4}(-\d\d)?", written) else written)
    if day is None:
        raise InputError(f"The date {written!r} has no single reading. Write it as 2026-03-02, 2026-03 or 2026.")
    return day[:10]


def _paths_on_disk(inputs: Inputs) -> list[Path]:
    """The inputs, if all can be read again: a pipe cannot."""
    paths = plain_paths(inputs)
    return paths if all(os.path.isfile(path) or os.path.isdir(path) for path in paths) else []  # noqa: PTH112, PTH113 (Path's own raise on a very long name)


def _in_memory(inputs: Inputs, target: Path | None, corrections: Path | None, selection: Selection) -> Graph:
    from relatum.graphs.building import build_graph
    from relatum.graphs.notes import notes_on

    if path := lone_project(inputs):
        from relatum.project import Project

        with Project.open(path) as project:
            unread = len(project.documents) - project.cache.predicted()
            model = project.entity_finder() if unread > 0 else None
            if unread > 0 and not model:
                log.warning("The project's model cannot find entities yet, so the graph holds only what people said.")
            return project_graph(project, corrections, selection, model)
    return build_graph(map(notes_on, track(read(inputs, exclude=target), "Reading")), corrections, selection)


def project_graph(
    project: "Project", corrections: Path | None, selection: Selection = EVERYTHING, model: "Model | None" = None
) -> Graph:
    """Its last extraction, as people corrected it. A `model` reads the documents which that lacks."""
    from relatum.graphs.building import build_graph
    from relatum.graphs.notes import notes_on
    from relatum.project.extraction import extracted_documents, is_checked

    types = project.types()
    documents = track(extracted_documents(project, types, model=model), "Reading")
    result = build_graph((notes_on(document, is_checked) for _, document in documents), corrections, selection)
    result.schema = types.schema
    return result


@contextmanager
def collector_paused() -> Iterator[None]:
    """A graph is millions of objects with no cycle, which Python's collector would walk again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def usual_corrections(inputs: list[Path], out: Path | None) -> list[Path]:
    """Where they are looked for, in order. Those of a lone input hold for every question about it."""
    places = ([out] if out else []) + ([inputs[0].resolve()] if len(inputs) == 1 else [])
    return list(map(corrections_beside, places))


def corrections_beside(path: Path) -> Path:
    """All the exports of one name share one file."""
    stem = Path(path.name.removesuffix(".gz")).stem.removesuffix(".ftm")
    return path.parent / f"{stem}.corrections.toml"


def rows(inputs: Inputs, of: str = "relations") -> Iterator[dict[str, Any]]:
    """One flat row for each relation or each entity, as `pandas.DataFrame` takes them."""
    makers = {"relations": relation_rows, "entities": entity_rows}
    if of not in makers:
        raise InputError(f"There are no rows of {of!r}. Choose one of: {', '.join(makers)}.")
    return makers[of](read(inputs))
