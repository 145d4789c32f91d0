"""What the model found in a project's documents. What people said overrides it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

from relatum.document import Document, Relation
from relatum.models.base import Model
from relatum.project.checked import corrected
from relatum.project.documents import ROWS_A_QUERY
from relatum.project.overlay import within_schema
from relatum.project.project import Project
from relatum.project.records import from_labels
from relatum.project.type_ids import Types


def extracted_documents(
    project: Project, types: Types, numbers: Collection[int] | None = None, model: Model | None = None
) -> Iterator[tuple[int, Document]]:
    """The documents that were read or judged, by number, each as the model found it and people corrected it.

    A `model` reads those that the last extraction lacks. Its findings are not stored, where they would go stale.
    """
    judged = project.judged_documents(types)
    stream = project.documents.all() if numbers is None else iter(project.documents.get(numbers).items())
    while batch := list(islice(stream, ROWS_A_QUERY)):
        predictions = project.cache.predictions([number for number, _ in batch])
        fresh = model and model.predict(document for number, document in batch if number not in predictions)
        for number, document in batch:
            if number in predictions:
                document = from_labels(predictions[number], document, types)
            elif fresh:
                document = next(fresh)
            if number in judged:
                document = corrected(document, judged[number])
            if document.entities is not None:
                yield number, replace(within_schema(document, types.schema), judged=None)


def is_checked(relation: Relation) -> bool:
    """Among `extracted_documents`, only what a person said has no score."""
    return relation.score is None
