"""Noticing that a sentence repeats another, as reprints and boilerplate do."""

from collections import defaultdict
from hashlib import blake2b
from unicodedata import normalize

from rapidfuzz import fuzz, process

from relatum.active.questions import Sentence
from relatum.document import surface
from relatum.text.words import WORD

LIKENESS = 92  # of 100, by edit distance


class Repeats:
    """Two sentences are one if they have the same names and numbers, and almost the same words."""

    def __init__(self) -> None:
        self._alike: dict[frozenset[str], dict[str, str]] = defaultdict(dict)  # by names, then by key
        self._names: dict[str, frozenset[str]] = {}
        self._exact: dict[tuple[str, frozenset[str]], str] = {}

    def add(self, sentence: Sentence) -> None:
        if sentence.key not in self._names:
            plain, marked, names = _forms(sentence)
            self._names[sentence.key] = names
            self._alike[names][sentence.key] = plain
            self._exact.setdefault((plain, marked), sentence.key)

    def remove(self, sentence: Sentence) -> None:
        if (names := self._names.pop(sentence.key, None)) is not None:
            del self._alike[names][sentence.key]
            if not self._alike[names]:
                del self._alike[names]
            if self._exact.get(form := _forms(sentence)[:2]) == sentence.key:
                del self._exact[form]

    def repeats_another(self, sentence: Sentence) -> bool:
        if sentence.key in self._names:
            return False
        plain, marked, names = _forms(sentence)
        rivals = self._alike.get(names, {})
        return (plain, marked) in self._exact or bool(
            process.extractOne(plain, rivals, scorer=fuzz.ratio, score_cutoff=LIKENESS)
        )


def lot(text: str, purpose: str) -> float:
    """A number from 0 to 1 that depends on the words alone, so that no run has to remember it."""
    return int.from_bytes(blake2b(f"{purpose} {_plain(text)}".encode(), digest_size=4).digest()) / 2**32


def _words(text: str) -> list[str]:
    return [word for word in WORD.findall(normalize("NFC", text)) if word[0].isalnum()]


def _plain(text: str) -> str:
    return " ".join(_words(text)).casefold()


def _forms(sentence: Sentence) -> tuple[str, frozenset[str], frozenset[str]]:
    """The words without case or punctuation; the given entities; and those with all other names and numbers."""
    marked = frozenset(_plain(surface(sentence.text, entity.spans)) for entity in sentence.entities or ())
    names = {word.casefold() for word in _words(sentence.text) if not (word.isalpha() and word.islower())}
    return _plain(sentence.text), marked, marked | names
