"""A project's graph, as its page takes it."""

import json
import threading
from pathlib import Path

from relatum.api.graphs import collector_paused, usual_corrections
from relatum.errors import InputError
from relatum.graphs.building import build_graph
from relatum.graphs.notes import Notes, notes_on
from relatum.graphs.page import page_data
from relatum.project.extraction import extracted_documents, is_checked
from relatum.project.project import Project

MOST_EXPLORED = 200_000  # facts, whose sentences the browser holds all at once
CORRECTIONS = "graph.corrections.toml"


def corrections_of(project: Project) -> Path | None:
    return next(filter(Path.exists, [project.path / CORRECTIONS, *usual_corrections([project.path], None)]), None)


class ExplorerData:
    """A large graph takes seconds, so it is kept, and an answer has only its own document read again."""

    def __init__(self, project: Project) -> None:
        self._project, self._lock = project, threading.Lock()
        self._notes: dict[int, Notes | None] = {}  # by document
        self._noted: tuple[object, int] = None, 0  # the state and the last answer that the notes reflect
        self._shown: object = None
        self._json = b""

    def json(self) -> bytes:
        project = self._project
        with self._lock:
            now, corrections = ((project.stamp(), project.cache.revision), project.log.last()), corrections_of(project)
            if (wanted := (now, corrections and corrections.read_bytes())) != self._shown:
                with collector_paused():
                    self._notes, self._noted = self._notes_in(now[0]), now
                    self._json, self._shown = self._page_json(corrections), wanted
            return self._json

    def _notes_in(self, state: object) -> dict[int, Notes | None]:
        project, (earlier, last_answer) = self._project, self._noted
        stale = project.log.documents(after=last_answer) if state == earlier else None
        notes = {} if stale is None else {n: own for n, own in self._notes.items() if n not in stale}
        found = extracted_documents(project, project.types(), stale)
        return notes | {number: notes_on(document, is_checked) for number, document in found}

    def _page_json(self, corrections: Path | None) -> bytes:
        graph = build_graph((self._notes[number] for number in sorted(self._notes)), corrections)
        if (count := sum(len(edge.evidence) for edge in graph.edges)) > MOST_EXPLORED:
            self._notes, self._noted = {}, (None, 0)  # too many to hold for nothing
            raise InputError(
                f"The graph has {count:,} facts, and this page shows up to {MOST_EXPLORED:,}. Export it under Set up."
            )
        return json.dumps(page_data(graph, self._project.types().schema), ensure_ascii=False).encode()
