"""SQLite files that several threads and processes can share, and that a crash cannot damage."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Executable, Row, create_engine, event, text
from sqlalchemy.engine import ExceptionContext

from relatum.errors import ProjectError

MIGRATIONS = "relatum.project:migrations"
FORMAT = 1  # their newest revision
LOCK_WAIT_SECONDS = 60
ADVICE = {
    "SQLITE_FULL": "Free some disk space and try again; everything saved so far is intact.",
    "SQLITE_IOERR": "Check the disk and its free space; everything saved so far is intact.",
    "SQLITE_BUSY": "Another program is writing to it. Try again when that has finished.",
    "SQLITE_READONLY": "Check the permissions of the folder and its files.",
    "SQLITE_CANTOPEN": "Check the permissions of the folder and its files.",
}


class Database:
    """With `durable`, a transaction is on the disk when it ends. `if_damaged` tells the user what to do then."""

    def __init__(self, path: Path, durable: bool, if_damaged: str) -> None:
        self.path, self._durable, self._if_damaged = path, durable, if_damaged
        self._writer = threading.Lock()  # SQLite's own wait polls, which would make answers slow
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            isolation_level="AUTOCOMMIT",
            connect_args={"timeout": LOCK_WAIT_SECONDS},
            max_overflow=-1,
            hide_parameters=True,
            json_serializer=partial(json.dumps, default=str),
        )
        event.listen(self._engine, "connect", self._configure)
        event.listen(self._engine, "handle_error", self._explain)

    def rows(self, query: Executable) -> list[Row[Any]]:
        with self._engine.connect() as connection:
            return list(connection.execute(query))

    def value(self, query: Executable) -> Any:
        with self._engine.connect() as connection:
            return connection.scalar(query)

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, which holds the write lock from its start, so that what it reads stays true."""
        with self._writer, self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.exec_driver_sql("COMMIT")
            finally:
                if not connection.invalidated:
                    connection.connection.rollback()

    def pragma(self, statement: str) -> None:
        with self._engine.connect() as connection:
            connection.exec_driver_sql(f"PRAGMA {statement}").close()

    def forget_deleted(self) -> None:
        """Empty the write-ahead log, where deleted text would linger."""
        self.pragma("wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    def _configure(self, connection: sqlite3.Connection, _: object) -> None:
        synchronous = "FULL" if self._durable else "NORMAL"
        for pragma in ("foreign_keys=ON", "secure_delete=ON", f"synchronous={synchronous}"):
            connection.execute(f"PRAGMA {pragma}")

    def _explain(self, context: ExceptionContext) -> None:
        error = context.original_exception
        code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        advice = self._if_damaged if code in ("SQLITE_CORRUPT", "SQLITE_NOTADB") else ADVICE.get(code)
        if advice:
            raise ProjectError(f"{self.path}: {error}. {advice}") from error


def open_database(path: Path) -> Database:
    """Open a project's database, and bring it up to date. One from a newer version is left untouched."""
    database = Database(path, durable=True, if_damaged="The file is damaged: restore it from a backup.")
    try:
        if _format(database) < FORMAT:
            _migrate(database)
    except BaseException:
        database.close()
        raise
    return database


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def _format(database: Database) -> int:
    tables = {name for (name,) in database.rows(text("SELECT name FROM sqlite_master"))}
    if not tables:
        return 0
    if "alembic_version" not in tables:
        raise ProjectError(f"{database.path} was not made by relatum. Give a folder that `relatum init` made.")
    revision = str(database.value(text("SELECT version_num FROM alembic_version")))
    if not revision.isdecimal() or int(revision) > FORMAT:
        raise ProjectError(
            f"{database.path.parent} has project format {revision}, and this relatum reads up to {FORMAT}. "
            "Upgrade relatum. Nothing was changed."
        )
    return int(revision)


def _migrate(database: Database) -> None:
    from alembic.command import upgrade
    from alembic.config import Config

    database.pragma("journal_mode=WAL")
    with database.writing() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", MIGRATIONS)
        upgrade(config, "head")
