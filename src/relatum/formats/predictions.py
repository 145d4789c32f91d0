"""Telling a model's results from people's labels, where a record has no score to show it."""

from collections.abc import Iterator
from itertools import chain, islice

from relatum.document import Document

MOST_HELD, LONGEST_HELD = 100, 100_000  # the first documents, and the characters of each, that wait for a score


def with_predictions_marked(documents: Iterator[Document]) -> Iterator[Document]:
    """A result with no relation may have no score either. The others of its file show that nobody checked it."""

    def is_doubtful(document: Document) -> bool:
        return document.relations == [] and document.judged is None and not document.is_predicted()

    opening, scored = [], None
    for document in islice(documents, MOST_HELD):
        opening.append(document)
        if not is_doubtful(document) or len(document.text) > LONGEST_HELD:
            scored = document if document.is_predicted() else None
            break
    for document in chain(opening, documents):
        if document.is_predicted():
            scored = document
        elif scored and is_doubtful(document):  # where the model scores its entities, those without are a person's
            document.among_predictions = not document.entities or all(e.score is None for e in scored.entities or [])
        yield document
