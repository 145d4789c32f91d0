from hypothesis import given
from hypothesis import strategies as st

from relatum.text.markup import as_read
from relatum.text.windows import split_windows
from relatum.text.words import split_words, words_touching


def words_of(text):
    return [text[start:end] for start, end in split_words(text)]


def test_elisions_and_hyphens_split_and_accents_do_not():
    assert words_of("d’Orvanel l'Institut Jean-Luc") == ["d", "’", "Orvanel", "l", "'", "Institut", "Jean", "-", "Luc"]
    assert words_of("Mae\u0308lle\u200b cafe\u0301 🎉!") == ["Mae\u0308lle", "cafe\u0301", "🎉", "!"]


def test_markup_and_footnote_marks_are_no_words():
    text = '- <a href="/x">Lef&egrave;vre</a>¹²&nbsp;n&#039;a.[1]\n> R&D <x> 3 m² - [1]'
    assert " ".join(words_of(text)) == "Lef&egrave;vre n &#039; a . R & D < x > 3 m ² - [ 1 ]"


def test_two_cells_of_a_table_never_touch():
    assert list(map(as_read, words_of("<tr><td>Paul</td><td>Orvanel</td></tr>"))) == ["Paul", "|", "Orvanel", "|"]


def test_a_span_takes_every_word_that_it_touches():
    words = split_words("Ana vive en Lima")
    assert words_touching(words, (5, 10)) == range(1, 3)
    assert not words_touching(words, (3, 4))


@given(st.lists(st.integers(1, 12), max_size=300), st.integers(48, 200), st.sets(st.integers(0, 300)))
def test_windows_fit_and_their_cores_hold_each_word_once(lengths, size, breaks):
    windows = list(split_windows(lengths, size, size // 3, sorted(breaks)))
    assert [word for window in windows for word in window.core] == list(range(len(lengths)))
    for window in windows:
        assert sum(lengths[word] for word in window.words) <= size
        assert set(window.core) <= set(window.words)
    for window, following in zip(windows, windows[1:], strict=False):
        assert sum(lengths[word] for word in window.words if word in following.words) >= size // 3
