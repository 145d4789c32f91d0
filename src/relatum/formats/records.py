"""JSON records, one a line or in an array, each with its place in the file."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from relatum.errors import InputError
from relatum.formats.source import Source

Record = dict[str, Any]

# pandas writes NaN for an empty cell, and JSON has no such value.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_SPACE = re.compile(r"\s*")
_SPACE_OR_COMMA = re.compile(r"\s*,?\s*")


def json_values(source: Source) -> Iterator[tuple[str, Any]]:
    """JSON lines are streamed. An array or an indented file is read whole."""
    lines = source.lines()
    number, line = next(((number, line) for number, line in lines if line.strip()), (0, ""))
    if line.lstrip().startswith("[") or line.strip() == "{" or (source.suffix == ".json" and not line.endswith("}")):
        yield from _values_of_whole(source, _joined(source, line, lines), number)
        return
    for place, text in chain([(number, line)], lines):
        if text.strip():
            try:
                yield f"{source.name}:{place}", _DECODER.decode(text)
            except (ValueError, RecursionError):
                with source.reading.carrying_on():  # several records on the line, or else the message
                    yield from _values_of_whole(source, text, place)


def json_line(record: Any) -> str:
    # Escaped, because many readers of JSON lines take these three for line ends.
    text = json.dumps(record, ensure_ascii=False, default=str)
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n"


def json_array(records: Iterable[Any]) -> Iterator[str]:
    yield "["
    for number, record in enumerate(records):
        yield f"{',' if number else ''}\n{json_line(record)[:-1]}"
    yield "\n]\n"


def _joined(source: Source, first: str, lines: Iterator[tuple[int, str]]) -> str:
    pieces, size = [first], len(first)
    for _, line in lines:
        pieces.append(line)
        size += len(line) + 1
        source.check_size(size, "this JSON file, which does not have one record a line,")
    return "\n".join(pieces)


def _values_of_whole(source: Source, text: str, first_line: int) -> Iterator[tuple[str, Any]]:
    def skip(pattern: re.Pattern[str], position: int) -> int:
        return pattern.match(text, position).end()  # type: ignore[union-attr]

    position, line, counted, count, in_array = skip(_SPACE, 0), first_line, 0, 0, False
    while position < len(text) or in_array:
        if text.startswith("]" if in_array else "[", position):
            in_array, position = not in_array, skip(_SPACE, position + 1)
            continue
        line, counted, count = line + text.count("\n", counted, position), position, count + 1
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{source.name}:{first_line + error.lineno - 1}: broken JSON at column {error.colno} "
                f"({error.msg.removesuffix(' at').removesuffix(' starting').lower()}). Correct or remove this line."
            ) from None
        except (RecursionError, ValueError):
            raise InputError(
                f"{source.name}:{line}: this JSON is nested too deeply or has an endless number. Remove it."
            ) from None
        yield f"{source.name}:{line}" + (f" (record {count})" if in_array else ""), value
        position = skip(_SPACE_OR_COMMA, position)
