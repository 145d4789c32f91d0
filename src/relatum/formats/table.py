"""CSV as spreadsheets save it: any usual separator, a title above the header, empty rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, repeat

from relatum.errors import InputError
from relatum.formats import limits
from relatum.formats.columns import plain_name
from relatum.formats.source import Source

Row = dict[str, str]

SEPARATORS = ",;\t|"
SAMPLE_LINES = 200
LONGEST_TITLE = 20  # rows above the header
LONGEST_COLUMN_NAME = 60

# A French or Spanish spreadsheet cuts at semicolons, so a formula may begin after one too.
_FORMULA = r"""(?='*[\s"]*[=+\-@＝＋－＠]|'*[\t\r])"""
_UNGUARDED, _GUARDED = re.compile(f"(^|;){_FORMULA}"), re.compile(f"(^|;)'{_FORMULA}")

csv.field_size_limit(limits.CHARACTERS)


def safe_cell(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return _UNGUARDED.sub(r"\1'", text)


def original_cell(text: str) -> str:
    """The reverse of `safe_cell`."""
    return _GUARDED.sub(r"\1", text)


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(safe_cell(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()


def read_table(source: Source, is_expected: Callable[[str], bool]) -> Iterator[tuple[str, Row]]:
    """Each row that is not empty, with its place. A row that has an expected column name is the header."""
    lines = _checked_lines(source)
    sample = source.sample(lines, SAMPLE_LINES)
    separator, header_row = _layout(sample, is_expected)
    # `id, text` is a table typed with a space after each separator, also before a quoted cell.
    is_spaced = any(re.search(rf'\w{re.escape(separator)} +"?\w', line) for line in sample[header_row : header_row + 1])
    rows = _rows(chain(sample, lines), separator, is_spaced, source)
    place, header = next(islice(rows, header_row, None), ("", []))
    if _is_data(header):
        raise InputError(f"{place}: this row is data, not column names. Add a header row, or use --from lines.")
    limits.check(len(header), limits.COLUMNS, f"{place}: this header", "columns")
    names = _distinct(header)
    for place, cells in rows:
        if len(names) == 1:
            cells = [separator.join(cells)]  # a lone column needs no quotes
        if not "".join(cells).strip() or cells == header:
            continue
        if "".join(cells[len(names) :]).strip():
            fault = f"this row has {len(cells)} cells and the header {len(names)}"
            source.report(
                InputError(f"{place}: {fault}. Put double quotes around any cell that contains {separator!r}.")
            )
        else:
            yield place, dict(zip(names, chain(cells, repeat("")), strict=False))


def _is_data(row: list[str]) -> bool:
    """Whether a row has a sentence, or a number and then some words."""
    wording = r"\w \w+ " if row and row[0].strip().isdigit() else r"\w \w+ .*[.!]$"
    return any(len(cell) > LONGEST_COLUMN_NAME or re.search(wording, cell) for cell in row)


def _checked_lines(source: Source) -> Iterator[str]:
    for number, line in source.lines(ends=True):
        limits.check_values(line, SEPARATORS, f"{source.name}:{number}: this row")
        yield line


def _layout(sample: list[str], is_expected: Callable[[str], bool]) -> tuple[str, int]:
    """The separator, and how many rows stand above the header."""
    tables = {separator: list(csv.reader(sample, delimiter=separator)) for separator in SEPARATORS}

    def filled(row: list[str]) -> int:
        return sum(bool(cell.strip()) for cell in row)

    headers = [
        (filled(row) > 1, -number, len(row), separator)
        for separator, rows in tables.items()
        for number, row in enumerate(rows[:LONGEST_TITLE])
        if any(is_expected(plain_name(cell)) for cell in row if len(cell) <= LONGEST_COLUMN_NAME)
    ]
    if headers:
        _, above, _, separator = max(headers, key=lambda header: header[:3])
        return separator, -above

    def regularity(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in tables[separator] if filled(row))
        width, count = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
        return (count, width) if width > 1 and count >= 0.6 * widths.total() else (0, 1)

    separator = max(SEPARATORS, key=regularity)
    width = regularity(separator)[1]
    full = (number for number, row in enumerate(tables[separator]) if len(row) >= width and filled(row) > width / 2)
    return separator, next(full, 0)


def _rows(lines: Iterable[str], separator: str, is_spaced: bool, source: Source) -> Iterator[tuple[str, list[str]]]:
    line, size = 1, 0

    def measured(text: str) -> str:
        nonlocal size
        if (size := size + len(text)) > limits.CHARACTERS:
            fix = "Check that its quotes are closed, or split it."
            raise limits.exceeded(limits.CHARACTERS, f"{source.name}:{line}: this row", "characters", fix)
        return text

    reader = csv.reader(map(measured, lines), delimiter=separator, strict=True, skipinitialspace=is_spaced)
    try:
        for cells in reader:
            yield f"{source.name}:{line}", cells
            line, size = reader.line_num + 1, 0
    except csv.Error as error:
        raise InputError(
            f"{source.name}:{line}: broken quotes in this row ({error}), so nothing after it was read. "
            'Put double quotes around the whole cell, and write each one inside it as "".'
        ) from None


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        names[f"{name} ({number})" if name in names else name] = None
    return list(names)
