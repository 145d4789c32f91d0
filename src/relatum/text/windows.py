"""Cutting a run of words that is too long for one pass into windows that overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate


@dataclass(frozen=True, slots=True)
class Window:
    """The words that one pass reads, and those it answers for. Each word is in exactly one core."""

    words: range
    core: range


def split_windows(lengths: Sequence[int], size: int, overlap: int, breaks: Sequence[int] = ()) -> Iterator[Window]:
    """Windows of at most `size` subwords, each sharing at least `overlap` with the next.

    `lengths` gives each word's subwords. Windows begin and end on `breaks`, the positions of the
    words that open a sentence, where one is near. `overlap` may be up to a third of `size`.
    """
    before = [0, *accumulate(lengths)]
    start = core_start = 0
    while start < len(lengths):
        end = max(start + 1, bisect_right(before, before[start] + size) - 1)
        if end == len(lengths):
            yield Window(range(start, end), range(core_start, end))
            return
        end = _last_break(breaks, bisect_left(before, before[start] + size * 2 // 3), end)
        following = max(start + 1, bisect_right(before, before[end] - overlap) - 1)
        following = _last_break(breaks, bisect_right(before, before[start] + size // 5), following)
        core_end = max(core_start, (following + end) // 2)
        yield Window(range(start, end), range(core_start, core_end))
        start, core_start = following, core_end


def _last_break(breaks: Sequence[int], low: int, high: int) -> int:
    """The last break from `low` to `high`, or `high` if there is none."""
    position = bisect_right(breaks, high) - 1
    return breaks[position] if position >= 0 and breaks[position] >= low else high
