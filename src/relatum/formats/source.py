"""One input file, read once from start to end, be it on disk, gzipped or a pipe."""

import codecs
import gzip
import io
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from relatum.document import Document
from relatum.errors import InputError
from relatum.files import decode
from relatum.formats.catalogue import Format

STANDARD_INPUT = Path("-")
MAX_BYTES = 256 << 20  # of one line, or of a file that has to be read whole; counted after unpacking
BLOCK = 1 << 16


@dataclass
class Reading:
    """What all the files of one run share."""

    format: Format | None = None  # the one that the user named
    text_column: str | None = None
    unreadable: list[str] | None = None
    gold: Sequence[Document] = ()
    notes: Counter[str] = field(default_factory=Counter)  # things passed over, told once at the end
    memory: dict[Any, Any] = field(default_factory=dict)  # what a format learned about a file or a folder

    def report(self, error: InputError) -> None:
        """Collect a bad input's message if the caller wants the rest read, and otherwise stop."""
        if self.unreadable is None:
            raise error from None
        self.unreadable.append(str(error))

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

    def __post_init__(self) -> None:
        self.place = self.name  # of the JSON record being parsed
        self._opened = ExitStack()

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

    def note(self, what: str, count: int = 1) -> None:
        self.reading.notes[what] += count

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
        return self.first_bytes.decode("utf-16" if self._is_utf16 else "utf-8-sig", "replace").lstrip()

    @property
    def _is_utf16(self) -> bool:
        return self.first_bytes.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))

    def blocks(self) -> Iterator[bytes]:
        block = self.first_bytes
        while block:
            yield block
            block = self._stream.read(BLOCK)

    def data(self) -> bytes:
        whole = io.BytesIO()
        with self:
            for block in self.blocks():
                whole.write(block)
                self.check_size(whole.tell(), "this file")
        return whole.getvalue()

    def text(self) -> str:
        return self._decoded(self.data())

    def lines(self, ends: bool = False) -> Iterator[tuple[int, str]]:
        """The numbered lines, streamed. U+2028 and its like are text, not line ends."""
        number = 0
        with self:
            for piece in self._runs_of_lines():
                for line in io.StringIO(piece, newline=""):
                    number += 1
                    yield number, line if ends else line.rstrip("\r\n").removeprefix("\ufeff")

    def _runs_of_lines(self) -> Iterator[str]:
        if self._is_utf16:
            yield self.text()
            return
        pending = bytearray()
        for block in self.blocks():
            lines, end, rest = block.rpartition(b"\n")
            if end:
                yield from self._decoded_lines(bytes(pending) + lines + end)
                pending.clear()
            pending += rest
            self.check_size(len(pending), "one line")
        yield self._decoded(bytes(pending))

    def _decoded_lines(self, data: bytes) -> list[str]:
        """Files get appended to: one line from Windows must not garble its neighbours."""
        is_utf8 = data.decode(errors="ignore").encode() == data
        return [self._decoded(run) for run in ([data] if is_utf8 else data.splitlines(keepends=True))]

    def _decoded(self, data: bytes) -> str:
        try:
            text = data.decode("utf-8-sig")  # spares the usual file the import of Beautiful Soup
        except UnicodeDecodeError:
            text = decode(data)
        if "\0" in text:
            raise InputError(f"{self.name}: this is not text (it has NUL bytes). Save it as UTF-8 text.")
        return text

    def check_size(self, size: int, what: str) -> None:
        if size > MAX_BYTES:
            raise InputError(f"{self.name}: {what} is over the limit of {MAX_BYTES >> 20} MB. Split it.")


def with_suffix(path: Path, suffix: str) -> Path:
    """The file of the same name with another suffix, which Windows may have saved in capitals."""
    usual, capitals = path.with_suffix(suffix), path.with_suffix(suffix.upper())
    return capitals if not usual.exists() and capitals.exists() else usual


def suffix_of(path: Path) -> str:
    """The suffix that says what is in a file, gzipped or not."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
