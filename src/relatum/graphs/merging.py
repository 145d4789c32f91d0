"""Deciding which mentions of a document name the same thing, there and in other documents."""

import re
from collections import defaultdict
from typing import NamedTuple

from relatum.document import Document, Entity
from relatum.graphs.names import MEN, WOMEN, Kind, Name, acronyms_of, fold, is_initial, kind_of, parse_name, shortens
from relatum.schema import label_key

_WORD_BEFORE = re.compile(r"(?<![\w.-])(\w+)\.?\s$")


class Identity(NamedTuple):
    """Mentions with equal identities are one node."""

    label: str
    key: str
    scope: str = ""  # empty for a name that holds across documents


def identify(document: Document, scope: str) -> list[Identity]:
    """The identity of each mention. A person's short form that joins nobody holds only within `scope`."""
    entities = document.entities or []
    names = [parse_name(kind_of(entity.label), entity.text) for entity in entities]
    identities = [
        Identity(label_key(entity.label), name.key, scope if name.is_short else "")
        for entity, name in zip(entities, names, strict=True)
    ]
    if any(name.is_short or name.acronym or name.tails for name in names):
        _join_short_forms(document, names, identities)
    return identities


def _join_short_forms(document: Document, names: list[Name], identities: list[Identity]) -> None:
    """Give each short form the identity of the only compatible full name before it."""
    entities = document.entities or []
    genders = [_gender(document.text, entity, name) for entity, name in zip(entities, names, strict=True)]
    known_genders: dict[Identity, set[str]] = defaultdict(set)
    for identity, gender in zip(identities, genders, strict=True):
        if gender:
            known_genders[identity].add(gender)
    related: dict[int, list[int]] = defaultdict(list)
    for relation in document.relations or []:
        related[relation.head].append(relation.tail)
        related[relation.tail].append(relation.head)

    earlier: dict[tuple[str, str], dict[Identity, Name]] = defaultdict(dict)  # by label and by word or acronym
    seen: set[Identity] = set()
    for number in sorted(range(len(entities)), key=lambda number: entities[number].start):
        name, own, gender = names[number], identities[number], genders[number]
        if own in seen:
            continue
        fitting = _compatible(name, own.label, earlier)
        if gender:
            # Where both "M. Morel" and "Mme Morel" occur, a full name without a title could be either.
            is_couple = len(known_genders[own]) > 1
            fitting = [full for full in fitting if gender in known_genders[full] or not known_genders[full]]
            if is_couple and not any(known_genders[full] for full in fitting):
                fitting = []
        if name.kind is Kind.PERSON:  # nobody is their own colleague or relative
            others = {identities[other] for other in related[number]}
            fitting = [full for full in fitting if full not in others]
        if len(fitting) == 1:
            identities[number] = fitting[0]
        elif not name.is_short:
            seen.add(own)
            for form in _forms(name):
                earlier[own.label, form][own] = name
        elif gender and len(known_genders[own]) > 1:
            identities[number] = own._replace(scope=f"{own.scope} {gender}")


def _forms(name: Name) -> list[str]:
    """What a later short form may look this name up by. Acronyms are in capitals, to keep them from words."""
    acronyms = [acronym.upper() for acronym in acronyms_of(name)]
    return [*acronyms, *name.key.split(), *name.tails] if name.kind is Kind.PERSON else acronyms


def _compatible(name: Name, label: str, earlier: dict[tuple[str, str], dict[Identity, Name]]) -> list[Identity]:
    found = dict(earlier.get((label, name.acronym.upper()), {}))
    if name.is_short:
        words = [word for word in name.key.split() if not is_initial(word)]
        candidates = earlier.get((label, words[-1]), {}) if words else {}
        found |= {identity: full for identity, full in candidates.items() if shortens(name, full)}
    elif name.kind is Kind.PERSON:
        found |= earlier.get((label, name.key), {})
    return list(found)


def _gender(text: str, entity: Entity, name: Name) -> str:
    """From the title in the mention or just before it, since models leave titles out of names."""
    if name.kind is not Kind.PERSON:
        return ""
    before = None if name.title else _WORD_BEFORE.search(text, max(entity.start - 15, 0), entity.start)
    title = fold(before[1]) if before else name.title
    return "man" if title in MEN else "woman" if title in WOMEN else ""
