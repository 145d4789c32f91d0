"""Read the written sentences, whose labels are inline.

    {woman}, ex-directrice de [Radio Lande|ORG], vit à {town}. => 1 dirige 2 former, 1 vit_à 3

`[text|TYPE]` is an entity as it stands, and a `{slot}` is filled from `data/names/`: with an entity if `SLOTS`
lists it, else with plain words such as a job title. Relations number the entities from 1.
A line lists all its entities and relations, so every other pair is a negative.

In `data/frames/`, a `<person>`, `<body>` or `<place>` is a line drawn from the folder of that name, with its own
relations. It counts as one entity of the frame: its first, or the one after a `*`.
"""

import re
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

from relatum.document import ASSERTED, Document, Entity, Relation

DATA = Path(__file__).parent / "data"
LANGUAGES = ("fr", "es", "en")
SLOTS = {
    "PER": ("man", "woman", "surname", "he", "she"),
    "ORG": ("firm", "association", "party", "club", "outlet", "institute", "acronym", "coined_body"),
    "LOC": ("town", "county", "region", "state", "country", "city", "street"),
    "MISC": ("event", "product", "work"),
}
SLOT_TYPES = {slot: label for label, slots in SLOTS.items() for slot in slots}
SLOT = re.compile(r"\{(\w+)\}")
MENTION = re.compile(rf"(\*?)(?:{SLOT.pattern}|\[([^|\]]+)\|(\w+)\]|<(\w+)>)")
ELIDED = re.compile(r"\b([dD]|[lL]|qu)[ea] $")


def read_sentences(folder: str, language: str, random: Random) -> list[Document]:
    """The sentences of one file under `data/`, with newly drawn names."""
    return [parse(line, language, random) for line in _lines(folder, language)]


def parse(line: str, language: str, random: Random) -> Document:
    sentence = Document("", meta={"language": language}, entities=[], relations=[])
    _append(sentence, line, language, random)
    return replace(sentence, text=sentence.text[0].upper() + sentence.text[1:])


def _append(sentence: Document, line: str, language: str, random: Random) -> int:
    """Add a line's text and labels to the sentence, and return the position of its main entity."""
    markup, _, links = line.partition(" => ")
    numbered, position, main = [], 0, len(sentence.entities)
    for mention in MENTION.finditer(markup):
        star, slot, name, label, phrase = mention.groups()
        sentence.text = _joined(sentence.text, markup[position : mention.start()])
        position = mention.end()
        if phrase:
            numbered.append(_append(sentence, random.choice(_lines(phrase, language)), language, random))
            continue
        if slot:
            name, label = fill(slot, language, random), SLOT_TYPES.get(slot)
            if language == "fr" and name[0].upper() in "AEÉIOU":
                sentence.text = ELIDED.sub(r"\1'", sentence.text)
        if label:
            main = len(sentence.entities) if star else main
            numbered.append(len(sentence.entities))
            sentence.entities.append(Entity(label, ((len(sentence.text), len(sentence.text) + len(name)),)))
        sentence.text += name
    sentence.text = _joined(sentence.text, markup[position:])
    for head, label, tail, *status in (link.split() for link in links.split(", ") if link):
        ends = numbered[int(head) - 1], numbered[int(tail) - 1]
        sentence.relations.append(Relation(label, *ends, status=status[0] if status else ASSERTED))
    return main


def _joined(text: str, following: str) -> str:
    """The comma that closes a phrase gives way to the next sign, and "Dravix Inc." takes no second stop."""
    if following.startswith((",", ".", ";", " ;")):
        text = text.removesuffix(",")
    return text if following == "." and text.endswith(".") else text + following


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


@cache
def _lines(folder: str, language: str) -> list[str]:
    return (DATA / folder / f"{language}.txt").read_text(encoding="utf-8").splitlines()


@cache
def _names(language: str) -> dict[str, list[str]]:
    shared, own = ((DATA / "names" / f"{name}.toml").read_text(encoding="utf-8") for name in ("world", language))
    return tomllib.loads(shared) | tomllib.loads(own)
