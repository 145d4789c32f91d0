"""Tags, dependency trees and names from a spaCy pipeline, as offsets into our text."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.util import find_spec
from itertools import pairwise
from threading import Lock
from typing import Any

from cachetools import LRUCache

from relatum.document import Entity, Span
from relatum.errors import InputError, ModelError
from relatum.models.published.trees import ROOT, top_of
from relatum.text.words import WORD

PIPELINES = {"fr": "fr_core_news_md", "es": "es_core_news_md", "en": "en_core_web_md"}
CACHED_PARSES = 50_000  # in memory only: a cache on disk would outlive the documents that it quotes
PIECE = "dep"  # the dependency type of a later piece of a token, and of a later root

_TELLTALE_WORDS = {
    "fr": "le les des du et est une dans pour qui au aux sur par il elle avec à ce été",
    "es": "el los las del una por con para es al su como más fue pero se puede está",
    "en": "the of and is in to was for with that by from at he she it are",
}
_UNREADABLE = re.compile(r"[\s\x00-\x1f\ud800-\udfff\u200b\ufeff]")


@dataclass(frozen=True, slots=True)
class Token:
    start: int
    end: int
    pos: str
    dependency: str
    head: int  # a position among the tokens, or ROOT


@dataclass(frozen=True, eq=False)
class Parse:
    """One passage as one tree. Offsets count from the start of `text`."""

    text: str
    tokens: tuple[Token, ...]
    names: tuple[Entity, ...] = ()

    @cached_property
    def spans(self) -> list[Span]:
        return [(token.start, token.end) for token in self.tokens]

    @cached_property
    def forms(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    @cached_property
    def heads(self) -> list[int]:
        return [token.head for token in self.tokens]

    def cut_at(self, offsets: Iterable[int]) -> "Parse":
        """Split the tokens that an offset falls inside. The first piece keeps the token's place in the tree."""
        cuts = sorted(set(offsets))
        inner = [cuts[bisect_right(cuts, start) : bisect_left(cuts, end)] for start, end in self.spans]
        if not any(inner):
            return self
        pieces: list[Token] = []
        moved = {ROOT: ROOT}
        for position, token in enumerate(self.tokens):
            moved[position] = len(pieces)
            for start, end in pairwise([token.start, *inner[position], token.end]):
                is_first = start == token.start
                pieces.append(replace(token, end=end) if is_first else Token(start, end, token.pos, PIECE, position))
        return replace(self, tokens=tuple(replace(piece, head=moved[piece.head]) for piece in pieces))

    @cached_property
    def by_blanks(self) -> "Parse":
        """The same tree over words split at blanks and at elisions. A word's span omits its outer punctuation."""
        groups: list[list[int]] = []
        for position, token in enumerate(self.tokens):
            is_attached = position and self.tokens[position - 1].end == token.start
            if is_attached and self.forms[position - 1][-1] not in "'’" and self.forms[position][0] not in "'’":
                groups[-1].append(position)
            else:
                groups.append([position])
        word_of = {ROOT: ROOT} | {position: number for number, group in enumerate(groups) for position in group}
        words = []
        for group in groups:
            core = [position for position in group if any(map(str.isalnum, self.forms[position]))] or group
            main = self.tokens[top_of(self.heads, core)]
            head = self.heads[top_of(self.heads, group)]
            words.append(replace(main, start=self.spans[core[0]][0], end=self.spans[core[-1]][1], head=word_of[head]))
        return replace(self, tokens=tuple(words))


class Parser:
    """A spaCy pipeline that parses each passage once."""

    def __init__(self, pipeline: Any) -> None:
        self.pipeline = pipeline
        self.dependencies: list[str] = list(pipeline.get_pipe("parser").labels)
        self._parses: LRUCache[str, Parse] = LRUCache(CACHED_PARSES)
        self._lock = Lock()

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        with self._lock:
            parses = {text: self._parses[text] for text in texts if text in self._parses}
            new = [text for text in dict.fromkeys(texts) if text not in parses]
            tokenised = [self._tokenise(text) for text in new]
            parsed = self.pipeline.pipe((words for words, _ in tokenised), batch_size=64)
            for text, (_, spans), words in zip(new, tokenised, parsed, strict=True):
                parses[text] = self._parses[text] = _one_tree(text, spans, words)
        return [parses[text] for text in texts]

    def _tokenise(self, text: str) -> tuple[Any, list[Span]]:
        """spaCy makes tokens of extra white space, which would become nodes of the tree: leave them out."""
        from spacy.tokens import Doc

        tokens = [token for token in self.pipeline.tokenizer(_UNREADABLE.sub(" ", text)) if not token.is_space]
        words = Doc(self.pipeline.vocab, [t.text for t in tokens], [bool(t.whitespace_) for t in tokens])
        return words, [(token.idx, token.idx + len(token)) for token in tokens]


def _one_tree(text: str, spans: list[Span], words: Any) -> Parse:
    """Where the parser saw several sentences, hang the later roots on the first, so that every pair has a path."""
    tokens: list[Token] = []
    root = ROOT
    for word, (start, end) in zip(words, spans, strict=True):
        if word.head.i != word.i:
            tokens.append(Token(start, end, word.pos_, word.dep_, word.head.i))
        else:
            tokens.append(Token(start, end, word.pos_, word.dep_ if root == ROOT else PIECE, root))
            root = word.i if root == ROOT else root
    names = [Entity(name.label_, ((spans[name.start][0], spans[name.end - 1][1]),)) for name in words.ents]
    return Parse(text, tuple(tokens), tuple(names))


@cache
def load_parser(language: str) -> Parser:
    if language not in PIPELINES:
        raise InputError(f"There is no parser for the language {language!r}. Choose one of: {', '.join(PIPELINES)}.")
    name = PIPELINES[language]
    download = f"python -m spacy download {name}"
    if not find_spec("spacy"):
        raise ModelError(f'This system needs spaCy. In relatum\'s folder, run: pip install ".[syntax]" && {download}')
    if not find_spec(name):
        raise ModelError(f"This system needs the spaCy pipeline {name}, which is not installed. Run: {download}")
    import spacy

    return Parser(spacy.load(name, exclude=["lemmatizer"]))


def guess_language(texts: Iterable[str]) -> str:
    """The language whose small words are clearly the commonest."""
    words = Counter(word.lower() for text in texts for word in WORD.findall(text))
    votes = Counter({code: sum(words[word] for word in own.split()) for code, own in _TELLTALE_WORDS.items()})
    (language, best), (_, second) = votes.most_common(2)
    if best <= 2 * second:
        raise InputError("The language of these documents is unclear. Name it with --language fr, es or en.")
    return language
