"""From blocks of bytes to pieces of text, for files of any size."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from relatum.errors import InputError
from relatum.files import decode

_LAST_CHARACTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]*\Z")
_UTF8_LATIN = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80\x99")
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
# What `é`, `è`, `ç`, `á`, `ó` and `ñ` are in Excel's "CSV (MS-DOS)" and "CSV (Macintosh)", and never in Windows-1252.
_OLD_CODE_PAGE = re.compile(rb"[a-z](?:[\x82\x8d\x8e\x8f\xa2][a-z]?|[\x87\xa4][a-z])|[cs]i\x97n\b")


def wide_encoding(first_bytes: bytes) -> str | None:
    """The encoding that a byte-order mark announces, unless that is UTF-8."""
    if first_bytes.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    return "utf-16" if first_bytes.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else None


def decoded(blocks: Iterator[bytes], name: str, declared: str | None = None) -> Iterator[str]:
    """The text without its byte-order mark. `declared` is what the file says it is in, and counts if UTF-8 fails."""
    first = next(blocks, b"")
    blocks = chain([first.removeprefix(codecs.BOM_UTF8)], blocks)
    wide = wide_encoding(first)
    pieces = codecs.iterdecode(blocks, wide) if wide else (_text(run, name, declared) for run in _runs(blocks))
    try:
        for piece in pieces:
            if "\0" in piece:
                raise InputError(f"{name}: this is not text (it has NUL bytes). Save it as UTF-8 text.")
            yield piece
    except UnicodeError:
        raise InputError(f"{name}: this {wide or declared} text is cut or damaged. Save it again, as UTF-8.") from None


def _runs(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut after a line where there is one, and never inside a UTF-8 character."""
    held = b""
    for block in blocks:
        last_character = _LAST_CHARACTER.search(held, max(len(held) - 4, 0))
        cut = held.rfind(b"\n") + 1 or (last_character.start() if last_character else len(held))
        yield held[:cut]
        held = held[cut:] + block
    yield held


def _text(data: bytes, name: str, declared: str | None) -> str:
    try:
        return data.decode()  # spares the usual file the import of Beautiful Soup
    except UnicodeDecodeError:
        pass
    if declared:
        return data.decode(declared)
    if _UTF8_LATIN.search(data):  # files get appended to: one line from Windows must not garble its neighbours
        return data.decode(errors="surrogateescape").translate(_STRAY_BYTES)
    if b"\0" not in data and (word := _OLD_CODE_PAGE.search(data)):
        raise InputError(
            f"{name}: its accents would be garbled, as in {decode(word[0])!r}. "
            "It seems to be in an old MS-DOS or Macintosh encoding: save it as UTF-8."
        )
    return decode(data)
