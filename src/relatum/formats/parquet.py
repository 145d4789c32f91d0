"""Parquet: one row a document, with the record's keys as columns.

`entities` and `relations` are lists of structs. `meta` and `judged` have no fixed shape, so they are JSON text.
Anyone's table is read too, as a JSON record would be: one column holds the text and the others become metadata.
"""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from relatum.document import ASSERTED, Document
from relatum.errors import InputError
from relatum.formats import jsonl
from relatum.formats.checks import at, checked
from relatum.formats.records import Record, json_line
from relatum.formats.source import Source

_ENTITY = {"label": pa.string(), "spans": pa.list_(pa.list_(pa.int64())), "text": pa.string(), "score": pa.float64()}
_ENDS = {"label": pa.string(), "head": pa.int64(), "tail": pa.int64()}
_RELATION = _ENDS | {"score": pa.float64(), "status": pa.string(), "symmetric": pa.bool_()}
COLUMNS = pa.schema(
    {
        "id": pa.string(),
        "text": pa.string(),
        "meta": pa.string(),
        "entities": pa.list_(pa.struct(_ENTITY)),
        "relations": pa.list_(pa.struct(_RELATION)),
        "judged": pa.string(),
    }
)
JSON_COLUMNS = ("meta", "judged")
GROUP_ROWS, GROUP_CHARACTERS = 5_000, 4_000_000  # of a row group, which is held in memory
ROWS_READ_AT_ONCE, SAMPLE_ROWS = 256, 100


def read(source: Source) -> Iterator[Document]:
    is_seekable = source.path.is_file() and source.first_bytes[:4] == b"PAR1" and source.path.suffix.lower() != ".gz"
    with source.path.open("rb") if is_seekable else io.BytesIO(source.data()) as file:
        try:
            records = map(_record, read_rows(file))
            ahead = source.memory["records ahead"] = list(islice(records, SAMPLE_ROWS))  # they show the text's column
            for number, record in enumerate(chain(ahead, records), 1):
                source.place = f"{source.name} (row {number})"
                try:
                    with at(source.place, "parquet"):
                        yield checked(jsonl.parse(record, source))
                except InputError as error:
                    source.report(error)
        except pa.ArrowException as error:
            reason = str(error).partition(". ")[0]
            raise InputError(f"{source.name}: this is not a whole Parquet file ({reason}). Copy it again.") from None


def write_file(documents: Iterable[Document], path: Path) -> None:
    write_rows(map(to_row, documents), path)


def to_row(document: Document) -> Record:
    row = jsonl.to_record(document)
    for relation in row.get("relations", ()):
        relation.setdefault("status", ASSERTED)
        relation.setdefault("symmetric", False)
    if document.id is not None:
        row["id"] = str(document.id)
    return row | {key: json_line(row[key])[:-1] for key in JSON_COLUMNS if key in row}


def read_rows(file: IO[bytes]) -> Iterator[Record]:
    table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    for batch in table.iter_batches(ROWS_READ_AT_ONCE, use_threads=False):
        yield from batch.to_pylist()


def write_rows(rows: Iterable[Record], path: Path) -> None:
    with path.open("wb") as file, pq.ParquetWriter(file, COLUMNS, compression="zstd") as writer:
        for group in _groups(rows):
            writer.write_table(pa.Table.from_pylist(group, COLUMNS))


def _groups(rows: Iterable[Record]) -> Iterator[list[Record]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += len(row["text"])
        if len(group) >= GROUP_ROWS or size >= GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _record(row: Record) -> Record:
    record = jsonl.as_json(row)
    for key in JSON_COLUMNS:
        if isinstance(record.get(key), str):
            with suppress(ValueError):  # someone else's column of that name
                record[key] = json.loads(record[key])
    return record
