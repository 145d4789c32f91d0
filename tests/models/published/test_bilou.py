import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum.models.published.bilou import repair, tag_set, to_chunks, to_tags


def test_chunks_become_tags_and_come_back():
    chunks = [(0, 1, "is-a"), (2, 5, "X"), (5, 7, "X")]
    assert to_tags(chunks, 7) == ["U-is-a", "O", "B-X", "I-X", "L-X", "B-X", "L-X"]
    assert to_chunks(to_tags(chunks, 7)) == chunks


def test_of_overlapping_chunks_the_longest_is_kept():
    assert to_tags([(2, 3, "LOC"), (0, 3, "ORG")], 3) == ["B-ORG", "I-ORG", "L-ORG"]


@pytest.mark.parametrize(
    ("broken", "mended"),
    [
        ("O I-X L-X", "O B-X L-X"),
        ("B-X I-X O", "B-X L-X O"),
        ("B-X O L-X", "U-X O U-X"),
        ("B-X B-X L-X", "U-X B-X L-X"),
        ("B-X L-X L-X", "B-X L-X U-X"),
        ("B-X I-Y L-Y", "U-X B-Y L-Y"),
    ],
)
def test_repair(broken, mended):
    assert repair(broken.split()) == mended.split()


@given(st.lists(st.sampled_from(tag_set("XY")), max_size=10))
def test_repair_gives_well_formed_tags_with_the_same_types(tags):
    mended = repair(tags)
    assert re.fullmatch(r"(O|U-.|B-(.)(I-\2)*L-\2)*", "".join(mended))
    assert [tag[2:] for tag in mended] == [tag[2:] for tag in tags]
    assert repair(mended) == mended
