import numpy as np
import pytest

from relatum.active import strategies
from relatum.active.estimates import audit_weights, paper_rule, proportion
from relatum.active.questions import Draw
from relatum.errors import InputError
from relatum.models.quick.ridge import similarity

SCORES = np.array(
    [
        [0.98, 0.01, 0.01],
        [0.40, 0.30, 0.30],
        [0.48, 0.50, 0.02],
        [0.05, 0.90, 0.05],
        [0.10, 0.20, 0.70],
        [0.80, 0.10, 0.10],
    ]
)
# A crowd, a smaller crowd and a loner.
POINTS = np.array([[0, 0]] * 6 + [[3, 0]] * 3 + [[0, 3]]) + np.random.default_rng(0).normal(0, 0.05, (10, 2))
GROUPS = np.array([0] * 6 + [1] * 3 + [2])


def test_the_uncertainty_strategies():
    assert strategies.least_likely(SCORES, 2).tolist() == [1, 2]
    assert strategies.margin(SCORES, 2).tolist() == [2, 1]


def test_mixture_takes_the_least_sure_of_each_class_then_the_surest():
    assert strategies.mixture(SCORES, 5).tolist() == [1, 2, 4, 0, 3]


def test_clusters_are_each_asked_once_even_if_candidates_repeat():
    assert GROUPS[strategies.cluster_based(POINTS, 3, np.random.default_rng(0))].tolist() == [0, 1, 2]
    assert len(strategies.cluster_based(np.ones((5, 2)), 3, np.random.default_rng(0))) == 1


def test_representative_prefers_the_crowd_that_has_no_answer():
    among = similarity(POINTS, POINTS)
    assert GROUPS[strategies.representative(among, among[:0], 1)] == [0]
    assert GROUPS[strategies.representative(among, among[:1], 1)] == [1]


def test_the_default_asks_each_doubtful_crowd_once_before_the_loner():
    among = similarity(POINTS, POINTS)
    assert GROUPS[strategies.most_telling(np.ones(10), among, 3)].tolist() == [0, 1, 2]
    assert GROUPS[strategies.most_telling(np.where(GROUPS == 0, 0.01, 1), among, 1)] == [1]


def test_a_sought_relation_gets_its_share_and_nothing_comes_twice():
    chosen = strategies.with_sought(np.arange(200), [np.arange(150, 350)], np.array([0.5]), np.random.default_rng(0))
    assert len(set(chosen)) == 200 and 80 < (chosen >= 150).sum() < 120


def test_a_strategy_may_be_typed_loosely():
    assert strategies.strategy_name("Least_likely") == "least-likely"
    with pytest.raises(InputError, match="'best'.*mixture"):
        strategies.strategy_name("best")


def test_with_equal_weights_the_interval_is_clopper_and_pearsons():
    shown = proportion(np.arange(20) < 15, np.ones(20), np.ones(20), np.arange(20), 1)
    assert (shown.value, shown.low, shown.high) == pytest.approx((0.75, 0.509, 0.913), abs=0.015)
    assert proportion(np.ones(4), np.ones(4), np.ones(4), np.arange(4), 1) is None


def test_pairs_that_fail_together_in_one_sentence_widen_the_interval():
    hits, ones = np.arange(40) < 28, np.ones(40)
    apart, together = (proportion(hits, ones, ones, np.arange(40) // size, 1) for size in (1, 4))
    assert together.value == apart.value and together.high - together.low > 1.4 * (apart.high - apart.low)


def test_recall_is_estimated_without_bias_although_predicted_pairs_are_drawn_more_often():
    rng = np.random.default_rng(0)
    predicted = np.arange(400) < 80
    gold = rng.random(400) < np.where(predicted, 0.8, 0.12)
    truth, shown = (gold & predicted).sum() / gold.sum(), []
    for _ in range(60):
        left, drawn, draws = np.where(predicted, 0.6, 0.15), [], []
        for _ in range(90):
            drawn.append(rng.choice(400, p=left / left.sum()))
            draws.append(Draw(left[drawn[-1]] / left.sum(), 400))
            left[drawn[-1]] = 0
        weights = audit_weights(draws)
        unseen = weights[~predicted[drawn]].mean()
        shown.append(proportion((gold & predicted)[drawn], gold[drawn], weights, np.arange(90), unseen))
    assert np.mean([interval.value for interval in shown]) == pytest.approx(truth, abs=0.03)
    assert np.mean([interval.low <= truth <= interval.high for interval in shown]) >= 0.9


@pytest.mark.parametrize(
    ("f1", "stops"), [([0.3], False), ([0.3, 0.32], False), ([0.3, 0.32, 0.3205], True), (np.arange(61) / 100, True)]
)
def test_the_papers_stopping_rule(f1, stops):
    assert paper_rule(f1) == stops
