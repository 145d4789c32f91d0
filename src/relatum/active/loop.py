"""The question loop. Any thread may call any method.

Asking and answering take a short lock and compute nothing. Methods marked *slow* belong on a worker
thread, and questions go on being handed out while they run.
"""

import threading
from collections.abc import Iterable, MutableMapping, Sequence
from dataclasses import dataclass

import numpy as np

from relatum.active import choice
from relatum.active.answers import standing
from relatum.active.audits import audit_report
from relatum.active.choice import Fitted, Takeover
from relatum.active.cues import cue_words, meaning
from relatum.active.entries import Entry, Preparer
from relatum.active.known import in_context, to_document
from relatum.active.learner import Learner
from relatum.active.ledger import Ledger, split_audits
from relatum.active.lessons import fold_of
from relatum.active.plan import Plan, without_suggestions
from relatum.active.pool import Pool
from relatum.active.questions import Answer, PairQuestion, Question, Sentence, SentenceQuestion
from relatum.active.ranking import entity_counts
from relatum.active.repeats import Repeats
from relatum.active.reports import Contest, Report
from relatum.active.review import doubted_answers, filled_in, pair_questions
from relatum.active.strategies import strategy_name
from relatum.document import Document
from relatum.errors import InputError
from relatum.models.base import Model, TrainOptions
from relatum.models.quick.encoder import open_encoder
from relatum.models.quick.pairs import PairReader
from relatum.models.recent import Recent
from relatum.models.systems import fit_model
from relatum.schema import Schema
from relatum.text.words import WORD

FEWEST_FOR_JOINT = 40  # relations and tagged entities among the answers
SECOND_OPINION_SHARE = 0.5  # at most, so that a newcomer is not given old questions only


@dataclass(frozen=True)
class LoopOptions:
    strategy: str = "default"
    seed: int = 0
    doubled_share: float = 0.0  # of the questions, which a second annotator also gets
    encoder: str | None = None
    whole_sentences: bool = False  # ask for nothing else
    system: TrainOptions | None = None  # a learner in the quick one's place, trained from scratch at each refit


