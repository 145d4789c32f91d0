import json
from dataclasses import replace

import pytest
from helpers import marked, run

import relatum
from relatum.active.expert import Expert
from relatum.active.questions import PairQuestion, SentenceQuestion
from relatum.active.simulation import Protocol, Simulator, even_points
from relatum.document import JudgedPair, JudgedStretch
from relatum.errors import InputError
from relatum.formats import write_documents
from relatum.models.base import TrainOptions
from relatum.schema import infer_schema


def test_the_command_writes_curves_that_its_predictions_bear_out(training_documents, small_encoder, tmp_path):
    pool, test, out = tmp_path / "pool.jsonl", tmp_path / "test.jsonl", tmp_path / "out"
    write_documents(training_documents[:66], pool)
    write_documents(training_documents[66:], test)
    options = ["--learner", "quick", "--budget", 25, "--seeds", 2, "--encoder", small_encoder, "--out", out, "--json"]
    done = run("simulate", pool, "--test", test, "--strategy", "default", "--strategy", "Least_Likely", *options)
    curves = json.loads(done.stdout)["curves"]
    assert list(curves) == ["default", "Least_Likely"]
    assert [point["answers"] for point in curves["default"]] == [5, 10, 20, 25]
    scored = [relatum.evaluate(test, out / f"default-seed{seed}-predictions.jsonl").relations.f1 for seed in (0, 1)]
    assert curves["default"][-1]["f1"] == pytest.approx(sum(scored) / 2) and min(scored) > 0.6
    questions = [json.loads(line) for line in (out / "default-seed0-questions.jsonl").read_text("utf-8").splitlines()]
    assert len(questions) == 25 and {q["answer"] for q in questions[:3]} == {"dirige", "founded", "lives_in"}
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert len((out / "curves.csv").read_text().splitlines()) == 9


def test_a_seed_gives_the_same_run_and_a_small_pool_ends_the_curve(training_documents, small_encoder):
    options = {"learner": "quick", "budget": 500, "seeds": 1, "encoder": small_encoder}
    one, other = (relatum.simulate(training_documents[:33], training_documents[33:44], **options) for _ in range(2))
    assert one.runs["default"][0].answers == other.runs["default"][0].answers
    assert one.curves["default"][-1]["answers"] == len(one.runs["default"][0].answers) < 50


def test_from_raw_text_it_scores_end_to_end_against_minutes(training_documents, small_encoder):
    options = {"learner": "quick", "budget": 20, "seeds": 1, "encoder": small_encoder, "raw": True}
    first, *_, last = relatum.simulate(training_documents[:66], training_documents[66:], **options).curves["default"]
    assert 0 < first["minutes"] < last["minutes"] and first["f1"] < last["f1"] and last["entity_f1"] > 0.8


@pytest.mark.parametrize(("offered", "complete"), [(("founded", "sues"), True), (("sues",), False)])
def test_a_sentence_is_complete_if_it_was_checked_for_every_type_asked(offered, complete):
    gold = marked("[Inés Roca|PER] founded [Solmar|ORG].", [(0, "founded", 1)])
    gold.judged = [JudgedStretch((0, len(gold.text)), ("PER", "ORG"), offered)]
    expert = Expert([gold], infer_schema([gold]), raw=True)
    assert expert.answer(SentenceQuestion(expert.sentences[0], ("PER", "ORG"), ("founded",)), "1").complete == complete


def test_a_skip_is_not_counted_as_no_relation(training_documents, small_encoder):
    pool = [replace(d, judged=[JudgedPair(r.head, r.tail) for r in d.relations]) for d in training_documents[:33]]
    result = relatum.simulate(
        pool, training_documents[33:44], learner="quick", budget=40, seeds=1, encoder=small_encoder
    )
    assert any(answer.skipped for answer in result.runs["default"][0].answers) and result.none_share == {"default": 0}


def test_the_expert_gives_one_relation_a_key_and_skips_what_the_corpus_does_not_know():
    markup = "[Inés Roca|PER] founded and runs [Solmar|ORG] in [Vigo|LOC]."
    gold = marked(markup, [(0, "founded", 1), (0, "runs", 1)], judged=[JudgedPair(0, 1)])
    expert = Expert([gold], infer_schema([gold]), raw=False)
    person, firm, place = gold.entities
    related, unknown = (
        expert.answer(PairQuestion(expert.sentences[0], head, person, ("founded", "runs")), "1")
        for head in (firm, place)
    )
    assert [(statement.label, statement.reverse) for statement in related.statements] == [("founded", True)]
    assert unknown.skipped


def test_points_are_round_and_end_at_the_budget():
    assert even_points(600) == (50, 100, 200, 300, 400, 500, 600) and even_points(3) == (3,)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learner": "bert"}, "no learner 'bert'"),
        ({"budget": 0}, "budget"),
        ({"metric": "f2"}, "no metric"),
        ({}, "pool"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(InputError, match=message):
        relatum.simulate([marked("[Solmar|ORG] grows.")], [], **options)


def test_the_default_learner_lets_the_joint_model_try_at_the_checkpoints(small_encoder, training_documents, caplog):
    pool = [replace(d, text=f"{d.text} {n}") for n, d in enumerate(training_documents * 2)]
    protocol = Protocol("default", (10, 100, 140), training=TrainOptions(encoder=str(small_encoder), epochs=1))
    with caplog.at_level("INFO", "relatum"):
        run = Simulator(pool, training_documents[:22], infer_schema(pool), protocol).run("default", 0)
    assert caplog.text.count("Joint model after") == 1  # the first checkpoint has too few answers
    assert run.points[-1].scores.relations.f1 > 0.9


def test_the_joint_learner_alone_is_scored_at_the_checkpoints(small_encoder, training_documents):
    protocol = Protocol("joint", (10, 20, 30), training=TrainOptions(encoder=str(small_encoder), epochs=8))
    test = training_documents[66:]
    run = Simulator(training_documents[:66], test, infer_schema(training_documents), protocol).run("default", 0)
    assert [point.answers for point in run.points] == [10, 30]
    assert [document.text for document in run.predictions] == [document.text for document in test]
    assert run.points[-1].scores.relations.f1 > 0.3
