"""Word's .docx: paragraphs, tables, text boxes and notes, as they read with tracked changes accepted.

Only the parts that hold text are unpacked. Tags match in any namespace, which also covers "Strict Open XML".
"""

import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from string import ascii_letters
from typing import Any

from lxml import etree

from relatum.document import Document
from relatum.errors import InputError
from relatum.formats import limits
from relatum.formats.source import Source
from relatum.text.markup import raised

_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_STYLES, _PROPERTIES = "word/styles.xml", "docProps/core.xml"
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted and moved-away text, tab stops, and the second copy of a text box.
_UNSEEN = ("{*}del", "{*}moveFrom", "{*}pPr", "{*}Fallback")
# The Symbol font draws these for ordinary codes, which Word may also store with 0xF000 added: `µg` is `mg`.
_SYMBOLS = dict(
    zip(
        f"{ascii_letters}\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb3\xb4\xb7\xb8\xb9\xbb\xbe\xdb\xde\xd2\xd3\xd4\xe2\xe3\xe4",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ′≤∞↔←↑→↓≥×•÷≠≈—⇔⇒®©™®©™",
        strict=True,
    )
)


def read(source: Source) -> Iterator[Document]:
    try:
        with zipfile.ZipFile(io.BytesIO(source.data())) as archive:
            [links] = _parts(archive, ["_rels/.rels"], source)
            [main] = (link.attrib["Target"] for link in links if link.get("Type", "").endswith("/officeDocument"))
            others = [name for name in (*_NOTES, _STYLES, _PROPERTIES) if name in archive.namelist()]
            parts = _parts(archive, [main.lstrip("/"), *others], source)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{source.name}: its XML cannot be read ({error.msg}). Save it again from Word.") from None
    except (zipfile.BadZipFile, lzma.LZMAError, KeyError, ValueError, RuntimeError):
        raise InputError(
            f"{source.name}: this is not a whole .docx file, or it has a password. Save it again from Word."
        ) from None
    if parts[0].find("{*}body") is None:
        raise InputError(f"{source.name}: this is not a Word document. Save it as .docx, .pdf, .csv or plain text.")
    if parts[0].find(".//{*}altChunk") is not None:
        raise InputError(f"{source.name}: some of its text is an embedded page. Open it in Word and save it again.")
    hidden = {_attribute(style, "styleId") for part in parts[1:] for style in _with(part, "vanish", owner="style")}
    for part in parts:
        _drop_hidden(part, hidden)
    paragraphs = [text for part in parts for text in _paragraphs(part) if text.strip()]
    if not paragraphs and any(True for _ in parts[0].iter("{*}blip", "{*}imagedata")):
        raise InputError(f"{source.name}: it has pictures and no text. Run OCR on them first.")
    title = parts[-1].findtext("{*}title")
    yield Document("\n\n".join(paragraphs), source.id, {"title": title} if title and title != "Word Document" else {})


def _parts(archive: zipfile.ZipFile, names: list[str], source: Source) -> list[Any]:
    size = sum(archive.getinfo(name).file_size for name in names)
    limits.check(size, limits.FILE_BYTES, f"{source.name}: what it unpacks to", "bytes")
    parts = []
    for name in names:
        with archive.open(name) as part:
            parts.append(part.read(size))  # with no size given, zipfile would unpack more than the archive declares
    limits.check_xml(parts, limits.DOCX_TAGS, source.name)
    return [etree.fromstring(part, etree.XMLParser(huge_tree=True)) for part in parts]


def _drop_hidden(part: Any, styles: set[str]) -> None:
    runs = _with(part, "vanish")
    for style in part.iter("{*}rStyle", "{*}pStyle") if styles else ():
        if _attribute(style, "val") in styles:
            runs.update(style.getparent().getparent().iter("{*}r"))
    for run in runs:
        run.clear()


def _paragraphs(part: Any) -> Iterator[str]:
    etree.strip_elements(part, *_UNSEEN)
    paragraphs: dict[Any, list[str]] = {paragraph: [] for paragraph in part.iter("{*}p")}
    superscripts, symbols = _with(part, "vertAlign", "superscript"), _with(part, "rFonts", "Symbol")
    for piece in part.iter("{*}t", "{*}sym", *(f"{{*}}{name}" for name in _CHARACTERS)):
        name = piece.tag.rpartition("}")[2]
        text = _symbol(piece) if name == "sym" else _CHARACTERS.get(name) or piece.text or ""
        if name == "t" and piece.getparent() in symbols:
            text = "".join(map(_in_symbol_font, text))
        for paragraph in piece.iterancestors("{*}p"):  # the nearest: a text box has its own inside another
            paragraphs[paragraph].append(raised(text) if piece.getparent() in superscripts else text)
            break
    for row in part.iter("{*}tr"):  # a name and its role are often two cells
        cells = [cell.findall("{*}p") for cell in row.iterchildren("{*}tc")]
        if cells and all(len(own) == 1 for own in cells):
            texts = ["".join(paragraphs[own[0]]) for own in cells]
            paragraphs.update({own[0]: [] for own in cells})
            paragraphs[cells[0][0]] = [" | ".join(filter(str.strip, texts))]
    return map("".join, paragraphs.values())


def _with(part: Any, setting: str, value: str | None = None, owner: str = "r") -> set[Any]:
    """The runs or styles that have a setting at this value, or else switched on. Of fonts, the Latin one counts."""
    found = set()
    for element in part.iterfind(f".//{{*}}{owner}/{{*}}rPr/{{*}}{setting}"):
        own = _attribute(element, "val") or _attribute(element, "ascii")
        if own == value if value else own not in ("0", "false", "off"):
            found.add(element.getparent().getparent())
    return found


def _attribute(element: Any, name: str) -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def _symbol(element: Any) -> str:
    """Another font's picture, such as an arrow or a box, becomes a bullet."""
    code = _attribute(element, "char")
    is_known = _attribute(element, "font") == "Symbol" and re.fullmatch("(?i)[0f]0[2-9a-f][0-9a-f]", code)
    return _in_symbol_font(chr(0xF000 | int(code, 16))) if is_known else "•"


def _in_symbol_font(character: str) -> str:
    plain = chr(ord(character) & 0xFF) if "\uf020" <= character <= "\uf0ff" else character
    return _SYMBOLS.get(plain, plain if plain == character or plain.isascii() or plain in "°±" else "•")
