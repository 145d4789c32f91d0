"""Word's .docx: paragraphs, tables, text boxes and notes, as they read with tracked changes accepted."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from relatum.document import Document
from relatum.errors import InputError
from relatum.formats.source import Source

_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Deleted and moved-away text, tab stops, and the second copy of a text box.
_UNSEEN = (
    qn("w:del"),
    qn("w:moveFrom"),
    qn("w:pPr"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)


def read(source: Source) -> Iterator[Document]:
    file = io.BytesIO(source.data())
    try:
        with zipfile.ZipFile(file) as archive:
            source.check_size(sum(entry.file_size for entry in archive.infolist()), "its unpacked content")
            notes = [f"word/{kind}notes.xml" for kind in ("foot", "end")]
            parts = [parse_xml(archive.read(name)) for name in notes if name in archive.namelist()]
        document: Any = docx.Document(file)
    except (zipfile.BadZipFile, OpcError, SyntaxError, KeyError, ValueError, RuntimeError):
        raise InputError(
            f"{source.name}: this is not a whole .docx file, or it has a password. Save it again from Word."
        ) from None
    paragraphs = [text for part in [document.element.body, *parts] for text in _paragraphs(part) if text.strip()]
    if not paragraphs and any("image" in link.reltype for link in document.part.rels.values()):
        raise InputError(f"{source.name}: it has pictures and no text. Run OCR on them first.")
    title = document.core_properties.title
    yield Document("\n\n".join(paragraphs), source.id, {"title": title} if title and title != "Word Document" else {})


def _paragraphs(part: Any) -> Iterator[str]:
    for unseen in list(part.iter(*_UNSEEN)):
        unseen.getparent().remove(unseen)
    for paragraph in part.iter(qn("w:p")):
        pieces = paragraph.iter(qn("w:t"), *_CHARACTERS)
        own = (piece for piece in pieces if next(piece.iterancestors(qn("w:p"))) is paragraph)
        yield "".join(_CHARACTERS.get(piece.tag) or piece.text or "" for piece in own)
