"""Telling a file's format from its name, its neighbours and its first lines."""

import re

from relatum.errors import InputError, Invalid
from relatum.formats import ehealth_kd, iob2, jsonl
from relatum.formats.catalogue import BY_SUFFIX, FORMATS, Format
from relatum.formats.records import Record
from relatum.formats.source import Source, with_suffix
from relatum.formats.walking import OTHER_ARCHIVES, UNSUPPORTED

# For a pipe, or a file whose suffix says nothing.
_OPENINGS = {
    "parquet": r"PAR1[\0-\x1f]",
    "pdf": r"%PDF-\d",
    "docx": r"PK\x03\x04",
    "html": r"(?i)(<\?xml[^>]*>\s*)?<(!doctype html|html)\b",
    "inception": r"(<\?xml[^>]*>\s*)?<xmi:XMI",
    "semeval": r'\S+\s+".*<e[12]>',
}
_CSV_HEADER = r'(?i)(?=.*[,;\t])("?[\w ]+"?[,;\t])*"?(text[eo]?|sentence|body|content)"?([,;\t]"?\w+"?)*\r?\n'
_JSON = r'(\[\s*)?\{\s*"[^"\n]*"\s*:'
_GRAPH_EXPORTS = (
    r"(?s)<!doctype html>.*<title>relatum</title>",
    r'\{"nodes": \[\s*(\{"id"|\])',
    r"source,relation,target(,status,score,|\s*$)",
    r"id:ID,name,aliases:|:START_ID,:END_ID,:TYPE,label,",
)
_JSON_FORMATS = [format for format in FORMATS.values() if format.is_json and format.name != "doccano-code-points"]


def recognise_file(source: Source) -> Format | None:
    """The format of a file; None for JSON, where each record shows its own."""
    suffix = source.suffix
    if suffix in UNSUPPORTED:
        raise _unsupported(source, suffix)
    if suffix in (".json", *FORMATS["jsonl"].suffixes.split()):
        return None
    if suffix == ".txt" and with_suffix(source.path, ".ann").exists():
        return FORMATS["brat"]
    if ehealth_kd.is_part(source.path):
        return FORMATS["ehealth-kd"]
    named = BY_SUFFIX.get(suffix)
    if named and named.name != "text" and suffix != ".tsv":
        return named
    if source.opening.startswith("{\\rtf"):  # what TextEdit and WordPad save unless told otherwise
        raise _unsupported(source, ".rtf")
    if iob2.looks_like(source.opening):
        return FORMATS["iob2"]
    if re.match(_JSON, source.opening):
        return None
    for name, opening in _OPENINGS.items():
        if re.match(opening, source.opening):
            return FORMATS[name]
    return named or FORMATS["csv" if re.match(_CSV_HEADER, source.opening[:1000]) else "text"]


def is_graph_export(source: Source) -> bool:
    """Whether `graph` wrote this file, in one of the formats that documents also come in."""
    return any(re.match(opening, source.opening[:1000]) for opening in _GRAPH_EXPORTS)


def _unsupported(source: Source, suffix: str) -> InputError:
    fix = "Unpack it." if suffix in OTHER_ARCHIVES else "Save it as .docx, .pdf, .html, .csv or plain text."
    return InputError(f"{source.name}: relatum does not read {suffix} files. {fix}")


def claimants(record: Record) -> list[Format]:
    return [format for format in _JSON_FORMATS if format.module.claims(record)]


def recognise_record(record: Record) -> Format:
    """The one format that claims the record. A record that none claims is taken as relatum's own."""
    if record.keys() <= jsonl.KEYS and jsonl.claims(record):
        return FORMATS["jsonl"]  # the usual case in a large archive, spared the other formats' tests
    candidates = claimants(record)
    if len(candidates) > 1:
        names = " or ".join(format.name for format in candidates)
        raise Invalid(f"this record could be {names}. Name its format with --from.")
    return candidates[0] if candidates else FORMATS["jsonl"]
