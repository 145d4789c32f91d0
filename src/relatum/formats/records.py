"""JSON records, one a line or in an array, each with its place in the file."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from relatum.errors import InputError
from relatum.formats import limits
from relatum.formats.source import Source

Record = dict[str, Any]

# pandas writes NaN for an empty cell, and JSON has no such value.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_SPACE = re.compile(r"[\s\ufeff]*")
LONGEST_WORD = len("-Infinity")  # a fault this near the end of what has been read may only be a cut


def json_values(source: Source) -> Iterator[tuple[str, Any]]:
    """The values of a file, streamed. Only where each has its own line can reading go on after a broken one."""
    first_line = source.opening.partition("\n")[0].partition("\r")[0].rstrip()
    if first_line[:1] == "[" or first_line == "{" or (source.suffix == ".json" and not first_line.endswith("}")):
        yield from _values(_Cursor(source.name, source.pieces()))
        return
    for number, line in source.lines():
        if line and not line.isspace():
            try:
                yield from _values_of_line(line, source.name, number)
            except InputError as error:
                source.report(error)


def json_line(record: Any) -> str:
    # Escaped, because many readers of JSON lines take these three for line ends.
    text = json.dumps(record, ensure_ascii=False, default=str)
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n"


def json_array(records: Iterable[Any]) -> Iterator[str]:
    yield "["
    for number, record in enumerate(records):
        yield f"{',' if number else ''}\n{json_line(record)[:-1]}"
    yield "\n]\n"


@dataclass
class _Cursor:
    """A position in a stream of text, of which only the part at hand is held."""

    name: str
    pieces: Iterator[str]
    text: str = ""
    line: int = 1
    column: int = 1
    position: int = 0

    def move_to(self, position: int) -> None:
        if breaks := self.text.count("\n", self.position, position):
            self.line += breaks
            self.column = position - self.text.rfind("\n", 0, position)
        else:
            self.column += position - self.position
        self.position = position

    def next_character(self) -> str:
        """Skip white space. At the end of the stream there is no character."""
        while True:
            self.move_to(_SPACE.match(self.text, self.position).end())  # type: ignore[union-attr]
            if self.position < len(self.text) or not self._read_more():
                return self.text[self.position : self.position + 1]

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.position)
            except json.JSONDecodeError as error:
                may_be_cut = error.msg.startswith("Unterminated") or error.pos >= len(self.text) - LONGEST_WORD
                if not may_be_cut or not self._read_more():
                    self.move_to(error.pos)
                    raise InputError(
                        f"{self.name}:{self.line}: broken JSON at column {self.column} "
                        f"({error.msg.removesuffix(' at').removesuffix(' starting').lower()}). "
                        "Correct or remove this line."
                    ) from None
            except (RecursionError, ValueError):
                raise InputError(
                    f"{self.name}:{self.line}: this JSON is nested too deeply or has an endless number. Remove it."
                ) from None
            else:
                self.move_to(end)
                return value

    def _read_more(self) -> bool:
        """Double what is held, so that parsing a large record again and again still takes linear time."""
        held, place = len(self.text) - self.position, f"{self.name}:{self.line}"
        limits.check(held, limits.CHARACTERS, f"{place}: this record", "characters")
        more, size = [], held
        for piece in self.pieces:
            more.append(piece)
            size += len(piece)
            if size > min(2 * held, limits.CHARACTERS):
                break
        if more:
            self.text, self.position = "".join([self.text[self.position :], *more]), 0
            limits.check_values(self.text, "{[,", f"{place}: this record")
        return bool(more)


def _values_of_line(line: str, name: str, number: int) -> Iterable[tuple[str, Any]]:
    place = f"{name}:{number}"
    limits.check_values(line, "{[,", f"{place}: this record")
    try:
        return [(place, _DECODER.decode(line))]
    except (ValueError, RecursionError):  # several records on the line, or else the message
        return _values(_Cursor(name, iter(()), line, number))


def _values(cursor: _Cursor) -> Iterator[tuple[str, Any]]:
    count, in_array = 0, False
    while (character := cursor.next_character()) or in_array:
        if character == ("]" if in_array else "["):
            in_array = not in_array
            cursor.move_to(cursor.position + 1)
            continue
        count += 1
        yield f"{cursor.name}:{cursor.line}" + (f" (record {count})" if in_array else ""), cursor.value()
        if cursor.next_character() == ",":
            cursor.move_to(cursor.position + 1)
