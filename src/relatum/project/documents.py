"""A project's documents and their sentences: adding, finding and erasing them."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath
from typing import Any, NamedTuple
from unicodedata import normalize

import regex
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, text, update

from relatum.document import Document, Span
from relatum.errors import InputError
from relatum.formats.dates import ISO_DATE
from relatum.project.database import Database, now
from relatum.project.tables import documents, removals, sentences
from relatum.text.sentences import split_sentences

LONGEST_SENTENCE = 1500  # characters; a longer one, such as a table, is asked about in pieces
ROWS_A_QUERY = 500
_PIECE = regex.compile(rf"\S.{{0,{LONGEST_SENTENCE - 1}}}(?<=\S)(?!\S)|\S{{1,{LONGEST_SENTENCE}}}", regex.DOTALL)


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch of one document, usually a sentence."""

    document: int
    span: Span
    text: str
    id: int = 0  # of the stored sentence, if it is one

    @property
    def key(self) -> str:
        return passage_key(self.document, self.span)


class Stored(NamedTuple):
    number: int
    is_new: bool = False
    shares_id: bool = False  # with another text
    is_dated: bool = False  # only now


def passage_key(document: int, span: Span) -> str:
    return f"{document}:{span[0]}:{span[1]}"


def parse_key(key: str) -> tuple[int, Span]:
    document, start, end = map(int, key.split(":"))
    return document, (start, end)


def digest(content: str) -> bytes:
    return hashlib.sha256(content.encode("utf-8", "surrogatepass")).digest()


