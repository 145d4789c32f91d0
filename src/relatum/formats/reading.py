"""Files, folders and standard input as one stream of documents."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from relatum.document import Document
from relatum.errors import InputError, Invalid
from relatum.formats import jsonl
from relatum.formats.catalogue import BY_SUFFIX, Format, format_named
from relatum.formats.checks import at, checked, shown, unmarked
from relatum.formats.predictions import with_predictions_marked
from relatum.formats.recognition import is_graph_export, recognise_file, recognise_record
from relatum.formats.source import STANDARD_INPUT, Reading, Source
from relatum.formats.walking import ARCHIVES, sources, walk
from relatum.formats.wrappers import plain_records

SAMPLE_RECORDS = 100


def read_documents(paths: Iterable[Path], format: str | None = None, **options: Any) -> Iterator[Document]:
    """The documents of `read_sources`, as one stream."""
    return (document for _, documents in read_sources(paths, format, **options) for document in documents)


def read_sources(
    paths: Iterable[Path],
    format: str | None = None,
    *,
    text_column: str | None = None,
    unreadable: list[str] | None = None,
    gold: Sequence[Document] | None = None,
    exclude: Path | None = None,
) -> Iterator[tuple[Source, Iterator[Document]]]:
    """Each file among files, folders and `-`, with its documents. It is opened when the first is asked for.

    The first bad input raises `InputError`, unless there are several files and `unreadable` is a list: that
    collects the messages, and the rest is read. `gold` lends its text to an eHealth-KD submission.
    `exclude` is the run's own output: it is refused as an input, and passed over in folders.
    """
    paths = [Path(path) for path in paths]
    named = format_named(format) if format else None
    for path in paths:
        if path != STANDARD_INPUT and not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a very long name)
            raise InputError(f"{str(path)[:300]}: no such file or folder. Check the path.")
        if exclude and path != STANDARD_INPUT and path.resolve() == exclude.resolve():
            raise InputError(f"{path} is both an input and the output. Write to another path.")
    if len(paths) == 1 and not paths[0].is_dir() and not paths[0].name.lower().removesuffix(".gz").endswith(ARCHIVES):
        unreadable = None
    return _read_all(paths, Reading(named, text_column, unreadable, gold or ()), exclude)


def read_objects(numbered: Iterable[tuple[int, object]], text_column: str | None = None) -> Iterator[Document]:
    """Python's own documents and records. A record is read as it would be from a file of JSON lines."""
    source = Source(Path(), "the records", "", Reading(text_column=text_column))
    for number, item in numbered:
        with at(f"document {number}"):
            if isinstance(item, dict):
                item = jsonl.parse(item if item.keys() <= jsonl.KEYS else jsonl.as_json(item), source)
            elif not isinstance(item, Document):
                raise Invalid(f"{shown(item)} cannot be read. Give a path, a Document or a record.")
            document = checked(item)
        yield document
    source.reading.tell_notes()


def raise_if_unreadable(unreadable: Sequence[str]) -> None:
    """End a run that carried on past bad inputs with the list of them."""
    if unreadable:
        lines = "".join(f"\n  {message}" for message in unreadable)
        raise InputError(f"{len(unreadable)} of the inputs could not be read; the rest was processed.{lines}")


def _read_all(paths: list[Path], reading: Reading, exclude: Path | None) -> Iterator[tuple[Source, Iterator[Document]]]:
    found = False
    for source in sources(paths, reading, exclude):
        found = True
        yield source, _read_file(source)
    if paths and not found and not reading.unreadable:
        raise InputError(f"{paths[0]}: no documents here. Give files such as {', '.join(BY_SUFFIX)}.")
    reading.tell_notes()


def _read_file(source: Source, depth: int = 0, unpacked_so_far: Counter[str] | None = None) -> Iterator[Document]:
    """The documents of one file. `depth` counts the archives around it."""
    with source.reading.carrying_on(), source:
        try:
            if source.suffix in ARCHIVES:
                yield from _read_archive(source, depth + 1, unpacked_so_far or Counter())
            elif source.is_in_folder and source.suffix in (".html", ".csv", ".json") and is_graph_export(source):
                source.note("Passed over, being graphs that relatum wrote", example=source.name)
            elif (format := source.reading.format or recognise_file(source)) is None or format.is_json:
                yield from with_predictions_marked(_read_records(source))
            else:
                with at(source.name, format.name):
                    documents = (_finished(document, format) for document in format.module.read(source))
                    yield from with_predictions_marked(documents) if format.name == "parquet" else documents
        except (OSError, EOFError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(
                f"{source.name}: cannot be read ({reason}). Check that it is whole and readable."
            ) from None
        except MemoryError:
            raise InputError(f"{source.name}: there is not enough memory to read it. Split it.") from None
    source.report_unlisted()


def _read_archive(source: Source, depth: int, unpacked_so_far: Counter[str]) -> Iterator[Document]:
    from relatum.formats.archives import unpacked

    with unpacked(source, depth, unpacked_so_far) as folder:
        id = Path(re.sub(r"(?i)\.(tar\.gz|tar|tgz|zip)$", "", source.id))
        for member in walk(folder, Path(source.name), id, source.reading):
            yield from _read_file(member, depth, unpacked_so_far)


def _read_records(source: Source) -> Iterator[Document]:
    for format, parsed in groupby(_parsed_records(source), key=itemgetter(0)):
        documents = (document for _, document in parsed)
        yield from getattr(format.module, "join", iter)(documents)


def _parsed_records(source: Source) -> Iterator[tuple[Format, Document]]:
    values = plain_records(source)
    first, ahead = source.sample(values, 1), []
    if any(isinstance(value, dict) and "text" not in value for _, value in first):
        ahead = source.sample(values, SAMPLE_RECORDS)  # one record may not show which key holds the text
        source.memory["records ahead"] = [value for _, value in ahead if isinstance(value, dict)]
    for place, value in chain(first, ahead, values):
        source.place = place
        try:
            with at(place):
                if not isinstance(value, dict):
                    raise Invalid(f'{shown(value)} is not a record. Write one object a line, as in {{"text": "..."}}.')
                format = source.reading.format or recognise_record(value)
            for key, record in format.module.unpack(value) if hasattr(format.module, "unpack") else [("", value)]:
                with at(f"{place} (document {key})" if key else place, format.name):
                    yield format, _finished(format.module.parse(record, source), format)
        except InputError as error:
            source.report(error)


def _finished(document: Document, format: Format) -> Document:
    checked(document)
    if document.relations and "status" not in format.holds:
        return replace(document, relations=[unmarked(relation) for relation in document.relations])
    return document
