"""What a graph takes from one document, before it meets any other document or any correction."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from relatum.document import Document, Relation
from relatum.graphs.evidence import Evidence, Source, quotes, sentences_of, source_of
from relatum.graphs.merging import Identity, Naming, identify
from relatum.graphs.reprints import fingerprint, wordings_of

IsChecked = Callable[[Relation], bool]


@dataclass(slots=True)
class Notes:
    """Making a graph leaves these unchanged, so they can serve for the next one."""

    source: Source  # as if it reprinted nothing, and with an empty id if the document has none
    wordings: Sequence[int]
    namings: list[Naming]
    identities: list[Identity]
    statements: list[tuple[Relation, Evidence]]


def notes_on(document: Document, checked: IsChecked | None = None) -> Notes | None:
    """None for a document with no entities. `checked` says whether a person confirmed a relation."""
    if not document.entities:
        return None
    sentences = sentences_of(document)
    wordings = wordings_of(document.text, sentences)
    source = source_of(document, document.id or "", fingerprint(wordings))
    statements = list(zip(document.relations or [], quotes(document, sentences, source), strict=True))
    if checked:
        for relation, item in statements:
            item.checked = checked(relation)
    return Notes(source, array("Q", wordings), *identify(document, source.article), statements)
