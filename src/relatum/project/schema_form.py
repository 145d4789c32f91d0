"""The schema as a page shows it and sends it back: lists of types, each with its id."""

from collections import Counter
from typing import Any

from relatum.errors import SchemaError
from relatum.project.documents import digest
from relatum.project.project import Project
from relatum.project.records import Record
from relatum.project.schema_file import SECTIONS, parse_schema
from relatum.project.type_ids import Types


class SchemaForm(Record):
    version: str  # of the schema that was edited
    entities: list[dict[str, Any]]
    relations: list[dict[str, Any]]


def schema_version(types: Types) -> str:
    return digest(repr(types.stored)).hex()[:16]


def to_form(types: Types) -> dict[str, Any]:
    """`names` also covers removed types, which earlier answers may use."""
    data = types.schema.to_json()
    return {
        "version": schema_version(types),
        **{section: [{"id": types.id(section, t["name"]), **t} for t in data[section]] for section in SECTIONS},
        "shortcuts": types.shortcuts,
        "names": {key: types.name(section, key) for section in SECTIONS for key in types.history[section]},
    }


def save_form(project: Project, form: SchemaForm) -> None:
    tables = {}
    for section in SECTIONS:
        kinds = [dict(kind) for kind in getattr(form, section)]
        names = [str(kind.pop("name", "")) for kind in kinds]
        for name, count in Counter(names).items():
            if count > 1 or not name.strip():
                raise SchemaError(f"Each of the {section} needs a name of its own, and {name!r} is not one.")
        tables[section] = dict(zip(names, kinds, strict=True))
    with project.editing_schema():
        if form.version != schema_version(project.types()):
            raise SchemaError("The types were changed elsewhere while you were editing. Reload the page to see them.")
        project.set_schema(parse_schema(tables, "The schema"))
