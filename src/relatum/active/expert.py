"""Gold labels in the expert's place. It may do only what the page lets a person do with one key."""

from collections.abc import Sequence

import numpy as np

from relatum.active.entries import is_for_audits
from relatum.active.known import mention_of
from relatum.active.questions import Answer, PairQuestion, Question, Sentence, SentenceQuestion, Statement
from relatum.document import Document, JudgedStretch, on_offer
from relatum.schema import Schema
from relatum.scoring.items import Coverage
from relatum.text.words import split_words

# Assumed, not measured: the seconds that a person takes.
PAIR_SECONDS, WORD_SECONDS, EDIT_SECONDS = 5.0, 0.4, 4.0


class Expert:
    """With `raw`, the loop gets the text alone; otherwise it also gets the gold entities."""

    def __init__(self, sentences: Sequence[Document], schema: Schema, raw: bool) -> None:
        self.schema, self.raw = schema, raw
        self.gold = {str(number): document for number, document in enumerate(sentences)}
        self.sentences = [
            Sentence(key, d.text, None if raw else tuple(d.entities or ())) for key, d in self.gold.items()
        ]

    def first_examples(self, rng: np.random.Generator) -> list[Answer]:
        """One example of each relation, as a person would bring along. From raw text, each is a whole sentence."""
        answers: list[Answer] = []
        covered: set[str] = set()
        names = tuple(self.schema.relation_names)
        shuffled = [self.sentences[number] for number in rng.permutation(len(self.sentences))]
        for sentence in sorted(shuffled, key=is_for_audits):
            gold = self.gold[sentence.key]
            for relation in gold.relations or []:
                if relation.label in covered or relation.head == relation.tail:
                    continue
                head, tail = ((gold.entities or [])[end] for end in (relation.head, relation.tail))
                question: Question = PairQuestion(sentence, head, tail, names)
                if self.raw:
                    question = SentenceQuestion(sentence, tuple(self.schema.entity_names), names)
                if all(answer.question.key != question.key for answer in answers):
                    answers.append(self.answer(question, str(len(answers)), relation.label))
                    covered.update([relation.label], (r.label for r in answers[-1].relations))
        return answers

    def answer(self, question: Question, answer_id: str, preferred: str = "") -> Answer:
        gold = self.gold[question.sentence.key]
        entities, relations = gold.entities or [], gold.relations or []
        if isinstance(question, SentenceQuestion):
            is_complete = any(
                all(on_offer(name, judged.entity_types) for name in question.entity_types)
                and all(on_offer(name, judged.relation_types) for name in question.relation_types)
                for judged in gold.judgements()
                if isinstance(judged, JudgedStretch) and judged.span == (0, len(gold.text))
            )
            return Answer(
                answer_id, question, entities=tuple(entities), relations=tuple(relations), complete=is_complete
            )
        head, tail, judged = mention_of(question.head), mention_of(question.tail), Coverage(gold)
        mentions = [mention_of(entity) for entity in entities]
        if wrong := tuple(entity for entity in (question.head, question.tail) if mention_of(entity) not in mentions):
            return Answer(answer_id, question, wrong_entities=wrong)
        stated = [
            Statement(r.label, mentions[r.head] != head, r.status)
            for r in relations
            if {mentions[r.head], mentions[r.tail]} == {head, tail}
        ]
        is_known = stated or any(judged.has_relation(n, head[0], tail[0], True) for n in question.relation_types)
        # One key gives one relation, also where the corpus has several for the pair.
        first = sorted(stated, key=lambda statement: statement.label != preferred)[:1]
        return Answer(answer_id, question, skipped=not is_known, statements=tuple(first))


def seconds(answer: Answer) -> float:
    """A pair is read and answered. A sentence is read, and each wrong or missing item in it is edited."""
    question = answer.question
    if isinstance(question, PairQuestion):
        return PAIR_SECONDS
    shown, wanted = (
        {
            *map(mention_of, side.entities),
            *((r.label, side.entities[r.head].spans, side.entities[r.tail].spans) for r in side.relations),
        }
        for side in (question, answer)
    )
    return WORD_SECONDS * len(split_words(question.sentence.text)) + EDIT_SECONDS * len(shown ^ wanted)
