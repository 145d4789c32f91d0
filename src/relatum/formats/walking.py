"""From the paths that a user gives to the files that hold documents."""

import os
import re
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from relatum.errors import InputError
from relatum.formats import limits
from relatum.formats.catalogue import BY_SUFFIX
from relatum.formats.source import STANDARD_INPUT, Reading, Source, suffix_of, with_suffix
from relatum.progress import log

ARCHIVES = (".tar", ".tgz", ".zip")
OTHER_ARCHIVES = (".7z", ".rar", ".bz2", ".xz", ".zst")
# These hold documents too, so passing over them would lose text: they are reported as unreadable.
UNSUPPORTED = (
    *(".doc", ".docm", ".odt", ".rtf", ".xls", ".xlsx", ".ods", ".ppt", ".pptx", ".epub", ".eml", ".msg", ".pages"),
    *(".numbers", ".mht", ".mhtml", ".webarchive", *OTHER_ARCHIVES),
)

_COMPANION = re.compile(r".*\.conf|(.*_)?types\.json|.*_config\.xml|typesystem\.xml|output_b_.*\.txt|~\$.*|__macosx")
_NOTICE = re.compile(r"(.*_)?(readme|licen[cs]e|copying)(\.txt|\.md)?|(.*[-_])?urls\.txt")
_PAGE_PARTS = re.compile(r"(.+)_(files|fichiers|archivos)")  # what a browser saves beside a page: its frames and ads
_SUFFIXES = frozenset([*BY_SUFFIX, ".json", *ARCHIVES, *UNSUPPORTED])
NAMES_SHOWN = 5


def sources(paths: list[Path], reading: Reading, exclude: Path | None) -> Iterator[Source]:
    places = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (a link keeps its own name)
    folders = [place if place.is_dir() else place.parent for place in places]
    prefixes, named = _prefixes(set(folders)), set(places)
    for path, place, folder in zip(paths, places, folders, strict=True):
        id = prefixes[folder] / place.relative_to(folder)
        if path == STANDARD_INPUT:
            yield Source(path, "standard input", "stdin", reading)
        elif path.is_dir():
            yield from walk(path, path, id, reading, exclude)
        elif len(paths) == 1 or not (_COMPANION.fullmatch(path.name.lower()) or _main_file(place) in named):
            yield Source(path, _printable(path), _printable(id), reading)


def _prefixes(folders: set[Path]) -> dict[Path, Path]:
    """What begins the ids in each folder, so that two files never share one: its path from the common folder.

    Ids are shared with the results, so above the working folder they keep no more names than that takes.
    """
    root = Path(os.path.commonpath(folders or [Path()]))
    whole = {folder: folder.relative_to(root) for folder in folders}
    if len(folders) < 2 or root.is_relative_to(Path.cwd()):
        return whole
    for count in range(1, max(len(path.parts) for path in whole.values())):
        short = {folder: Path(*path.parts[-count:]) for folder, path in whole.items()}
        distinct = set(short.values())
        if len(distinct) == len(short) and all(distinct.isdisjoint(path.parents) for path in distinct):
            return short
    return whole


def walk(folder: Path, name: Path, id: Path, reading: Reading, exclude: Path | None = None) -> Iterator[Source]:
    """The files of a folder and its subfolders, in the order of their names, with `2` before `10`."""
    excluded = exclude.stat() if exclude and exclude.exists() else None
    seen: set[tuple[int, int]] = set()  # a link may lead back to a folder above it
    examples, passed_over = [], 0

    def visit(relative: Path) -> Iterator[Source]:
        nonlocal passed_over
        path, shown = folder / relative, _printable(name / relative)
        try:
            status = path.stat()
            if excluded and os.path.samestat(status, excluded) or (status.st_dev, status.st_ino) in seen:
                return
            if stat.S_ISDIR(status.st_mode) and not (relative.name and _is_part_of_a_page(path)):
                seen.add((status.st_dev, status.st_ino))
                limits.check(len(relative.parts), limits.FOLDER_NESTING, f"{shown}: its nesting", "folders", "Move it.")
                for child in _children(path):
                    yield from visit(relative / child)
            elif (main := _main_file(path)) and main.exists():
                return
            elif stat.S_ISREG(status.st_mode) and _holds_documents(path):
                yield Source(path, shown, _printable(id / relative), reading, is_in_folder=True)
            elif (passed_over := passed_over + 1) <= NAMES_SHOWN:
                examples.append(_printable(relative))
        except OSError as error:
            reading.report(InputError(f"{shown}: {error.strerror}. Check its permissions and, for a link, its target."))
        except InputError as error:
            reading.report(error)

    yield from visit(Path())
    if passed_over:
        some = ", ".join(examples) + (", ..." if passed_over > NAMES_SHOWN else "")
        log.info(f"{name}: passed over files that are not documents ({passed_over:,}): {some}")


def companions(path: Path) -> list[Path]:
    """The files of labels that are read with this one. They need not exist."""
    if path.suffix.lower() != ".txt":
        return []
    labels = [path.with_suffix(".ann")]
    if path.name.startswith("input_"):
        labels += [path.with_name(path.name.replace("input_", f"output_{part}_", 1)) for part in "ab"]
    return [label.with_suffix(spell(label.suffix)) for label in labels for spell in (str.lower, str.upper)]


def _children(folder: Path) -> Iterator[str]:
    """The names in order. SQLite sorts them, since it goes to disk when a folder has millions."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database, os.scandir(folder) as entries:
            wanted = (e.name for e in entries if e.name[0] != "." and not _COMPANION.fullmatch(e.name.lower()))
            database.execute("CREATE TABLE names (rank, name)")
            database.executemany("INSERT INTO names VALUES (?, ?)", ((_rank(n), os.fsencode(n)) for n in wanted))
            yield from (os.fsdecode(name) for (name,) in database.execute("SELECT name FROM names ORDER BY rank, name"))
    except sqlite3.Error as error:
        raise InputError(
            f"{folder}: its files cannot be sorted ({error}). Free some space for temporary files."
        ) from None


def _is_part_of_a_page(folder: Path) -> bool:
    match = _PAGE_PARTS.fullmatch(folder.name)
    return match is not None and any(folder.with_name(match[1] + suffix).is_file() for suffix in (".html", ".htm"))


def _main_file(path: Path) -> Path | None:
    """The text that a file of labels is read with."""
    if path.suffix.lower() == ".ann":
        return with_suffix(path, ".txt")
    if path.name.startswith("output_a_") and path.suffix.lower() == ".txt":
        return with_suffix(path.with_name(path.name.replace("output_a_", "input_", 1)), ".txt")
    return None


def _holds_documents(path: Path) -> bool:
    if _NOTICE.fullmatch(path.name.lower()):
        return with_suffix(path, ".ann").exists()
    return suffix_of(path) in _SUFFIXES


def _rank(name: str) -> bytes:
    return os.fsencode("\0".join(part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", name)))


def _printable(path: Path) -> str:
    """Names from an old Windows share are not valid UTF-8."""
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")
