"""Plain text in which each line is a document."""

import re
from collections.abc import Iterable, Iterator

from relatum.document import Document
from relatum.formats.export import Export
from relatum.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    return (Document(line, f"{source.id}:{number}") for number, line in source.lines() if line.strip())


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    return (on_one_line(document.text, export) + "\n" for document in documents)


def on_one_line(text: str, export: Export) -> str:
    """The text with a space for each line break, so that no offset moves."""
    line = re.sub("[\r\n]", " ", text)
    export.lose("holds no line breaks: made them spaces in {} document(s)", line != text)
    return line
