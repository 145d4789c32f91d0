"""Documents to a file, a folder or standard output."""

import gzip
import hashlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from relatum.document import Document
from relatum.errors import InputError
from relatum.files import replacing
from relatum.formats.catalogue import BY_SUFFIX, EVERYTHING, FORMATS, Format, format_named
from relatum.formats.export import Export
from relatum.formats.label_columns import EXPORT_HEADER
from relatum.formats.source import Reading, Source, suffix_of
from relatum.progress import log

# Holds a digest of a folder as it was written. A folder that differs holds someone's work.
RECEIPT = ".relatum-export"


def write_documents(documents: Iterable[Document], path: Path | None, format: str | None = None) -> list[str]:
    """Write all of the documents or nothing, and return what the format could not hold."""
    path = None if path is None or str(path) == "-" else Path(path)
    export = Export(_format_for(path, format))
    if export.format.holds != EVERYTHING:
        documents = map(export.fitted, documents)
    if hasattr(export.format.module, "write"):
        _write_folder(documents, path, export)
    elif path is None:
        if not hasattr(export.format.module, "dump"):
            raise InputError(f"{export.format.name} cannot go to standard output. Give --out a file.")
        sys.stdout.flush()
        for piece in export.format.module.dump(documents, export):
            sys.stdout.buffer.write(piece.encode())
        sys.stdout.buffer.flush()
    else:
        _write_file(documents, path, export)
    return export.losses()


@contextmanager
def among_documents(path: Path) -> Iterator[None]:
    """Guard a file that is written into a folder of inputs. Only a receipt tells an earlier export from a document."""
    receipt = path.with_name(f".{path.name}{RECEIPT}")
    if path.is_file() and not (receipt.is_file() and _file_digest(path) == receipt.read_text()):
        raise InputError(f"{path} is among the inputs, and would be lost. Choose another name, or delete it.")
    yield
    if path.is_file():
        receipt.write_text(_file_digest(path))


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _format_for(path: Path | None, name: str | None) -> Format:
    format = format_named(name) if name else BY_SUFFIX.get(suffix_of(path) if path else ".jsonl")
    if format and format.is_writable:
        return format
    fault = f"relatum reads {format.name} but does not write it" if format else "its name does not tell the format"
    choices = ", ".join(name for name, format in FORMATS.items() if format.is_writable)
    raise InputError(f"{path or 'standard output'}: {fault}. Add --to with one of: {choices}.")


def _write_file(documents: Iterable[Document], path: Path, export: Export) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder, and {export.format.name} is one file. Give a file name.")
    if export.format.name == "csv" and path.is_file() and path.stat().st_size:
        with Source(path, str(path), "", Reading()) as earlier:  # the writer drops a sheet's other columns
            if earlier.opening.splitlines()[:1] != [",".join(EXPORT_HEADER)]:
                raise InputError(f"{path} exists, and is not an export. Choose another name, or delete it.")
    is_gzipped = path.suffix.lower() == ".gz"
    with replacing(path) as new:
        if hasattr(export.format.module, "dump"):
            with (gzip.open if is_gzipped else open)(new, "wt", encoding="utf-8", newline="") as file:
                file.writelines(export.format.module.dump(documents, export))
        elif is_gzipped:
            raise InputError(f"{path}: {export.format.name} is compressed already. Leave out the .gz.")
        else:
            export.format.module.write_file(documents, new)
    if path.is_file() and not path.is_symlink():
        for ending, text in export.beside.items():
            companion = path.with_name(Path(path.name.removesuffix(".gz")).stem + ending)
            with replacing(companion) as new:
                new.write_text(text, encoding="utf-8")
            log.info(f"Wrote {companion}, which declares the types to {export.format.name}.")


def _write_folder(documents: Iterable[Document], path: Path | None, export: Export) -> None:
    if path is None or (path.exists() and not path.is_dir()):
        raise InputError(
            f"{path or 'standard output'}: {export.format.name} is a folder of files. Give --out a folder."
        )
    receipt = path / RECEIPT
    if path.exists() and any(path.iterdir()) and not (receipt.is_file() and receipt.read_bytes() == _digest(path)):
        raise InputError(f"{path} holds files that relatum did not write, or that were edited. Give a new folder.")
    with replacing(path) as new:
        new.mkdir()
        export.format.module.write(documents, new, export)
        (new / RECEIPT).write_bytes(_digest(new))


def _digest(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.name != RECEIPT:
            digest.update(repr(path.name).encode() + (path.read_bytes() if path.is_file() else b""))
    return digest.hexdigest().encode()
