"""Paths in a dependency tree, which is given as the position of each word's head."""

from collections.abc import Iterable, Sequence

ROOT = -1


def ancestors(heads: Sequence[int], word: int) -> list[int]:
    """The word, its head, and so on up to the root."""
    chain = []
    while word != ROOT:
        chain.append(word)
        word = heads[word]
    return chain


def top_of(heads: Sequence[int], words: Iterable[int]) -> int:
    """The word nearest to the root: the one that stands for an entity."""
    return min(words, key=lambda word: len(ancestors(heads, word)))


def shortest_path(heads: Sequence[int], source: Iterable[int], target: Iterable[int]) -> list[int]:
    """The words from the top of one entity to the top of the other, both included."""
    up, down = ancestors(heads, top_of(heads, source)), ancestors(heads, top_of(heads, target))
    meeting = next(word for word in up if word in down)
    return up[: up.index(meeting) + 1] + down[: down.index(meeting)][::-1]


def pruned_tree(heads: Sequence[int], source: Sequence[int], target: Sequence[int], reach: int = 1) -> list[int]:
    """Both entities, the path between them, and what hangs up to `reach` steps below these (Zhang et al. 2018)."""
    kept = {*shortest_path(heads, source, target), *source, *target}
    for _ in range(reach):
        kept |= {word for word, head in enumerate(heads) if head in kept}
    return sorted(kept)
