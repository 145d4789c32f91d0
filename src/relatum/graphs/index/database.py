"""DuckDB over the index's Parquet files, with no network and no other folder within its reach."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

MEMORY = "1500MB"  # beyond it, DuckDB spills into the index's folder
THREADS = 4  # at most, since each needs its share of that memory
BATCH = 20_000  # rows


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.run = connection.execute

    def view(self, name: str, folders: list[Path]) -> None:
        """Make the table of this name in each folder one view. `piece` is the folder's position."""
        paths = ", ".join(literal(glob.escape(str(table_path(folder, name)))) for folder in folders)
        files = f"read_parquet([{paths}], hive_partitioning = false)"
        self.run(f"CREATE OR REPLACE VIEW {name} AS SELECT *, file_index AS piece FROM {files}")

    def rows(self, query: str, *parameters: Any) -> Iterator[tuple]:
        """Streamed, so finish with them before the next query."""
        result = self.run(query, parameters)
        while batch := result.fetchmany(BATCH):
            yield from batch


@contextmanager
def connect(index: Path) -> Iterator[Database]:
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "memory_limit": MEMORY,
        "temp_directory": str(index.resolve() / ".spill"),
        "preserve_insertion_order": False,
    }
    with duckdb.connect(config=settings) as connection:
        connection.execute(f"""
            SET threads = least(current_setting('threads'), {THREADS});
            SET enable_progress_bar = false;
            SET allowed_directories = [{literal(str(index.resolve()))}, {literal(glob.escape(str(index.resolve())))}];
            SET enable_external_access = false;
        """)
        try:
            yield Database(connection)
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # as DuckDB reports Ctrl-C
                raise KeyboardInterrupt from None
            raise


def table_path(folder: Path, name: str) -> Path:
    """Not `.parquet`, which relatum would read as documents when given a folder above the index."""
    return folder.resolve() / f"{name}.table"


def literal(text: str) -> str:
    """For paths, where DuckDB takes no parameter."""
    return "'" + text.replace("'", "''") + "'"
