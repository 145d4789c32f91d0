"""Words: the units that entities begin and end on."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter

import regex

from relatum.document import Span

# A run of letters and digits with its combining accents, or any other visible character. Elisions
# and hyphens therefore split: `d’Orvanel` is three words. The bound keeps a blob from being one word.
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u00ad]{0,39}|[^\s\p{Cc}\p{Cf}]\p{M}{0,8}")


def split_words(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """The words of `text[start:end]`, as offsets into `text`."""
    return [match.span() for match in WORD.finditer(text, start, end)]


def words_touching(words: Sequence[Span], span: Span) -> range:
    """The positions of the words that share a character with the span."""
    return range(bisect_right(words, span[0], key=itemgetter(1)), bisect_left(words, span[1], key=itemgetter(0)))
