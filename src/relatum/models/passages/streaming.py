"""Feeding the passages of any number of documents to worker threads, in bounded memory and in order."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Whole = TypeVar("Whole")
Part = TypeVar("Part")
Result = TypeVar("Result")

FIRST_GROUP, LARGEST_GROUP = 8, 256  # parts; small at first, so that one article already uses every core
GROUP_SECONDS = 0.8  # a run that is killed loses the groups under way


def map_parts(
    work: Callable[[list[Part]], list[Result]], wholes: Iterable[tuple[Whole, Iterable[Part]]], workers: int
) -> Iterator[tuple[Whole, list[Result]]]:
    """Give each whole with its parts' results. `work` gets groups of parts, which may mix or split wholes."""
    running: deque[tuple[Future[list[Result]], list[tuple[Whole, int]]]] = deque()
    results: deque[Result] = deque()
    limit = LARGEST_GROUP

    def timed(parts: list[Part]) -> list[Result]:
        nonlocal limit
        began = time.perf_counter()
        done = work(parts)
        limit = min(1 + int(len(parts) * GROUP_SECONDS / (time.perf_counter() - began + 1e-6)), LARGEST_GROUP)
        return done

    def sizes() -> Iterator[int]:
        """Every worker gets a group of one size before the next size, so that a short job is shared evenly."""
        size = FIRST_GROUP if workers > 1 else 8 * FIRST_GROUP
        while True:
            for _ in range(workers):
                yield min(size, limit)
            size = min(size * 3 // 2 + 1, limit)

    def finish_oldest() -> Iterator[tuple[Whole, list[Result]]]:
        future, completed = running.popleft()
        results.extend(future.result())
        for whole, count in completed:
            yield whole, [results.popleft() for _ in range(count)]

    pool = ThreadPoolExecutor(workers)
    try:
        for parts, completed in _groups(wholes, sizes()):
            running.append((pool.submit(timed, parts), completed))
            if len(running) > 2 * workers:
                yield from finish_oldest()
        while running:
            yield from finish_oldest()
    finally:
        pool.shutdown(cancel_futures=True)


def map_overlapping(work: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
    """`map`, two parts at a time. Work that goes in stages leaves cores idle at the end of each."""
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(2) as pool:
        for part in parts:
            running.append(pool.submit(work, part))
            if len(running) > 1:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _groups(
    wholes: Iterable[tuple[Whole, Iterable[Part]]], sizes: Iterator[int]
) -> Iterator[tuple[list[Part], list[tuple[Whole, int]]]]:
    """Groups of parts, each with the wholes that it completes and their numbers of parts."""
    group: list[Part] = []
    completed: list[tuple[Whole, int]] = []
    size = next(sizes)
    for whole, parts in wholes:
        count = 0
        for part in parts:
            group.append(part)
            count += 1
            if len(group) >= size:
                yield group, completed
                group, completed, size = [], [], next(sizes)
        completed.append((whole, count))
        if len(completed) >= LARGEST_GROUP:
            yield group, completed
            group, completed = [], []
    yield group, completed
