"""`schema.toml`: the types as people edit them, read with care and written without losing their comments."""

from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import tomlkit

from relatum.edited_toml import read_toml
from relatum.errors import SchemaError
from relatum.files import replacing
from relatum.schema import EntityType, RelationType, Schema, label_key

BUNDLED = Path(__file__).with_name("schemas")
SECTIONS: dict[str, type[EntityType] | type[RelationType]] = {"entities": EntityType, "relations": RelationType}
HEADER = """\
# The entity and relation types of this project. Edit them freely: no change here loses an answer.
# To rename a type, change its name and keep its id. To add one, leave the id out.

"""


@dataclass(frozen=True)
class StoredSchema:
    """A schema with, for each section, the id of each name. Answers refer to types by these ids."""

    schema: Schema
    ids: dict[str, dict[str, str]] = field(default_factory=lambda: {section: {} for section in SECTIONS})


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.toml"))


def bundled_schema(name: str) -> Schema:
    """One of the schemas that come with relatum: `newsroom` or `health`."""
    return read_schema(BUNDLED / f"{name}.toml").schema


def read_schema(path: Path) -> StoredSchema:
    if not path.exists():
        renamed = Path(f"{path}.txt")  # as Notepad's "Save as" leaves it
        fix = f"Rename {renamed.name} to {path.name}" if renamed.exists() else "Check the path, or put the file back"
        raise SchemaError(f"There is no schema at {path}. {fix}.")
    return parse_schema(read_toml(path, SchemaError)[0], str(path))


def parse_schema(data: dict[str, Any], place: str) -> StoredSchema:
    """Check a schema's tables. Argument types are checked later, since they may use a type's former name."""
    data = _known_keys(data, list(SECTIONS), place)
    types: dict[str, list[Any]] = {section: [] for section in SECTIONS}
    ids: dict[str, dict[str, str]] = {section: {} for section in SECTIONS}
    for section, tables in data.items():
        if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
            raise SchemaError(f"{place}: each of the {section} needs a table of its own, such as [{section}.NAME].")
        allowed = ["id", *(known.name for known in fields(SECTIONS[section]) if known.name != "name")]
        for name, table in tables.items():
            here, name = f"{place}, [{section}.{name}]", name.strip()
            if not name or not name.isprintable():
                raise SchemaError(f"{here}: the name {name!r} is empty or holds an invisible character. Retype it.")
            if label_key(name) in {label_key(kind.name) for kind in types[section]}:
                raise SchemaError(f"{here}: another type has this name, apart from case. Rename or remove one.")
            values = {key: _checked(key, value, here) for key, value in _known_keys(table, allowed, here).items()}
            if type_id := values.pop("id", None):
                ids[section][name] = type_id
            types[section].append(SECTIONS[section](name, **values))
    return StoredSchema(Schema(tuple(types["entities"]), tuple(types["relations"])), ids)


def resolve_arguments(schema: Schema, former_names: dict[str, str], place: str) -> Schema:
    """Spell each relation's argument types as the entity types are now named."""
    names = {label_key(old): new for old, new in former_names.items()}
    names |= {label_key(name): name for name in schema.entity_names}

    def resolved(relation: RelationType, arguments: tuple[str, ...]) -> tuple[str, ...]:
        for argument in arguments:
            if label_key(argument) not in names:
                raise SchemaError(
                    f"{place}, [relations.{relation.name}]: {argument!r} is not an entity type. Add it, or use one "
                    f"of: {', '.join(schema.entity_names)}."
                )
        return tuple(dict.fromkeys(names[label_key(argument)] for argument in arguments))

    relations = (replace(r, head=resolved(r, r.head), tail=resolved(r, r.tail)) for r in schema.relations)
    return Schema(schema.entities, tuple(relations))


def schema_tables(stored: StoredSchema) -> dict[str, dict[str, dict[str, Any]]]:
    """The reverse of `parse_schema`."""
    data = stored.schema.to_json()
    return {
        section: {
            kind["name"]: {"id": stored.ids[section][kind["name"]]}
            | {key: list(value) if isinstance(value, tuple) else value for key, value in kind.items() if key != "name"}
            for kind in data[section]
        }
        for section in SECTIONS
    }


def write_schema(path: Path, stored: StoredSchema) -> None:
    """Write the types into the file. Comments inside the tables that are still there stay."""
    document = tomlkit.parse(read_toml(path, SchemaError)[1] if path.exists() else HEADER)
    for section, tables in schema_tables(stored).items():
        earlier: dict[str, Any] = {}
        for spelling in [key for key in document if key.lower() == section]:
            earlier |= document.pop(spelling)
        by_id = {table.get("id"): table for table in earlier.values()}
        written = tomlkit.table(is_super_table=True)
        for name, values in tables.items():
            table = earlier.get(name, by_id.get(values["id"]))
            written[name] = _updated(tomlkit.table() if table is None else table.copy(), values)
        document[section] = written
    with replacing(path) as new:
        new.write_text(tomlkit.dumps(document), encoding="utf-8")


def _updated(table: Any, values: dict[str, Any]) -> Any:
    for key in [key for key in table if key not in values]:
        del table[key]
    for key, value in values.items():
        if table.get(key) == value or not (value or key in table or key == "description"):
            continue
        if isinstance(value, dict):
            inline = tomlkit.inline_table()
            inline.update(value)
            value = inline
        table[key] = value
    return table


def _known_keys(table: dict[str, Any], allowed: list[str], place: str) -> dict[str, Any]:
    for key in table:
        if key.lower() not in allowed:
            choices = get_close_matches(key.lower(), allowed, n=1) or allowed
            raise SchemaError(f"{place}: {key!r} means nothing here. Use: {', '.join(choices)}.")
    return {key.lower(): value for key, value in table.items()}


def _checked(key: str, value: Any, place: str) -> Any:
    if key in ("head", "tail", "examples"):
        items = [value] if isinstance(value, str) else value
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return tuple(item.strip() for item in items if item.strip())
        expected = 'a list of texts, such as ["one", "two"]'
    elif key == "display":
        if isinstance(value, dict) and all(isinstance(item, str) for item in value.values()):
            return {language.lower(): item for language, item in value.items() if item.strip()}
        expected = 'a name for each language, such as { fr = "dirige", en = "heads" }'
    elif key == "symmetric":
        if isinstance(value, bool):
            return value
        expected = "true or false, without quotes"
    elif isinstance(value, str):
        return value
    else:
        expected = "a text in quotes"
    raise SchemaError(f"{place}: {key} is {value!r}. It must be {expected}.")
