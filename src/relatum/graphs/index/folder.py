"""The index's folder: what it is made from, who may use it, and what no longer belongs in it."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from relatum import __version__
from relatum.errors import InputError
from relatum.files import replacing
from relatum.formats.source import Source
from relatum.formats.walking import companions
from relatum.progress import log

LOCK, NOTICE, STAMPS = "relatum-index.lock", "README.txt", "stamps.table"
NOTICE_TEXT = """\
`relatum graph` made this index, to answer questions about extraction results without reading them again.
It holds names and quoted sentences from those results. You can delete it: it is made again when needed.
"""
# Finished parts, and the scratch folders that a killed run leaves.
_OURS = re.compile(r"(piece|links)-[0-9a-f]{32}|\.(piece-|links-|stamps\.|spill).*")


@contextmanager
def opened(folder: Path) -> Iterator[None]:
    """Make the folder, for its owner's eyes only, and keep other runs waiting meanwhile."""
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            names = {entry.name for entry in folder.iterdir()}
            if names and names.isdisjoint([LOCK, STAMPS]):
                raise InputError(f"{folder} is not an index, and not empty. Choose another folder with --index.")
            lock = FileLock(folder / LOCK)
            try:
                stack.enter_context(lock.acquire(timeout=5))
            except Timeout:
                log.info(f"Waiting for another run that is using {folder}.")
                stack.enter_context(lock)
            if NOTICE not in names:
                (folder / NOTICE).write_text(NOTICE_TEXT, encoding="utf-8")
        except OSError as error:
            raise InputError(f"{folder}: {error.strerror}. Choose a folder for the index with --index.") from None
        yield


def piece_names(folder: Path, sources: list[Source]) -> list[str]:
    """A piece is named after its file's content, which is hashed again only if the file was touched."""
    path = folder / STAMPS
    known: dict[str, str] = json.loads(path.read_bytes()) if path.exists() else {}
    stamps, current = [], {}
    for source in sources:
        files = [source.path, *filter(Path.exists, companions(source.path))]
        states = [(status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in map(Path.stat, files)]
        stamps.append(stamp := f"{__version__} {source.id} {states}")
        current[stamp] = known.get(stamp) or f"piece-{digest_of([source.id], files)}"
    if current != known:
        with replacing(path) as new:
            new.write_text(json.dumps(current), encoding="utf-8")
    return [current[stamp] for stamp in stamps]


def digest_of(names: list[str], files: list[Path]) -> str:
    """Another version may merge names differently, so it makes its own index."""
    parts = [__version__, *names]
    for path in files:
        with path.open("rb") as file:
            parts.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def remove_all_but(folder: Path, wanted: Iterable[Path]) -> None:
    """Text that left the inputs leaves the index. The links go first, since they vouch for the pieces."""
    for entry in sorted(set(folder.iterdir()).difference(wanted)):
        if _OURS.fullmatch(entry.name):
            # Renamed first, so that a kill cannot leave half a part under a finished part's name.
            shutil.rmtree(entry.rename(folder / f".{entry.name.removeprefix('.')}.old"))
