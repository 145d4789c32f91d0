"""Small tools that tests share."""

import re
import subprocess
import sys

from relatum import Document, Entity, Relation

MARK = re.compile(r"\[([^\[\]|]+)\|([^\[\]|]+)\]")


def marked(markup, relations=(), **fields):
    """A document from `[Inés Roca|PER] fundó [Solmar|ORG].` and (head, label, tail[, status]) tuples."""
    text, entities, position = "", [], 0
    for match in MARK.finditer(markup):
        text += markup[position : match.start()]
        entities.append(Entity(match[2], ((len(text), len(text) + len(match[1])),)))
        text, position = text + match[1], match.end()
    links = [Relation(label, head, tail, None, *status) for head, label, tail, *status in relations]
    return Document(text + markup[position:], entities=entities, relations=links, **fields)


def facts(document):
    """The relations as (head text, label, tail text), sorted."""
    return sorted((document.entities[r.head].text, r.label, document.entities[r.tail].text) for r in document.relations)


def run(*arguments, stdin=None):
    """Run the real command line."""
    command = [sys.executable, "-m", "relatum", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)
