"""The table of formats.

A format's module has some of these functions:

    read(source)                       the documents of one file
    claims(record)                     whether a JSON record is of this format
    parse(record, source)              the document of one JSON record
    unpack(record)                     the records inside one, if it holds several
    join(documents)                    the documents, if it takes several records to make one
    dump(documents, export)            the pieces of one text file
    write(documents, folder, export)   a folder of files
    write_file(documents, path)        one binary file
"""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from types import ModuleType

from relatum.errors import InputError


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: str = ""  # those that name this format and no other
    holds: str = ""  # some of EVERYTHING
    is_json: bool = False
    module_name: str | None = None

    @cached_property
    def module(self) -> ModuleType:
        return import_module(f"relatum.formats.{self.module_name or self.name.replace('-', '_')}")

    @property
    def is_writable(self) -> bool:
        return any(hasattr(self.module, name) for name in ("dump", "write", "write_file"))


EVERYTHING = "id meta entities relations gaps scores status symmetry judged"

_ALL = [
    Format("jsonl", ".jsonl .ndjson", EVERYTHING, is_json=True),
    Format("parquet", ".parquet", EVERYTHING),
    Format("text", ".txt .text"),
    Format("lines"),
    Format("markdown", ".md .markdown"),
    Format("html", ".html .htm .xhtml", module_name="web_page"),
    Format("pdf", ".pdf"),
    Format("docx", ".docx", module_name="word"),
    Format("csv", ".csv .tsv", "id entities relations status judged", module_name="spreadsheet"),
    Format("prodigy", "", "id meta entities relations scores", is_json=True),
    Format("label-studio", "", "id meta entities relations scores", is_json=True),
    Format("doccano", "", "id meta entities relations", is_json=True),
    Format("doccano-code-points", "", "id meta entities relations", is_json=True, module_name="doccano"),
    Format("inception", ".xmi", "id entities relations"),
    Format("inception-json", "", "id entities relations", is_json=True, module_name="inception"),
    Format("iob2", ".iob2 .iob .bio .conll", "entities"),
    Format("tacred", "", "entities relations judged", is_json=True),
    Format("popcorn", is_json=True),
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
