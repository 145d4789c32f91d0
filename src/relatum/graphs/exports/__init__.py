"""The table of graph formats. Each writer streams, so that writing needs little memory beyond the graph."""

from collections.abc import Callable
from pathlib import Path

from relatum.errors import InputError
from relatum.files import replacing
from relatum.formats.recognition import is_graph_export
from relatum.formats.source import Reading, Source
from relatum.graphs.exports.documents import write_graphml, write_json, write_turtle
from relatum.graphs.exports.followthemoney import write_followthemoney
from relatum.graphs.exports.tables import NEO4J_FILES, write_csv, write_neo4j
from relatum.graphs.model import Graph
from relatum.graphs.page import write_page

FORMATS: dict[str, tuple[Callable[[Graph, Path], None], tuple[str, ...]]] = {
    "followthemoney": (write_followthemoney, (".ftm", ".ijson", ".ftm.json", ".ftm.jsonl")),
    "html": (write_page, (".html", ".htm")),
    "json": (write_json, (".json",)),
    "csv": (write_csv, (".csv",)),
    "graphml": (write_graphml, (".graphml",)),
    "turtle": (write_turtle, (".ttl",)),
    "neo4j": (write_neo4j, (".neo4j",)),
}


def choose_format(path: Path, format: str | None = None) -> str:
    """The format to write, after checking that it can go to this path."""
    if format is None:
        format = next((name for name, (_, ends) in FORMATS.items() if path.name.lower().endswith(ends)), None)
    elif format not in FORMATS:
        raise InputError(f"There is no graph format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    if format is None:
        endings = ", ".join(ends[0] for _, ends in FORMATS.values())
        raise InputError(f"{path}: its ending names no graph format. Use one of {endings}, or give --to.")
    if format != "neo4j":
        if path.is_dir():
            raise InputError(f"{path} is a folder, and a graph in {format} is one file. Choose another name.")
        if format in ("html", "csv", "json") and path.is_file() and path.stat().st_size:
            with Source(path, str(path), "", Reading()) as earlier:  # documents come in these formats too
                if not is_graph_export(earlier):
                    raise InputError(f"{path} exists, and is not a graph. Choose another name, or delete it.")
    elif path.is_file() or any(entry.name not in NEO4J_FILES for entry in path.glob("*")):
        raise InputError(f"{path} exists and is not a folder of Neo4j import files. Choose another name.")
    return format


def write_graph(graph: Graph, path: Path, format: str | None = None) -> None:
    """What was at the path is replaced only on success."""
    write, _ = FORMATS[choose_format(path, format)]
    with replacing(path) as new:
        write(graph, new)
