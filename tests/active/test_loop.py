import threading
from dataclasses import replace
from itertools import count, cycle, islice

import numpy as np
import pytest
from helpers import facts, marked

from relatum.active.advice import SETTLED, entity_steadiness
from relatum.active.expert import Expert
from relatum.active.loop import Loop, LoopOptions
from relatum.active.questions import Answer, PairQuestion, Sentence, SentenceQuestion, Statement
from relatum.active.ranking import PoolPairs
from relatum.active.similarities import Similarities
from relatum.errors import ModelError
from relatum.models.base import TrainOptions
from relatum.models.joint.inference import Runner
from relatum.models.quick.blend import Blend
from relatum.models.quick.encoder import Encoder
from relatum.models.quick.ridge import similarity
from relatum.models.systems import fit_model
from relatum.schema import EntityType, RelationType, Schema

SCHEMA = Schema(
    (EntityType("PER"), EntityType("ORG"), EntityType("LOC")),
    (
        RelationType("dirige", "A person heads a firm.", ("PER",), ("ORG",)),
        RelationType("founded", "A person founded a firm.", ("PER",), ("ORG",)),
        RelationType("lives_in", "A person lives in a place.", ("PER",), ("LOC",)),
    ),
)
TEMPLATES = [
    ("{person} dirige {firm}.", [(0, "dirige", 1)]),
    ("{firm} was founded by {person} in {place}.", [(1, "founded", 0)]),
    ("{person} vive en {place}.", [(0, "lives_in", 1)]),
    ("{person} a visité {firm} à {place}.", []),
]
PEOPLE = ["Claire Morel", "Maëlle Torvic", "Orla Fenwyck", "Iria Valdomar", "Noa Belcastre", "Paul Renard", "Inés Roca"]
FIRMS = [
    "Aquitel",
    "Brelanor",
    "Dravix",
    "Quenzia",
    "Solmar",
    "Orvanel",
    "Kervaz",
    "Tessel",
    "Ondara",
    "Velmont",
    "Irus",
]
PLACES = ["Rennes", "Lima", "Tormaleda", "Bristol", "Vigo", "Nantes", "Leeds", "Teruel", "Brest"]
IDS = map(str, count())
LIST = marked(", ".join(["[Ana|PER], [Irus|ORG]"] * 30))  # about 400 pairs, where corpus(200) has 300


def corpus(size, templates=TEMPLATES):
    slots = islice(zip(*map(cycle, [templates, PEOPLE, FIRMS, PLACES]), strict=False), size)
    return [
        marked(text.format(person=f"[{person}|PER]", firm=f"[{firm}|ORG]", place=f"[{place}|LOC]"), relations)
        for (text, relations), person, firm, place in slots
    ]


@pytest.fixture(scope="module")
def start(small_encoder):
    def start(documents, raw=False, schema=SCHEMA, earlier=(), options=None, **fields):
        expert = Expert(documents, schema, raw)
        loop = Loop(schema, LoopOptions(encoder=str(small_encoder), **options or {}), **fields)
        for answer in earlier:
            loop.record(answer)
        loop.add(expert.sentences)
        loop.refit()
        return loop, expert

    return start


def answer_some(loop, expert, total, every=10):
    answers = []
    while len(answers) < total and (question := loop.ask()):
        answers.append(expert.answer(question, next(IDS)))
        loop.record(answers[-1])
        if len(answers) % every == 0:
            loop.refit()
    loop.refit()
    return answers


@pytest.fixture(scope="module")
def taught(start):
    loop, expert = start(corpus(500))
    return loop, expert, answer_some(loop, expert, 360, every=30)


@pytest.mark.parametrize(
    "strategy", ["default", "random", "least-likely", "mixture", "cluster-based", "representative"]
)
def test_nothing_returns_after_a_restart_and_every_sentence_is_reached(start, strategy):
    cache, options = {}, {"strategy": strategy}
    loop, expert = start(corpus(40), options=options, cache=cache)
    answers = answer_some(loop, expert, 20)
    loop, _ = start(corpus(40), options=options, cache=cache, earlier=answers)
    answers += answer_some(loop, expert, 1000, every=15)
    questions = [answer.question for answer in answers]
    assert len({question.key for question in questions}) == len(questions) == 60  # no firm is paired with a place
    assert {question.sentence for question in questions} == set(expert.sentences)
    assert loop.ask() is None and loop.report().advice.verdict == "exhausted"


