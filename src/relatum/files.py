"""Reading text from bytes, and writing so that a failure never damages what was there."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{target.name[:64]}.", dir=target.parent) as scratch:
        new, old = Path(scratch, "new", target.name), Path(scratch, "old")
        new.parent.mkdir()
        yield new
        if target.exists() and target.is_dir() == new.is_dir():
            shutil.copymode(target, new)
        try:
            if new.is_dir() and target.is_dir():
                target.rename(old)
            new.replace(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)


def cache_folder() -> Path:
    """Where relatum keeps what it can make again, such as exported encoders."""
    from platformdirs import user_cache_path

    return user_cache_path("relatum")