class Documents:
    """Documents are known inside by a number, and to users by their `id`, here called a name."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def __len__(self) -> int:
        return int(self._database.value(select(func.count()).select_from(documents)))

    def last_sentence(self) -> int:
        return int(self._database.value(select(func.max(sentences.c.id))) or 0)

    def add(self, batch: Sequence[Document]) -> list[Stored]:
        """Store the documents in one transaction."""
        digests = [digest(document.text) for document in batch]
        known = select(documents.c.digest, documents.c.id).where(documents.c.digest.in_(digests))
        numbers = {row.digest: row.id for row in self._database.rows(known)}
        # Splitting comes before the lock is taken, which leaves room for an annotator's answers.
        spans = {key: _pieces(d.text) for key, d in zip(digests, batch, strict=True) if key not in numbers}
        outcomes, new_sentences = [], []
        with self._database.writing() as connection:
            numbers = {row.digest: row.id for row in connection.execute(known)}
            for key, document in zip(digests, batch, strict=True):
                if key in numbers:
                    outcomes.append(Stored(numbers[key], is_dated=_take_date(connection, numbers[key], document)))
                    continue
                outcomes.append(stored := _insert(connection, document, key))
                number = numbers[key] = stored.number
                found = spans[key] if key in spans else _pieces(document.text)
                new_sentences += [(number, start, end, document.text[start:end]) for start, end in found]
            _index(connection, new_sentences)
        return outcomes

    def erase(self, connection: Connection, numbers: Iterable[int]) -> None:
        """Delete the documents with all that refers to them, and their words from the index."""
        count = 0
        for number in numbers:
            content = connection.scalar(select(documents.c.text).where(documents.c.id == number)) or ""
            for row in connection.execute(select(sentences).where(sentences.c.document == number)).all():
                connection.exec_driver_sql(
                    "INSERT INTO sentence_words (sentence_words, rowid, text) VALUES ('delete', ?, ?)",
                    (row.id, content[row.start : row.end]),
                )
            count += connection.execute(delete(documents).where(documents.c.id == number)).rowcount
        # FTS5 only notes a deletion; the words go when the index is rewritten.
        connection.exec_driver_sql("INSERT INTO sentence_words (sentence_words) VALUES ('optimize')")
        connection.execute(insert(removals).values(at=now(), documents=count))

    def get(self, numbers: Iterable[int]) -> dict[int, Document]:
        wanted = sorted(set(numbers))
        batches = (wanted[start : start + ROWS_A_QUERY] for start in range(0, len(wanted), ROWS_A_QUERY))
        return {number: d for batch in batches for number, d in self._where(documents.c.id.in_(batch))}

    def missing(self, numbers: Iterable[int]) -> set[int]:
        return set(numbers) - {number for (number,) in self._database.rows(select(documents.c.id))}

    def all(self) -> Iterator[tuple[int, Document]]:
        last = 0
        while batch := self._where(documents.c.id > last):
            yield from batch
            last = batch[-1][0]

    def named(self, name: str) -> int | None:
        spellings = documents.c.name.in_([name, normalize("NFC", name), normalize("NFD", name)])
        query = select(documents.c.id).where(spellings).order_by(documents.c.name != name)
        return self._database.value(query) if _is_text(name) else None

    def number(self, name: str) -> int:
        if number := self.named(name):
            return number
        names = self.names(PurePath(name).stem, 3) if _is_text(name) else []
        examples = ", ".join(map(repr, names or self.names(count=3)))
        raise InputError(f"The project has no document {name!r}. " + (f"Ids are like {examples}." if examples else ""))

    def from_same_files(self, names: Iterable[str]) -> list[int]:
        """All the texts that came under these ids, or as other rows of the same files."""
        wanted = set(map(_origin, names))
        rows = self._database.rows(select(documents.c.id, documents.c.name).order_by(documents.c.id))
        return [row.id for row in rows if _origin(row.name) in wanted]

    def with_text(self, content: str) -> int | None:
        return self._database.value(select(documents.c.id).where(documents.c.digest == digest(content)))

    def names(self, containing: str = "", count: int = 50) -> list[str]:
        """The names of the latest documents."""
        query = select(documents.c.name).where(documents.c.name.contains(containing, autoescape=True))
        return [name for (name,) in self._database.rows(query.order_by(documents.c.id.desc()).limit(count))]

    def passages(self, sentence_ids: Sequence[int]) -> list[Passage]:
        """These sentences, in this order, less those whose document was removed."""
        rows = self._database.rows(select(sentences).where(sentences.c.id.in_(sentence_ids)).order_by("document"))
        found: dict[int, Passage] = {}
        for number, group in groupby(rows, lambda row: row.document):  # one text at a time, as some are books
            content = self._database.value(select(documents.c.text).where(documents.c.id == number))
            if content is not None:
                found |= {r.id: Passage(number, (r.start, r.end), content[r.start : r.end], r.id) for r in group}
        return [found[sentence] for sentence in sentence_ids if sentence in found]

    def sentences_around(self, document: int, span: Span) -> Span:
        """The span, widened to whole sentences."""
        touching = (sentences.c.document == document, sentences.c.end > span[0], sentences.c.start < span[1])
        rows = self._database.rows(select(sentences).where(*touching))
        return min([span[0], *(row.start for row in rows)]), max([span[1], *(row.end for row in rows)])

    def search(self, query: str, count: int, after: int = 0, any_word: bool = False) -> list[int]:
        """The ids of sentences with every word of the query, whatever the case and accents.

        Words in quotes must follow each other, and a `*` after a word allows any ending. With
        `any_word` one word is enough, and the best matches come first.
        """
        terms = regex.findall(r'["«“]([^"»”]*)["»”]|([\p{L}\p{N}\p{M}]+)(\*?)', query)
        phrases = [" ".join(regex.findall(r"[\p{L}\p{N}\p{M}]+", quoted or word)) for quoted, word, _ in terms]
        quoted = [f'"{phrase}"{star}' for phrase, (*_, star) in zip(phrases, terms, strict=True) if phrase]
        if not quoted:
            return []
        statement = text(
            "SELECT rowid FROM sentence_words WHERE sentence_words MATCH :match AND rowid > :after "
            f"ORDER BY {'rank' if any_word else 'rowid'} LIMIT :count"
        ).bindparams(match=(" OR " if any_word else " ").join(quoted), after=after, count=count)
        return [sentence for (sentence,) in self._database.rows(statement)]

    def _where(self, condition: ColumnElement[bool]) -> list[tuple[int, Document]]:
        query = select(documents).where(condition).order_by(documents.c.id).limit(ROWS_A_QUERY)
        return [(row.id, Document(row.text, row.name, row.meta)) for row in self._database.rows(query)]


def _pieces(content: str) -> list[Span]:
    spans = []
    for start, end in split_sentences(content):
        is_long = end - start > LONGEST_SENTENCE
        spans += [piece.span() for piece in _PIECE.finditer(content, start, end)] if is_long else [(start, end)]
    return spans


def _origin(name: str) -> str:
    """An id without the mark of a second text, and without the place of a row in its file."""
    return regex.sub(r"((?<=\.\w{2,7}):\d+)?(~[0-9a-f]{8})?$", "", name)


def _is_text(value: str) -> bool:
    return not regex.search(r"\p{Cs}", value)


def _insert(connection: Connection, document: Document, key: bytes) -> Stored:
    name = key.hex()[:12] if document.id is None else str(document.id).encode("utf-8", "replace").decode()
    if is_taken := bool(connection.exec_driver_sql("SELECT 1 FROM documents WHERE name = ?", (name,)).scalar()):
        name = f"{name}~{key.hex()[:8]}"
    row = {"name": name, "digest": key, "added": now(), "meta": document.meta, "text": document.text}
    try:
        return Stored(int(connection.execute(insert(documents), row).lastrowid), True, is_taken)
    except UnicodeEncodeError as error:
        raise InputError(
            f"Document {name!r} holds half of a character at offset {error.start}. Mend or remove it there."
        ) from None


def _take_date(connection: Connection, number: int, document: Document) -> bool:
    """A text keeps its first date, or a reprint would change it. But one that could not be read may be mended."""
    if not _is_dated(document.meta):
        return False
    own = documents.c.id == number
    stored = connection.scalar(select(documents.c.meta).where(own)) or {}
    if is_lacking := not _is_dated(stored):
        connection.execute(update(documents).where(own).values(meta=stored | {"date": document.meta["date"]}))
    return is_lacking


def _is_dated(meta: dict[str, Any]) -> bool:
    return bool(ISO_DATE.match(str(meta.get("date"))))


def _index(connection: Connection, rows: list[tuple[int, int, int, str]]) -> None:
    if not rows:
        return
    last = connection.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = 'sentences'")) or 0
    numbered = list(enumerate(rows, last + 1))
    connection.exec_driver_sql("INSERT INTO sentences VALUES (?, ?, ?, ?)", [(n, *row[:3]) for n, row in numbered])
    connection.exec_driver_sql(
        "INSERT INTO sentence_words (rowid, text) VALUES (?, ?)", [(n, row[3]) for n, row in numbered]
    )
