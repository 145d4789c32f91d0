"""The append-only log of answers: who, when and what. Undoing adds a row and changes none."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import func, insert, select

from relatum.errors import InputError
from relatum.project.database import Database, now
from relatum.project.records import Reply
from relatum.project.tables import answers, documents, types


@dataclass(frozen=True, slots=True)
class Entry:
    """An answer, or with `undoes` the withdrawal of the answer that has this token."""

    number: int
    annotator: str
    at: str
    reply: Reply | None
    undoes: str | None


class AnswerLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, reply: Reply, annotator: str) -> None:
        """When this returns, the answer is on the disk. One that is there already is not stored again."""
        asked = reply.asked
        with self._database.writing() as connection:
            text = connection.scalar(select(documents.c.text).where(documents.c.id == asked.document))
            if text is None:
                raise InputError("The document of this answer was removed from the project, so it cannot be stored.")
            if not asked.sentence[0] < asked.sentence[1] <= len(text):
                raise InputError(f"The sentence {asked.sentence} is not inside its document. Reload the page.")
            known = {(row.section, row.id) for row in connection.execute(select(types.c.section, types.c.id))}
            if unknown := _types_used(reply) - known:
                raise InputError(f"This project has no type with the id {min(unknown)[1]!r}. Reload the page.")
            row = {"document": asked.document, "token": reply.token, "annotator": annotator, "at": now()}
            content = reply.model_dump_json(exclude_defaults=True)
            connection.execute(insert(answers).prefix_with("OR IGNORE"), row | {"content": content})

    def undo(self, token: str, annotator: str) -> None:
        """Withdraw an answer. Doing so twice, or for an answer that was never stored, changes nothing."""
        with self._database.writing() as connection:
            answer = select(answers.c.document).where(answers.c.token == token, answers.c.content.is_not(None))
            if document := connection.scalar(answer):
                row = {"document": document, "token": f"undo {token}", "annotator": annotator, "at": now()}
                connection.execute(insert(answers).prefix_with("OR IGNORE"), row | {"undoes": token})

    def entries(self, after: int = 0, document: int | None = None) -> list[Entry]:
        query = select(answers).where(answers.c.id > after).order_by(answers.c.id)
        rows = self._database.rows(query.where(answers.c.document == document) if document else query)
        return [
            Entry(row.id, row.annotator, row.at, row.content and Reply.model_validate_json(row.content), row.undoes)
            for row in rows
        ]

    def documents(self, after: int) -> set[int]:
        """The documents that later rows are about."""
        return {number for (number,) in self._database.rows(select(answers.c.document).where(answers.c.id > after))}

    def last(self) -> int:
        """The number of the latest row."""
        return int(self._database.value(select(func.max(answers.c.id))) or 0)

    def count(self) -> int:
        """The answers that are not undone, skips included."""
        return int(self._database.value(select(func.count(answers.c.id) - 2 * func.count(answers.c.undoes))))


def not_undone(entries: Iterable[Entry]) -> list[tuple[Entry, Reply]]:
    kept: dict[str, tuple[Entry, Reply]] = {}
    for entry in entries:
        if entry.reply:
            kept[entry.reply.token] = (entry, entry.reply)
        elif entry.undoes:
            kept.pop(entry.undoes, None)
    return list(kept.values())


def _types_used(reply: Reply) -> set[tuple[str, str]]:
    entities = {mention.type for mention in (*reply.entities, *(reply.asked.pair or ()))} | {*reply.asked.entity_types}
    relations = {link.type for link in reply.relations} | {*reply.asked.relation_types}
    return {("entities", type_id) for type_id in entities} | {("relations", type_id) for type_id in relations}
