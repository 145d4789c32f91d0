"""From a document to the passages that the encoder reads, and from offsets to words and back."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from relatum.document import Span, Spans, joined_spans, trimmed
from relatum.models.encoder.vocabulary import CACHED_WORDS, Encoded, Vocabulary
from relatum.models.passages.casing import recased
from relatum.text.markup import as_read
from relatum.text.sentences import split_sentences
from relatum.text.windows import split_windows
from relatum.text.words import split_words, words_touching

SHAPES = 7  # the values of `word_shape`, and 0 for padding
SIGN, JOINED_STOP = 1, SHAPES  # the second only for a model that learned from tokenised text
SPACED_SIGN = re.compile(r" [,.](?!\S)")


@dataclass(frozen=True)
class Reading:
    """How text is cut into passages. Lengths are in subwords."""

    window: int
    overlap: int
    across_sentences: bool
    tokenised: bool = False  # whether the training text was split into tokens, as in `Lyon , Calif. and Nice .`
    recased: bool = False  # whether words in capitals are read in their usual spelling


class Mention(NamedTuple):
    """An entity in a passage. Its pieces are ranges of words, end exclusive."""

    pieces: Spans
    kind: int


@dataclass(frozen=True, slots=True)
class Passage:
    words: list[Span]
    encoded: Encoded
    shapes: np.ndarray
    span: Span  # the characters that it reads
    core: Span  # the characters that it answers for, where it overlaps its neighbours

    def owns(self, start: int, end: int) -> bool:
        """Whether this passage, of all that hold these characters, sees them with the most context."""
        return self.core[0] <= (start + end - 1) // 2 < self.core[1]

    def offsets(self, pieces: Spans) -> Spans:
        return tuple((self.words[first][0], self.words[end - 1][1]) for first, end in pieces)

    def pieces(self, spans: Spans) -> Spans:
        """The whole words that these characters touch."""
        touched = (words_touching(self.words, span) for span in spans)
        return tuple(dict.fromkeys((words.start, words.stop) for words in touched if words))


def split_passages(
    text: str, vocabulary: Vocabulary, reading: Reading, whole: Iterable[Span] = ()
) -> Iterator[Passage]:
    """Every word of the text, in order. No sentence is taken to end inside one of the `whole` spans."""
    sentences = join_sentences(split_sentences(text), whole)
    for run in [sentences] if reading.across_sentences else ([sentence] for sentence in sentences):
        words: list[Span] = []
        breaks, forms = [], []
        for start, end in run:
            breaks.append(len(words))
            words += split_words(text, start, end)
            written = [text[start:end] for start, end in words[breaks[-1] :]]
            forms += recased(written, vocabulary) if reading.recased else written
        subwords = list(map(vocabulary.subwords, forms))
        edges = [run[0][0], *(start for start, _ in words[1:]), run[-1][1]] if words else []
        for window in split_windows([len(ids) for ids in subwords], reading.window, reading.overlap, breaks):
            part = slice(window.words.start, window.words.stop)
            yield Passage(
                words[part],
                vocabulary.encode(subwords[part]),
                _shapes(text, words[part], forms[part], reading.tokenised),
                (edges[part.start], edges[part.stop]),
                (edges[window.core.start], edges[window.core.stop]),
            )


def join_sentences(sentences: list[Span], whole: Iterable[Span]) -> list[Span]:
    """Undo each cut that falls inside one of the spans."""
    spans, joined = sorted(whole, reverse=True), sentences[:1]
    reach = 0
    for start, end in sentences[1:]:
        while spans and spans[-1][0] < joined[-1][1]:
            reach = max(reach, spans.pop()[1])
        if reach > start:
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return joined


class SpanIndex:
    """Finds the spans that lie in a passage, without going through all those of a long document."""

    def __init__(self, text: str, spans: Sequence[Spans]) -> None:
        self.spans = [joined_spans(text, (trimmed(text, span) for span in parts)) for parts in spans]
        self.order = sorted(range(len(spans)), key=lambda number: self.spans[number][0][0])
        self.starts = [self.spans[number][0][0] for number in self.order]

    def inside(self, passage: Passage) -> dict[int, Spans]:
        """The words of each span that the passage holds whole, by the span's position."""
        start, end = passage.span
        near = self.order[bisect_left(self.starts, start) : bisect_right(self.starts, end)]
        held = {number: passage.pieces(self.spans[number]) for number in near if self.spans[number][-1][1] <= end}
        return {number: pieces for number, pieces in held.items() if pieces}


def in_text_order(mentions: Iterable[Mention]) -> list[Mention]:
    """Each mention once, outer before inner: the order that the network expects."""
    return sorted(set(mentions), key=lambda m: (m.pieces[0][0], -m.pieces[-1][1], m))


def mention_arrays(mentions: Sequence[Mention], words: int) -> dict[str, np.ndarray]:
    """The mentions as the pair network takes them."""
    members = np.zeros((len(mentions), words), bool)
    for row, mention in zip(members, mentions, strict=True):
        for first, end in mention.pieces:
            row[first:end] = True
    rows = [(m.pieces[0][0], m.pieces[-1][1] - 1, m.kind) for m in mentions]
    starts, ends, kinds = np.array(rows, np.int64).reshape(-1, 3).T
    return {"members": members, "starts": starts, "ends": ends, "kinds": kinds}


def padded(arrays: Sequence[np.ndarray], shape: Sequence[int] = ()) -> np.ndarray:
    """Stack arrays, filling with zeros up to the largest of each axis, or to `shape` if given."""
    batch = np.zeros((len(arrays), *(shape or map(max, zip(*(a.shape for a in arrays), strict=True)))), arrays[0].dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return batch


def _shapes(text: str, words: list[Span], forms: list[str], tokenised: bool) -> np.ndarray:
    """Spacing is ignored, with one exception: in text split into tokens, it shows which full stops end a word."""
    shapes = np.array(list(map(word_shape, forms)))
    if tokenised and SPACED_SIGN.search(text, words[0][0], words[-1][1]):
        shapes[1:][[text[start] == "." and start == end for (_, end), (start, _) in pairwise(words)]] = JOINED_STOP
    return shapes


@lru_cache(CACHED_WORDS)
def word_shape(word: str) -> int:
    word = as_read(word)
    if not word[:1].isalnum():
        return SIGN
    if not word.isalpha() and any(map(str.isdigit, word)):
        return 2 if word.isdigit() else 3
    if word[0].isupper():
        return 4 if len(word) > 1 and word.isupper() else 5
    return 6
