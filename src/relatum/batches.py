"""Taking a stream a few items at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], length: Callable[[T], int], limit: int, most: int | None = None) -> Iterator[list[T]]:
    """Batches that end once their lengths reach the limit, so that long items make neither memory nor the wait grow."""
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += length(item) + 1
        if size >= limit or len(batch) == most:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
