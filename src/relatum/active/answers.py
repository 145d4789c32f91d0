"""A log of answers: who is believed, and where annotators differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations

from relatum.active.known import mention_of, to_document
from relatum.active.questions import Answer, QuestionKey, SentenceQuestion
from relatum.document import Document


def standing(answers: Iterable[Answer]) -> list[Answer]:
    """One answer for each question, oldest first: the majority's, or the latest in a tie. Skips are left out."""
    answers = list(answers)
    chosen = {_believed(votes).id for votes in _votes(answers).values()}
    return [answer for answer in answers if answer.id in chosen]


def disagreements(answers: Iterable[Answer]) -> list[list[Answer]]:
    """For each question that annotators answered differently and nobody settled, their answers."""
    return [votes for votes in _votes(answers).values() if len(set(map(_claims, votes))) > 1]


def agreement(answers: Iterable[Answer]) -> dict[tuple[str, str], tuple[float, int]]:
    """For two annotators, the F1 of one against the other, and the number of questions that they share."""
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for votes in _votes(answer for answer in answers if not answer.settles).values():
        for one, other in combinations(sorted(votes, key=lambda answer: answer.annotator), 2):
            ours, theirs = _claims(one), _claims(other)
            counts[one.annotator, other.annotator].update(both=len(ours & theirs), all=len(ours) + len(theirs), asked=1)
    return {names: (2 * n["both"] / n["all"] if n["all"] else 1.0, n["asked"]) for names, n in counts.items()}


def by_sentence(answers: Iterable[Answer]) -> dict[str, list[Answer]]:
    groups = defaultdict(list)
    for answer in answers:
        groups[answer.question.sentence.key].append(answer)
    return groups


def to_documents(answers: Iterable[Answer]) -> list[Document]:
    """A document for each answered sentence, with the sentence's key as its id."""
    return [to_document(group) for group in by_sentence(standing(answers)).values()]


def _votes(answers: Iterable[Answer]) -> dict[QuestionKey, list[Answer]]:
    """Each annotator's last word on each question, oldest first."""
    latest: dict[QuestionKey, dict[str, Answer]] = defaultdict(dict)
    for answer in answers:
        if not answer.skipped:
            votes = latest[answer.question.key]
            if answer.settles:
                votes.clear()
            votes.pop(answer.annotator, None)
            votes[answer.annotator] = answer
    return {key: list(votes.values()) for key, votes in latest.items()}


def _believed(votes: list[Answer]) -> Answer:
    if len(votes) == 1:
        return votes[0]
    support = Counter(map(_claims, votes))
    return max(reversed(votes), key=lambda answer: support[_claims(answer)])


def _claims(answer: Answer) -> frozenset[tuple]:
    """What an answer asserts, in a form that two answers to one question can be compared by."""
    document = to_document([answer])
    ends = [mention_of(entity) for entity in document.entities or []]
    links = [(ends[r.head], r.label, ends[r.tail], r.status) for r in document.relations or []]
    mentions = ends if isinstance(answer.question, SentenceQuestion) else map(mention_of, answer.wrong_entities)
    return frozenset([*links, *mentions])
