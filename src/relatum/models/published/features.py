"""What the networks know about each word, and how examples become a batch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
import torch

from relatum.models.passages.cutting import padded
from relatum.models.published.parsing import Parse
from relatum.models.published.trees import ROOT
from relatum.models.published.vectors import Vectors

Example = dict[str, np.ndarray]
Batch = dict[str, torch.Tensor]

POS_TAGS = "X ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB".split()  # noqa: SIM905
SHAPES = ("comma", "dot", "punctuated", "digits", "capitals", "capitalised", "lower", "other")
FARTHEST_HEAD = 10
HEAD_POSITIONS = 2 * FARTHEST_HEAD + 1

_TRAILING = re.compile(r"[^\w\s]*")


def shape_of(parse: Parse, position: int) -> str:
    """The first of `SHAPES` that fits the word, with the punctuation that follows it."""
    word, trailing = parse.forms[position], _TRAILING.match(parse.text, parse.tokens[position].end)
    written = word + (trailing[0] if trailing else "")
    fits = (
        written.endswith(","),
        written.endswith("."),
        not written[-1].isalnum(),
        any(map(str.isdigit, word)),
        len(word) > 1 and word.isupper(),
        word[0].isupper(),
        word.islower(),
        True,
    )
    return SHAPES[fits.index(True)]


@dataclass
class Features:
    """Turns parses into numbers. Only row numbers are kept for each word: vectors are fetched batch by batch."""

    vectors: Vectors
    dependencies: list[str]
    entity_types: list[str]
    _known: WeakKeyDictionary[Parse, Example] = field(default_factory=WeakKeyDictionary)

    def words(self, parse: Parse) -> Example:
        if parse not in self._known:
            heads = np.array(parse.heads)
            distances = np.where(heads == ROOT, 0, heads - np.arange(len(heads)))
            self._known[parse] = {
                "word": self.vectors.rows(parse.forms),
                "pos": _numbers([token.pos for token in parse.tokens], POS_TAGS),
                "shape": _numbers([shape_of(parse, position) for position in range(len(heads))], SHAPES),
                "dependency": _numbers([token.dependency for token in parse.tokens], self.dependencies),
                "head": distances.clip(-FARTHEST_HEAD, FARTHEST_HEAD) + FARTHEST_HEAD,
                "length": np.array(len(heads)),
            }
        return self._known[parse]

    @property
    def type_count(self) -> int:
        """One more than the schema has, for given entities of any other type."""
        return len(self.entity_types) + 1

    def type_number(self, label: str) -> int:
        return [*self.entity_types, label].index(label)

    def embed(self, rows: torch.Tensor) -> torch.Tensor:
        return torch.from_numpy(self.vectors.at(rows.numpy()))


def collate(examples: Sequence[Example]) -> Batch:
    """Stack each field, padded with zeros."""
    fields = {name: [example[name] for example in examples] for name in examples[0]}
    return {name: torch.from_numpy(padded(own) if own[0].ndim else np.array(own)) for name, own in fields.items()}


def _numbers(values: Sequence[str], known: Sequence[str]) -> np.ndarray:
    return np.array([known.index(value) if value in known else 0 for value in values], np.int64)