class Loop:
    """It holds for one schema and one set of `labelled` documents. To resume, record the earlier answers.

    The `starter` finds entities and suggests relations for the types whose names it shares with the schema.
    The `cache` keeps features by sentence key, and the `memo` shares those of predicted text between loops.
    """

    def __init__(
        self,
        schema: Schema,
        options: LoopOptions | None = None,
        *,
        starter: Model | None = None,
        labelled: Sequence[Document] = (),
        cache: MutableMapping[str, bytes] | None = None,
        memo: Recent | None = None,
    ) -> None:
        self.schema, self.options, self._labelled = schema, options or LoopOptions(), labelled
        self._strategy = strategy_name(self.options.strategy)
        self._rng, learner_rng = np.random.default_rng(self.options.seed).spawn(2)
        self._preparer = Preparer(PairReader(open_encoder(self.options.encoder), schema, memo), starter, cache)
        self._learner = Learner(self._preparer, labelled, learner_rng)
        self._ledger, self._repeats = Ledger(self.options.doubled_share), Repeats()
        self._pool = Pool()
        self._plan: Plan | None = None
        self._fitted: Fitted | None = None
        self._takeover: Takeover | None = None
        self._other: Model | None = None
        self._lock, self._refitting = threading.Lock(), threading.Lock()

    def __len__(self) -> int:
        return len(self._pool)

    def add(self, sentences: Iterable[Sentence]) -> None:
        """*Slow.* Take sentences into the pool, except repeats. They are asked after the next refit."""
        for sentence in sentences:
            with self._lock:
                if (
                    sentence.key in self._pool
                    or self._repeats.repeats_another(sentence)
                    or not WORD.search(sentence.text)
                ):
                    continue
                self._pool.waiting[sentence.key] = sentence
                self._repeats.add(sentence)
            self._admit(sentence)

    def remove(self, keys: Iterable[str]) -> None:
        """Take sentences out of the pool. Their answers stay."""
        with self._lock:
            for key in keys:
                if (sentence := self._pool.pop(key)) and not self._ledger.has_answers(key):
                    self._repeats.remove(sentence)

    def spent(self, count: int) -> list[str]:
        """The keys of the pool's sentences that are least worth keeping, except those with a question out."""
        with self._lock:
            plan, keys = self._plan, dict.fromkeys([*self._pool.entries, *self._pool.waiting])
            for key in self._ledger.out:
                keys.pop(key[0], None)
        ranked = [plan.pairs.entries[n].sentence.key for n in np.argsort(plan.worth)] if plan else []
        return [key for key in dict.fromkeys([*ranked, *keys]) if key in keys][:count]

    def ask(self, annotator: str = "") -> Question | None:
        """A question that nobody else has, kept until it is answered or released; `None` if there is none left."""
        with self._lock:
            question = self._owed()
            if not question and (second := self._ledger.second_opinion(annotator)):
                if self._rng.random() >= SECOND_OPINION_SHARE:
                    question = self._planned()
                question = question or without_suggestions(second, self._preparer.links)
            if question := question or self._planned():
                self._ledger.hand_out(question)
            return question

    def release(self, question: Question) -> None:
        """Give back a question that will not be answered."""
        with self._lock:
            if out := self._ledger.out.pop(question.key, None):
                self._ledger.again[out.key] = out

    def record(self, answer: Answer) -> None:
        """Take an answer, whether or not its question came from `ask`. It is learnt at the next refit."""
        with self._lock:
            self._ledger.record(answer)
            self._repeats.add(answer.question.sentence)

    def undo(self, answer_id: str) -> None:
        """Forget an answer. Its question is the next one asked, if its sentence is still in the pool."""
        with self._lock:
            if answer := self._ledger.undo(answer_id):
                question, links = answer.question, self._preparer.links
                if question.sentence.key in self._pool:
                    is_bare = isinstance(question, PairQuestion) and not question.statements
                    self._ledger.again[question.key] = without_suggestions(question, links) if is_bare else question
                elif not self._ledger.has_answers(question.sentence.key):
                    self._repeats.remove(question.sentence)

    def refit(self) -> None:
        """*Slow.* Learn from the answers so far, and rank the pool."""
        with self._refitting:
            spent = self.spent(len(self))
            with self._lock:
                due = self._pool.make_room(spent)
            for sentence in due:
                self._admit(sentence)
            with self._lock:
                answers, closed = list(self._ledger.answers.values()), self._ledger.closed()
                pool = dict(self._pool.entries)
            fitted = self._learner.fit(split_audits(answers)[0], pool, closed)
            if (system := self.options.system) and fitted.positives.any():
                self._other = fit_model([lesson.document for lesson in fitted.lessons], self.schema, system)
            entries, whole = list(pool.values()), self.options.whole_sentences
            plan = self._learner.plan(fitted, entries, closed, self._strategy, whole, self._other)
            with self._lock:
                for key, entry in pool.items():
                    if self._pool.entries.get(key, entry) is not entry:
                        self._pool.put(entry)
                self._fitted, self._plan = fitted, plan

    def model(self) -> Model:
        """The model that `report` describes, as of the last refit."""
        return self._other or choice.best_model(self._fit(), self._takeover)

    def finds_entities(self) -> bool:
        """Whether `model` can read raw text."""
        return any(any(member.finds) for member in choice.cast(self._fit(), self._takeover))

    def report(self) -> Report:
        """*Slow.* How good the model is, and whether more answers would help."""
        fitted = self._fit()
        with self._lock:
            answers, plan = list(self._ledger.answers.values()), self._plan
        is_exhausted = bool(plan and plan.pairs.entries and not plan.worth.any())
        return audit_report(fitted, self._takeover, *split_audits(answers), self._preparer, is_exhausted)

    def training_documents(self) -> list[Document]:
        """*Slow.* All that may be trained on, as of the last refit: the labelled documents and the answers."""
        lessons = self._fit().lessons[len(self._learner.lessons.imported) :]
        return [*self._labelled, *(lesson.document for lesson in lessons)]

    def joint_documents(self) -> list[Document]:
        """*Slow.* The training documents without the held-out ones. Empty while they hold too few examples."""
        documents = [document for document in self.training_documents() if fold_of(document.text)]
        mentions, _ = entity_counts(self._fit().lessons, self._preparer.links)
        examples = sum(len(document.relations or []) for document in documents) + mentions.sum()
        return documents if examples >= FEWEST_FOR_JOINT else []

    def challenge(self, joint: Model) -> Contest:
        """*Slow.* Let a model trained on `joint_documents` take over where it does better on the held-out answers."""
        self._takeover = takeover = choice.challenge(self._fit(), joint)
        return takeover.contest

    def cue_words(self) -> dict[str, list[str]]:
        """For each relation, words to search the archive for. The relations with the fewest examples come first."""
        return cue_words(self.schema, [lesson.document for lesson in self._fitted.lessons] if self._fitted else [])

    def question_about(self, sentence: Sentence) -> SentenceQuestion:
        """*Slow.* A whole sentence to correct, filled in by the earlier answers and the model."""
        entry, known = self._read(sentence)
        return filled_in(self._fit(), entry, known and in_context(known, entry.entities))

    def questions_in(self, sentence: Sentence) -> list[PairQuestion]:
        """*Slow.* A sentence's pairs that nobody has answered, the likeliest to be related first."""
        questions = pair_questions(self._fit(), self._read(sentence)[0])
        with self._lock:
            return [q for q in questions if q.key in self._ledger.out or self._ledger.is_open(q)]

    def similar(self, text: str, count: int) -> list[Sentence]:
        """*Slow.* The pool's sentences that are nearest in meaning to the text."""
        with self._lock:
            entries = list(self._pool.entries.values())
        wanted = meaning(self._preparer.reader, text)
        return [entry.sentence for entry in sorted(entries, key=lambda entry: -entry.meaning @ wanted)[:count]]

    def doubted(self, count: int) -> list[tuple[Answer, float]]:
        """*Slow.* The answers about pairs that the other answers speak most against, each with its probability."""
        with self._lock:
            answers = list(self._ledger.answers.values())
        return doubted_answers(self._fit(), split_audits(answers)[0])[:count]

    def _admit(self, sentence: Sentence) -> None:
        """Compute a waiting sentence's features, if there is room for them."""
        with self._lock:
            if self._pool.is_full:
                return
            known = self._known(sentence.key, audits=False)
        entry = self._preparer.prepare(sentence, self._learner.tagger, known)
        with self._lock:
            if sentence.key in self._pool:
                self._pool.put(entry)

    def _fit(self) -> Fitted:
        if not self._fitted:
            self.refit()
        assert self._fitted
        return self._fitted

    def _known(self, key: str, audits: bool) -> Document | None:
        answers = self._ledger.answers_about(key)
        answers = standing(answers) if audits else split_audits(answers)[0]
        return to_document(answers, self.schema) if answers else None

    def _read(self, sentence: Sentence) -> tuple[Entry, Document | None]:
        if not WORD.search(sentence.text):
            raise InputError(f"The sentence {sentence.text!r} has no word to label. Choose another.")
        with self._lock:
            known = self._known(sentence.key, audits=True)
        return self._preparer.read(sentence, self._fit().tagger, known), known

    def _is_open(self, question: Question) -> bool:
        return question.sentence.key in self._pool and self._ledger.is_open(question)

    def _owed(self) -> Question | None:
        while self._ledger.again:
            if self._is_open(question := self._ledger.again.popitem()[1]):
                return question
        return None

    def _planned(self) -> Question | None:
        if not self._plan:
            return None
        audit = self._plan.next_audit(self._is_open, self._rng) if self._ledger.is_audit_due() else None
        return audit or self._plan.next_question(self._is_open, self._rng)