def test_questions_go_on_while_a_refit_is_blocked(start, monkeypatch):
    loop, expert = start(corpus(40))
    entered, released = threading.Event(), threading.Event()
    fit = loop._learner.fit
    monkeypatch.setattr(loop._learner, "fit", lambda *given: entered.set() or released.wait() and fit(*given))
    (worker := threading.Thread(target=loop.refit)).start()
    entered.wait()
    asked = {question.key for _ in range(30) if not loop.record(expert.answer(question := loop.ask(), next(IDS)))}
    released.set()
    worker.join()
    assert len(asked) == 30 and len(asked | {question.key for question in iter(loop.ask, None)}) == 60


def test_sentences_beyond_the_bound_on_pairs_wait_their_turn(start, monkeypatch):
    monkeypatch.setattr("relatum.active.pool.MOST_PAIRS", 20)
    loop, expert = start(corpus(40))
    assert len(loop) == 40 and len(loop.similar("Lima", 40)) < 20
    answers = answer_some(loop, expert, 1000, every=1)
    assert len({answer.question.sentence for answer in answers}) > 30 and len(loop.spent(40)) == 40


def test_an_undone_answer_is_unlearnt_and_asked_next(start):
    loop, _ = start(corpus(8))
    question = loop.ask()
    loop.record(Answer("1", question, statements=question.statements[:1]))
    loop.refit()
    assert loop.report().overall.examples == 1
    loop.undo("1")
    loop.refit()
    assert loop.ask() == question
    with pytest.raises(ModelError, match="no model yet"):
        loop.model()


def test_a_removed_sentence_and_a_wrong_entity_are_not_asked_again(start):
    loop, expert = start(corpus(2, TEMPLATES[3:]))
    question = loop.ask()
    person = question.head if question.head.label == "PER" else question.tail
    loop.record(Answer("1", question, wrong_entities=(person,)))
    loop.remove(sentence.key for sentence in expert.sentences if sentence != question.sentence)
    assert loop.ask() is None


def test_only_the_doubled_share_goes_to_a_second_annotator(start):
    loop, expert = start(corpus(40), options={"doubled_share": 0.3})
    first = answer_some(loop, expert, 1000)
    second = [question.key for question in iter(lambda: loop.ask("bo"), None)]
    assert len(first) == 60 and 8 <= len(second) == len(set(second)) <= 28


def test_before_any_answer_the_schemas_words_lead_to_a_rare_relation(start):
    rare = ("{person} was sacked by {firm}.", [(0, "dismissed", 1)])
    kind = RelationType("dismissed", "", ("PER",), ("ORG",), examples=("She was sacked by the firm.",))
    loop, expert = start(corpus(200, TEMPLATES[::3]) + corpus(2, [rare]), schema=replace(SCHEMA, relations=(kind,)))
    assert any("sacked" in loop.ask().sentence.text for _ in range(5))
    assert "sacked" in loop.cue_words()["dismissed"]


def test_the_model_learns_and_the_audits_measure_it(taught):
    loop, _, answers = taught
    audits = [answer.question for answer in answers if answer.question.audit]
    assert 20 <= len(audits) <= 0.15 * len(answers)
    assert all(statement.score is None for question in audits for statement in question.statements)
    assert not {question.sentence.text for question in audits} & {d.text for d in loop.training_documents()}
    report = loop.report()
    assert report.overall.precision.low < report.overall.precision.value == 1 and not report.whole_sentences
    assert report.advice.verdict == "levelling-off" and report.curve[-1] == (report.answers, 1)
    new = marked("[Ardor|ORG] was founded by [Tom Ashby|PER] in [York|LOC].")
    assert facts(loop.model().extract(new, keep_entities=True)) == [("Tom Ashby", "founded", "Ardor")]


def test_a_list_of_names_does_not_take_every_audit(start, monkeypatch):
    monkeypatch.setattr("relatum.active.entries.AUDITED_SHARE", 1)
    monkeypatch.setattr("relatum.active.ledger.FIRST_AUDIT", -10_000)
    monkeypatch.setattr("relatum.active.ledger.LEAST_BETWEEN_AUDITS", 0)
    loop, _ = start([LIST, *corpus(200)])
    audits = [loop.ask() for _ in range(60)]
    assert all(question.audit for question in audits)
    assert 0 < sum(question.sentence.text == LIST.text for question in audits) < 15


def test_among_equally_doubtful_pairs_those_of_a_list_are_asked_last(start, monkeypatch):
    monkeypatch.setattr("relatum.active.ranking.doubts", lambda table: np.ones(len(table)))
    loop, _ = start([LIST, *corpus(200)], labelled=corpus(260)[200:])
    assert sum(loop.ask().sentence.text == LIST.text for _ in range(60)) < 5


