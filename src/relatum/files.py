"""Reading text from bytes, and writing so that a failure never damages what was there."""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path

FILES_FLUSHED = 100  # of a folder: all of a model's, while waiting for each file of a large export would take minutes


def decode(data: bytes) -> str:
    """Text from UTF-8, UTF-16 or Windows-1252, without its byte-order mark. Line ends are kept."""
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a path to write a file or a folder to; it takes the place of `target` only on success.

    A folder at `target` is replaced whole, so the caller first checks that it may be.
    """
    if target.exists() and not (target.is_file() or target.is_dir()):
        yield target  # a pipe or a device cannot be swapped
        return
    place = target.resolve()
    try:
        with _scratch(place) as scratch:
            new = scratch / "new" / place.name
            yield new
            _flush(new)
            if place.exists() and place.is_dir() == new.is_dir():
                shutil.copymode(place, new)
            if new.is_dir() and place.is_dir():
                place.rename(scratch / "old")
            new.replace(place)
    except OSError as error:
        if error.filename is None or _scratch_prefix(place) in str(error.filename):
            raise OSError(error.errno, error.strerror or str(error), str(target)) from error
        raise


def recover(target: Path) -> None:
    """Clear up after a write that was killed. If it had moved an earlier folder aside, that comes back."""
    from filelock import FileLock

    for earlier in target.parent.glob(f"{glob.escape(_scratch_prefix(target))}*/new"):
        with suppress(OSError):  # it is in use, or somebody else's
            with FileLock(earlier.with_name("lock"), blocking=False):
                _restore(earlier.parent)
            shutil.rmtree(earlier.parent)


def _scratch_prefix(target: Path) -> str:
    return f".{target.name[:48]}.partial-"


@contextmanager
def _scratch(target: Path) -> Iterator[Path]:
    """A hidden folder beside the target. It is locked while in use, which tells it from one that a kill left."""
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    recover(target)
    scratch = Path(tempfile.mkdtemp(prefix=_scratch_prefix(target), dir=target.parent))
    try:
        with ExitStack() as held:
            with suppress(OSError):  # a network share without locks, where nothing is swept either
                held.enter_context(FileLock(scratch / "lock"))
            (scratch / "new").mkdir()
            yield scratch
    finally:
        _restore(scratch)
        shutil.rmtree(scratch, ignore_errors=True)


def _restore(scratch: Path) -> None:
    """Put back a folder that was moved aside for one that never came."""
    for new in scratch.glob("new/*"):
        if (scratch / "old").exists() and not scratch.with_name(new.name).exists():
            (scratch / "old").rename(scratch.with_name(new.name))


def _flush(new: Path) -> None:
    """Or a power cut could leave an empty file in place of the old one."""
    for path in islice(filter(Path.is_file, new.parent.rglob("*")), FILES_FLUSHED):
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def cache_folder() -> Path:
    """Where relatum keeps what it can make again, such as exported encoders."""
    from platformdirs import user_cache_path

    return user_cache_path("relatum")
