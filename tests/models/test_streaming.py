from hypothesis import given
from hypothesis import strategies as st

from relatum.models.passages.streaming import map_overlapping, map_parts


@given(st.lists(st.integers(0, 40), max_size=30), st.integers(1, 9))
def test_each_whole_gets_the_results_of_its_own_parts(counts, workers):
    wholes = [(whole, [(whole, part) for part in range(count)]) for whole, count in enumerate(counts)]
    assert list(map_parts(list, wholes, workers)) == wholes


def test_a_short_job_is_shared_between_many_workers():
    ((_, group_sizes),) = map_parts(lambda group: [len(group)] * len(group), [("article", range(400))], 8)
    assert max(group_sizes) <= 400 / 8


@given(st.lists(st.integers()))
def test_overlapping_work_keeps_its_order(parts):
    assert list(map_overlapping(str, parts)) == list(map(str, parts))
