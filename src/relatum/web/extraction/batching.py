"""Running the texts of concurrent requests through the model together."""

import asyncio
from collections import deque
from typing import NamedTuple

from relatum.batches import batches
from relatum.document import Document
from relatum.models.base import Model

RUNNERS = 2  # batches at once: a small batch fills one core, and one long text must not stop everybody
BATCH_CHARACTERS = 30_000


class _Job(NamedTuple):
    texts: list[str]
    result: asyncio.Future[list[Document]]


class Batcher:
    """A request never waits for company: a batch is whatever arrived while the model was busy."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._waiting: deque[_Job] = deque()
        self._runners: set[asyncio.Task[None]] = set()

    async def extract(self, texts: list[str]) -> list[Document]:
        """A large request queues one share at a time, so that small ones pass between."""
        documents = []
        for share in batches(texts, len, BATCH_CHARACTERS):
            job = _Job(share, asyncio.get_running_loop().create_future())
            self._waiting.append(job)
            self._runners = {runner for runner in self._runners if not runner.done()}
            if len(self._runners) < RUNNERS:
                self._runners.add(asyncio.create_task(self._run_while_there_is_work()))
            documents += await job.result
        return documents

    async def _run_while_there_is_work(self) -> None:
        while self._waiting:
            batch = [self._waiting.popleft()]
            room = BATCH_CHARACTERS - _size(batch[0].texts)
            while self._waiting and (room := room - _size(self._waiting[0].texts)) >= 0:
                batch.append(self._waiting.popleft())
            await self._run(batch)

    async def _run(self, batch: list[_Job]) -> None:
        texts = [text for job in batch for text in job.texts]
        try:
            documents = iter(await asyncio.to_thread(lambda: list(self.model.extract_many(texts))))
        except Exception as error:
            if len(batch) > 1:  # one caller's text must not fail the others'
                for job in batch:
                    await self._run([job])
            elif not batch[0].result.cancelled():
                batch[0].result.set_exception(error)
            return
        for job in batch:
            share = [next(documents) for _ in job.texts]
            if not job.result.cancelled():
                job.result.set_result(share)


def _size(texts: list[str]) -> int:
    return sum(map(len, texts))
