"""CSV for a spreadsheet, and CSV for Neo4j's importer."""

import csv
import re
from collections.abc import Iterable
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from relatum.graphs.model import Graph
from relatum.graphs.writing import open_text, to_json

NEO4J_FILES = ("nodes.csv", "relationships.csv")
_CONTROL = re.compile(r"[\x00-\x1f\x85\u2028\u2029]")
# A French or Spanish spreadsheet cuts at semicolons, so a formula may begin after one too.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")


def write_csv(graph: Graph, path: Path) -> None:
    """One row for each piece of evidence. The byte-order mark tells Excel that it is UTF-8."""
    rows = graph.rows()
    first = next(rows, None)
    header = list(first or ["source", "relation", "target"])
    _write(path, header, (row.values() for row in chain([first] if first else [], rows)), "utf-8-sig", "'")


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
    _write(folder / NEO4J_FILES[0], header, nodes, "utf-8", " ")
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
    _write(folder / NEO4J_FILES[1], [*header, "evidence"], edges, "utf-8", " ")


@cache
def _identifier(label: str) -> str:
    return re.sub(r"\W+", "_", label).strip("_") or "_"


def _write(path: Path, header: list[str], rows: Iterable[Iterable[Any]], encoding: str, shield: str) -> None:
    """Each row stays on one line, and `shield` goes before anything that a spreadsheet would compute."""

    def cell(value: Any) -> Any:
        if value and isinstance(value, str):
            value = value if value.isprintable() else _CONTROL.sub(" ", value)
            is_plain = (value[0].isalnum() or value[0] == "[") and ";" not in value
            return value if is_plain else _FORMULA.sub(rf"\1{shield}", value)
        return value

    with open_text(path, encoding) as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(cell, row) for row in rows)
