"""Files into and out of a project, for people who have a browser and no terminal."""

import json
import os
import re
import shutil
import threading
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, Literal

from relatum.api import graphs
from relatum.api.conversion import read
from relatum.errors import InputError
from relatum.formats import write_documents
from relatum.graphs.exports import FORMATS as GRAPH_FORMATS
from relatum.graphs.exports import write_graph
from relatum.graphs.model import Graph
from relatum.graphs.page import page_data
from relatum.project.extraction import extracted_documents
from relatum.project.project import Added, Project

MOST_EXPLORED = 200_000  # facts, whose sentences the browser holds all at once
CORRECTIONS = "graph.corrections.toml"
_SCRATCH = ".relatum-transfer-"
Content = Literal["labels", "facts", "graph"]
_LABEL_FILES = {"jsonl": ".jsonl", "csv": ".csv", "brat": "", "label-studio": ".json", "prodigy": ".jsonl"}
_LABEL_FILES |= {"doccano": ".jsonl", "inception": ""}
EXPORTS: dict[Content, dict[str, str]] = {  # the ending of each format's file
    "graph": {name: GRAPH_FORMATS[name][1][0] for name in sorted(GRAPH_FORMATS, key=lambda name: name != "html")},
    "facts": _LABEL_FILES,
    "labels": _LABEL_FILES,
}


def scratch_folder(project: Project) -> TemporaryDirectory[str]:
    """Inside the project, so that what a killed server leaves is as private as the rest, and is found again."""
    return TemporaryDirectory(prefix=_SCRATCH, dir=project.path.resolve())


def clear_scratch_folders(project: Project) -> None:
    for folder in project.path.glob(f"{_SCRATCH}*"):
        shutil.rmtree(folder, ignore_errors=True)


def add_files(project: Project, files: Iterable[tuple[str, BinaryIO]]) -> tuple[Added, list[str]]:
    """Add files given by name and content. Also returns a message for each that could not be read."""
    unreadable: list[str] = []
    with scratch_folder(project) as scratch:
        paths: list[Path] = []
        for name, content in files:
            parts = [part for part in re.split(r"[/\\:\0]", name) if part.strip(". ")] or ["file"]
            path = Path(scratch, *parts)
            if path.exists():
                path = Path(scratch, f"copy {len(paths)}", *parts)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
            paths.append(Path(scratch, path.relative_to(scratch).parts[0]))
        try:
            added = project.add(read(sorted(set(paths)), unreadable=unreadable))
        except InputError as error:
            raise InputError(str(error).replace(scratch + os.sep, "")) from None
        return added, [message.replace(scratch + os.sep, "") for message in unreadable]


def project_graph(project: Project) -> Graph:
    """The graph of the latest extraction and of every answer."""
    corrections = project.path / CORRECTIONS
    return graphs.graph(project.path, corrections=corrections if corrections.exists() else None)


class ExplorerData:
    """The graph as the page takes it. A large one takes seconds, so it is kept until something changes it."""

    def __init__(self, project: Project) -> None:
        self._project, self._lock = project, threading.Lock()
        self._state: object = None
        self._json = b""

    def json(self) -> bytes:
        project, corrections = self._project, self._project.path / CORRECTIONS
        with self._lock:
            edited = corrections.exists() and corrections.read_bytes()
            if (state := (project.stamp(), project.log.last(), project.cache.revision, edited)) != self._state:
                self._json, self._state = json.dumps(_explorer_data(project), ensure_ascii=False).encode(), state
            return self._json


def _explorer_data(project: Project) -> dict[str, Any]:
    graph = project_graph(project)
    if (count := sum(len(edge.evidence) for edge in graph.edges)) > MOST_EXPLORED:
        raise InputError(
            f"The graph has {count:,} facts, and this page shows up to {MOST_EXPLORED:,}. Export it under Set up."
        )
    return page_data(graph)


def export(project: Project, content: Content, format: str, folder: Path) -> tuple[Path, list[str]]:
    """Write one file into an empty folder, zipped if the format takes several. Also returns what it left out."""
    if format not in EXPORTS[content]:
        raise InputError(f"The {content} cannot be written as {format!r}. Use one of: {', '.join(EXPORTS[content])}.")
    files = folder / "files"
    path, losses = files / f"{content}{EXPORTS[content][format]}", []
    if content == "graph":
        write_graph(project_graph(project), path, format)
    else:
        documents = (
            extracted_documents(project, project.types()) if content == "facts" else project.labelled_documents()
        )
        losses = write_documents(documents, path, format)
    if path.is_dir() or len(list(files.iterdir())) > 1:
        path = Path(shutil.make_archive(str(folder / f"{content}-{format}"), "zip", files))
    return path, losses
