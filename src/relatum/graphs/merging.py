"""Deciding which mentions of a document name the same thing, there and in other documents."""

from collections import defaultdict
from functools import lru_cache
from hashlib import blake2b
from sys import intern
from typing import NamedTuple

from relatum.document import Document, Entity
from relatum.graphs.first_names import MENS_NAMES, WOMENS_NAMES
from relatum.graphs.names import (
    MEN,
    RELATIVE,
    WOMEN,
    Kind,
    Name,
    acronyms_of,
    kind_of,
    parse_name,
    shortens,
    tidy,
    unaccented,
)
from relatum.schema import label_key

_PERSON = Kind.PERSON  # looking up a member of an enum is slow, and this runs for every mention


class Identity(NamedTuple):
    """Mentions with equal identities are one node."""

    label: str
    key: str
    scope: str = ""  # empty for a name that holds across documents

    def number(self) -> int:
        """64 bits that stand for it, and make its node's id."""
        return int.from_bytes(blake2b("\0".join(self).encode(), digest_size=8).digest())

    def in_article(self, article: int) -> "Identity":
        """The same in another article. Scoped by article, a reprint's lone surnames are the original's."""
        return self._replace(scope=" ".join([f"{article:x}", *self.scope.split()[1:]])) if self.scope else self


class Naming(NamedTuple):
    """What a mention says without its document."""

    label: str
    spelling: str
    name: Name
    identity: Identity


@lru_cache(maxsize=1 << 18)
def naming_of(label: str, text: str) -> Naming:
    spelling, (label, key, kind) = tidy(text), _type_of(label)
    name = parse_name(kind, spelling)
    return Naming(label, spelling, name, Identity(key, name.key))


@lru_cache(maxsize=1 << 10)
def _type_of(label: str) -> tuple[str, str, Kind]:
    """One copy of each label for all its mentions."""
    return label, intern(label_key(label)), kind_of(label)


def identify(document: Document, article: int) -> tuple[list[Naming], list[Identity]]:
    """Each mention's naming and identity. A person's short form that joins nobody holds only within its article."""
    namings = [naming_of(entity.label, entity.text) for entity in document.entities or []]
    scope = f"{article:x}"
    identities = [Identity(own.label, own.key, scope) if name.is_short else own for _, _, name, own in namings]
    names = [naming.name for naming in namings]
    if any(name.is_short or name.acronym or name.parts for name in names):
        _Joiner(document, names, identities).join_short_forms()
    for relation in document.relations or []:
        if identities[relation.head] == identities[relation.tail]:
            _part_companies(names[relation.head], names[relation.tail], names, identities)
    return namings, identities


def _part_companies(head: Name, tail: Name, names: list[Name], identities: list[Identity]) -> None:
    """In "Aquitel Inc., filiale d'Aquitel SA" the legal forms are all that tells two firms apart."""
    apart = {(end.key, end.legal_form) for end in (head, tail) if end.legal_form}
    for number, name in enumerate(names) if head.legal_form != tail.legal_form else ():
        if (name.key, name.legal_form) in apart:
            identities[number] = identities[number]._replace(key=f"{name.key} {name.legal_form}")


class _Joiner:
    """Gives each short form in a document the identity of the only compatible full name before it."""

    def __init__(self, document: Document, names: list[Name], identities: list[Identity]) -> None:
        entities = self.entities = document.entities or []
        self.text, self.names, self.identities = document.text, names, identities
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
            if name.kind is _PERSON and (gender := _gender(document.text, self.starts[number], name)):
                self.genders[number] = gender
                self.known_genders[identities[number]].add(gender)

    def join_short_forms(self) -> None:
        full_names: set[Identity] = set()
        for number in sorted(range(len(self.names)), key=self.starts.__getitem__):
            name, own = self.names[number], self.identities[number]
            if not (self.has_acronyms or name.kind is _PERSON) or own in full_names:
                continue
            fitting = self._by_spelling(name, own.label) if full_names else []
            if fitting and name.kind is _PERSON:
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
        forms = [*name.key.split(), *name.parts] if name.kind is _PERSON else []
        if self.has_acronyms:
            forms += [acronym.upper() for acronym in acronyms_of(name) if acronym]
        for form in forms:
            self.earlier[identity.label, form][identity] = name

    def _by_spelling(self, name: Name, label: str) -> list[Identity]:
        found = list(self.earlier.get((label, name.acronym.upper()), ())) if name.acronym else []
        if name.is_short:
            candidates = self.earlier.get((label, max(name.key.split() or [""], key=len)), {})
            found += [identity for identity, full in candidates.items() if shortens(name, full)]
        elif name.kind is _PERSON:
            found += self.earlier.get((label, name.key), ())
        return list(dict.fromkeys(found)) if len(found) > 1 else found

    def _same_person(self, number: int, candidates: list[Identity]) -> list[Identity]:
        # "Paul Morel et son frère, M. Morel". A first name is safe: it fits a relative who was named in full.
        if _is_called_a_relative(self.text, self.entities[number]):
            first = self.names[number].key.split()[:1] if self.names[number].is_short else None
            candidates = [full for full in candidates if full.key.split()[:1] == first]
        others = [self.identities[other] for other in self.related[number]]
        candidates = [full for full in candidates if full not in others]  # nobody is their own relative
        gender = self.genders.get(number)
        if gender is None:
            return candidates
        # Where both "M. Morel" and "Mme Morel" occur, a full name without a title could be either.
        is_couple = len(self.known_genders[self.identities[number]]) > 1
        allowed = [{gender}] if is_couple else [{gender}, set()]
        return [full for full in candidates if self.known_genders[full] in allowed]


def _is_called_a_relative(text: str, entity: Entity) -> bool:
    """A comma before the name needs another after it: in "Selon son épouse, Morel est…" he is not the wife."""
    found = RELATIVE.search(unaccented(text[max(entity.start - 40, 0) : entity.start].lower()))
    return bool(found and ("," not in found[0] or text[entity.end : entity.end + 1] in ",.;)"))


def _gender(text: str, start: int, name: Name) -> str:
    """From the title in the mention or just before it, since models leave titles out, or else from the first name."""
    before = text[max(start - 15, 0) : start].split()
    title = name.title or (before[-1].lstrip("(«“").rstrip(".").lower() if before else "")
    if title in MEN or title in WOMEN:
        return "man" if title in MEN else "woman"
    first = "" if name.is_short else name.key.partition(" ")[0]
    return "man" if first in MENS_NAMES else "woman" if first in WOMENS_NAMES else ""
