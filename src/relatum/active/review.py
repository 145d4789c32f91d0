"""Looking at one sentence on request, and back at the answers."""

from dataclasses import replace

import numpy as np

from relatum.active.choice import Fitted, mixed
from relatum.active.entries import Entry
from relatum.active.plan import pair_question, sentence_question
from relatum.active.questions import Answer, PairQuestion, SentenceQuestion
from relatum.active.ranking import with_starter
from relatum.document import Document, JudgedMention, JudgedPair, JudgedStretch, on_offer
from relatum.scoring.items import Coverage


def entry_scores(fitted: Fitted, entry: Entry) -> np.ndarray:
    head, rows = fitted.quick.pairs, len(entry.ends)
    scores = head.score(entry.features) if head and rows else np.zeros((rows, fitted.quick.links.outputs), np.float32)
    return with_starter(fitted, scores, entry.starter_scores)


def filled_in(fitted: Fitted, entry: Entry, known: Document | None) -> SentenceQuestion:
    """The sentence with what is known of it, and the model's guesses for the rest."""
    question = sentence_question(entry, entry_scores(fitted, entry), fitted.quick.links)
    if not known:
        return question
    judged, spans = Coverage(known), [entity.spans for entity in entry.entities]
    guesses = (r for r in question.relations if not judged.has_relation(r.label, spans[r.head], spans[r.tail], True))
    settled = tuple(
        JudgedPair(j.head, j.tail, types) if isinstance(j, JudgedPair) else JudgedStretch(j.span, (), types)
        for j in known.judgements()
        if not isinstance(j, JudgedMention)
        and (types := tuple(name for name in question.relation_types if on_offer(name, j.relation_types)))
    )
    return replace(question, relations=(*(known.relations or []), *guesses), judged=settled)


def pair_questions(fitted: Fitted, entry: Entry) -> list[PairQuestion]:
    links, scores = fitted.quick.links, entry_scores(fitted, entry)
    related = links.probabilities(scores, entry.allowed).sum(1)
    return [pair_question(entry, row, scores[row], links) for row in np.argsort(-related, kind="stable")]


def doubted_answers(fitted: Fitted, answers: list[Answer]) -> list[tuple[Answer, float]]:
    """The answers that a learner fitted without their sentences finds less likely than not, the least likely first."""
    examples, by_key = fitted.examples, {answer.question.key: answer for answer in answers}
    if not examples.sources:
        return []
    unseen = fitted.all_unseen
    probabilities = mixed(examples.column("starter_scores"), unseen, fitted.starter_shares)
    given, offered = (part[:, : unseen.shape[1]] for part in (examples.targets.values, examples.targets.known))
    agreed = np.where(given.any(1), (probabilities * given).sum(1), 1 - (probabilities * offered).sum(1)).clip(0, 1)
    doubted = []
    for number in np.argsort(agreed, kind="stable")[: (agreed < 0.5).sum()]:
        lesson, row = examples.sources[number]
        if answer := by_key.get(lesson.entry.key(row)):
            doubted.append((answer, round(float(agreed[number]), 3)))
    return doubted
