from dataclasses import replace

import pytest
from helpers import marked

from relatum.document import Document, Entity, JudgedMention, JudgedPair, JudgedStretch, Relation
from relatum.errors import InputError
from relatum.schema import RelationType, Schema
from relatum.scoring.bootstrap import f1_interval, paired_difference
from relatum.scoring.ehealth import ehealth_scores
from relatum.scoring.scores import Counts
from relatum.scoring.semeval import semeval_scores
from relatum.scoring.strict import strict_scores

TEXT = "[Ana|PER] dirige [Solmar|ORG] en [Vigo|LOC]."


def relation_counts(gold, predicted, **options):
    return strict_scores([gold], [predicted], **options).relations.micro


def test_micro_macro_and_types():
    gold = marked(TEXT, [(0, "runs", 1), (1, "in", 2), (0, "in", 2)])
    predicted = marked(TEXT, [(0, "runs", 1), (0, "runs", 1), (2, "in", 1), (0, "in", 2), (0, "owns", 1)])
    score = strict_scores([gold], [predicted]).relations
    assert score.types == {"in": Counts(1, 2, 2), "owns": Counts(0, 1, 0), "runs": Counts(1, 1, 1)}
    assert (score.precision, score.recall, score.f1, score.macro_f1) == pytest.approx((1 / 2, 2 / 3, 4 / 7, 3 / 4))


@pytest.mark.parametrize(
    "markup", ["[Ana|ORG] dirige [Solmar|ORG] en Vigo.", "[Ana|PER] dirige [Solmar en|ORG] Vigo."], ids=["type", "span"]
)
def test_a_relation_needs_both_entities_right(markup):
    assert relation_counts(marked(TEXT, [(0, "runs", 1)]), marked(markup, [(0, "runs", 1)])) == Counts(0, 1, 1)


def test_case_and_word_by_word_spans_make_no_difference():
    gold = marked("[Ana Roca|PER] creó [Solmar|ORG]", [(0, "créé", 1)])
    entities = [Entity("org", ((14, 20),)), Entity("per", ((0, 3), (4, 8)))]
    predicted = Document(gold.text, entities=entities, relations=[Relation("CRE\u0301E\u0301", 1, 0)])
    scores = strict_scores([gold], [predicted])
    assert (scores.overall.f1, list(scores.relations.types)) == (1, ["créé"])
    assert predicted.entities[1].spans == ((0, 3), (4, 8))


def test_nor_do_accents_underscores_or_a_space_at_the_edge_of_a_span():
    gold, predicted = (
        marked("[Ana |PER]de [Vigo|LOC]", [(0, "ne a", 1)]),
        marked("[Ana|PER] de [Vigo|LOC]", [(0, "né_à", 1)]),
    )
    assert relation_counts(gold, predicted).f1 == 1


def test_a_symmetric_relation_matches_either_way_and_counts_once():
    one_way, other_way = marked(TEXT, [(0, "near", 1)]), marked(TEXT, [(1, "near", 0)])
    both_ways = marked(TEXT, [(0, "near", 1), (1, "near", 0)])
    declared = replace(one_way, relations=[Relation("near", 0, 1, symmetric=True)])
    schema = Schema(relations=(RelationType("near", symmetric=True),))
    assert relation_counts(both_ways, other_way) == relation_counts(declared, both_ways) == Counts(1, 1, 1)
    assert relation_counts(one_way, other_way, schema=schema) == Counts(1, 1, 1)
    assert relation_counts(other_way, declared) == Counts(0, 1, 1)  # a system cannot declare it for itself


def test_status_counts_only_where_gold_has_statuses():
    plain, former = marked(TEXT, [(0, "runs", 1)]), marked(TEXT, [(0, "runs", 1, "former")])
    assert relation_counts(former, plain) == Counts(0, 1, 1)
    assert relation_counts(plain, former) == relation_counts(former, former) == Counts(1, 1, 1)


@pytest.mark.parametrize(
    ("judged", "entities", "relations"),
    [
        ([], 0, 0),
        ([JudgedPair(0, 1)], 0, 2),
        ([JudgedPair(0, 1, ("RUNS",))], 0, 1),
        ([JudgedPair(1, 0)], 0, 0),
        ([JudgedMention(((4, 10),))], 1, 0),
        ([JudgedStretch((0, 17))], 1, 2),
        ([JudgedStretch((0, 26), ("PER",), ("in",))], 0, 1),
        (None, 1, 3),
    ],
)
def test_only_judged_predictions_can_be_false(judged, entities, relations):
    gold = marked(TEXT, judged=judged)
    predicted = marked(TEXT, [(0, "runs", 1), (0, "owns", 1), (1, "in", 2)])
    predicted.entities.append(Entity("MISC", ((4, 10),)))
    for metric in strict_scores, ehealth_scores:
        scores = metric([gold], [predicted])
        assert (scores.entities.micro, scores.relations.micro) == (Counts(3, 3 + entities, 3), Counts(0, relations, 0))


