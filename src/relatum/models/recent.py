"""What a model worked out a moment ago, kept in bounded memory."""

import threading
from collections.abc import Hashable

import numpy as np
from cachetools import LRUCache

Arrays = tuple[np.ndarray, ...]


class Recent:
    """The entries that were used last, up to so many bytes. Threads may share it."""

    def __init__(self, size: float = 64 << 20) -> None:
        self._entries: LRUCache[Hashable, Arrays] = LRUCache(size, _bytes)
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Arrays | None:
        with self._lock:
            return self._entries.get(key)

    def keep(self, key: Hashable, arrays: Arrays) -> None:
        with self._lock:
            if _bytes(arrays) <= self._entries.maxsize:
                self._entries[key] = arrays


def _bytes(arrays: Arrays) -> int:
    return sum(array.nbytes for array in arrays)
