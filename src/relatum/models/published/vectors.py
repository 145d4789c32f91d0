"""Pretrained word vectors: a spaCy pipeline's own, or those of a word2vec file."""

import gzip
import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from relatum.errors import InputError
from relatum.files import decode
from relatum.models.published.parsing import load_parser

WORDS, TABLE = "vector-words.json", "vectors.npy"
SPREAD = 0.5  # of each dimension: files differ a hundredfold in scale, and one learning rate must suit them all
UNKNOWN = -1
LARGEST_SIZE = 10_000


class Vectors:
    """Frozen vectors of equal length. An unknown word has zeros."""

    def __init__(self, table: np.ndarray, find: Callable[[str], int | None]) -> None:
        self.table, self.find = table, find
        self.size: int = table.shape[1]
        lengths = np.sqrt(np.einsum("ij,ij->i", table, table))
        self._scales = np.append(SPREAD * self.size**0.5 / lengths.clip(1e-8), 0).astype(np.float32)

    def rows(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._row(normalize("NFC", word).replace("’", "'")) for word in words], np.int64)

    def _row(self, word: str) -> int:
        found = (self.find(spelling) for spelling in (word, word.lower(), word.title()))
        return next((row for row in found if row is not None), UNKNOWN)

    def at(self, rows: np.ndarray) -> np.ndarray:
        return self.table[rows] * self._scales[rows][..., None]


class FileVectors(Vectors):
    """A user's own vectors. They are copied into the model's folder, which then needs no other file."""

    def __init__(self, words: list[str], table: np.ndarray) -> None:
        super().__init__(table, {word: row for row, word in reversed(list(enumerate(words)))}.get)
        self.words = words

    def save(self, folder: Path) -> None:
        (folder / WORDS).write_text(json.dumps(self.words, ensure_ascii=False), encoding="utf-8")
        np.save(folder / TABLE, self.table)

    @classmethod
    def load(cls, folder: Path) -> "FileVectors":
        return cls(json.loads((folder / WORDS).read_bytes()), np.load(folder / TABLE))


@cache
def pipeline_vectors(language: str) -> Vectors:
    vocabulary = load_parser(language).pipeline.vocab
    return Vectors(vocabulary.vectors.data, lambda word: vocabulary.vectors.key2row.get(vocabulary.strings[word]))


def read_word2vec(path: Path) -> FileVectors:
    """Read word2vec's text format, or its binary one if the name has `.bin`. Either may be gzipped."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            count, size = map(int, file.readline(100).removeprefix(b"\xef\xbb\xbf").split())
            if not 0 < size <= LARGEST_SIZE:
                raise ValueError(f"a vector has {size:,} numbers, and the limit is {LARGEST_SIZE:,}")
            is_binary = ".bin" in map(str.lower, path.suffixes)
            with np.errstate(over="ignore"):  # too large a number is refused below
                entries = list(_binary_entries(file, count, size) if is_binary else _text_entries(file, size))
        table = np.stack([vector for _, vector in entries])
        if table.shape != (count, size) or not np.isfinite(table).all():
            raise ValueError(f"it does not hold the {count} vectors of {size} numbers that its first line announces")
    except (OSError, ValueError, EOFError) as error:
        raise InputError(
            f"The word vectors in {path} cannot be read ({error}). Give a word2vec file, whose first line is the "
            "number of words and the size of a vector. A binary one needs `.bin` in its name."
        ) from error
    return FileVectors(
        [normalize("NFC", word.decode() if word.isascii() else decode(word)) for word, _ in entries], table
    )


def _text_entries(file: Any, size: int) -> Iterator[tuple[bytes, np.ndarray]]:
    for line in filter(bytes.strip, file):
        word, *numbers = line.rsplit(None, size)
        yield word, np.array(numbers, np.float32)


def _binary_entries(file: Any, count: int, size: int) -> Iterator[tuple[bytes, np.ndarray]]:
    for _ in range(count):
        word = bytearray()
        while (letter := file.read(1)) != b" ":
            if not letter:
                raise ValueError("it ends early")
            word += letter
        yield bytes(word.lstrip()), np.frombuffer(file.read(4 * size), "<f4")
