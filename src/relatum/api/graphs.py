"""The verbs `graph` and `rows`."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from relatum.api.conversion import Inputs, Location, lone_project, read
from relatum.document import Document
from relatum.errors import InputError
from relatum.graphs.building import IsChecked, build_graph
from relatum.graphs.exports import choose_format, write_graph
from relatum.graphs.model import Graph
from relatum.graphs.rows import entity_rows, relation_rows
from relatum.progress import log, track
from relatum.schema import Schema


def graph(
    inputs: Inputs,
    out: Location | None = None,
    *,
    format: str | None = None,
    corrections: Location | None = None,
    min_score: float = 0,
    schema: Schema | None = None,
) -> Graph:
    """Merge the names of extracted or labelled documents into a graph, and write it to `out` if that is given.

    For `graph.html`, the corrections are by default in `graph.corrections.toml` beside it.
    A schema gives the page its types' names in each language.
    """
    if not 0 <= min_score <= 1:
        raise InputError(f"The lowest score is {min_score}. Give a number from 0 to 1.")
    target = None if out is None else Path(out)
    if target:
        format = choose_format(target, format)  # before the long part
        if corrections is None and corrections_beside(target).exists():
            corrections = corrections_beside(target)
            log.info(f"Using the corrections in {corrections}.")
    with _collector_paused(), _facts(inputs, target) as (documents, checked, own_schema):
        result = build_graph(
            track(documents, "Reading"), Path(corrections) if corrections else None, checked, min_score
        )
        result.schema = schema or own_schema
        if target:
            write_graph(result, target, format)
    if not result.nodes:
        log.warning("These documents have no entities. For raw text, run `relatum extract` first.")
    return result


@contextmanager
def _facts(inputs: Inputs, target: Path | None) -> Iterator[tuple[Iterable[Document], IsChecked | None, Schema]]:
    """A project on its own gives what its page shows: its last extraction, as people corrected it."""
    if path := lone_project(inputs):
        from relatum.project import Project
        from relatum.project.extraction import extracted_documents, is_checked

        with Project.open(path) as project:
            types = project.types()
            yield extracted_documents(project, types), is_checked, types.schema
    else:
        yield read(inputs, exclude=target), None, Schema()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A graph is millions of objects with no cycle, which Python's collector would walk again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def corrections_beside(out: Path) -> Path:
    """All the exports of one name share one file."""
    return out.with_name(f"{out.stem.removesuffix('.ftm')}.corrections.toml")


def rows(inputs: Inputs, of: str = "relations") -> Iterator[dict[str, Any]]:
    """One flat row for each relation or each entity, as `pandas.DataFrame` takes them."""
    makers = {"relations": relation_rows, "entities": entity_rows}
    if of not in makers:
        raise InputError(f"There are no rows of {of!r}. Choose one of: {', '.join(makers)}.")
    return makers[of](read(inputs))
