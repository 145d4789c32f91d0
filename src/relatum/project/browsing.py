"""Finding sentences to label, and looking back over answers."""

from dataclasses import dataclass, replace
from typing import Literal

from relatum.active.answers import agreement, disagreements
from relatum.active.questions import Answer, SentenceQuestion
from relatum.document import Document, Span
from relatum.errors import InputError
from relatum.project.answer_log import not_undone
from relatum.project.cards import Card, to_card
from relatum.project.documents import Passage, parse_key
from relatum.project.project import Project
from relatum.project.records import Reply
from relatum.project.workbench import Workbench

RESULTS = 30
CANDIDATES = 80  # sentences with the example's words, which join the pool before likeness is measured
SURROUNDINGS = 20_000  # characters of an article on each side of its sentence
Listing = Literal["latest", "doubted", "disputed"]


@dataclass(frozen=True)
class Hit:
    document: int
    name: str
    sentence: Span
    text: str
    answered: bool


@dataclass(frozen=True)
class Article:
    name: str
    title: str | None
    before: str
    after: str
    shortened: bool


@dataclass(frozen=True)
class Reviewed:
    card: Card
    again: Card  # the same question with today's types, for changing the answer
    reply: Reply
    annotator: str
    at: str
    probability: float | None = None  # the model's, for the answer that was given


@dataclass(frozen=True)
class Review:
    groups: list[list[Reviewed]]  # each holds the answers to one question
    total: int
    agreement: list[tuple[str, str, float, int]]  # two annotators, their F1, and the questions that they share


def search(bench: Workbench, query: str, by: Literal["words", "likeness"]) -> list[Hit]:
    documents = bench.project.documents
    if by == "words":
        found = {passage.text: passage for passage in documents.passages(documents.search(query, 4 * RESULTS))[::-1]}
        passages = list(found.values())[::-1][:RESULTS]
    else:
        learning, pool = bench.ready()
        learning.loop.add(map(pool.sentence, documents.passages(documents.search(query, CANDIDATES, any_word=True))))
        passages = [Passage(*parse_key(s.key), s.text) for s in learning.loop.similar(query, RESULTS)]
    sources = documents.get(passage.document for passage in passages)
    answered = set(bench.learning.answered.copy().values()) if bench.learning else set()
    return [
        Hit(p.document, sources[p.document].id or "", p.span, p.text, p.key in answered)
        for p in passages
        if p.document in sources
    ]


def cards_about(bench: Workbench, document: int, span: Span, whole: bool) -> list[Card]:
    """The question on the whole sentence, or else those on its unanswered pairs, the likeliest first."""
    learning, pool = bench.ready()
    sentence = pool.sentence(Passage(document, span, _document(bench.project, document, span).text[slice(*span)]))
    if whole:
        return [to_card(learning.loop.question_about(sentence), learning.types)]
    return [to_card(question, learning.types) for question in learning.loop.questions_in(sentence)]


def article(project: Project, document: int, span: Span) -> Article:
    """What stands around a sentence."""
    source = _document(project, document, span)
    before, after = source.text[: span[0]], source.text[span[1] :]
    title, shortened = source.meta.get("title"), max(len(before), len(after)) > SURROUNDINGS
    return Article(source.id or "", title and str(title), before[-SURROUNDINGS:], after[:SURROUNDINGS], shortened)


def review(bench: Workbench, which: Listing, offset: int = 0, containing: str = "") -> Review:
    project = bench.project
    types, entries = project.types(), project.log.entries()
    answers = project.as_answers(entries, types)
    stored = {reply.token: (entry, reply) for entry, reply in not_undone(entries)}
    probabilities: dict[str, float] = {}
    if which == "disputed":
        groups = disagreements(answers)
    elif which == "doubted":
        doubted = bench.learnt().loop.doubted(RESULTS) if answers else []
        probabilities = {answer.id: probability for answer, probability in doubted}
        by_token = {answer.id: answer for answer in answers}
        groups = [[by_token[token]] for token in probabilities if token in by_token]
    else:
        groups = [[answer] for answer in _not_replaced(answers)]
    wanted = containing.strip().casefold()
    groups = [group for group in groups if wanted in group[0].question.sentence.text.casefold()]

    def shown(answer: Answer) -> Reviewed:
        entry, reply = stored[answer.id]
        card = to_card(replace(answer.question, audit=None), types).model_copy(update={"asked": reply.asked})
        question = replace(answer.question, relation_types=tuple(types.schema.relation_names))
        if isinstance(question, SentenceQuestion):
            question = replace(question, entity_types=tuple(types.schema.entity_names))
        return Reviewed(card, to_card(question, types), reply, entry.annotator, entry.at, probabilities.get(answer.id))

    pairs = [(*names, f1, shared) for names, (f1, shared) in agreement(answers).items()]
    return Review([list(map(shown, group)) for group in groups[offset : offset + RESULTS]], len(groups), pairs)


def _not_replaced(answers: list[Answer]) -> list[Answer]:
    """The latest first."""
    kept, seen, settled = [], set(), set()
    for answer in reversed(answers):
        key = answer.question.key
        if key not in settled and (key, answer.annotator) not in seen:
            kept.append(answer)
        seen.add((key, answer.annotator))
        if answer.settles:
            settled.add(key)
    return kept


def _document(project: Project, number: int, span: Span) -> Document:
    document = project.documents.get([number]).get(number)
    if document is None or not 0 <= span[0] < span[1] <= len(document.text):
        raise InputError("This sentence is no longer in the project. Reload the page.")
    return document
