"""Deciding which mentions of a document name the same thing, there and in other documents."""

from collections import defaultdict
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from relatum.document import Document
from relatum.graphs.names import MEN, WOMEN, Kind, Name, acronyms_of, kind_of, parse_name, shortens
from relatum.schema import label_key


class Identity(NamedTuple):
    """Mentions with equal identities are one node."""

    label: str
    key: str
    scope: str = ""  # empty for a name that holds across documents


def identify(document: Document, scope: str) -> list[Identity]:
    """The identity of each mention. A person's short form that joins nobody holds only within `scope`."""
    parsed = [_parse(entity.label, entity.text) for entity in document.entities or []]
    identities = [Identity(own.label, own.key, scope) if name.is_short else own for name, own in parsed]
    if any(name.is_short or name.acronym or name.tails for name, _ in parsed):
        _Joiner(document, [name for name, _ in parsed], identities).join_short_forms()
    return identities


@lru_cache(maxsize=1 << 17)
def _parse(label: str, text: str) -> tuple[Name, Identity]:
    name = parse_name(kind_of(label), text)
    return name, Identity(intern(label_key(label)), name.key)


class _Joiner:
    """Gives each short form in a document the identity of the only compatible full name before it."""

    def __init__(self, document: Document, names: list[Name], identities: list[Identity]) -> None:
        entities = document.entities or []
        self.names, self.identities = names, identities
        self.starts = [entity.spans[0][0] for entity in entities]
        self.has_acronyms = any(name.acronym for name in names)
        self.earlier: dict[tuple[str, str], dict[Identity, Name]] = defaultdict(dict)  # by label and short form
        self.related: dict[int, list[int]] = defaultdict(list)
        for relation in document.relations or []:
            self.related[relation.head].append(relation.tail)
            self.related[relation.tail].append(relation.head)
        self.genders: dict[int, str] = {}
        self.known_genders: dict[Identity, set[str]] = defaultdict(set)
        for number, name in enumerate(names):
            if name.kind is Kind.PERSON and (gender := _gender(document.text, self.starts[number], name)):
                self.genders[number] = gender
                self.known_genders[identities[number]].add(gender)

    def join_short_forms(self) -> None:
        full_names: set[Identity] = set()
        for number in sorted(range(len(self.names)), key=self.starts.__getitem__):
            name, own = self.names[number], self.identities[number]
            if own in full_names or not (self.has_acronyms or name.kind is Kind.PERSON):
                continue
            fitting = self._by_spelling(name, own.label)
            if fitting and name.kind is Kind.PERSON:
                fitting = self._same_person(number, fitting)
            if len(fitting) == 1:
                self.identities[number] = fitting[0]
            elif not name.is_short:
                full_names.add(own)
                self._remember(name, own)
            elif number in self.genders and len(self.known_genders[own]) > 1:
                self.identities[number] = own._replace(scope=f"{own.scope} {self.genders[number]}")

    def _remember(self, name: Name, identity: Identity) -> None:
        """Index a full name by its short forms. Acronyms are in capitals, which keeps them from words."""
        forms = [*name.key.split(), *name.tails] if name.kind is Kind.PERSON else []
        if self.has_acronyms:
            forms += [acronym.upper() for acronym in acronyms_of(name) if acronym]
        for form in forms:
            self.earlier[identity.label, form][identity] = name

    def _by_spelling(self, name: Name, label: str) -> list[Identity]:
        found = list(self.earlier.get((label, name.acronym.upper()), ()))
        if name.is_short:
            candidates = self.earlier.get((label, max(name.key.split() or [""], key=len)), {})
            found += [identity for identity, full in candidates.items() if shortens(name, full)]
        elif name.kind is Kind.PERSON:
            found += self.earlier.get((label, name.key), ())
        return list(dict.fromkeys(found))

    def _same_person(self, number: int, candidates: list[Identity]) -> list[Identity]:
        others = [self.identities[other] for other in self.related[number]]
        candidates = [full for full in candidates if full not in others]  # nobody is their own relative
        gender = self.genders.get(number)
        if gender is None:
            return candidates
        # Where both "M. Morel" and "Mme Morel" occur, a full name without a title could be either.
        is_couple = len(self.known_genders[self.identities[number]]) > 1
        allowed = [{gender}] if is_couple else [{gender}, set()]
        return [full for full in candidates if self.known_genders[full] in allowed]


def _gender(text: str, start: int, name: Name) -> str:
    """From the title in the mention or just before it, since models leave titles out of names."""
    before = text[max(start - 15, 0) : start].split()
    title = name.title or (before[-1].lstrip("(«“").rstrip(".").lower() if before else "")
    return "man" if title in MEN else "woman" if title in WOMEN else ""
