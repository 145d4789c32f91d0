from xml.etree import ElementTree

from helpers import marked
from hypothesis import given
from hypothesis import strategies as st

from relatum.document import Document, Entity, Relation


def parsed(document):
    return ElementTree.fromstring(document._repr_html_())


def words(document):
    return [text.text for text in parsed(document).iter("text")]


def test_entities_and_arcs_are_named_and_markup_stays_text():
    document = marked("[<b>Ana</b>|PER] dirigió [A&B|<ORG>].", [(0, "<dirige>", 1, "former")])
    assert sorted(words(document)) == ["<ORG>", "<b>Ana</b>", "<dirige> (former)", "A&B.", "PER", "dirigió"]


def test_lines_wrap_but_not_under_an_arc_and_a_far_relation_is_listed():
    filler = "Il pleut sur le port. " * 4
    document = marked(f"{filler}[Ana|PER] {filler}[Solmar|ORG] {filler * 3}[Vigo|LOC]", [(0, "near", 1), (0, "far", 2)])
    picture = parsed(document)
    assert len(picture.findall("svg")) > 3
    assert ("near" in words(document), picture.find("div").text) == (True, "Ana → far → Vigo")


def test_a_very_long_text_says_what_is_not_drawn():
    assert "more characters, not drawn" in parsed(Document("Il pleut.\n" * 1000)).find("div").text


@given(st.data())
def test_every_word_entity_and_relation_is_shown_once(data):
    text = "".join(data.draw(st.lists(st.sampled_from(["é🎉", " ", "\r\n", "x" * 70, "<"]), min_size=1, max_size=20)))
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
    entities = [Entity("KIND", (tuple(sorted(data.draw(offsets))),)) for _ in range(3)]
    document = Document(text, entities=entities, relations=[Relation("LINK", 0, 1), Relation("LINK", 2, 2)])
    assert "".join(word for word in words(document) if word not in ("KIND", "LINK")) == "".join(text.split())
    assert (words(document).count("KIND"), document._repr_html_().count("LINK")) == (3, 2)
