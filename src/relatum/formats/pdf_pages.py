"""The printed lines of a PDF's pages, from PDFium in a process of its own.

A file of a few kilobytes can make PDFium take any memory or time, and abort. That must cost one file, not the run.
"""

import atexit
import faulthandler
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import suppress
from math import inf
from typing import Any, NamedTuple

from relatum.errors import InputError
from relatum.formats import limits
from relatum.text.markup import raised

LONGEST_STAMP = 40  # characters, such as a page number or a scanner's name, on a page that is otherwise a picture

_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")  # PDFium puts \x02 for a hyphen at the end of a line
_NOTHING = "\0"
_BREAK = re.compile(r"(?<=[^\s\x02]) ?\r\n ?(?=\S)")
_ATTACHED_NUMBER = re.compile(r"(?<=[^\s\d\0])(\0*)(\d{1,3}(?:,\d{1,3}){0,9})\b")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-", "\xad": "-"})

_readers: dict[int, subprocess.Popen[bytes]] = {}  # by the process that started it, since a fork needs its own
_turn = threading.Lock()


class Page(NamedTuple):
    lines: list[tuple[str, float, float]]  # the text, its bottom and its height
    is_picture: bool


def read_pages(data: bytes, name: str) -> list[Page]:
    with _turn:
        reader = _reader()
        assert reader.stdin and reader.stdout
        answer = b""
        try:
            with suppress(BrokenPipeError):
                reader.stdin.writelines([b"%d\n" % len(data), data])
                reader.stdin.flush()
                answer = reader.stdout.readline()
        finally:
            if not answer.endswith(b"\n"):
                _stop_reader()
    if not answer.endswith(b"\n"):
        raise InputError(
            f"{name}: this PDF is damaged, or over the limit of {limits.PDF_MEMORY_BYTES >> 20:,} MB of memory or "
            f"{limits.PDF_PAGE_SECONDS} seconds a page. Print it to a new PDF, or split it."
        )
    pages = json.loads(answer)
    if isinstance(pages, str):
        raise InputError(f"{name}: {pages}")
    return [Page(*page) for page in pages]


def _reader() -> subprocess.Popen[bytes]:
    """Started at the first PDF, and kept for the next ones."""
    if os.getpid() not in _readers or _readers[os.getpid()].poll() is not None:
        _stop_reader()
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        _readers[os.getpid()] = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
    return _readers[os.getpid()]


@atexit.register
def _stop_reader() -> None:
    if reader := _readers.pop(os.getpid(), None):
        with suppress(BrokenPipeError), reader:
            reader.kill()


def _serve() -> None:
    """Answer each file on standard input with a line of JSON: its pages, or what is wrong with it."""
    import pypdfium2

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (limits.PDF_MEMORY_BYTES, limits.PDF_MEMORY_BYTES))
    while size := sys.stdin.buffer.readline():
        data = sys.stdin.buffer.read(int(size))
        faulthandler.dump_traceback_later(limits.PDF_PAGE_SECONDS, exit=True)
        answer: list[Page] | str
        try:
            with pypdfium2.PdfDocument(data) as pdf:
                limits.check(len(pdf), limits.PDF_PAGES, "this PDF", "pages")
                answer = [_page(page) for page in pdf]
        except pypdfium2.PdfiumError:
            answer = "this PDF is damaged or has a password. Save an unlocked copy."
        except InputError as error:
            answer = str(error)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(answer), flush=True)


def _page(page: Any) -> Page:
    from pypdfium2 import raw

    faulthandler.dump_traceback_later(limits.PDF_PAGE_SECONDS, exit=True)
    text_page = page.get_textpage()
    # One character at a time: only then do positions in the text match those of the boxes.
    codes = (raw.FPDFText_GetUnicode(text_page.raw, index) for index in range(text_page.count_chars()))
    characters = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
    lines = []
    for match in _LINE.finditer(_with_superscripts(characters, text_page)):
        _, bottom, _, top = text_page.get_charbox(match.start(), loose=True)
        text = match[0].replace(_NOTHING, "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        lines.append((" ".join(text.translate(_LIGATURES).split()), bottom, top - bottom))
    length = sum(len(text) for text, _, _ in lines)
    pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]) if length <= LONGEST_STAMP else []
    is_picture = any(not lines or _area(picture.get_bounds()) > _area(page.get_bbox()) / 2 for picture in pictures)
    page.close()
    return Page(lines, is_picture)


def _with_superscripts(characters: str, text_page: Any) -> str:
    """Raise footnotes' numbers, and undo the line breaks that PDFium puts around superscripts. No position moves."""
    from pypdfium2 import raw

    def step(before: int, after: int) -> tuple[float, float]:
        """How far right and up one character begins from another's end, in heights of that one."""
        (_, base, right, top), (left, bottom, _, _) = (text_page.get_charbox(n, loose=True) for n in (before, after))
        is_level = top > base and abs(raw.FPDFText_GetCharAngle(text_page.raw, before)) < 0.01
        return ((left - right) / (top - base), (bottom - base) / (top - base)) if is_level else (-inf, -inf)

    def mended(gap: re.Match[str]) -> str:
        right, up = step(gap.start() - 1, gap.end())
        is_one_line = -0.3 < right < 1 and abs(up) < 0.65
        return (_NOTHING if right < 0.15 else " ") * len(gap[0]) if is_one_line else gap[0]

    def marked(number: re.Match[str]) -> str:
        _, up = step(number.start() - 1, number.start(2))
        return number[1] + raised(number[2]) if up > 0.2 else number[0]

    return _ATTACHED_NUMBER.sub(marked, _BREAK.sub(mended, characters))


def _area(box: tuple[float, float, float, float]) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


if __name__ == "__main__":
    _serve()
