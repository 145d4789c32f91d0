"""CSV for a spreadsheet, and CSV for Neo4j's importer."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from relatum.formats.table import safe_cell
from relatum.graphs.model import Graph
from relatum.graphs.writing import open_text, to_json

NEO4J_FILES = ("nodes.csv", "relationships.csv")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def write_csv(graph: Graph, path: Path) -> None:
    """One row for each piece of evidence. The byte-order mark tells Excel that it is UTF-8."""
    rows = graph.rows()
    first = next(rows, None)
    header = list(first or ["source", "relation", "target"])
    _write(path, header, (row.values() for row in chain([first] if first else [], rows)), "utf-8-sig", safe_cell)


def write_neo4j(graph: Graph, folder: Path) -> None:
    """A status other than asserted is part of the relationship's type, so that a plain query cannot match it."""
    folder.mkdir()
    header = ["id:ID", "name", "aliases:string[]", "mentions:int", "possible_namesake:boolean", ":LABEL"]
    nodes = (
        [
            node.id,
            node.name,
            ";".join([alias.replace(";", ",") for alias in node.aliases]),
            node.mentions,
            str(node.possible_namesake).lower(),
            f"{_identifier(node.label)};Entity",
        ]
        for node in graph.nodes
    )
    _write(folder / NEO4J_FILES[0], header, nodes, "utf-8", _spaced)
    header = [":START_ID", ":END_ID", ":TYPE", "label", "status", "score:float", "articles:int", "checked:boolean"]
    edges = (
        [
            edge.source.id,
            edge.target.id,
            _identifier(edge.wording).upper(),
            edge.label,
            edge.status,
            edge.score,
            edge.articles,
            str(edge.checked).lower(),
            to_json([item.to_json() for item in edge.evidence]).replace(";", "\\u003b"),
        ]
        for edge in graph.edges
    )
    _write(folder / NEO4J_FILES[1], [*header, "evidence"], edges, "utf-8", _spaced)


def fact_lines(graph: Graph) -> Iterator[str]:
    """For a terminal: a line for each edge, the best attested first, with its last piece of evidence."""
    for edge in sorted(graph.edges, key=lambda edge: -edge.articles):
        last = edge.evidence[-1]
        cells = edge.source.name, edge.wording, edge.target.name, str(edge.articles), last.source.id, last.sentence
        yield "\t".join([safe_cell(_CONTROL.sub(" ", cell)) for cell in cells]) + "\n"


@cache
def _identifier(label: str) -> str:
    return re.sub(r"\W+", "_", label).strip("_") or "_"


def _spaced(text: str) -> str:
    """A space before a formula keeps a spreadsheet from computing it, and puts no quote mark into the database."""
    return text if safe_cell(text) == text else " " + text.replace(";", "; ")


def _write(
    path: Path, header: list[str], rows: Iterable[Iterable[Any]], encoding: str, guard: Callable[[str], str]
) -> None:
    """Each row stays on one line."""

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = value if value.isprintable() else _CONTROL.sub(" ", value)
        is_plain = (text[:1].isalnum() or text[:1] == "[") and ";" not in text  # much quicker than the guard
        return text if is_plain else guard(text)

    with open_text(path, encoding) as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(cell, row) for row in rows)
