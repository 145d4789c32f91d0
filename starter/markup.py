"""Read the written sentences, whose labels are inline.

    {woman}, ex-directrice de [Radio Lande|ORG], vit à {town}. => 1 dirige 2 former, 1 vit_à 3

`[text|TYPE]` is an entity as it stands, and a `{slot}` is filled from `data/names/`: with an entity if `SLOTS`
lists it, else with plain words such as a job title. Relations number the entities from 1.
A line lists all its entities and relations, so every other pair is a negative.
"""

import re
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

from relatum.document import Document, Entity, Relation

DATA = Path(__file__).parent / "data"
LANGUAGES = ("fr", "es", "en")
SLOTS = {
    "PER": ("man", "woman", "surname", "he", "she"),
    "ORG": ("firm", "association", "party", "club", "outlet", "institute", "acronym"),
    "LOC": ("town", "county", "region", "state", "country", "city", "street"),
    "MISC": ("event", "product", "work"),
}
SLOT_TYPES = {slot: label for label, slots in SLOTS.items() for slot in slots}
SLOT = re.compile(r"\{(\w+)\}")
MENTION = re.compile(rf"{SLOT.pattern}|\[([^|\]]+)\|(\w+)\]")
ELIDED = re.compile(r"\b([dD]|[lL]|qu)[ea] $")


def read_sentences(folder: str, language: str, random: Random) -> list[Document]:
    """The sentences of one file under `data/`, with newly drawn names."""
    lines = (DATA / folder / f"{language}.txt").read_text(encoding="utf-8").splitlines()
    return [parse(line, language, random) for line in lines]


def parse(line: str, language: str, random: Random) -> Document:
    markup, _, links = line.partition(" => ")
    text, entities, position = "", [], 0
    for mention in MENTION.finditer(markup):
        slot, name, label = mention.groups()
        text += markup[position : mention.start()]
        position = mention.end()
        if slot:
            name, label = fill(slot, language, random), SLOT_TYPES.get(slot)
            if language == "fr" and name[0].upper() in "AEÉIOU":
                text = ELIDED.sub(r"\1'", text)
        if label:
            entities.append(Entity(label, ((len(text), len(text) + len(name)),)))
        text += name
    ending = markup[position:]
    text += "" if ending == "." and text.endswith(".") else ending  # "Dravix Inc." takes no second stop
    relations = [_relation(*link.split()) for link in links.split(", ") if link]
    return Document(text[0].upper() + text[1:], meta={"language": language}, entities=entities, relations=relations)


def lengthen(first: Document, second: Document, joiner: str) -> Document:
    """One sentence out of two. No relation runs between their halves, as in much of real news."""
    opening = first.text.removesuffix(".") + joiner
    starts_with_name = any(entity.start == 0 for entity in second.entities)
    closing = second.text if starts_with_name else second.text[0].lower() + second.text[1:]
    shift, count = len(opening), len(first.entities)
    entities = [Entity(e.label, ((e.start + shift, e.end + shift),)) for e in second.entities]
    relations = [replace(r, head=r.head + count, tail=r.tail + count) for r in second.relations]
    return Document(opening + closing, None, first.meta, first.entities + entities, first.relations + relations)


def fill(slot: str, language: str, random: Random) -> str:
    pattern = random.choice(_names(language)[slot])
    return SLOT.sub(lambda inner: fill(inner[1], language, random), pattern)


def _relation(head: str, label: str, tail: str, status: str = "asserted") -> Relation:
    return Relation(label, int(head) - 1, int(tail) - 1, status=status)


@cache
def _names(language: str) -> dict[str, list[str]]:
    shared, own = ((DATA / "names" / f"{name}.toml").read_text(encoding="utf-8") for name in ("world", language))
    return tomllib.loads(shared) | tomllib.loads(own)