def test_a_few_answers_are_too_few_to_tell(start):
    loop, expert = start(corpus(40))
    answer_some(loop, expert, 20)
    report = loop.report()
    assert (report.overall.precision, report.overall.recall, report.advice.verdict) == (None, None, "too-few")


def test_a_slip_is_the_most_doubted_answer(start, taught):
    answers = [answer for answer in taught[2] if not answer.question.audit][:80]
    slip = replace(next(answer for answer in answers if answer.statements), id="slip", statements=())
    loop, _ = start([], earlier=[*answers, slip])
    assert [answer for answer, _ in loop.doubted(1)] == [slip]


def test_searching_and_correcting_use_the_model_and_the_answers(taught):
    loop, _, _ = taught
    assert "vive en" in loop.similar("Ana vive en Madrid.", 1)[0].text
    gold = marked("[Ardor|ORG] was founded by [Tom Ashby|PER] in [York|LOC].")
    sentence = Sentence("new", gold.text, tuple(gold.entities))
    likeliest, _ = loop.questions_in(sentence)
    assert (likeliest.head.text, likeliest.statements[0].label, likeliest.statements[0].reverse) == (
        "Tom Ashby",
        "founded",
        False,
    )
    loop.record(Answer("edit", likeliest, statements=(Statement("dirige"),)))
    assert [relation.label for relation in loop.question_about(sentence).relations] == ["dirige"]
    loop.undo("edit")


def test_another_model_takes_over_only_if_it_does_better_on_held_out_answers(start, taught, small_encoder):
    options = TrainOptions("quick", encoder=str(small_encoder))
    gold = taught[1].gold
    answers = [answer for answer in taught[2] if not answer.question.audit]
    loop, _ = start([], earlier=answers)
    trained_on = {document.id for document in loop.joint_documents()}
    assert 0.7 < len(trained_on) / len(loop.training_documents()) < 0.95
    poor = fit_model(
        corpus(4, [("{person} vive en {place}.", []), (TEMPLATES[3][0], [(0, "dirige", 1)])]), SCHEMA, options
    )
    assert not loop.challenge(poor).joint_wins and set(loop.report().learners.values()) == {"quick"}

    # With no example of `dirige` outside the held-out answers, the quick learner misses it there.
    kept = [a for a in answers if a.question.sentence.key not in trained_on or "dirige" not in a.question.sentence.text]
    loop, _ = start([], earlier=kept)
    contest = loop.challenge(fit_model(list(gold.values())[:40], SCHEMA, options))
    assert contest.joint_wins and contest.with_joint > contest.without_joint
    assert "joint" in loop.report().learners["dirige"]


def test_unknown_entity_types_are_learnt_from_whole_sentences_first(start):
    loop, expert = start(corpus(120), raw=True)
    first = answer_some(loop, expert, 10, every=5)
    assert all(isinstance(answer.question, SentenceQuestion) for answer in first)
    assert not first[0].question.entities
    suggested = loop.ask()
    assert [e.text for e in suggested.entities] == [e.text for e in expert.gold[suggested.sentence.key].entities]
    later = answer_some(loop, expert, 50)
    assert sum(isinstance(answer.question, PairQuestion) for answer in later[-20:]) >= 10
    assert facts(loop.model().extract("Noa Belcastre dirige Dravix.")) == [("Noa Belcastre", "dirige", "Dravix")]


def test_pairs_of_doubtful_entities_wait_but_a_new_type_keeps_its_better_half(start):
    loop, _ = start(corpus(1))
    (entry,) = loop._pool.entries.values()

    def found(person, firm, **changes):
        entities = replace(entry.entities[0], score=person), replace(entry.entities[1], score=firm, **changes)
        return replace(entry, sentence=replace(entry.sentence, entities=None), entities=entities)

    sure, doubtful, itself = found(0.9, 1.0), found(0.6, 1.0), found(1.0, 1.0, text="Claire Morel")
    new_type = [found(1.0, score, label="NEW") for score in (0.5, 0.6)]
    pairs = PoolPairs([entry, sure, sure, doubtful, itself, *new_type])
    assert pairs.is_unsound.tolist() == [False, False, False, True, True, True, False]


def test_entities_count_as_settled_only_once_more_sentences_change_little(start):
    loop, expert = start(corpus(200), raw=True, options={"whole_sentences": True})
    answer_some(loop, expert, 3)
    unseen = list(loop._pool.entries.values())[-20:]
    early = entity_steadiness(loop._fit(), unseen, loop._preparer)
    answer_some(loop, expert, 40, every=20)
    assert early < SETTLED < entity_steadiness(loop._fit(), unseen, loop._preparer)


