"""Files into and out of a project, for people who have a browser and no terminal."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, Literal

from relatum.api.conversion import read
from relatum.api.exploring import corrections_of
from relatum.api.graphs import collector_paused, project_graph
from relatum.errors import InputError
from relatum.formats import write_documents
from relatum.graphs.exports import FORMATS as GRAPH_FORMATS
from relatum.graphs.exports import write_graph
from relatum.project.extraction import extracted_documents
from relatum.project.project import Added, Project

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


def export(project: Project, content: Content, format: str, folder: Path) -> tuple[Path, list[str]]:
    """Write one file into an empty folder, zipped if the format takes several. Also returns what it left out."""
    if format not in EXPORTS[content]:
        raise InputError(f"The {content} cannot be written as {format!r}. Use one of: {', '.join(EXPORTS[content])}.")
    files = folder / "files"
    path, losses = files / f"{content}{EXPORTS[content][format]}", []
    if content == "graph":
        with collector_paused():
            write_graph(project_graph(project, corrections_of(project)), path, format)
    else:
        facts = (document for _, document in extracted_documents(project, project.types()))
        losses = write_documents(facts if content == "facts" else project.labelled_documents(), path, format)
    if path.is_dir() or len(list(files.iterdir())) > 1:
        path = Path(shutil.make_archive(str(folder / f"{content}-{format}"), "zip", files))
    return path, losses
