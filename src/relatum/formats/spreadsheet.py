"""CSV: a document a row or, with columns for sentence, head, tail and relation, a labelled pair a row."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product, starmap
from unicodedata import normalize

from relatum.document import ASSERTED, UNTYPED, Document, Entity, JudgedPair, Relation, Span
from relatum.errors import InputError, Invalid
from relatum.formats.checks import at, checked, shown, unmarked, whole
from relatum.formats.columns import OTHER_TEXT_NAMES, TEXT_NAMES, plain_name, text_column
from relatum.formats.dates import is_date_key, learn_order, with_iso_dates
from relatum.formats.export import Export
from relatum.formats.label_columns import (
    ANSWERS,
    EXPORT_HEADER,
    NO_RELATION,
    ROLES,
    STATUS_BY_WORD,
    label_columns,
    yes_or_no,
)
from relatum.formats.pairs import Gathered, passages
from relatum.formats.source import Source
from relatum.formats.table import Row, csv_line, original_cell, read_table

SAMPLE_ROWS = 1000
MOST_OCCURRENCES = 200  # of one name in one sentence that are tried

_LOOK_ALIKES = str.maketrans("’‘ʼ\u2011–", "'''--")


def read(source: Source) -> Iterator[Document]:
    named = source.reading.text_column
    expected = (plain_name(named),) if named else (*TEXT_NAMES, *OTHER_TEXT_NAMES)
    rows = read_table(source, expected.__contains__)
    sample = source.sample(rows, SAMPLE_ROWS)
    if not sample:
        return
    columns = list(sample[0][1])
    with at(source.name, "csv"):
        if {"annotation_id", "annotator"} <= set(columns) and not named:
            raise Invalid("Label Studio's CSV export holds no relations. Export the project as JSON.")
        roles = label_columns([row for _, row in sample], named, source)
        free = [{c: row[c] for c in columns if c not in roles.values()} for _, row in sample]
        text = text_column(free, named)
    learn_order((row[column] for column in filter(is_date_key, columns) for _, row in sample), source)
    id = next((column for column in columns if plain_name(column) == "id"), None)

    def document(place: str, row: Row) -> Document:
        meta = {c: cell.strip() for c, cell in row.items() if cell.strip() and c not in (text, id, *roles.values())}
        name = row.get(roles.get("document") or id or "", "").strip() or source.id + place.removeprefix(source.name)
        return Document(row[text], name, with_iso_dates(meta, source))

    if roles:
        restored = ((place, {c: original_cell(cell) for c, cell in row.items()}) for place, row in chain(sample, rows))
        yield from _labelled(((place, document(place, row), row) for place, row in restored), roles, source)
    else:
        yield from starmap(document, chain(sample, rows))


def _labelled(entries: Iterable[tuple[str, Document, Row]], roles: dict[str, str], source: Source) -> list[Document]:
    sentences: dict[tuple[str, str], Gathered] = {}
    sentence = None
    for count, (place, document, row) in enumerate(entries, 1):
        source.check_held(count)
        cells = {role: row[roles[role]] if role in roles else "" for role in (*ROLES, *ANSWERS)}
        if "holds" in roles and yes_or_no(cells["holds"]) is None and roles["holds"] != roles["relation"]:
            cells["relation"] = ""  # not answered yet
        if not (document.text + cells["head"] + cells["tail"] + cells["document"]).strip():
            continue
        # An empty cell stands for the sentence above, as merged cells are saved.
        if document.text.strip() or sentence is None or (cells["document"] and not cells["head"].strip()):
            key = cells["document"], document.text if "head_start" in roles else " ".join(document.text.split())
            sentence = sentences.setdefault(key, Gathered(document.text, document.id, document.meta))
        try:
            with at(place, "csv"):
                sentence.add(checked(_pair(sentence.text, cells, source)))
        except InputError as error:
            source.report(error)
    return [sentence.document() for sentence in sentences.values()]


def _pair(text: str, cells: Row, source: Source) -> Document:
    ends = [end for end in ("head", "tail") if cells[end].strip()]
    label = cells["relation"].strip()
    is_named, is_refused = plain_name(label) not in ("", *NO_RELATION), yes_or_no(cells["holds"]) is False
    is_related = is_named and not is_refused
    if is_related and len(ends) < 2:
        raise Invalid(f"the relation {shown(label)} needs a head and a tail. Fill in both cells.")
    places = [_occurrences(text, cells[end], cells[f"{end}_start"]) for end in ends]
    source.note(
        "Rows whose head or tail occurs twice in the sentence, read as the closest pair", any(p[1:] for p in places)
    )
    spans = min(product(*places), key=_distance)
    entities = [Entity(cells[f"{end}_type"].strip() or UNTYPED, (span,)) for end, span in zip(ends, spans, strict=True)]
    status = STATUS_BY_WORD.get(plain_name(cells["status"]) or ASSERTED, cells["status"].strip())
    status = "denied" if yes_or_no(cells["denied"]) else status
    relations = [Relation(label, 0, 1, status=status)] if is_related else []
    if status == ASSERTED and not cells["head_start"].strip():
        relations = list(map(unmarked, relations))
    # A person answers about the pair, whichever name they typed first. Rows with offsets are relatum's own.
    orders = [JudgedPair(0, 1)] if cells["head_start"].strip() else [JudgedPair(0, 1), JudgedPair(1, 0)]
    if is_named and is_refused and label != cells["holds"].strip():
        orders = [JudgedPair(0, 1, (label,))]  # which leaves open every other relation, and the other direction
    return Document(text, None, {}, entities, relations, [*orders] if plain_name(label) and ends[1:] else [])


def _distance(spans: tuple[Span, ...]) -> tuple[bool, int]:
    """Mentions that overlap come last, then the further apart."""
    gap = max((start for start, _ in spans), default=0) - min((end for _, end in spans), default=0)
    return gap < 0, gap if len(spans) > 1 else 0


def _occurrences(text: str, name: str, start: str) -> list[Span]:
    """Where a typed name stands in its sentence: as typed if it is there, else whatever its case and spacing."""
    if start.strip() and text.startswith(name, whole(start)):
        return [(whole(start), whole(start) + len(name))]
    searched = text.translate(_LOOK_ALIKES)
    forms = {tuple(normalize(form, name.translate(_LOOK_ALIKES)).split()) for form in ("NFC", "NFD")}
    pattern = "|".join(
        r"\s+".join(map(re.escape, words)) for words in sorted(forms) if len("".join(words)) <= len(text)
    )
    for flags in (re.NOFLAG, re.IGNORECASE) if pattern else ():
        matches = re.finditer(rf"(?<!\w)(?:{pattern})(?![\w\u0300-\u036f])", searched, flags)
        if spans := [match.span() for match in islice(matches, MOST_OCCURRENCES)]:
            return spans
    raise Invalid(f"{shown(name)} is not in the sentence {shown(text)}. Type it as it stands there, in whole words.")


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    yield "\ufeff" + csv_line(EXPORT_HEADER)  # the mark tells Excel that this is UTF-8
    for number, document in enumerate(documents, 1):
        name = document.id or str(number)
        complete = any(not isinstance(judgement, JudgedPair) for judgement in document.judgements())
        export.lose("lists single pairs: whatever is unlisted in {} checked document(s) will be unknown", complete)
        for passage, pairs in passages(document, export, all_checked_pairs=False):
            entities = passage.entities or []
            for (h, t), relations in pairs.items():
                head, tail = entities[h], entities[t]
                for label, status in [(r.label, r.status) for r in relations] or [(NO_RELATION[0], "")]:
                    cells = head.text, tail.text, label, head.label, tail.label, status, head.start, tail.start
                    yield csv_line([passage.text, *cells, name])
            paired = set(chain.from_iterable(pairs))
            for entity in (entity for position, entity in enumerate(entities) if position not in paired):
                yield csv_line([passage.text, entity.text, "", "", entity.label, "", "", entity.start, "", name])
            if not entities:
                yield csv_line([passage.text, *[""] * 8, name])
