"""Finding each gold document's prediction."""

from collections import defaultdict, deque
from collections.abc import Sequence
from textwrap import shorten

from relatum.document import Document
from relatum.errors import InputError


def is_judged(document: Document) -> bool:
    return bool(document.entities or document.judgements())


def align(gold: Sequence[Document], predicted: Sequence[Document]) -> list[tuple[Document, Document]]:
    """Each judged gold document with the prediction for the same text, whatever their order.

    Among documents with equal texts, equal ids go together, and the others keep their order. White space at the end,
    such as a file's last line break, moves no offset and does not count.
    """
    gold_ids = {(document.text.rstrip(), document.id) for document in gold}
    waiting: dict[tuple[str, str | None], deque[Document]] = defaultdict(deque)
    for document in predicted:
        text = document.text.rstrip()
        waiting[text, document.id if (text, document.id) in gold_ids else None].append(document)
    pairs, missing = [], []
    for number, document in enumerate(gold):
        text = document.text.rstrip()
        candidates = waiting.get((text, document.id)) or waiting.get((text, None))
        prediction = candidates.popleft() if candidates else None
        if is_judged(document):
            if prediction is None:
                missing.append(number)
            else:
                pairs.append((document, prediction))
    if missing:
        raise _mismatch(gold, predicted, missing)
    return pairs


def _mismatch(gold: Sequence[Document], predicted: Sequence[Document], missing: list[int]) -> InputError:
    number, document = missing[0], gold[missing[0]]
    name = f"gold document {number + 1}" + (f" (id {document.id!r})" if document.id else "")
    problem = f"No prediction has the text of {name}, {shorten(document.text[:200], 60, placeholder='…')!r}"
    if len(missing) > 1:
        problem += f", nor that of {len(missing) - 1:,} more"
    twin = next((other for other in predicted if other.id == document.id), None) if document.id else None
    if twin is not None and twin.text != document.text:
        at = next((n for n, (a, b) in enumerate(zip(document.text, twin.text, strict=False)) if a != b), None)
        at = min(len(document.text), len(twin.text)) if at is None else at
        problem += (
            f". The prediction with that id differs from character {at}: "
            f"{twin.text[at : at + 20]!r} for {document.text[at : at + 20]!r}"
        )
    return InputError(
        f"{problem}. There are {len(gold):,} gold and {len(predicted):,} predicted documents. "
        "Predict from the gold data itself: relatum extract MODEL GOLD --out predicted.jsonl"
    )
