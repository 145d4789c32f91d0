"""Words: the units that entities begin and end on."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter

import regex

from relatum.document import Span
from relatum.text.markup import CELL_END, FOOTNOTE, LETTER, RAISED_DIGITS, SIGN, SPACE, TAG

_ALPHANUMERIC = rf"[[\p{{L}}\p{{N}}]--[{RAISED_DIGITS}]]"
# A raised digit after a unit or a number is a power: m², 10³.
_UNREAD = [
    TAG,
    SPACE,
    rf"(?<=\p{{L}}{{3}}|[.,;:!?»”)\]>])(?:{FOOTNOTE})",
    r"(?<=(?:^|[\r\n])[ \t>]{0,12})[>•*#-]{1,6}(?=[ \t])",  # a bullet, or the mark of a heading or a quotation
]
# A run of letters and digits with its combining accents, or any other visible character. Elisions
# and hyphens therefore split: `d’Orvanel` is three words. The bound keeps a blob from being one word.
WORD = regex.compile(
    rf"(?:{_ALPHANUMERIC}|{LETTER})(?:[{_ALPHANUMERIC}\p{{M}}\u00ad]|{LETTER}){{0,39}}"
    rf"|{CELL_END}|(?:{'|'.join(_UNREAD)})(*SKIP)(*FAIL)|{SIGN}|[^\s\p{{Cc}}\p{{Cf}}]\p{{M}}{{0,8}}",
    regex.V1,
)


def split_words(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """The words of `text[start:end]`, as offsets into `text`. What stands around that stretch changes none."""
    return [(start + match.start(), start + match.end()) for match in WORD.finditer(text[start:end])]


def words_touching(words: Sequence[Span], span: Span) -> range:
    """The positions of the words that share a character with the span."""
    return range(bisect_right(words, span[0], key=itemgetter(1)), bisect_left(words, span[1], key=itemgetter(0)))
