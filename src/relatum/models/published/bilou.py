"""BILOU tags: Begin, Inside, Last, Outside and Unit, each but O followed by `-` and a type."""

from collections.abc import Iterable, Sequence
from itertools import groupby

OUTSIDE = "O"
PLACES = "BILU"

Chunk = tuple[int, int, str]  # first word, the word after the last, type


def tag_set(types: Iterable[str]) -> list[str]:
    return [OUTSIDE, *(f"{place}-{kind}" for kind in types for place in PLACES)]


def places(length: int) -> str:
    """The first letters of the tags of an entity of this many words."""
    return "U" if length == 1 else "B" + "I" * (length - 2) + "L"


def to_tags(chunks: Iterable[Chunk], length: int) -> list[str]:
    """Tags cannot overlap, so the longest chunks are written and any that touch them are left out."""
    tags = [OUTSIDE] * length
    for start, stop, kind in sorted(chunks, key=lambda chunk: chunk[0] - chunk[1]):
        if set(tags[start:stop]) == {OUTSIDE}:
            tags[start:stop] = [f"{place}-{kind}" for place in places(stop - start)]
    return tags


def runs(tags: Sequence[str]) -> list[range]:
    """The stretches that the tags mark as one entity, whatever their types and however ill-formed."""
    found: list[range] = []
    for position, tag in enumerate(tags):
        if tag[0] in "IL" and position and tags[position - 1][0] in "BI":
            found[-1] = range(found[-1].start, position + 1)
        elif tag != OUTSIDE:
            found.append(range(position, position + 1))
    return found


def to_chunks(tags: Sequence[str]) -> list[Chunk]:
    """The entities that the tags describe. One also ends where the type changes."""
    chunks = []
    for run in runs(tags):
        for kind, group in groupby(run, key=lambda position: tags[position][2:]):
            words = list(group)
            chunks.append((words[0], words[-1] + 1, kind))
    return chunks


def repair(tags: Sequence[str]) -> list[str]:
    """The paper's second set of rules: make the sequence well formed, so that `O I L` becomes `O B L`."""
    return to_tags(to_chunks(tags), len(tags))
