from hypothesis import given
from hypothesis import strategies as st

from relatum.models.published.passages import LONGEST_PIECE, Layout
from relatum.text.words import split_words


@given(st.lists(st.integers(1, 200), min_size=1, max_size=8))
def test_every_word_of_a_long_sentence_is_in_one_bounded_piece(clauses):
    text = ", ".join(" ".join(["mot"] * length) for length in clauses)
    pieces = [split_words(text, *piece) for piece in Layout(text).pieces]
    assert [word for piece in pieces for word in piece] == split_words(text)
    assert max(map(len, pieces)) <= LONGEST_PIECE


def test_a_long_sentence_is_cut_after_a_comma():
    text = "il pleut sur le port, " * 50
    assert [text[end - 1] for _, end in Layout(text).pieces] == [","] * 3