def test_learning_a_new_relation_leaves_the_starters_own_as_they_were(start, model):
    visit = ("{person} a visité {firm} à {place}.", [(0, "visited", 1)])
    schema = replace(SCHEMA, relations=(*SCHEMA.relations, RelationType("visited", "", ("PER",), ("ORG",))))
    documents = corpus(60, [*TEMPLATES[:3], visit])
    loop, expert = start(documents, raw=True, schema=schema, starter=model)
    assert all(isinstance(answer.question, PairQuestion) for answer in answer_some(loop, expert, 30, every=5))
    texts = ["Paul Renard ne dirige plus Solmar.", "Inés Roca vive en Lima.", "Orla Fenwyck founded Dravix."]
    for now, before in zip(loop.model().extract_many(texts), model.extract_many(texts), strict=True):
        assert replace(now, relations=[r for r in now.relations if r.label != "visited"]) == before
    assert facts(loop.model().extract("Inés Roca a visité Dravix à Lima.")) == [("Inés Roca", "visited", "Dravix")]
    assert loop.report().learners == dict.fromkeys(SCHEMA.relation_names, "starter") | {"visited": "quick"}


def test_a_blend_reads_a_sentence_once_with_each_encoder_that_it_needs(start, model, monkeypatch):
    visit = ("{person} a visité {firm} à {place}.", [(0, "visited", 1)])
    schema = replace(SCHEMA, relations=(*SCHEMA.relations, RelationType("visited", "", ("PER",), ("ORG",))))
    loop, expert = start(corpus(20, [TEMPLATES[0], visit]), schema=schema, starter=model)
    answer_some(loop, expert, 20)
    starter, quick = loop.model().members
    blend = Blend(schema, [replace(member, shares=[0.5, 0, 0, 0]) for member in (starter, quick)])
    by_starter, by_quick, encode, read = [], [], Runner._encode, Encoder.read
    monkeypatch.setattr(Runner, "_encode", lambda self, some: by_starter.extend(some) or encode(self, some))
    monkeypatch.setattr(Encoder, "read", lambda self, passage: by_quick.append(passage) or read(self, passage))
    assert facts(blend.extract("Paul Renard dirige Dravix. Inés Roca vive en Vigo.")) == [
        ("Paul Renard", "dirige", "Dravix")
    ]
    assert (len(by_starter), len(by_quick)) == (2, 1)  # the quick learner has no part in where people live


def test_a_new_relation_is_suggested_before_those_that_the_starter_rules_out(start, model):
    kind = RelationType("visited", "", ("PER",), ("ORG",), examples=("Elle a visité la société.",))
    schema = replace(SCHEMA, relations=(*SCHEMA.relations, kind))
    loop, _ = start([marked("[Inés Roca|PER] a visité [Dravix|ORG] à Lima.")], schema=schema, starter=model)
    assert loop.ask().statements[0].label == "visited"


def test_answers_that_clearly_beat_the_starter_replace_it(start, model):
    documents = corpus(60, [("{person} preside {firm}.", [(0, "founded", 1)]), TEMPLATES[0]])
    loop, expert = start(documents, starter=model)
    answer_some(loop, expert, 90)
    assert facts(loop.model().extract(documents[0], keep_entities=True)) == facts(documents[0])


def test_imported_documents_teach_and_a_damaged_cache_is_made_anew(start):
    cache = {"0": b"not features"}
    loop, _ = start(corpus(1), labelled=corpus(24)[4:], cache=cache)
    assert loop.ask().statements[0].label == "dirige" and len(cache["0"]) > 1000
    assert facts(loop.model().extract("Iria Valdomar vive en Vigo.")) == [("Iria Valdomar", "lives_in", "Vigo")]


def test_kept_similarities_equal_fresh_ones_as_examples_and_candidates_come_and_go():
    rng, kept = np.random.default_rng(0), Similarities()
    blocks = [rng.random((rng.integers(1, 4), 5), np.float32) for _ in range(40)]
    for _ in range(30):
        examples, candidates = (rng.permutation(40)[: rng.integers(0, 30)].tolist() for _ in range(2))
        kept.update(examples, candidates, blocks.__getitem__)
        rows, columns = (np.concatenate([blocks[0][:0], *(blocks[n] for n in part)]) for part in (examples, candidates))
        weights = rng.random((len(rows), 2), np.float32)
        assert kept.gram() == pytest.approx(similarity(rows, rows), abs=1e-5)
        assert kept.scores(weights) == pytest.approx(similarity(columns, rows) @ weights, abs=1e-3)
