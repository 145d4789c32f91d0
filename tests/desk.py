"""Small projects, and a stand-in for the person who answers, for the tests of projects and of the page."""

import itertools
import secrets
import time

from relatum import Document
from relatum.project import Project
from relatum.project.records import Asked, Link, Mention, Reply
from relatum.project.settings import Settings
from relatum.schema import EntityType, RelationType, Schema

SCHEMA = Schema(
    (EntityType("PER"), EntityType("ORG"), EntityType("LOC")),
    (
        RelationType("dirige", "A person heads a firm.", ("PER",), ("ORG",)),
        RelationType("founded", "A person founded a firm.", ("PER",), ("ORG",)),
        RelationType("lives_in", "A person lives in a place.", ("PER",), ("LOC",)),
    ),
)
PEOPLE = ["Claire Morel", "Maëlle Torvic", "Orla Fenwyck", "Iria Valdomar", "Noa Belcastre", "Paul Renard", "Inés Roca"]
FIRMS = ["Aquitel", "Brelanor", "Dravix", "Quenzia", "Solmar", "Orvanel"]
PLACES = ["Rennes", "Lima", "Tormaleda", "Bristol", "Vigo"]


def new_project(path, documents=(), schema=SCHEMA, **settings):
    project = Project.create(path, schema, Settings(**{"start_from": ""} | {k: str(v) for k, v in settings.items()}))
    project.add(Document(d) if isinstance(d, str) else d for d in documents)
    return project


def articles(count):
    """Up to 35 documents of three sentences, no sentence being like another."""
    names = zip(range(count), *map(itertools.cycle, [PEOPLE, FIRMS, PLACES]), strict=False)
    return [
        Document(f"{person} dirige {firm}. {person} vive en {place}. {person} a visité {firm} à {place}.", f"a{n}")
        for n, person, firm, place in names
    ]


def pair_reply(project, text, head, tail, label=None, **fields):
    """An answer on a pair of (words, type) in the stored document that has this text."""
    types, number = project.types(), project.documents.with_text(text)

    def mention(words, kind):
        start = text.index(words)
        return Mention(type=types.id("entities", kind), spans=[(start, start + len(words))])

    pair = mention(*head), mention(*tail)
    asked = Asked(
        document=number,
        sentence=project.documents.sentences_around(number, pair[0].spans[0]),
        pair=pair,
        relation_types=list(types.stored.ids["relations"].values()),
    )
    relations = [Link(type=types.id("relations", label), head=pair[0], tail=pair[1])] if label else []
    return Reply(token=secrets.token_hex(8), asked=asked, relations=relations, **fields)


def reply_to(card, types, cues=(("dirige", "dirige"), ("vive en", "lives_in"))):
    """The relation whose cue is in the sentence, if it is on offer. A sentence is taken as the model filled it in."""
    token = secrets.token_hex(8)
    if not card.asked.pair:
        return Reply(token=token, asked=card.asked, entities=card.entities, relations=card.relations)
    right = {types.id("relations", label) for cue, label in cues if cue in card.text}
    return Reply(token=token, asked=card.asked, relations=[link for link in card.relations if link.type in right][:1])


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result
