"""Word's .docx: paragraphs, tables, text boxes and notes, as they read with tracked changes accepted.

Only the parts that hold text are unpacked. Tags match in any namespace, which also covers "Strict Open XML".
"""

import io
import lzma
import zipfile
from collections.abc import Iterator
from typing import Any

from lxml import etree

from relatum.document import Document
from relatum.errors import InputError
from relatum.formats import limits
from relatum.formats.source import Source
from relatum.text.markup import raised

_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_PROPERTIES = "docProps/core.xml"
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted and moved-away text, tab stops, and the second copy of a text box.
_UNSEEN = ("{*}del", "{*}moveFrom", "{*}pPr", "{*}Fallback")


def read(source: Source) -> Iterator[Document]:
    try:
        with zipfile.ZipFile(io.BytesIO(source.data())) as archive:
            [links] = _parts(archive, ["_rels/.rels"], source)
            [main] = (link.attrib["Target"] for link in links if link.get("Type", "").endswith("/officeDocument"))
            others = [name for name in (*_NOTES, _PROPERTIES) if name in archive.namelist()]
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


def _paragraphs(part: Any) -> Iterator[str]:
    etree.strip_elements(part, *_UNSEEN)
    paragraphs: dict[Any, list[str]] = {paragraph: [] for paragraph in part.iter("{*}p")}
    aligned = part.iterfind(".//{*}r/{*}rPr/{*}vertAlign")
    superscripts = {mark.getparent().getparent() for mark in aligned if "superscript" in mark.values()}
    for piece in part.iter("{*}t", *(f"{{*}}{name}" for name in _CHARACTERS)):
        text = _CHARACTERS.get(piece.tag.rpartition("}")[2]) or piece.text or ""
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
