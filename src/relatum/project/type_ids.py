"""Ids that tie answers to types, whatever happens to the types' names in `schema.toml`."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from sqlalchemy import Row, insert, select

from relatum.project import tables
from relatum.project.database import Database
from relatum.project.schema_file import SECTIONS, StoredSchema, resolve_arguments, write_schema
from relatum.schema import Schema, label_key


@dataclass(frozen=True)
class Types:
    """A project's schema, and every type that it ever had."""

    stored: StoredSchema
    history: dict[str, dict[str, list[str]]]  # by section and id, the names borne, the latest last
    shortcuts: dict[str, int]  # by id, the number of its key on the page, which no edit of the schema moves

    @property
    def schema(self) -> Schema:
        return self.stored.schema

    def name(self, section: str, type_id: str) -> str:
        """A type's name. A removed type keeps its last one, marked if another type has taken it."""
        return self._names[section].get(type_id) or f" ({type_id})"

    @cached_property
    def _names(self) -> dict[str, dict[str, str]]:
        return {
            section: {
                type_id: name if self.find(section, name) == type_id else f"{name} ({type_id})"
                for type_id, (*_, name) in self.history[section].items()
            }
            for section in SECTIONS
        }

    def find(self, section: str, name: str) -> str | None:
        """The id of the type that bears this name, or else of one that once did."""
        if type_id := self.stored.ids[section].get(name):
            return type_id
        current = set(self.stored.ids[section].values())
        matches = [
            (type_id in current and age == 0, -age, type_id)
            for type_id, names in self.history[section].items()
            for age, known in enumerate(reversed(names))
            if label_key(name) in (label_key(known), label_key(f"{known} ({type_id})"))
        ]
        return max(matches)[-1] if matches else None

    def id(self, section: str, name: str) -> str:
        type_id = self.find(section, name)
        if type_id is None:
            raise KeyError(name)
        return type_id

    def current(self, section: str, name: str) -> str:
        """Today's name of the type that bears this one, or once did."""
        return self.name(section, self.id(section, name))

    def renamed(self, schema: Schema, ids: dict[str, dict[str, str]] | None = None) -> Schema:
        """A model's schema under today's names. `ids` are those of its types, if it was trained here."""

        def new(section: str, name: str) -> str:
            type_id = ids[section].get(name) if ids else self._first_called(section, name) or self.find(section, name)
            return self.name(section, type_id) if type_id else name

        def arguments(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(new("entities", name) for name in names)

        return Schema(
            tuple(replace(kind, name=new("entities", kind.name)) for kind in schema.entities),
            tuple(
                replace(kind, name=new("relations", kind.name), head=arguments(kind.head), tail=arguments(kind.tail))
                for kind in schema.relations
            ),
        )

    def _first_called(self, section: str, name: str) -> str | None:
        current = self.stored.ids[section].values()
        return next((type_id for type_id in current if self.history[section][type_id][0] == name), None)


def register_types(database: Database, edited: StoredSchema, path: Path, write: bool = False) -> Types:
    """Give every type its id, remember its name, and write back to the file whatever it lacks."""
    rows = database.rows(select(tables.types))
    types = _identified(edited, rows, str(path))
    if {row.id: row._asdict() for row in rows} != _rows(types):
        with database.writing() as connection:  # worked out again, in case another process got there first
            types = _identified(edited, connection.execute(select(tables.types)).all(), str(path))
            connection.execute(insert(tables.types).prefix_with("OR REPLACE"), list(_rows(types).values()))
    if write or types.stored != edited:
        write_schema(path, types.stored)
    return types


def _rows(types: Types) -> dict[str, dict[str, Any]]:
    return {
        type_id: {"id": type_id, "section": section, "names": names, "shortcut": types.shortcuts.get(type_id)}
        for section in SECTIONS
        for type_id, names in types.history[section].items()
    }


def _identified(edited: StoredSchema, rows: Sequence[Row[Any]], place: str) -> Types:
    history = {section: {row.id: row.names for row in rows if row.section == section} for section in SECTIONS}
    names = {"entities": edited.schema.entity_names, "relations": edited.schema.relation_names}
    ids = {section: _match(names[section], edited.ids[section], history[section]) for section in SECTIONS}
    shortcuts: dict[str, int] = {}
    for section in SECTIONS:
        kept = {row.id: row.shortcut for row in rows if row.shortcut is not None and row.id in ids[section].values()}
        free = (number for number in count() if number not in kept.values())
        for name, type_id in ids[section].items():
            earlier = history[section].get(type_id, [])
            history[section][type_id] = earlier if earlier[-1:] == [name] else [*earlier, name]
            shortcuts[type_id] = kept[type_id] if type_id in kept else next(free)
    former = {old: name for name, type_id in ids["entities"].items() for old in history["entities"][type_id]}
    return Types(StoredSchema(resolve_arguments(edited.schema, former, place), ids), history, shortcuts)


def _match(names: list[str], claimed: dict[str, str], known: dict[str, list[str]]) -> dict[str, str]:
    """A table copied with its id leaves the id to the original; a type put back without one finds it by name."""
    free, ids = dict(known), {}

    def bore(type_id: str, name: str) -> bool:
        return label_key(known[type_id][-1]) == label_key(name)

    for fits in (
        lambda type_id, name: claimed.get(name) == type_id and bore(type_id, name),
        lambda type_id, name: claimed.get(name) == type_id,
        bore,
    ):
        for name in names:
            if name not in ids and (found := next((type_id for type_id in free if fits(type_id, name)), None)):
                ids[name] = found
                del free[found]
    return {name: ids.get(name) or secrets.token_hex(4) for name in names}
