"""Other tools' ways of counting characters, to and from code points."""

import re
from bisect import bisect_left
from collections.abc import Callable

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
