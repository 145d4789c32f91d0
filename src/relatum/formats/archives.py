"""tar and zip files, unpacked into a scratch folder and read from there."""

import io
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from relatum.errors import InputError
from relatum.formats.source import Source

MAX_UNPACKED_BYTES = 4 << 30
MAX_MEMBERS = 1_000_000
MAX_DEPTH = 2  # INCEpTION exports a zip of zips


@contextmanager
def unpacked(source: Source, depth: int) -> Iterator[Path]:
    if depth >= MAX_DEPTH:
        raise InputError(f"{source.name}: archives are nested more than {MAX_DEPTH} deep. Unpack the outer one.")
    with tempfile.TemporaryDirectory(prefix="relatum-") as scratch:
        try:
            _unpack(source, Path(scratch))
        except (tarfile.TarError, zipfile.BadZipFile, RuntimeError, ValueError) as error:
            reason = str(error).splitlines()[0].rstrip(":")
            raise InputError(
                f"{source.name}: cannot unpack it ({reason}). Unpack it yourself and give the folder."
            ) from None
        yield Path(scratch)


def _unpack(source: Source, folder: Path) -> None:
    # The totals span the run, so that archives inside an archive cannot multiply the limit.
    outermost = source.reading.memory["outermost archive"]
    for name, size, open_member in _members(source):
        outermost["bytes"] += size
        outermost["files"] += 1
        if outermost["bytes"] > MAX_UNPACKED_BYTES or outermost["files"] > MAX_MEMBERS:
            raise InputError(
                f"{source.name}: it unpacks to over {MAX_UNPACKED_BYTES >> 30} GB or {MAX_MEMBERS:,} files. "
                "Unpack it yourself and give the folder."
            )
        target = folder.joinpath(*(part for part in PurePosixPath(name).parts if part.strip("/") not in ("", "..")))
        target.parent.mkdir(parents=True, exist_ok=True)
        with open_member() as member, target.open("wb") as copy:
            shutil.copyfileobj(member, copy)


def _members(source: Source) -> Iterator[tuple[str, int, Callable[[], Any]]]:
    """Plain files only: links and devices are never made."""
    file = source.path.open("rb") if source.path.is_file() else io.BytesIO(source.data())
    with file:
        if source.first_bytes.startswith(b"PK"):
            with zipfile.ZipFile(file) as archive:
                for entry in archive.infolist():
                    if not entry.is_dir():
                        yield entry.filename, entry.file_size, partial(archive.open, entry)
        else:
            with tarfile.open(fileobj=file) as tar:
                for member in tar:
                    if member.isfile():
                        yield member.name, member.size, partial(tar.extractfile, member)
