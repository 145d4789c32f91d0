"""From the paths that a user gives to the files that hold documents."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from relatum.errors import InputError
from relatum.formats.catalogue import BY_SUFFIX
from relatum.formats.source import STANDARD_INPUT, Reading, Source, suffix_of, with_suffix
from relatum.progress import log

ARCHIVES = (".tar", ".tgz", ".zip")
# These hold documents too, so passing over them would lose text: they are reported as unreadable.
UNSUPPORTED = (".doc", ".odt", ".rtf", ".xls", ".xlsx", ".ods", ".ppt", ".pptx", ".epub", ".eml", ".msg", ".pages")

_COMPANION = re.compile(r".*\.conf|(.*_)?types\.json|.*_config\.xml|typesystem\.xml|output_b_.*\.txt|~\$.*|__macosx")
_NOTICE = re.compile(r"(.*_)?(readme|licen[cs]e|copying)(\.txt|\.md)?|(.*[-_])?urls\.txt")


def sources(paths: list[Path], reading: Reading, exclude: Path | None) -> Iterator[Source]:
    """Ids are paths from the inputs' common folder, so that two files never share one."""
    places = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (a link keeps its own name)
    folders = [place if place.is_dir() else place.parent for place in places]
    root = Path(os.path.commonpath(folders or [Path()]))
    named = set(places)
    for path, place in zip(paths, places, strict=True):
        id = place.relative_to(root)
        if path == STANDARD_INPUT:
            yield Source(path, "standard input", "stdin", reading)
        elif path.is_dir():
            yield from walk(path, path, id, reading, exclude)
        elif len(paths) == 1 or not (_COMPANION.fullmatch(path.name.lower()) or _main_file(place) in named):
            yield Source(path, _printable(path), _printable(id), reading)


def walk(folder: Path, name: Path, id: Path, reading: Reading, exclude: Path | None = None) -> Iterator[Source]:
    """The files of a folder and its subfolders, in the order of their names, with `2` before `10`."""
    excluded = exclude.stat() if exclude and exclude.exists() else None
    seen: set[tuple[int, int]] = set()  # a link may lead back to a folder above it
    passed_over, pending = [], [Path()]
    while pending:
        relative = pending.pop()
        path, shown = folder / relative, _printable(name / relative)
        with reading.carrying_on():
            try:
                status = path.stat()
                is_folder = stat.S_ISDIR(status.st_mode)
                children = [child.name for child in path.iterdir()] if is_folder else []
            except OSError as error:
                raise InputError(
                    f"{shown}: {error.strerror}. Check its permissions and, for a link, its target."
                ) from None
            if excluded and os.path.samestat(status, excluded) or (status.st_dev, status.st_ino) in seen:
                continue
            if is_folder:
                seen.add((status.st_dev, status.st_ino))
                wanted = [child for child in children if child[0] != "." and not _COMPANION.fullmatch(child.lower())]
                pending += [relative / child for child in sorted(wanted, key=_natural, reverse=True)]
            elif (main := _main_file(path)) and main.exists():
                continue
            elif stat.S_ISREG(status.st_mode) and _holds_documents(path):
                yield Source(path, shown, _printable(id / relative), reading)
            else:
                passed_over.append(_printable(relative))
    if passed_over:
        some = ", ".join(passed_over[:5]) + (", ..." if len(passed_over) > 5 else "")
        log.info(f"{name}: passed over files that are not documents ({len(passed_over)}): {some}")


def _main_file(path: Path) -> Path | None:
    """The text that a file of labels is read with."""
    if path.suffix.lower() == ".ann":
        return with_suffix(path, ".txt")
    if path.name.startswith("output_a_"):
        return path.with_name(path.name.replace("output_a_", "input_", 1))
    return None


def _holds_documents(path: Path) -> bool:
    if _NOTICE.fullmatch(path.name.lower()):
        return path.with_suffix(".ann").exists()
    return suffix_of(path) in (*BY_SUFFIX, ".json", *ARCHIVES, *UNSUPPORTED)


def _natural(name: str) -> tuple[list[str], str]:
    return [part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", name)], name


def _printable(path: Path) -> str:
    """Names from an old Windows share are not valid UTF-8."""
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")
