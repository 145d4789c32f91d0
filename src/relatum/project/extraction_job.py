"""Running a project's model over its own documents, while the page goes on."""

import threading
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from relatum.document import Document
from relatum.models.base import Model
from relatum.progress import log
from relatum.project.background import give_way
from relatum.project.overlay import within_schema
from relatum.project.records import to_labels
from relatum.project.type_ids import Types
from relatum.project.workbench import Workbench

DOCUMENTS_A_WRITE = 20


class ExtractionJob:
    """The latest run, in a thread of its own."""

    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._thread: threading.Thread | None = None
        self._stop = threading.Event()
        self._done = 0
        self._failure: str | None = None

    @property
    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def start(self) -> None:
        learning = self._bench.learnt()
        model = learning.loop.model()
        if not self.running:
            self._done, self._failure = 0, None
            self._stop.clear()
            self._thread = threading.Thread(target=self._run, args=[model, learning.types], daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()

    def describe(self) -> dict[str, Any]:
        stored = self._bench.project.cache.predicted()
        return {"running": self.running, "done": self._done, "stored": stored, "failure": self._failure}

    def _run(self, model: Model, types: Types) -> None:
        give_way()
        project, numbers = self._bench.project, deque[int]()

        def unread() -> Iterator[Document]:
            for number, document in project.documents.all():
                numbers.append(number)
                yield document

        try:
            found = (to_labels(within_schema(d, types.schema), types) for d in model.predict(unread()))
            while not self._stop.is_set() and (batch := list(islice(found, DOCUMENTS_A_WRITE))):
                project.cache.store_predictions([(numbers.popleft(), labels) for labels in batch])
                self._done += len(batch)
        except Exception as error:  # the page shows it
            self._failure = str(error) or type(error).__name__
            log.warning(f"The extraction failed. {self._failure}")
