"""From words to subword ids to input vectors.

The embedding table is most of a multilingual encoder's weight and is never trained, so it is kept
outside the networks: once per model, as int8, and mapped from disk rather than read.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from unicodedata import normalize

import numpy as np
from tokenizers import Tokenizer

from relatum.models.encoder.scripts import keep_scripts
from relatum.text.markup import as_read

TOKENIZER, TABLE, SCALES = "tokenizer.json", "embeddings.npy", "embedding-scales.npy"
CACHED_WORDS = 30_000  # nearly all running text; more would let memory grow far into an archive
MOST_SUBWORDS = 48  # of one word; only a run of rare symbols has more, and it keeps its offsets

Subwords = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Encoded:
    """A passage as the encoder reads it, with the position of each word's first and last subword."""

    ids: np.ndarray
    first: np.ndarray
    last: np.ndarray


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer, table: np.ndarray, scales: np.ndarray) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self.tokenizer, self.table, self.scales = tokenizer, table, scales
        sample = tokenizer.encode("a")
        text_positions = [i for i, special in enumerate(sample.special_tokens_mask) if not special]
        self.opening, self.closing = sample.ids[: text_positions[0]], sample.ids[text_positions[-1] + 1 :]
        self.subwords = lru_cache(CACHED_WORDS)(self._subwords)

    @classmethod
    def from_weights(cls, tokenizer: Tokenizer, weights: np.ndarray, texts: Iterable[str] = ()) -> "Vocabulary":
        """Quantise an encoder's word embeddings, with one scale a row, for Latin and the scripts of `texts`."""
        tokenizer.no_padding()
        tokenizer, kept = keep_scripts(tokenizer, texts)
        rows = np.arange(len(weights)) if kept is None else np.array(kept)
        scales = (np.maximum(weights.max(1), -weights.min(1))[rows].clip(1e-8) / 127).astype(np.float32)
        table = np.empty((len(rows), weights.shape[1]), np.int8)
        for start in range(0, len(rows), 4096):
            block = slice(start, start + 4096)
            table[block] = np.rint(weights[rows[block]] / scales[block, None])
        return cls(tokenizer, table, scales)

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        table = np.asarray(np.load(folder / TABLE, mmap_mode="r"))
        return cls(Tokenizer.from_file(str(folder / TOKENIZER)), table, np.load(folder / SCALES))

    def save(self, folder: Path) -> None:
        (folder / TOKENIZER).write_text(self.tokenizer.to_str(), encoding="utf-8")
        np.save(folder / TABLE, self.table)
        np.save(folder / SCALES, self.scales)

    @cached_property
    def mask_id(self) -> int | None:
        added = self.tokenizer.get_added_tokens_decoder().items()
        return next((number for number, token in added if token.content.lower() in ("<mask>", "[mask]")), None)

    def _subwords(self, word: str) -> Subwords:
        """At least one id for a word, the same whatever space surrounds it.

        Corpora that were split into tokens write `l' eau ,` where raw text has `l’eau,`. Reading word
        by word gives a model the same input for both, and a literal `<s>` can never become special.
        """
        word = normalize("NFC", as_read(word).encode("utf-8", "replace").decode())
        word = word.replace("’", "'").replace("\u00ad", "")
        if word[:1].isalnum():
            ids = self.tokenizer.encode(f" {word}", add_special_tokens=False).ids
        else:
            sign = self.tokenizer.encode(word, add_special_tokens=False)
            ids = [number for number, piece in zip(sign.ids, sign.tokens, strict=True) if piece != "▁"]
        return tuple(ids[:MOST_SUBWORDS]) or self.subwords("?")

    def encode(self, words: Sequence[Subwords]) -> Encoded:
        """Join the subwords of consecutive words into one input."""
        ids = np.fromiter(chain(self.opening, chain.from_iterable(words), self.closing), np.int64)
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        ends = lengths.cumsum() + len(self.opening)
        return Encoded(ids, ends - lengths, ends - 1)

    def vectors(self, ids: np.ndarray) -> np.ndarray:
        """The input vectors for an array of ids of any shape."""
        return self.table[ids] * self.scales[ids][..., None]
