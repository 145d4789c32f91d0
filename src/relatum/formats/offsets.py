"""Other tools' ways of counting characters, to and from code points."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence

from relatum.document import Spans, check_mentions, surface
from relatum.errors import InputError
from relatum.formats.checks import at, check_spans, shown
from relatum.formats.source import Source

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def to_utf16(text: str) -> Callable[[int], int]:
    """Browsers and Java count 2 for a character above U+FFFF, as most emoji are."""
    wide = [match.start() for match in _ASTRAL.finditer(text)]
    return lambda offset: offset + bisect_left(wide, offset)


def from_utf16(text: str) -> Callable[[int], int]:
    wide = [match.start() + number for number, match in enumerate(_ASTRAL.finditer(text))]
    return lambda offset: offset - bisect_left(wide, offset)


def from_without_carriage_returns(text: str) -> Callable[[int], int]:
    """From offsets that count CRLF as 1."""
    breaks = [match.start() - number for number, match in enumerate(re.finditer("\r\n", text))]
    return lambda offset: offset + bisect_left(breaks, offset)


def by_their_words(text: str, mentions: Sequence[tuple[str, Spans, str]], source: Source) -> list[Spans]:
    """Spans in code points, from (place, spans, the words said to be there). The words show the unit of the spans."""

    def attempt(move: Callable[[int], int]) -> tuple[list[Spans], list[int]]:
        moved = [tuple((move(start), move(end)) for start, end in spans) for _, spans, _ in mentions]
        said = [_bare(words) for *_, words in mentions]
        return moved, [n for n, spans in enumerate(moved) if said[n] and _bare(surface(text, spans)) != said[n]]

    check_mentions(text, (spans for _, spans, _ in mentions))
    moved, wrong = attempt(int)
    if wrong:
        others = attempt(from_without_carriage_returns(text)), attempt(from_utf16(text))
        moved, wrong = min((moved, wrong), *others, key=lambda result: len(result[1]))
    for (place, *_), spans in zip(mentions, moved, strict=True):
        with at(place):
            check_spans(tuple(sorted(spans)), len(text))
    # A stray mismatch is a slip in the words. More mean that the text was changed after labelling.
    if len(wrong) > len(mentions) / 5:
        place, spans, words = mentions[wrong[0]]
        raise InputError(
            f"{place}: the span {spans[0][0]}-{spans[-1][1]} should read {shown(words)}, but the text there is "
            f"{shown(surface(text, spans))}. Restore the text as it was labelled, or correct the offsets."
        )
    source.note("Spans whose words differ from the text, kept by their offsets", len(wrong))
    return moved


def _bare(words: str) -> str:
    """Tools trim and rewrite white space; Label Studio spells a line break `\\n`."""
    return "".join(words.replace("\\n", "").split())
