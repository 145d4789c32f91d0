"""Where a run's records go: JSON lines, gzipped or not, or Parquet, as one file or as a folder of shards."""

import gzip
import hashlib
import re
import shutil
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from relatum.document import Document
from relatum.errors import InputError
from relatum.formats.jsonl import to_record
from relatum.formats.records import json_line

SHARD_RECORDS = 10_000
GZIP_LEVEL = 3  # a daily run compresses the whole archive again, so speed counts for more than size

_SHARD = re.compile(r"part-\d{5,}\.(jsonl|jsonl\.gz|parquet)")
_OTHER_FORMATS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".html", ".htm", ".graphml", ".ttl", ".docx", ".pdf")
_EXPENDABLE = (".DS_Store", "graph.index")  # whoever made them makes them again

Row = Any  # a record as its format holds it, so that an unchanged one is copied without being parsed


def is_result(file: Path) -> bool:
    """Whether an extraction wrote this file, alone or as a shard."""
    return _workspace(file.resolve().parent if _SHARD.fullmatch(file.name) else file).is_dir()


def _workspace(output: Path) -> Path:
    """Hidden, so that it is never taken for an input."""
    return output.with_name(f".{output.name}.relatum")


class Output:
    def __init__(self, path: Path, sharded: bool = False) -> None:
        self.name, self.path = str(path), path.resolve()
        self.is_sharded = sharded or path.is_dir()
        self.suffix = {".gz": ".jsonl.gz", ".parquet": ".parquet"}.get(path.suffix.lower(), ".jsonl")
        self.workspace = _workspace(self.path)
        self.scratch = self.workspace / "scratch"  # for Ray; the next run clears what a kill leaves
        if sharded and path.is_file():
            raise InputError(f"{path} is a file, and shards need a folder. Choose another name.")
        if path.suffix.lower() in _OTHER_FORMATS:
            raise InputError(
                f"{path}: `extract` writes JSON lines or Parquet. Write {path.stem}.jsonl, and give that to "
                "`relatum graph` for a table of facts or a page, or to `relatum convert`."
            )
        if path.name.lower().endswith(".parquet.gz"):
            raise InputError(f"{path}: Parquet is compressed already. Leave out the .gz.")

    def checksum(self) -> str | None:
        """Of what is there now, or None if there is nothing to lose."""
        return _checksum(self._files(self.path))

    def stamp(self) -> list[tuple[Path, int, int]]:
        return [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in self._files(self.path)]

    def row(self, document: Document) -> Row:
        if self.suffix == ".parquet":
            from relatum.formats import parquet

            return parquet.to_row(document)
        return json_line(to_record(document)).encode()

    def rows(self) -> Generator[Row, None, None]:
        for path in self._files(self.path):
            with path.open("rb") as file:
                if self.suffix == ".parquet":
                    from relatum.formats import parquet

                    yield from parquet.read_rows(file)
                else:
                    yield from gzip.GzipFile(fileobj=file) if self.suffix == ".jsonl.gz" else file

    def write(self, rows: Iterator[Row], new: Path) -> str | None:
        """Write the next output at `new`, and return its checksum."""
        if self.is_sharded:
            new.mkdir()
            for number in count():
                first = list(islice(rows, 1))
                if number and not first:
                    break
                self._write_file(chain(first, islice(rows, SHARD_RECORDS - 1)), new / f"part-{number:05}{self.suffix}")
        else:
            self._write_file(rows, new)
        return _checksum(self._files(new))

    def clear_scratch(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _files(self, place: Path) -> list[Path]:
        if not place.is_dir():
            return [place] if place.exists() else []
        files = sorted(path for path in place.iterdir() if path.name not in _EXPENDABLE)
        for path in files:
            if not (_SHARD.fullmatch(path.name) and path.is_file()):
                raise InputError(
                    f"{self.name} is a folder that holds {path.name}, and shards replace all of a folder. "
                    "Give --out a file name or a new folder."
                )
        return files

    def _write_file(self, rows: Iterable[Row], path: Path) -> None:
        if self.suffix == ".parquet":
            from relatum.formats import parquet

            parquet.write_rows(rows, path)
            return
        with path.open("wb") as file:
            if self.suffix == ".jsonl":
                file.writelines(rows)
            else:
                with gzip.GzipFile("", "wb", GZIP_LEVEL, file, mtime=0) as compressed:
                    compressed.writelines(rows)


def _checksum(files: list[Path]) -> str | None:
    if not any(path.stat().st_size for path in files):
        return None
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
