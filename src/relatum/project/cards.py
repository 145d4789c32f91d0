"""A question with all that a page needs to show it. Offsets are into the document, and types are ids."""

from relatum.active.questions import PairQuestion, Question, Statement
from relatum.document import Document, Span, shifted
from relatum.project.records import Asked, Checked, Link, Mention, Record, to_asked, to_labels
from relatum.project.type_ids import Types
from relatum.schema import Schema
from relatum.text.words import split_words


class Card(Record):
    """For a pair, `relations` are the statements to choose from. For a sentence, they are the model's guess."""

    key: str  # the same whenever this question comes
    asked: Asked
    text: str
    words: tuple[Span, ...]
    entities: tuple[Mention, ...] = ()
    relations: tuple[Link, ...] = ()
    judged: tuple[Checked, ...] = ()  # the parts of a sentence whose relations are no guess


def to_card(question: Question, types: Types) -> Card:
    asked, text = to_asked(question, types), question.sentence.text
    start = asked.sentence[0]
    card = Card(key=repr(question.key), asked=asked, text=text, words=shifted(tuple(split_words(text)), start))
    if isinstance(question, PairQuestion):
        assert asked.pair
        relations = tuple(
            Link(
                type=types.id("relations", statement.label),
                head=asked.pair[statement.reverse],
                tail=asked.pair[not statement.reverse],
                score=None if question.audit else statement.score,
            )
            for statement in question.statements or allowed_statements(question, types.schema)
        )
        return card.model_copy(update={"relations": relations})
    guess = Document(
        text, entities=list(question.entities), relations=list(question.relations), judged=[*question.judged]
    )
    labels = to_labels(guess, types, start)
    return card.model_copy(update=dict(labels))


def allowed_statements(question: PairQuestion, schema: Schema) -> list[Statement]:
    head, tail = question.head.label, question.tail.label
    return [
        Statement(kind.name, reverse)
        for kind in schema.relations
        for reverse in ([False] if kind.symmetric else [False, True])
        if kind.name in question.relation_types and (kind.allows(tail, head) if reverse else kind.allows(head, tail))
    ]
