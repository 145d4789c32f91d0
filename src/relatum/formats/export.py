"""What writers share: the account of what a format could not hold, and names for files."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from relatum.document import ASSERTED, Document, Entity
from relatum.formats.catalogue import Format
from relatum.formats.checks import marked_label, shown

EXAMPLES_SHOWN = 3


@dataclass
class Export:
    format: Format
    beside: dict[str, str] = field(default_factory=dict)  # files to write next to the output, by the end of their name
    _counts: Counter[str] = field(default_factory=Counter)
    _examples: dict[str, list[str]] = field(default_factory=dict)
    _names: set[str] = field(default_factory=set)

    def lose(self, what: str, count: int = 1, example: str | None = None) -> None:
        """Count something that the format cannot hold. In `what`, `{}` stands for the total."""
        self._counts[what] += count
        if example and len(self._examples.setdefault(what, [])) < EXAMPLES_SHOWN:
            self._examples[what].append(example)

    def lose_entity(self, what: str, entity: Entity) -> None:
        self.lose(what, example=f"{shown(entity.text)} ({entity.label} {entity.start}-{entity.end})")

    def lose_unknown(self, document: Document) -> None:
        """For formats in which a document always has its lists of labels."""
        unknown = document.entities is None or ("relations" in self.format.holds and document.relations is None)
        self.lose("cannot say that nobody looked: {} document(s) with unknown labels will seem to have none", unknown)

    def with_meta(self, record: dict[str, Any], document: Document, reserved: Iterable[str]) -> dict[str, Any]:
        """The record with the metadata as further keys."""
        free = {key: value for key, value in document.meta.items() if key not in record and key not in reserved}
        self.lose("uses their names itself: left out {} metadata field(s)", len(document.meta) - len(free))
        return record | free

    def losses(self) -> list[str]:
        messages = []
        for what, count in (+self._counts).items():
            examples = self._examples.get(what, [])
            some = ": " + ", ".join(examples) + (", ..." if count > len(examples) else "") if examples else ""
            sentence = re.sub(r"\(s\)", "" if count == 1 else "s", what.format(f"{count:,}"))
            messages.append(f"{self.format.name} {sentence}{some}.")
        return messages

    def file_name(self, document: Document) -> str:
        """A name, without suffix, that is safe on any system and that no other document has."""
        wanted = re.sub(r"[^\w.-]+", "_", document.id or "").strip(".").encode()[:150].decode(errors="ignore")
        name = wanted = wanted or f"document-{len(self._names) + 1}"
        while name.casefold() in self._names:
            name = f"{wanted}-{len(self._names) + 1}" if name == wanted else f"{name}_"
        self._names.add(name.casefold())
        self.lose("names files after ids, and had to change {} id(s)", document.id not in (None, name))
        return name

    def fitted(self, document: Document) -> Document:
        """Count the losses that the table of formats foretells, and put gaps and statuses in a form that fits."""
        holds = self.format.holds.split()
        if not self.format.is_json and "\0" in document.text + (document.id or ""):
            document = self._without_nul(document)
        entities, relations = document.entities or [], document.relations or []
        scores = sum(entity.score is not None for entity in entities) + sum(r.score is not None for r in relations)
        for feature, what, count in [
            ("entities", "holds no entities: left out {} mention(s)", len(entities)),
            ("relations", "holds no relations: left out {} relation(s)", len(relations)),
            ("id", "holds no ids: left out {} id(s)", document.id is not None),
            ("meta", "holds no metadata: left it out of {} document(s)", bool(document.meta)),
        ]:
            self.lose(what, 0 if feature in holds else count)
        if "entities" not in holds:
            return document
        if "scores" not in holds:
            self.lose("holds no scores: {} prediction(s) will look like checked labels", scores)
        if "judged" not in holds:
            what = "cannot say which parts were checked: {} partly labelled document(s) will look fully labelled"
            self.lose(what, document.judged is not None)
        if "gaps" not in holds and any(len(entity.spans) > 1 for entity in entities):
            document = replace(document, entities=[self._without_gaps(entity) for entity in entities])
        if relations and "relations" in holds:
            if "symmetry" not in holds:
                self.lose("holds no symmetry: gave {} relation(s) a direction", sum(r.symmetric for r in relations))
            if "status" not in holds:
                marked = [replace(relation, label=marked_label(relation), status=ASSERTED) for relation in relations]
                what = "has no place for a status: added it to the label of {} relation(s), as in `leads--former`"
                self.lose(what, sum(new != old for new, old in zip(marked, relations, strict=True)))
                document = replace(document, relations=marked)
        return document

    def _without_nul(self, document: Document) -> Document:
        self.lose("is plain text, which holds no NUL: made each a space in {} document(s)")
        text, id = document.text.replace("\0", " "), document.id and document.id.replace("\0", " ")
        entities = document.entities and [replace(entity, text="") for entity in document.entities]
        return replace(document, text=text, id=id, entities=entities)

    def _without_gaps(self, entity: Entity) -> Entity:
        if len(entity.spans) == 1:
            return entity
        self.lose_entity("holds no gaps: wrote {} discontinuous mention(s) as one span", entity)
        return Entity(entity.label, ((entity.start, entity.end),), entity.score)
