from dataclasses import replace

from helpers import marked
from hypothesis import given
from hypothesis import strategies as st

import relatum
from relatum.document import Document, Entity, Relation
from relatum.graphs.building import build_graph
from relatum.graphs.notes import notes_on
from relatum.graphs.selection import Selection

FACT = "[Claire Morel|PER] dirige [Aquitel|ORG]."
BODY = f"{FACT} La société emploie deux cents personnes sur le port. Elle en cherche vingt autres."


def article(markup, name, date=None, status="asserted"):
    return marked(markup, [(0, "dirige", 1, status)], id=name, meta={"Date": date})


def test_evidence_says_where_and_when():
    meta = {"date": "2026-03-02T08:00:00", "pages": [0, 5], "title": "Le port"}
    document = replace(marked(f"🎉 Fin. {FACT} Oui.", id="a1", meta=meta), relations=[Relation("dirige", 0, 1, 0.9)])
    assert relatum.graph([document]).edges[0].evidence[0].to_json() == {
        "document": "a1",
        "sentence": "Claire Morel dirige Aquitel.",
        "head": ((7, 19),),
        "tail": ((27, 34),),
        "head_in_sentence": ((0, 12),),
        "tail_in_sentence": ((20, 27),),
        "score": 0.9,
        "date": "2026-03-02",
        "page": 2,
        "title": "Le port",
    }


def test_reprints_count_once_and_the_oldest_printing_is_cited():
    documents = [
        article(f"Une reprise\n\n{BODY}", "reprint", "2026-03-05"),
        article(BODY.upper(), "original", "2026-03-02"),
        article(BODY.upper(), "original", "2026-03-02"),
        article(f"{FACT} Son conseil se réunit lundi pour voter le budget de l'an prochain.", "other"),
    ]
    (edge,) = relatum.graph(documents).edges
    cited = [(item["document"], item.get("reprints")) for item in edge.to_json()["evidence"]]
    assert (edge.articles, cited) == (2, [("original", ["reprint"]), ("other", None)])


def test_an_updated_article_keeps_its_new_sentence_and_still_counts_once():
    update = marked(f"{BODY} [Morel|PER] mène [Aquitel|ORG].", [(0, "dirige", 1), (2, "dirige", 3)], id="update")
    (edge,) = relatum.graph([article(BODY, "first"), update]).edges
    assert (edge.articles, [item.source.id for item in edge.evidence]) == (1, ["first", "update"])


def test_a_status_or_a_direction_makes_another_edge_unless_the_relation_is_symmetric():
    both_ways = [Relation("voit", 0, 1), Relation("voit", 1, 0), Relation("voit", 0, 1, status="denied")]
    both_ways += [Relation("près", 0, 1, symmetric=True), Relation("PRÈS", 1, 0, symmetric=True)]
    edges = relatum.graph([replace(marked(FACT), relations=both_ways)]).edges
    assert [(edge.wording, len(edge.evidence)) for edge in edges] == [
        ("voit", 1),
        ("voit", 1),
        ("voit (denied)", 1),
        ("près", 1),
    ]


def test_a_checked_or_unscored_relation_passes_any_lowest_score():
    relations = [Relation("low", 0, 1, 0.2), Relation("checked", 0, 1, 0.2), Relation("gold", 0, 1)]
    document = replace(marked(FACT), relations=relations)
    notes = notes_on(document, checked=lambda relation: relation.label == "checked")
    graph = build_graph([notes], selection=Selection(min_score=0.5))
    assert [(edge.label, edge.checked) for edge in graph.edges] == [("checked", True), ("gold", False)]


def test_ids_do_not_depend_on_the_other_documents():
    document = marked("[Morel|PER] dirige [Aquitel|ORG].", [(0, "dirige", 1)])
    alone, among = relatum.graph([document]), relatum.graph([marked("[Vire|LOC]"), document])
    assert [node.id for node in alone.nodes] == [node.id for node in among.nodes[1:]]


@given(st.data())
def test_offsets_always_point_at_the_names_and_quotes_stay_short(data):
    pieces = st.sampled_from(["Été 🎉", ". Il", "\r\n\r\n", " ", "e\u0301", "mot, " * 400, "Il pleut. " * 200])
    text = "".join(data.draw(st.lists(pieces, min_size=1, max_size=8)))
    starts = [data.draw(st.integers(0, len(text) - 1)) for _ in range(2)]
    spans = [(start, min(start + data.draw(st.integers(1, 30)), len(text))) for start in starts]
    document = Document(text, entities=[Entity("PER", (span,)) for span in spans], relations=[Relation("r", 0, 1)])
    evidence = relatum.graph([document]).edges[0].evidence[0].to_json()
    assert len(evidence["sentence"]) <= 1500
    for end, span in zip(("head", "tail"), spans, strict=True):
        assert evidence[end] == (span,)
        assert evidence["sentence"][slice(*evidence[f"{end}_in_sentence"][0])] == text[slice(*span)]
