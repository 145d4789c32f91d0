from hypothesis import given, settings
from hypothesis import strategies as st

from relatum.models.published.trees import ROOT, pruned_tree, shortest_path, top_of

# The path misses "not", and pruning at one step brings it back.
WORDS = ["Ana", "Roca", "was", "not", "a", "very", "close", "relative", "of", "old", "Luis", "today"]
HEADS = [1, 7, 7, 7, 7, 6, 7, ROOT, 10, 10, 7, 7]


def spelled(positions):
    return " ".join(WORDS[position] for position in positions)


def test_the_path_runs_from_the_top_of_one_entity_to_the_top_of_the_other():
    assert spelled(shortest_path(HEADS, [0, 1], [10])) == "Roca relative Luis"
    assert spelled(shortest_path(HEADS, [10], [0, 1])) == "Luis relative Roca"


def test_paths_to_an_ancestor_and_to_the_same_word():
    assert spelled(shortest_path(HEADS, [5], [7])) == "very close relative"
    assert spelled(shortest_path(HEADS, [7], [5])) == "relative close very"
    assert spelled(shortest_path(HEADS, [9, 10], [10])) == "Luis"


def test_pruning_keeps_what_hangs_one_step_from_the_path():
    assert spelled(pruned_tree(HEADS, [0, 1], [10], reach=0)) == "Ana Roca relative Luis"
    assert spelled(pruned_tree(HEADS, [0, 1], [10])) == "Ana Roca was not a close relative of old Luis today"


def test_pruning_stays_below_the_common_ancestor():
    assert spelled(pruned_tree(HEADS, [9], [10])) == "of old Luis"


@settings(max_examples=50)
@given(st.data(), st.integers(2, 12))
def test_a_path_follows_edges_and_never_returns(data, size):
    heads = [ROOT, *(data.draw(st.integers(0, word - 1)) for word in range(1, size))]
    source, target = (data.draw(st.lists(st.integers(0, size - 1), min_size=1)) for _ in range(2))
    path = shortest_path(heads, source, target)
    assert (path[0], path[-1]) == (top_of(heads, source), top_of(heads, target))
    assert len(set(path)) == len(path)
    assert all(heads[a] == b or heads[b] == a for a, b in zip(path, path[1:], strict=False))
