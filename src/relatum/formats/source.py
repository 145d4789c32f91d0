"""One input file, read once from start to end, be it on disk, gzipped or a pipe."""

import gzip
import io
import sys
from collections import Counter
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TypeVar

from cachetools import LRUCache

from relatum.document import Document
from relatum.errors import InputError
from relatum.formats import limits
from relatum.formats.catalogue import Format
from relatum.formats.decoding import decoded, wide_encoding
from relatum.progress import log

T = TypeVar("T")

STANDARD_INPUT = Path("-")
BLOCK = 1 << 16
SAMPLE_CHARACTERS = 4_000_000
FAULTS_LISTED = 100  # of one file; the others are counted


@dataclass
class Reading:
    """What all the files of one run share."""

    format: Format | None = None  # the one that the user named
    text_column: str | None = None
    unreadable: list[str] | None = None
    gold: Sequence[Document] = ()
    notes: Counter[str] = field(default_factory=Counter)  # things passed over, told once at the end
    examples: dict[str, str] = field(default_factory=dict)  # the first of each
    folders: MutableMapping[Any, Any] = field(default_factory=lambda: LRUCache(20))  # what formats learned about them

    def report(self, error: InputError) -> None:
        """Collect a bad input's message if the caller wants the rest read, and otherwise stop."""
        if self.unreadable is None:
            raise error from None
        self.unreadable.append(str(error))

    def tell_notes(self) -> None:
        for note, count in (+self.notes).items():
            example = self.examples.get(note)
            log.warning(f"{note}: {count:,}{f', such as {example}' if example else ''}.")

    @contextmanager
    def carrying_on(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.report(error)


@dataclass
class Source:
    path: Path
    name: str  # in messages
    id: str  # its path from the folder that the user gave
    reading: Reading
    is_in_folder: bool = False  # rather than named by the user

    def __post_init__(self) -> None:
        self.place = self.name  # of the JSON record being parsed
        self.memory: dict[str, Any] = {}  # what its format has learned about it so far
        self._opened = ExitStack()
        self._characters_read = self._faults = 0

    def __enter__(self) -> "Source":
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    def beside(self, name: str) -> "Source":
        """Another file of the same folder."""

        def renamed(path: str) -> str:
            return Path(path).with_name(name).as_posix()

        return Source(self.path.with_name(name), renamed(self.name), renamed(self.id), self.reading)

    def note(self, what: str, count: int = 1, example: str = "") -> None:
        self.reading.notes[what] += count
        self.reading.examples.setdefault(what, example)

    def report(self, error: InputError) -> None:
        """Pass over one bad record or row, if the caller wants the rest read."""
        self._faults += 1
        if self._faults <= FAULTS_LISTED:
            self.reading.report(error)

    def report_unlisted(self) -> None:
        if self._faults > FAULTS_LISTED:
            self.reading.report(InputError(f"{self.name}: {self._faults - FAULTS_LISTED:,} more could not be read."))

    @cached_property
    def _stream(self) -> IO[bytes]:
        stream: Any = sys.stdin.buffer
        if self.path != STANDARD_INPUT:
            stream = self._opened.enter_context(self.path.open("rb"))
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
        return gzip.open(stream) if stream.peek(2).startswith(b"\x1f\x8b") else stream  # type: ignore[return-value]

    @cached_property
    def first_bytes(self) -> bytes:
        return self._stream.read(BLOCK)

    @cached_property
    def opening(self) -> str:
        """Roughly the first lines: enough to recognise a format by."""
        return self.first_bytes.decode(wide_encoding(self.first_bytes) or "utf-8-sig", "replace").lstrip()

    def blocks(self) -> Iterator[bytes]:
        with self:
            block = self.first_bytes
            while block:
                yield block
                block = self._stream.read(BLOCK)

    def data(self) -> bytes:
        whole = io.BytesIO()
        for block in self.blocks():
            whole.write(block)
            limits.check(whole.tell(), limits.FILE_BYTES, f"{self.name}: this file", "bytes")
        return whole.getvalue()

    def pieces(self, declared_encoding: str | None = None) -> Iterator[str]:
        """The text, streamed. No piece is empty or ends inside a CRLF."""
        held = ""
        for piece in decoded(self.blocks(), self.name, declared_encoding):
            self._characters_read += len(piece)
            piece, held = (held + piece[:-1], "\r") if piece.endswith("\r") else (held + piece, "")
            if piece:
                yield piece
        yield from held

    def text(self, declared_encoding: str | None = None) -> str:
        pieces = []
        for piece in self.pieces(declared_encoding):
            pieces.append(piece)
            limits.check(self._characters_read, limits.CHARACTERS, f"{self.name}: this file", "characters")
        return "".join(pieces)

    def lines(self, ends: bool = False) -> Iterator[tuple[int, str]]:
        """The numbered lines, streamed. U+2028 and its like are text, not line ends."""
        parts: list[str] = []
        number = size = 0
        for piece in self.pieces():
            for part in io.StringIO(piece, newline=""):
                if (size := size + len(part)) > limits.CHARACTERS:
                    raise limits.exceeded(limits.CHARACTERS, f"{self.name}:{number + 1}: this line", "characters")
                parts.append(part if ends else part.rstrip("\r\n"))
                if part[-1] in "\r\n":
                    number, line, parts, size = number + 1, "".join(parts), [], 0
                    yield number, line if ends else line.removeprefix("\ufeff")
        if parts:
            line, parts = "".join(parts), []
            yield number + 1, line if ends else line.removeprefix("\ufeff")

    def held_lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, for a caller that keeps them all."""
        for number, line in self.lines():
            self.check_held(number)
            if line.strip():
                yield number, line

    def check_held(self, lines: int) -> None:
        limits.check(lines, limits.HELD_LINES, f"{self.name}: this file of labels", "lines")
        limits.check(self._characters_read, limits.FILE_BYTES, f"{self.name}: this file of labels", "bytes")

    def sample(self, items: Iterator[T], count: int) -> list[T]:
        """The next lines, rows or records of this file: `count` of them, or fewer if they are large."""
        taken, start = [], self._characters_read
        for item in items:
            taken.append(item)
            if len(taken) == count or self._characters_read - start > SAMPLE_CHARACTERS:
                break
        return taken


def with_suffix(path: Path, suffix: str) -> Path:
    """The file of the same name with another suffix, which Windows may have saved in capitals."""
    usual, capitals = path.with_suffix(suffix), path.with_suffix(suffix.upper())
    return capitals if not usual.exists() and capitals.exists() else usual


def suffix_of(path: Path) -> str:
    """The suffix that says what is in a file, gzipped or not."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
