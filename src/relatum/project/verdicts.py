"""Confirming or rejecting an edge of the graph is an answer like any other."""

from pydantic import Field

from relatum.active.answers import standing
from relatum.active.questions import pair_key
from relatum.document import Spans
from relatum.errors import InputError
from relatum.project.documents import passage_key
from relatum.project.project import Project
from relatum.project.records import Asked, Link, Mention, Record, Reply, Status
from relatum.project.type_ids import Types


class Verdict(Record):
    """A person confirms or rejects one sentence of a graph's edge. Types are given by name, as the graph has them."""

    token: str
    document: str
    label: str
    status: Status = "asserted"
    head: Spans = Field(min_length=1)
    head_label: str
    tail: Spans = Field(min_length=1)
    tail_label: str
    accepted: bool


def to_reply(verdict: Verdict, project: Project) -> Reply:
    """The verdict as an answer on its pair, which keeps whatever else was said about that pair."""
    types, number = project.types(), project.documents.number(verdict.document)
    try:
        head = Mention(type=types.id("entities", verdict.head_label), spans=verdict.head)
        tail = Mention(type=types.id("entities", verdict.tail_label), spans=verdict.tail)
        link = Link(type=types.id("relations", verdict.label), head=head, tail=tail, status=verdict.status)
    except KeyError as error:
        raise InputError(f"The type {error} is no longer in the project. Reload the page.") from None
    spans = [*head.spans, *tail.spans]
    sentence = project.documents.sentences_around(number, (min(spans)[0], max(end for _, end in spans)))
    ends = {head.spans: head, tail.spans: tail}
    symmetric = {types.id("relations", kind.name) for kind in types.schema.relations if kind.symmetric}
    earlier = _earlier_reply(project, types, number, sentence, head, tail)
    others = [
        other.model_copy(update={"head": ends[other.head.spans], "tail": ends[other.tail.spans]})
        for other in (earlier.relations if earlier else ())
        if other.type != link.type or (other.head.spans != head.spans and link.type not in symmetric)
    ]
    offer = tuple(dict.fromkeys([*(earlier.asked.relation_types if earlier else ()), link.type]))
    audit = earlier.asked.audit if earlier else None
    asked = Asked(document=number, sentence=sentence, pair=(head, tail), relation_types=offer, audit=audit)
    relations = (*others, link) if verdict.accepted else tuple(others)
    return Reply(token=verdict.token, asked=asked, relations=relations, settles=True)


def _earlier_reply(
    project: Project, types: Types, document: int, sentence: tuple[int, int], head: Mention, tail: Mention
) -> Reply | None:
    key = pair_key(passage_key(document, sentence), *(end.entity(types, -sentence[0]) for end in (head, tail)))
    entries = project.log.entries(document=document)
    answer = next((a for a in standing(project.as_answers(entries, types)) if a.question.key == key), None)
    if answer is None or answer.wrong_entities:
        return None
    return next(entry.reply for entry in entries if entry.reply and entry.reply.token == answer.id)
