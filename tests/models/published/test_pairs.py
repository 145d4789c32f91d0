from dataclasses import replace

from helpers import marked

from relatum.document import Document, Entity, JudgedPair, JudgedStretch
from relatum.models.published.deepner import tagged_sentences
from relatum.models.published.pairs import Classes, candidates
from relatum.schema import RelationType, Schema

SCHEMA = Schema((), (RelationType("runs", head=("PER",), tail=("ORG",)), RelationType("knows", symmetric=True)))
CLASSES = Classes(SCHEMA, [("runs", "asserted"), ("knows", "asserted")])
MARKUP = "[Ana|PER] runs [Solmar|ORG] with [Luis|PER]."


def still_possible(document):
    names = ["none", "runs", "knows"]
    return {
        pair: " ".join(name for name, out in zip(names, excluded, strict=True) if not out)
        for pair, excluded in CLASSES.excluded(document).items()
    }


def test_in_a_fully_labelled_sentence_unlisted_pairs_have_no_relation():
    assert still_possible(marked(MARKUP, [(0, "runs", 1), (0, "knows", 2)])) == {
        (0, 1): "runs",
        (0, 2): "knows",
        (2, 0): "knows",
        (1, 0): "none",
        (1, 2): "none",
        (2, 1): "none",
    }


def test_what_nobody_judged_is_no_example():
    assert still_possible(replace(marked(MARKUP), relations=None)) == {}
    assert still_possible(marked(MARKUP, judged=[JudgedStretch((0, 15))])) == {(0, 1): "none", (1, 0): "none"}


def test_a_type_that_was_not_on_offer_stays_possible():
    assert still_possible(marked(MARKUP, judged=[JudgedPair(0, 1, ("runs",))])) == {(0, 1): "none knows"}


def test_a_symmetric_relation_is_given_once():
    (relation,) = CLASSES.relations([(2, 0, 2, 0.9), (0, 2, 2, 0.6)])
    assert (relation.head, relation.tail, relation.score, relation.symmetric) == (0, 2, 0.9, True)


def test_pairs_stay_within_a_sentence_unless_somebody_was_asked():
    markup = "[Ana|PER] met [Luis|PER]. Then [Solmar|ORG] closed."
    assert candidates(marked(markup)) == [(0, 1), (1, 0)]
    assert candidates(marked(markup, judged=[JudgedPair(0, 2)])) == [(0, 1), (0, 2), (1, 0), (2, 0)]


def test_a_cut_in_an_overlong_sentence_separates_no_neighbours():
    for filler in range(120, 132):
        assert candidates(marked("so " * filler + "[Ana|PER] runs [Solmar|ORG]")) == [(0, 1), (1, 0)]


def test_the_tagger_learns_nothing_from_words_that_nobody_judged(parsers):
    document = marked("[Ana|PER] runs Solmar today. It rains.", judged=[JudgedStretch((0, 15), ("PER",))])
    sentence, _ = tagged_sentences([document, marked("[Dravix|ORG]")], parsers("en"), ["PER", "ORG", "UNUSED"])
    assert (~sentence.excluded).sum(1).tolist() == [1, 5, 5, 13]  # U-PER; O or any ORG tag; anything


def test_gaps_and_overlaps_are_simplified_for_the_tagger(parsers):
    entities = [Entity("A", ((0, 3), (9, 18))), Entity("B", ((9, 13),))]
    (sentence,) = tagged_sentences([Document("red, big fire door", entities=entities)], parsers("en"), ["A", "B"])
    assert sentence.tags == ["O", "O", "B-A", "L-A"]
