"""Finding people who may be two people with one name."""

from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise

import numpy as np

Cast = Collection[int]  # the nodes that one document names, and its article, which its reprints share
SMALL = 200  # a larger cast is worth making into a set, once


def possible_namesakes(documents: np.ndarray, names: np.ndarray, is_person: np.ndarray) -> set[int]:
    """The people whose documents fall into groups that have no other name in common.

    The arrays are columns, in the order of the documents: a row for each node that one names, and one for its article.
    """
    cast_bounds = _bounds(documents)
    rows = np.flatnonzero(is_person)
    casts, people = np.searchsorted(cast_bounds, rows, "right") - 1, names[rows]
    order = np.argsort(people)
    casts, people = casts[order], people[order]
    starts, members = cast_bounds.data, names.data  # quicker than the arrays for one item at a time

    @lru_cache(maxsize=1 << 10)
    def large_cast(start: int, end: int) -> Cast:
        return frozenset(members[start:end])

    def cast(number: int) -> Cast:
        start, end = starts[number], starts[number + 1]
        return members[start:end].tolist() if end - start <= SMALL else large_cast(start, end)

    doubtful = set()
    for start, end in pairwise(_bounds(people).data):
        if end - start > 1 and len(own := set(casts[start:end].tolist())) > 1:
            person = int(people[start])
            if not _linked(person, list(map(cast, own))):
                doubtful.add(person)
    return doubtful


def _bounds(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and where the last one ends."""
    return np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]])


def _linked(person: int, casts: list[Cast]) -> bool:
    """Union-find over the documents. The largest is only searched, so one huge document costs little."""
    largest, *others = sorted(casts, key=len, reverse=True)
    parents = list(range(len(casts)))
    groups = len(casts)
    first_seen: dict[int, int] = {}

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = number = parents[parents[number]]
        return number

    for number, cast in enumerate(others, 1):
        for node in cast:
            other = number if node == person else 0 if node in largest else first_seen.setdefault(node, number)
            if other != number and root(other) != root(number):
                parents[root(number)] = root(other)
                groups -= 1
                if groups == 1:
                    return True
    return False
