"""Taking a stream of documents a few at a time, for the models that do not stream passage by passage."""

from collections.abc import Iterable, Iterator

from relatum.document import Document

CHARACTERS_AT_ONCE = 15_000  # about a second of work, which is what an interrupted extraction loses


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Batches of about equal text, so that memory and the wait for a result do not grow with the documents' length."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 1
        if size >= CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
