"""Who was asked what: the answers, the questions that are out, and those that are owed."""

from collections import defaultdict
from dataclasses import replace

from relatum.active.answers import standing
from relatum.active.questions import Answer, PairQuestion, Question, QuestionKey
from relatum.active.repeats import lot

FIRST_AUDIT, AUDIT_EVERY = 100, 7  # earlier, there is no model worth measuring
LEAST_BETWEEN_AUDITS = 3

Closed = dict[str, list[QuestionKey]]


class Ledger:
    """Bookkeeping only, and not safe for several threads: the loop guards it."""

    def __init__(self, doubled_share: float) -> None:
        self.doubled_share = doubled_share
        self.answers: dict[str, Answer] = {}
        self.out: dict[QuestionKey, Question] = {}
        self.again: dict[QuestionKey, Question] = {}  # undone or given back; the last is asked first
        self._answered: dict[str, dict[QuestionKey, list[Answer]]] = defaultdict(dict)  # by sentence
        self._to_double: dict[QuestionKey, Answer] = {}
        self._audits: set[QuestionKey] = set()
        self._questions = 0
        self._since_audit = LEAST_BETWEEN_AUDITS

    def record(self, answer: Answer) -> None:
        self.undo(answer.id)
        key = answer.question.key
        self.answers[answer.id] = answer
        self.out.pop(key, None)
        self._answered[key[0]].setdefault(key, []).append(answer)
        self._questions += len(self._answered[key[0]][key]) == 1
        self._review(key)

    def undo(self, answer_id: str) -> Answer | None:
        if answer := self.answers.pop(answer_id, None):
            key = answer.question.key
            self._answered[key[0]][key].remove(answer)
            if not self._answered[key[0]][key]:
                self._questions -= 1
                del self._answered[key[0]][key]
                if not self._answered[key[0]]:
                    del self._answered[key[0]]
            self._review(key)
        return answer

    def hand_out(self, question: Question) -> None:
        self.out[question.key] = question
        self._since_audit = 0 if question.audit else self._since_audit + 1

    def has_answers(self, sentence: str) -> bool:
        return sentence in self._answered

    def answers_about(self, sentence: str) -> list[Answer]:
        if not self.has_answers(sentence):
            return []
        return [answer for answer in self.answers.values() if answer.question.sentence.key == sentence]

    def is_open(self, question: Question) -> bool:
        """Whether nobody has this question, has answered it, or has made it pointless."""
        key, earlier = question.key, self._answered.get(question.sentence.key, {})
        if key in self.out or key in earlier or (key[0],) in self.out or (key[0],) in earlier:
            return False
        if not isinstance(question, PairQuestion):
            return True
        wrong = {(e.spans, e.label) for answers in earlier.values() for a in answers for e in a.wrong_entities}
        return not wrong & {(entity.spans, entity.label) for entity in (question.head, question.tail)}

    def closed(self) -> Closed:
        """By sentence, the questions that are answered or out."""
        closed = {sentence: list(keys) for sentence, keys in self._answered.items()}
        for key in self.out:
            closed.setdefault(key[0], []).append(key)
        return closed

    def is_audit_due(self) -> bool:
        audits = len(self._audits) + sum(question.audit is not None for question in self.out.values())
        asked = self._questions + len(self.out)
        return asked >= FIRST_AUDIT + AUDIT_EVERY * audits and self._since_audit >= LEAST_BETWEEN_AUDITS

    def second_opinion(self, annotator: str) -> Question | None:
        """A question that somebody else answered and that is doubled on purpose."""
        waiting = (a.question for k, a in self._to_double.items() if a.annotator != annotator and k not in self.out)
        return next(waiting, None)

    def _review(self, key: QuestionKey) -> None:
        answers = self._answered.get(key[0], {}).get(key, [])
        (self._audits.add if any(answer.question.audit for answer in answers) else self._audits.discard)(key)
        self._to_double.pop(key, None)
        is_alone = len({answer.annotator for answer in answers}) == 1
        if (
            is_alone
            and not (answers[-1].skipped or answers[-1].settles)
            and lot(repr(key), "double") < self.doubled_share
        ):
            self._to_double[key] = answers[-1]


def split_audits(answers: list[Answer]) -> tuple[list[Answer], list[Answer]]:
    """The standing answers to train on, and the audits. An audit stays one when its answer is edited."""
    draws = {answer.question.key: answer.question.audit for answer in answers if answer.question.audit}
    training, audits = [], []
    for answer in standing(answers):
        if draw := draws.get(answer.question.key):
            audits.append(replace(answer, question=replace(answer.question, audit=draw)))
        else:
            training.append(answer)
    return training, audits
