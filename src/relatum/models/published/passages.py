"""Cutting a document into the passages that are parsed and read. Both papers work on one sentence at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from relatum.document import Document, Entity, Span
from relatum.models.published.parsing import Parse, Parser
from relatum.text.sentences import split_sentences
from relatum.text.windows import split_windows
from relatum.text.words import split_words, words_touching

LONGEST_PIECE = 128  # words


class Layout:
    """A text in pieces: its sentences, with the overlong ones cut, at a comma where there is one."""

    def __init__(self, text: str) -> None:
        self.pieces: list[Span] = []
        self._continued: set[int] = set()  # the pieces whose sentence goes on in the next
        sizes = []
        for sentence in split_sentences(text):
            first = len(self.pieces)
            for words in _bounded(text, split_words(text, *sentence)):
                self.pieces.append((words[0][0], words[-1][1]))
                sizes.append(len(words))
            self._continued.update(range(first, len(self.pieces) - 1))
        self._words_before = [0, *accumulate(sizes)]

    def passage(self, head: Entity, tail: Entity) -> Span | None:
        """The pieces from one entity to the other, or None if that is too long to read."""
        touched = words_touching(self.pieces, (min(head.start, tail.start), max(head.end, tail.end)))
        if not touched or self._words_before[touched.stop] - self._words_before[touched.start] > 2 * LONGEST_PIECE:
            return None
        return self.pieces[touched[0]][0], self.pieces[touched[-1]][1]

    def neighbours(self, entities: Sequence[Entity]) -> set[tuple[int, int]]:
        """The ordered pairs of entities that share a piece, or lie on both sides of a cut in a sentence."""
        by_piece = defaultdict(list)
        for position, entity in enumerate(entities):
            for piece in words_touching(self.pieces, (entity.start, entity.end)):
                by_piece[piece].append(position)
        pairs = set()
        for piece, own in by_piece.items():
            near = own + by_piece.get(piece + 1, []) if piece in self._continued else own
            pairs |= {(one, other) for one in own for other in near if one != other}
        return pairs | {(other, one) for one, other in pairs}


def parse_pieces(documents: Sequence[Document], parser: Parser) -> list[list[tuple[int, Parse]]]:
    """For each document, the offset and the parse of each piece."""
    pieces = [[(start, d.text[start:end]) for start, end in Layout(d.text).pieces] for d in documents]
    parses = iter(parser.parse([text for own in pieces for _, text in own]))
    return [[(start, parse) for start, _ in own if (parse := next(parses)).tokens] for own in pieces]


def _bounded(text: str, words: list[Span]) -> Iterator[list[Span]]:
    after_pauses = [number for number, (start, _) in enumerate(words, 1) if text[start] in ",;:"]
    for window in split_windows([1] * len(words), LONGEST_PIECE, 0, after_pauses):
        yield words[window.core.start : window.core.stop]
