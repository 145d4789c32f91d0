"""tar and zip files, unpacked into a scratch folder and read from there."""

import io
import lzma
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from relatum.errors import InputError
from relatum.formats import limits
from relatum.formats.source import Source

Member = tuple[str, int, Callable[[], Any]]  # its name, its size, and how to open it

_FAULTS = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, OSError, RuntimeError, ValueError, OverflowError)
_UTF8_NAME = 0x800
_FIX = "Unpack it yourself and give the folder."


@contextmanager
def unpacked(source: Source, depth: int, so_far: Counter[str]) -> Iterator[Path]:
    """`so_far` spans the outermost archive, so that those inside it cannot multiply the limits."""
    limits.check(depth, limits.ARCHIVE_NESTING, f"{source.name}: this nesting", "archives", "Unpack the outer one.")
    with tempfile.TemporaryDirectory(prefix="relatum-") as scratch:
        try:
            with _members(source) as members:
                files = list(_within_limits(members, source, so_far))  # all are checked before any is written
                for path, open_member in files:
                    Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
                    with open_member() as member, Path(scratch, path).open("wb") as copy:
                        shutil.copyfileobj(member, copy)
        except MemoryError:  # a damaged xz header can ask for 4 GB
            raise InputError(f"{source.name}: unpacking it would take too much memory. {_FIX}") from None
        except _FAULTS as error:
            reason = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(":")[:200]
            raise InputError(f"{source.name}: cannot unpack it in {Path(scratch).parent} ({reason}). {_FIX}") from None
        yield Path(scratch)


def _within_limits(
    members: Iterator[Member], source: Source, so_far: Counter[str]
) -> Iterator[tuple[str, Callable[[], Any]]]:
    for name, size, open_member in members:
        parts = [part for part in re.split(r"[/\\]|^.:", name) if part not in ("", ".", "..")]
        so_far.update(bytes=max(size, 0), files=1)
        limits.check(so_far["bytes"], limits.ARCHIVE_BYTES, f"{source.name}: what it unpacks to", "bytes", _FIX)
        limits.check(so_far["files"], limits.ARCHIVE_FILES, f"{source.name}: what it unpacks to", "files", _FIX)
        limits.check(len(parts) - 1, limits.FOLDER_NESTING, f"{source.name}: its nesting", "folders", "Flatten it.")
        yield "/".join(parts), open_member


@contextmanager
def _members(source: Source) -> Iterator[Iterator[Member]]:
    """Plain files only: links and devices are never made."""
    is_zip = source.first_bytes.startswith(b"PK")
    with source.path.open("rb") if source.path.is_file() else io.BytesIO(source.data()) as file:
        if is_zip:
            with zipfile.ZipFile(file) as archive:
                files = (entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\")))
                yield ((_name(entry), entry.file_size, partial(archive.open, entry)) for entry in files)
        else:
            with tarfile.open(fileobj=file) as tar:
                yield ((entry.name, entry.size, partial(tar.extractfile, entry)) for entry in tar if entry.isfile())


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and Windows in Western Europe in its old DOS code page."""
    if entry.flag_bits & _UTF8_NAME:
        return entry.filename
    with suppress(UnicodeError):
        return entry.filename.encode("cp437").decode()
    return entry.filename.encode("cp437", "replace").decode("cp850")
