"""`cache.sqlite`: what models worked out about the documents. Deleting it costs only time."""

from collections.abc import Collection, Iterable, Iterator, MutableMapping
from pathlib import Path

from sqlalchemy import Column, Integer, LargeBinary, MetaData, Table, Text, bindparam, delete, func, insert, select

from relatum.project.database import Database
from relatum.project.records import Labels

metadata = MetaData()
features = Table(
    "features",
    metadata,
    Column("key", Text, primary_key=True),
    Column("document", Integer, nullable=False, index=True),
    Column("blob", LargeBinary, nullable=False),
)
predictions = Table(
    "predictions",
    metadata,
    Column("document", Integer, primary_key=True),
    Column("content", Text, nullable=False),
)


class Cache(MutableMapping[str, bytes]):
    """Each sentence's features by its key, and each document's latest prediction."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path, durable=False, if_damaged="Delete this file: it will be made again.")
        self.revision = 0  # of the predictions, as far as this object wrote them
        self._database.pragma("journal_mode=WAL")
        with self._database.writing() as connection:
            metadata.create_all(connection)

    def __getitem__(self, key: str) -> bytes:
        blob: bytes | None = self._database.value(select(features.c.blob).where(features.c.key == key))
        if blob is None:
            raise KeyError(key)
        return blob

    def __setitem__(self, key: str, blob: bytes) -> None:
        row = {"key": key, "document": int(key.partition(":")[0]), "blob": blob}
        with self._database.writing() as connection:
            connection.execute(insert(features).prefix_with("OR REPLACE"), row)

    def __delitem__(self, key: str) -> None:
        self._delete(features.c.key, [key])

    def __iter__(self) -> Iterator[str]:
        return (key for (key,) in self._database.rows(select(features.c.key)))

    def __len__(self) -> int:
        return int(self._database.value(select(func.count()).select_from(features)))

    def keep_only(self, keys: Collection[str]) -> None:
        """Drop the other sentences' features. Those of imported labels, whose keys have a `/`, stay."""
        self._delete(features.c.key, [key for key in self if key not in keys and "/" not in key])

    def store_predictions(self, batch: Iterable[tuple[int, Labels]]) -> None:
        rows = [{"document": n, "content": labels.model_dump_json(exclude_defaults=True)} for n, labels in batch]
        with self._database.writing() as connection:
            connection.execute(insert(predictions).prefix_with("OR REPLACE"), rows)
        self.revision += 1

    def predictions(self, documents: Collection[int]) -> dict[int, Labels]:
        rows = self._database.rows(select(predictions).where(predictions.c.document.in_(documents)))
        return {row.document: Labels.model_validate_json(row.content) for row in rows}

    def predicted(self) -> int:
        return int(self._database.value(select(func.count()).select_from(predictions)))

    def documents(self) -> set[int]:
        query = select(features.c.document).union(select(predictions.c.document))
        return {number for (number,) in self._database.rows(query)}

    def erase(self, documents: Collection[int]) -> None:
        if documents:
            self._delete(features.c.document, documents)
            self._delete(predictions.c.document, documents)
            self._database.forget_deleted()

    def close(self) -> None:
        self._database.close()

    def _delete(self, column: Column, values: Collection[object]) -> None:
        if values:
            with self._database.writing() as connection:
                connection.execute(delete(column.table).where(column == bindparam("v")), [{"v": v} for v in values])
