"""Telling that two documents are one article, printed twice."""

from array import array
from collections.abc import Iterable
from hashlib import blake2b
from string import punctuation, whitespace
from unicodedata import normalize

from relatum.document import Span

SHARED = 0.5  # two documents are one article when more than this share of the shorter is in both
LOOKED_UP = 3  # an article is found by this many of its longest sentences
HASH_BITS = 48
_TYPOGRAPHY = "’‘“”«»–—‐\u00ad"
_ASCII_SIGNS = (punctuation + whitespace).encode()


def wording(sentence: str) -> int:
    """A 64-bit hash that ignores case, spacing and punctuation. Its high bits are the length."""
    text = normalize("NFKC", sentence)
    for sign in _TYPOGRAPHY:  # quicker than a regular expression
        if sign in text:
            text = text.replace(sign, "")
    letters = text.lower().encode().translate(None, _ASCII_SIGNS)
    digest = blake2b(letters, digest_size=HASH_BITS // 8).digest()
    return min(len(letters), 0xFFFF) << HASH_BITS | int.from_bytes(digest)


def wordings_of(text: str, sentences: list[Span]) -> set[int]:
    return {wording(text[start:end]) for start, end in sentences} or {wording(text)}


def longest_of(wordings: Iterable[int]) -> list[int]:
    """Two documents are compared only if they share one of these."""
    return sorted(wordings, reverse=True)[:LOOKED_UP]


def fingerprint(wordings: Iterable[int]) -> int:
    """It depends on the text alone, so that ids made from it are the same in the next run."""
    return sum(wordings) % (1 << 64)


class Articles:
    """The articles in a stream of documents. It keeps 8 bytes for each sentence, and no text."""

    def __init__(self) -> None:
        self._wordings = array("Q")  # of every article, end to end
        self._starts = array("Q", [0])
        self._by_long_sentence: dict[int, int] = {}

    def add(self, wordings: set[int]) -> int:
        """The fingerprint of the earlier article that these sentences reprint, or else their own."""
        longest = longest_of(wordings)
        for earlier in map(self._by_long_sentence.get, longest):
            if earlier is not None:
                other = self._wordings[self._starts[earlier] : self._starts[earlier + 1]]
                if _length(wordings.intersection(other)) > SHARED * min(_length(wordings), _length(other)):
                    return fingerprint(other)
        self._by_long_sentence.update(dict.fromkeys(longest, len(self._starts) - 1))
        self._wordings.extend(wordings)
        self._starts.append(len(self._wordings))
        return fingerprint(wordings)


def _length(wordings: Iterable[int]) -> int:
    return sum(wording >> HASH_BITS for wording in wordings)
