"""brat standoff: `x.txt` with its labels in `x.ann`."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from math import comb
from pathlib import Path

from relatum.document import Document, Entity, Relation, Spans, joined_spans, surface
from relatum.errors import InputError, Invalid
from relatum.formats import limits
from relatum.formats.checks import at, entity_named, shown, whole
from relatum.formats.export import Export
from relatum.formats.offsets import by_their_words
from relatum.formats.source import Source, with_suffix

CONFIGURATION = "annotation.conf"

_ENTITY = re.compile(r"(T\S*)\s+(\S+) +(-?\d+ +-?\d+(?: *; *-?\d+ +-?\d+)*)(?:\s(.*))?")
_RELATION_LINE = re.compile(rb"(^|[\r\n\xbf\xfe])\0?[R*]")  # in any encoding, also after a byte-order mark
_ESCAPE = re.compile(r"_x([0-9A-F]{2,5})_")
_ON_ONE_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def read(source: Source) -> Iterator[Document]:
    stem = source.path.stem
    text_file, label_file = (source.beside(with_suffix(source.path, suffix).name) for suffix in (".txt", ".ann"))
    if not text_file.path.exists():
        raise InputError(f"{source.name}: its text {stem}.txt is missing. Put the two files side by side.")
    text, id = text_file.text(), text_file.id[: -len(".txt")]
    if not label_file.path.exists():
        yield Document(text, id)
        return
    lines = [(f"{label_file.name}:{number}", line) for number, line in label_file.held_lines()]
    events = {name for _, line in lines if line[0] == "E" for name in re.findall(r"^(\S+)\s+\S*:(\S+)", line)}
    not_entities = {name for event_and_trigger in events for name in event_and_trigger}
    entities, positions = _entities(text, [(p, line) for p, line in lines if line[0] == "T"], not_entities, source)
    has_relations, symmetric = _collection(source)
    relations: list[Relation] = []
    for place, line in lines:
        with at(place, "brat"):
            if line[0] in "R*":
                pairs = len(relations) + (comb(len(line.split()[2:]), 2) if line[0] == "*" else 0)
                limits.check(pairs, limits.PAIRS, f"{place}: with this set, the document", "pairs")
                relations += _relations(line, positions, not_entities, symmetric)
            elif line[0] in "EAMN":
                source.note("brat events, attributes and links to a base, left out")
            elif line[0] not in "T#":
                raise Invalid(f"{shown(line)} is not a brat annotation. Correct or remove this line.")
    yield Document(text, id, entities=entities, relations=relations if relations or has_relations else None)


def parse_spans(column: str) -> Spans:
    return tuple((whole(start), whole(end)) for start, end in (part.split() for part in column.split(";")))


def _entities(
    text: str, lines: list[tuple[str, str]], triggers: set[str], source: Source
) -> tuple[list[Entity], dict[str, int]]:
    rows = []
    for place, line in lines:
        with at(place, "brat"):
            if not (match := _ENTITY.fullmatch(line)):
                raise Invalid(f"{shown(line)} is not a span. Write it as in 'T1<tab>Person 0 12<tab>Orla Fenwyck'.")
            if match[1] not in triggers:
                rows.append((place, match[1], _unescaped(match[2]), parse_spans(match[3]), match[4] or ""))
    spans = by_their_words(text, [(place, spans, words) for place, _, _, spans, words in rows], source)
    positions: dict[str, int] = {}
    for position, (place, name, *_) in enumerate(rows):
        if positions.setdefault(name, position) != position:
            raise InputError(f"{place}: the id {name} is used twice. Give each span its own.")
    return [Entity(row[2], joined_spans(text, found)) for row, found in zip(rows, spans, strict=True)], positions


def _relations(line: str, positions: dict[str, int], events: set[str], symmetric: set[str]) -> list[Relation]:
    _, label, *arguments = line.split()
    if line[0] == "R":
        if len(arguments) < 2 or not all(":" in argument for argument in arguments[:2]):
            raise Invalid(f"{shown(line)} is not a relation. Write it as in 'R1<tab>founded Arg1:T1 Arg2:T2'.")
        if arguments[0].lower().startswith("arg2:"):
            arguments[:2] = arguments[1], arguments[0]
        arguments = [argument.rpartition(":")[2] for argument in arguments[:2]]
    ends = [entity_named(positions, name) for name in arguments if name not in events]
    both_ways = line[0] == "*" or label in symmetric
    return [Relation(_unescaped(label), head, tail, symmetric=both_ways) for head, tail in combinations(ends, 2)]


def _collection(source: Source) -> tuple[bool, set[str]]:
    """Whether anyone labelled relations in this folder, and the types that it declares symmetric."""
    key = ("brat", source.path.parent)
    if key not in source.reading.folders:
        configuration = source.beside(CONFIGURATION)
        text = configuration.text() if configuration.path.is_file() else ""
        section = text.partition("[relations]")[2].partition("\n[")[0]
        declared = dict(re.findall(r"(?m)^[ \t]*([\w-]+)[ \t]+(\S+:.*)", section))
        files = (path for path in source.path.parent.glob("*.[aA][nN][nN]") if path.is_file())
        used = bool(declared) or any(_RELATION_LINE.search(path.read_bytes()) for path in files)
        source.reading.folders[key] = used, {name for name, rest in declared.items() if ":symmetric" in rest}
    return source.reading.folders[key]


def write(documents: Iterable[Document], folder: Path, export: Export) -> None:
    entity_types: set[str] = set()
    relation_types: dict[str, bool] = {}
    for document in documents:
        name = export.file_name(document)
        # A reader drops one byte-order mark, so a text that begins with one needs another.
        mark = "\ufeff" if document.text.startswith("\ufeff") else ""
        (folder / f"{name}.txt").write_bytes((mark + document.text).encode())
        if document.entities is not None:
            (folder / f"{name}.ann").write_bytes("".join(_lines(document)).encode())
        entity_types |= {entity.label for entity in document.entities or []}
        for relation in document.relations or []:
            relation_types[relation.label] = relation.symmetric or relation_types.get(relation.label, False)
    relations = [
        f"{_escaped(label)}\tArg1:<ENTITY>, Arg2:<ENTITY>" + (", <REL-TYPE>:symmetric" if symmetric else "")
        for label, symmetric in sorted(relation_types.items())
    ]
    overlap = "<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>"
    entities = sorted(map(_escaped, entity_types))
    names = [f"{_escaped(label)} | {' '.join(label.split())}" for label in sorted({*entity_types, *relation_types})]
    for name, lines in [
        (CONFIGURATION, ["[entities]", *entities, "[relations]", overlap, *relations, "[events]", "[attributes]"]),
        ("visual.conf", ["[labels]", *names, "[drawing]"]),
    ]:
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def _lines(document: Document) -> Iterator[str]:
    for number, entity in enumerate(document.entities or [], 1):
        pieces = [part.span() for span in entity.spans for part in _ON_ONE_LINE.finditer(document.text, *span)]
        offsets = ";".join(f"{start} {end}" for start, end in pieces or entity.spans)
        yield f"T{number}\t{_escaped(entity.label)} {offsets}\t{surface(document.text, tuple(pieces))}\n"
    for number, relation in enumerate(document.relations or [], 1):
        yield f"R{number}\t{_escaped(relation.label)} Arg1:T{relation.head + 1} Arg2:T{relation.tail + 1}\n"


def _escaped(label: str) -> str:
    """brat's type names are plain ASCII: `employé` becomes `employ_xE9_`."""
    return re.sub(r"[^a-zA-Z0-9_-]|_(?=x[0-9A-F]{2})", lambda match: f"_x{ord(match[0]):02X}_", label)


def _unescaped(label: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), label)
