"""Plain text: a file is one document."""

from collections.abc import Iterable, Iterator

from relatum.document import Document
from relatum.formats.export import Export
from relatum.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    yield Document(source.text(), source.id)


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    for number, document in enumerate(documents):
        export.lose("holds one document: added {} more after a blank line", number > 0)
        yield ("\n\n" if number else "") + document.text
