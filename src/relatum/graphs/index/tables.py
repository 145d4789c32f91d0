"""Writing a table of the index, a batch of rows at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from relatum.graphs.index.database import table_path

GROUP = 100_000  # rows
COUNT, NUMBER, TEXT = pa.uint32(), pa.uint64(), pa.string()


@contextmanager
def table(folder: Path, name: str, /, **columns: pa.DataType) -> Iterator[Callable[[list[tuple]], None]]:
    """Gives the function that adds rows."""
    pending: list[tuple] = []
    schema = pa.schema(columns)
    repetitive = [column for column in columns if column in ("label", "type", "day")]

    def flush() -> None:
        writer.write_batch(pa.RecordBatch.from_struct_array(pa.array(pending, pa.struct(schema))))
        pending.clear()

    def add(rows: list[tuple]) -> None:
        pending.extend(rows)
        if len(pending) >= GROUP:
            flush()

    with (
        table_path(folder, name).open("wb") as file,
        pq.ParquetWriter(file, schema, use_dictionary=repetitive) as writer,
    ):
        yield add
        flush()
