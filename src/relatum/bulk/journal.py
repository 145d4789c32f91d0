"""What a run has done so far, in a SQLite file.

It holds text only while a run is unfinished. Afterwards, a file's records are known by their position in the output.
"""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from relatum.bulk.pieces import Piece

# The exclusive lock keeps a second run out, dies with the process, and lets WAL work on a network drive.
_SETUP = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA auto_vacuum = FULL;
    PRAGMA secure_delete = FAST;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY,
        path BLOB UNIQUE,
        stamp TEXT,     -- NULL if the next run must read it again
        place INTEGER,  -- among this run's inputs; NULL until it is met
        count INTEGER,  -- of its documents; NULL until it is read to the end
        first INTEGER   -- the position of its records in the output; NULL while they are in `pieces`
    );
    CREATE TABLE IF NOT EXISTS pieces (
        id INTEGER PRIMARY KEY,
        file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
        digest BLOB NOT NULL,
        size INTEGER NOT NULL,
        heading TEXT,   -- NULL if it continues a document
        labels TEXT,
        text TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS pieces_by_file ON pieces (file);
    CREATE TABLE IF NOT EXISTS findings (digest BLOB NOT NULL UNIQUE, found TEXT NOT NULL);
    COMMIT;
    PRAGMA foreign_keys = ON;
"""
SAVE_SECONDS = 0.5  # between two commits while inputs are read


@dataclass(frozen=True)
class Entry:
    """An input's row in `files`."""

    id: int
    count: int | None = None
    first: int | None = None


class Journal:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, timeout=0)
        self._sql = self._database.execute
        self._saved_at = time.monotonic()
        try:
            self._database.executescript(_SETUP)
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def save(self) -> None:
        self._database.commit()
        self._saved_at = time.monotonic()

    def note(self, name: str) -> Any:
        return json.loads(self._value("SELECT value FROM notes WHERE name = ?", name) or "null")

    def save_notes(self, **notes: Any) -> None:
        for name, value in notes.items():
            self._sql("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))
        self.save()

    def has(self, table: str, condition: str = "TRUE") -> bool:
        return bool(self._value(f"SELECT EXISTS (SELECT * FROM {table} WHERE {condition})"))

    def forget_all(self) -> None:
        for table in ("pieces", "files", "findings"):
            self._sql(f"DELETE FROM {table}")

    def forget_output(self) -> None:
        """The files whose records were in it will be read again, but their findings remain."""
        self._sql("DELETE FROM files WHERE first IS NOT NULL")

    def begin_reading(self) -> None:
        self._sql("UPDATE files SET place = NULL")

    def enter(self, path: bytes | None, stamp: str | None, place: int, position: int) -> Entry:
        """Give an input its place. What is known of it is dropped if it has changed.

        The earlier output is read once, forwards, so records that lie before `position` are of no use either.
        """
        query = "SELECT id, stamp, place, count, first FROM files WHERE path = ?"
        if row := self._sql(query, (path,)).fetchone():
            id, earlier_stamp, earlier_place, count, first = row
            if earlier_place is not None:
                path = None  # it is named twice
            elif stamp and stamp == earlier_stamp and (first is None or first >= position):
                self._sql("UPDATE files SET place = ? WHERE id = ?", (place, id))
                return Entry(id, count, first)
            else:
                self._sql("DELETE FROM files WHERE id = ?", (id,))
        added = self._sql("INSERT INTO files (path, stamp, place) VALUES (?, ?, ?)", (path, stamp, place))
        return Entry(added.lastrowid or 0)

    def add(self, entry: Entry, documents: Iterable[tuple[str, list[Piece]]]) -> None:
        """Store the headings and pieces of an input's documents, from where an earlier run stopped."""
        count = self._value("SELECT count(heading) FROM pieces WHERE file = ?", entry.id)
        for heading, pieces in islice(documents, count, None):
            rows = [
                (entry.id, piece.digest, len(piece.text), None if number else heading, piece.labels, piece.text)
                for number, piece in enumerate(pieces)
            ]
            self._database.executemany("INSERT INTO pieces VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)
            count += 1
            if time.monotonic() - self._saved_at > SAVE_SECONDS:
                self.save()
        self._sql("UPDATE files SET count = ? WHERE id = ?", (count, entry.id))

    def distrust(self, entry: Entry) -> None:
        self._sql("UPDATE files SET stamp = NULL WHERE id = ?", (entry.id,))

    def end_reading(self) -> None:
        self._sql("DELETE FROM files WHERE place IS NULL")
        self.save()

    def count_records(self) -> tuple[int, int]:
        """How many the new output will have, and how many of those the earlier one has."""
        query = "SELECT total(count), total(count) FILTER (WHERE first IS NOT NULL) FROM files"
        records, kept = self._sql(query).fetchone()
        return int(records), int(kept)

    def list_work(self) -> tuple[int, int]:
        """Draw up the `work`, and count its pieces and their characters."""
        self._sql(
            "CREATE TEMP TABLE work AS SELECT min(id) AS piece, size FROM pieces "
            "WHERE digest NOT IN (SELECT digest FROM findings) GROUP BY digest ORDER BY piece"
        )
        return self._sql("SELECT count(*), coalesce(sum(size), 0) FROM work").fetchone()

    def work(self) -> Iterator[Piece]:
        """The pieces that have no findings, each once."""
        # One query for each, as a cursor left open would keep SQLite's log from ever being emptied.
        query = "SELECT digest, text, labels FROM work JOIN pieces ON id = piece WHERE work.rowid = ?"
        for number in range(1, self._value("SELECT count(*) FROM work") + 1):
            yield Piece(*self._sql(query, (number,)).fetchone())

    def save_findings(self, digest: bytes, found: str) -> None:
        self._sql("INSERT OR IGNORE INTO findings VALUES (?, ?)", (digest, found))
        self.save()

    def entries(self) -> Iterator[Entry]:
        return (Entry(*row) for row in self._sql("SELECT id, count, first FROM files ORDER BY place"))

    def documents(self, entry: Entry) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        """For an input that is not in the output yet: each heading, with its pieces' texts and findings."""
        query = "SELECT heading, text, found FROM pieces LEFT JOIN findings USING (digest) WHERE file = ? ORDER BY id"
        heading = ""
        found: list[tuple[str, str]] = []
        for begins, text, findings in self._sql(query, (entry.id,)):
            if begins and found:
                yield heading, found
                found = []
            heading = begins or heading
            found.append((text, findings))
        if found:
            yield heading, found

    def finish(self, checksum: str | None) -> None:
        """All the records are now in the output that has this checksum."""
        records, _ = self.count_records()
        self._sql(
            "UPDATE files SET first = ends.position - count "
            "FROM (SELECT id, sum(count) OVER (ORDER BY place) AS position FROM files) AS ends WHERE ends.id = files.id"
        )
        self._sql("DELETE FROM pieces")
        self.save_notes(written=checksum, replaceable=[checksum], records=records)

    def _value(self, query: str, *parameters: object) -> Any:
        row = self._sql(query, parameters).fetchone()
        return row and row[0]
