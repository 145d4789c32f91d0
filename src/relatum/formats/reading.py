"""Files, folders and standard input as one stream of documents."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType

from relatum.document import Document
from relatum.errors import InputError
from relatum.formats.catalogue import BY_SUFFIX, FORMATS, Format, format_named
from relatum.formats.checks import Invalid, at, checked, shown, unmarked
from relatum.formats.records import Record, json_values
from relatum.formats.source import STANDARD_INPUT, Reading, Source
from relatum.formats.walking import ARCHIVES, UNSUPPORTED, sources, walk
from relatum.progress import log

_JSON_OPENING = re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:')
_SEMEVAL_OPENING = re.compile(r'\S+\s+".*<e[12]>')


def read_documents(
    paths: Iterable[Path],
    format: str | None = None,
    *,
    text_column: str | None = None,
    unreadable: list[str] | None = None,
    gold: Sequence[Document] | None = None,
    exclude: Path | None = None,
) -> Iterator[Document]:
    """The documents of files, folders, archives and `-`, one at a time.

    The first bad input raises `InputError`, unless there are several files and `unreadable` is a list: that
    collects the messages, and the rest is read. `gold` lends its text to an eHealth-KD submission.
    `exclude` is passed over in folders: it is the run's own output.
    """
    paths = [Path(path) for path in paths]
    named = format_named(format) if format else None
    for path in paths:
        if path != STANDARD_INPUT and not path.exists():
            raise InputError(
                f"{shown(str(path)) if len(str(path)) > 250 else path}: no such file or folder. Check the path."
            )
    if len(paths) == 1 and not paths[0].is_dir() and not paths[0].name.lower().removesuffix(".gz").endswith(ARCHIVES):
        unreadable = None
    return _read_all(paths, named, Reading(text_column, unreadable, gold or ()), exclude)


def raise_if_unreadable(unreadable: Sequence[str]) -> None:
    """End a run that carried on past bad inputs with the list of them."""
    if unreadable:
        lines = "".join(f"\n  {message}" for message in unreadable)
        raise InputError(f"{len(unreadable)} of the inputs could not be read; the rest was processed.{lines}")


def _read_all(paths: list[Path], named: Format | None, reading: Reading, exclude: Path | None) -> Iterator[Document]:
    found = False
    for source in sources(paths, reading, exclude, any_suffix=False):
        found = True
        yield from _read_file(source, named, depth=0)
    if paths and not found and not reading.unreadable:
        raise InputError(f"{paths[0]}: no documents here. Give files such as {', '.join(BY_SUFFIX)}.")
    for note, count in reading.notes.items():
        if count:
            log.warning(f"{note}: {count:,}.")


def _read_file(source: Source, named: Format | None, depth: int) -> Iterator[Document]:
    with source.reading.carrying_on(), source:
        try:
            if source.suffix in ARCHIVES:
                yield from _read_archive(source, named, depth)
                return
            format = named or _recognise(source)
            if format is None or format.is_json:
                yield from _read_records(source, format)
                return
            with at(source.name, format.name):
                for document in format.module.read(source):
                    yield _finished(document, format)
        except (OSError, EOFError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(
                f"{source.name}: cannot be read ({reason}). Check that it is whole and readable."
            ) from None


def _read_archive(source: Source, named: Format | None, depth: int) -> Iterator[Document]:
    from relatum.formats.archives import unpacked

    if depth == 0:
        source.reading.memory["outermost archive"] = Counter()
    with unpacked(source, depth) as folder:
        id = Path(re.sub(r"(?i)\.(tar\.gz|tar|tgz|zip)$", "", source.id))
        for member in walk(folder, Path(source.name), id, source.reading):
            yield from _read_file(member, named, depth + 1)


def _recognise(source: Source) -> Format | None:
    """The format of a file; None for JSON, where each record shows its own."""
    path, suffix = source.path, source.suffix
    if suffix in UNSUPPORTED:
        raise InputError(f"{source.name}: relatum does not read {suffix} files. Save it as .docx, .pdf, .txt or .csv.")
    if suffix in (".json", ".jsonl", ".ndjson"):
        return None
    if suffix == ".txt" and path.with_suffix(".ann").exists():
        return FORMATS["brat"]
    if FORMATS["ehealth-kd"].module.is_part(path):
        return FORMATS["ehealth-kd"]
    if suffix in BY_SUFFIX and BY_SUFFIX[suffix].name != "text":
        return BY_SUFFIX[suffix]
    if _JSON_OPENING.match(source.opening):
        return None
    if _SEMEVAL_OPENING.match(source.opening):
        return FORMATS["semeval"]
    return FORMATS["text"]


def _read_records(source: Source, named: Format | None) -> Iterator[Document]:
    for place, record in json_values(source):
        with source.reading.carrying_on():
            with at(place):
                if not isinstance(record, dict):
                    raise Invalid(f'{shown(record)} is not a record. Write one object a line, as in {{"text": "..."}}.')
                format = named or _recognise_record(record)
            with at(place, format.name):
                document = _finished(format.module.parse(record, source), format)
            yield document


def _recognise_record(record: Record) -> Format:
    candidates = [name for name, module in _record_modules().items() if module.claims(record)]
    if len(candidates) > 1:
        raise Invalid(f"this record could be {' or '.join(candidates)}. Name its format with --from.")
    return FORMATS[candidates[0] if candidates else "jsonl"]


@cache
def _record_modules() -> dict[str, ModuleType]:
    return {name: format.module for name, format in FORMATS.items() if format.is_json}


def _finished(document: Document, format: Format) -> Document:
    checked(document)
    if document.relations and "status" not in format.holds:
        return replace(document, relations=[unmarked(relation) for relation in document.relations])
    return document
