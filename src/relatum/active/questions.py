"""What the loop asks and what it is told. Every offset here is into the sentence's own text."""

from dataclasses import dataclass

from relatum.document import ASSERTED, Entity, JudgedPair, JudgedStretch, Relation, Spans

PairKey = tuple[str, Spans, Spans]
QuestionKey = PairKey | tuple[str]


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence of the pool. Its key is the caller's, and stays the same from one run to the next."""

    key: str
    text: str
    entities: tuple[Entity, ...] | None = None  # given with the document; None lets the models find them
    searched: bool = False  # found by a search and not drawn at random, so it is never audited


@dataclass(frozen=True, slots=True)
class Statement:
    """A relation between a question's two entities: from `head` to `tail`, or the other way if `reverse`."""

    label: str
    reverse: bool = False
    status: str = ASSERTED
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Draw:
    """How an audit question was drawn: with this chance, among the unasked ones of this many candidates."""

    chance: float
    population: int


@dataclass(frozen=True, slots=True)
class PairQuestion:
    """How are these two entities related, in either direction?"""

    sentence: Sentence
    head: Entity
    tail: Entity
    relation_types: tuple[str, ...]  # on offer: the answer says nothing about any other type
    statements: tuple[Statement, ...] = ()  # all that the schema allows; likeliest first, except in an audit
    audit: Draw | None = None

    @property
    def key(self) -> PairKey:
        return pair_key(self.sentence.key, self.head, self.tail)


@dataclass(frozen=True, slots=True)
class SentenceQuestion:
    """What are all the entities and relations of this sentence? The model's guess fills it in, except in an audit."""

    sentence: Sentence
    entity_types: tuple[str, ...]  # on offer, like `relation_types`
    relation_types: tuple[str, ...]
    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()
    audit: Draw | None = None
    judged: tuple[JudgedPair | JudgedStretch, ...] = ()  # where people have settled the relations already

    @property
    def key(self) -> tuple[str]:
        return (self.sentence.key,)


Question = PairQuestion | SentenceQuestion


@dataclass(frozen=True, slots=True)
class Answer:
    """One person's reply. With nothing but its question, it says "none": no relation, or an empty sentence.

    A later answer by the same annotator to the same question replaces the earlier one.
    """

    id: str
    question: Question
    annotator: str = ""
    skipped: bool = False  # teaches nothing, and is not asked again
    settles: bool = False  # overrides every earlier answer to the question, whoever gave it
    # To a pair question:
    statements: tuple[Statement, ...] = ()
    wrong_entities: tuple[Entity, ...] = ()  # the head, the tail or both; the pair itself stays unjudged
    # To a sentence question:
    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()
    complete: bool = True  # if not, what is listed is right and the rest is unknown


def pair_key(sentence: str, one: Entity, other: Entity) -> PairKey:
    """The same for both orders of a pair, and whatever the entities' types."""
    return (sentence, min(one.spans, other.spans), max(one.spans, other.spans))