def test_unjudged_documents_are_skipped_and_empty_ones_are_not():
    gold = [Document("Ana"), replace(marked(TEXT), relations=None), marked("Vigo")]
    scores = strict_scores(gold, [marked("[Ana|PER]"), marked(TEXT, [(0, "runs", 1)]), marked("[Vigo|LOC]")])
    assert (scores.documents, scores.skipped) == (2, 1)
    assert (scores.entities.micro, scores.relations.micro) == (Counts(3, 4, 3), Counts())


def test_documents_line_up_by_text_then_id():
    gold = [marked("[Ana|PER]", id="1"), marked("[Ana|LOC]", id="2"), marked("[Vigo|LOC]", id="3")]
    predicted = [marked("[Vigo|LOC]\n"), marked("[Extra|ORG]"), gold[1], gold[0]]
    assert strict_scores(gold, predicted).entities.f1 == 1


def test_a_text_that_differs_is_shown():
    with pytest.raises(InputError, match=r"gold document 1 \(id 'a'\).* differs from character 3: '\\nva'"):
        strict_scores([marked("[Ana|PER]\r\nva", id="a")], [marked("[Ana|PER]\nva", id="a")])


def test_ehealth_gives_half_a_point_for_an_overlap_and_none_for_a_wrong_type():
    gold = marked("[asma grave|Concept] [afecta|Action] [vías|Concept]", [(1, "subject", 0), (1, "target", 2)])
    predicted = marked("[asma|Concept] grave [afecta|Action] [vías|Action]", [(1, "subject", 0), (1, "target", 2)])
    scores = ehealth_scores([gold, marked("Nada")], [predicted, marked("[Nada|Concept]")])
    assert (scores.entities.micro, scores.relations.micro) == (Counts(1.5, 3, 3), Counts(1, 2, 2))
    assert (scores.overall.f1, scores.skipped) == (0.5, 1)


def test_ehealth_takes_entities_joined_by_same_as_for_each_other():
    text = "[VIH|Concept] o [virus|Concept] [ataca|Action]"
    gold = marked(text, [(0, "same-as", 1), (2, "subject", 0)])
    predicted = marked(text, [(1, "same-as", 0), (2, "subject", 1), (2, "subject", 1), (2, "subject", 0)])
    assert ehealth_scores([gold], [predicted]).relations.micro == Counts(2, 3, 2)


def test_semeval_is_macro_needs_the_direction_and_leaves_other_out():
    def pairs(*relations):
        return [
            marked(f"[a|X] {n} [b|X]", [r] if r else [], judged=[JudgedPair(0, 1)]) for n, r in enumerate(relations)
        ]

    gold = pairs((0, "Cause", 1), (0, "Cause", 1), (1, "Part", 0), None, (0, "Other", 1))
    predicted = pairs((0, "Cause", 1), (1, "Cause", 0), None, (1, "Part", 0), (0, "Other", 1))
    predicted[2].relations = [Relation("Cause", 0, 1, 0.6), Relation("Part", 1, 0, 0.9)]
    score = semeval_scores(gold, predicted).relations
    assert score.types == {"Cause": Counts(1, 2, 2), "Part": Counts(1, 2, 1)}
    assert score.f1 == pytest.approx((1 / 2 + 2 / 3) / 2)


def system(metric, is_right):
    gold = [marked(f"{n} {TEXT}", [(0, "ab"[n % 2], 1)]) for n in range(400)]
    predicted = [d if is_right(n) else replace(d, relations=[Relation("ab"[n % 2], 1, 0)]) for n, d in enumerate(gold)]
    return metric(gold, predicted).relations


@pytest.mark.parametrize("metric", [strict_scores, semeval_scores])
def test_the_interval_is_the_binomial_one_when_each_document_has_one_answer(metric):
    score = system(metric, lambda n: n < 200)
    assert f1_interval(score, 400) == f1_interval(score, 400) == pytest.approx((0.451, 0.549), abs=0.008)


def test_pairing_shows_a_gain_that_separate_intervals_hide():
    better, worse = system(strict_scores, lambda n: n < 212), system(strict_scores, lambda n: n < 200)
    gain = paired_difference(better, worse, 400)
    assert f1_interval(better, 400)[0] < worse.f1
    assert 0 < gain.interval[0] < gain.difference == pytest.approx(0.03)
    assert (gain.p_value < 0.01, paired_difference(worse, worse, 400).p_value) == (True, 1)
