"""The table of formats.

A format's module has some of these functions:

    read(source)                       the documents of one file
    claims(record)                     whether a JSON record is of this format
    parse(record, source)              the document of one JSON record
    dump(documents, export)            the pieces of one text file
    write(documents, folder, export)   a folder of files
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from relatum.errors import InputError


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: str = ""  # those that name this format and no other
    holds: str = ""  # of: id meta entities relations gaps scores status symmetry judged
    is_json: bool = False
    module_name: str | None = None

    @property
    def module(self) -> ModuleType:
        return import_module(f"relatum.formats.{self.module_name or self.name.replace('-', '_')}")

    @property
    def is_writable(self) -> bool:
        return hasattr(self.module, "dump") or hasattr(self.module, "write")


_ALL = [
    Format("jsonl", ".jsonl .ndjson", "id meta entities relations gaps scores status symmetry judged", is_json=True),
    Format("text", ".txt .text"),
    Format("lines"),
    Format("brat", ".ann", "id entities relations gaps symmetry"),
    Format("ehealth-kd", "", "entities relations gaps symmetry"),
    Format("spert", "", "id entities relations symmetry", is_json=True),
    Format("dygie", "", "id entities relations", is_json=True),
    Format("crossre", "", "id entities relations", is_json=True),
    Format("semeval", "", "entities relations judged"),
]
FORMATS = {format.name: format for format in _ALL}
BY_SUFFIX = {suffix: format for format in _ALL for suffix in format.suffixes.split()}


def format_named(name: str) -> Format:
    """The format that a user names, in any case and with or without its hyphen."""

    def plain(spelling: str) -> str:
        return "".join(filter(str.isalnum, spelling.lower()))

    for format in _ALL:
        if plain(name) in (plain(format.name), *map(plain, format.suffixes.split())):
            return format
    raise InputError(f"Unknown format {name!r}. Use one of: {', '.join(FORMATS)}.")
