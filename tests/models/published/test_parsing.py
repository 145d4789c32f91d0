import pytest
from helpers import marked
from hypothesis import given, settings
from hypothesis import strategies as st

from relatum.errors import InputError, ModelError
from relatum.models.published import parsing
from relatum.models.published.features import shape_of
from relatum.models.published.pairs import parse_pairs
from relatum.models.published.parsing import Parse, Token, guess_language
from relatum.models.published.trees import ROOT, shortest_path


def assert_one_tree(parse):
    assert parse.heads.count(ROOT) == bool(parse.tokens)
    for word in range(len(parse.tokens)):
        for _ in parse.tokens:
            word = word if word == ROOT else parse.heads[word]
        assert word == ROOT
    edges = [edge for span in parse.spans for edge in span]
    assert edges == sorted(edges)
    assert all(form and not form.isspace() for form in parse.forms)


def test_a_cut_token_keeps_its_place_in_the_tree():
    tokens = Token(0, 10, "PROPN", "nsubj", 1), Token(11, 15, "VERB", "ROOT", ROOT), Token(16, 20, "ADV", "advmod", 1)
    parse = Parse("ExAquitel2 wins here", tokens).cut_at([2, 9, 11])
    assert parse.forms == ["Ex", "Aquitel", "2", "wins", "here"]
    assert parse.heads == [3, 0, 0, ROOT, 3]


@pytest.mark.parametrize(
    ("language", "markup"),
    [
        ("fr", "🎉🎉 La directrice du groupe d’[Orvanel|ORG] salue  l'[Institut\r\nKervaz|ORG]."),
        ("es", "Llueve. El ex[presidente|PER] visitó (ayer) [Tormale\u0301da|LOC]."),
        ("en", "The [Dravix|ORG]ians met [Orla Fenwyck|PER]'s aunt."),
    ],
)
def test_entities_align_with_tokens_even_inside_one(parsers, language, markup):
    document = marked(markup)
    for by_blanks in (False, True):
        (pair,) = parse_pairs([document], [(0, 0, 1)], parsers(language), by_blanks).values()
        for words, entity in zip((pair.head, pair.tail), document.entities, strict=True):
            assert [pair.parse.forms[word] for word in words] == entity.text.split()
        assert_one_tree(pair.parse)


def test_a_passage_that_the_parser_splits_is_still_one_tree(parsers):
    text = "Orla founded Dravix. It rained all day. Luis left."
    assert len(list(parsers("en").pipeline(text).sents)) > 1
    (parse,) = parsers("en").parse([text])
    assert_one_tree(parse)
    path = shortest_path(parse.heads, [0], [parse.forms.index("Luis")])
    assert [parse.forms[word] for word in path] == ["Orla", "founded", "left", "Luis"]


def test_words_split_at_blanks_carry_their_punctuation_as_shape(parsers):
    (parse,) = parsers("es").parse(["El VIH causa tos, (fiebre) y B12 baja."])
    words = parse.by_blanks
    assert words.forms == ["El", "VIH", "causa", "tos", "fiebre", "y", "B12", "baja"]
    shapes = [shape_of(words, position) for position in range(8)]
    assert shapes == ["capitalised", "capitals", "lower", "comma", "punctuated", "lower", "digits", "dot"]


def test_a_passage_is_parsed_once(parsers):
    assert parsers("en").parse(["It rains."])[0] is parsers("en").parse(["Fine.", "It rains."])[1]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from([*" \n\t\u00a0\u200b\0\ud83c🎉.,'’-(«", "l'", "Ana", "e\u0301", "du", "dirige "])),
    st.lists(st.integers(0, 30)),
)
def test_any_text_gives_one_tree_over_its_own_characters(parsers, pieces, cuts):
    (parse,) = parsers("fr").parse(["".join(pieces)])
    for form in (parse, parse.by_blanks, parse.cut_at(cuts), parse.by_blanks.cut_at(cuts)):
        assert_one_tree(form)
        assert [*filter(str.isalnum, "".join(form.forms))] == [*filter(str.isalnum, parse.text)]


def test_a_missing_pipeline_is_named_with_its_command(monkeypatch):
    monkeypatch.setitem(parsing.PIPELINES, "xx", "xx_core_news_md")
    with pytest.raises(ModelError, match="python -m spacy download xx_core_news_md"):
        parsing.load_parser("xx")


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="'de'.*fr, es, en"):
        parsing.load_parser("de")


def test_the_language_is_guessed_only_when_it_is_clear():
    texts = {"fr": "Elle dirige le port et la gare.", "es": "Dirige el puerto con Ana.", "en": "She runs the port."}
    assert [guess_language([text]) for text in texts.values()] == list(texts)
    for unclear in (["Dravix."], texts.values()):
        with pytest.raises(InputError, match="--language"):
            guess_language(unclear)
