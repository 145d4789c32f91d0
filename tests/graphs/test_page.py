# ruff: noqa: F811 (the fixtures are imported)
import json
from dataclasses import replace

import pytest
from browser import browser, page, running, watched_page  # noqa: F401
from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from helpers import marked
from playwright.sync_api import expect

import relatum
from relatum.document import Relation
from relatum.graphs.evidence import Evidence, Mention, Source
from relatum.graphs.model import Edge, Graph, Node
from relatum.graphs.page import STATIC, page_data, write_page
from relatum.schema import RelationType, Schema
from relatum.web.guard import Guard

MARKUP = "</script><img src=x onerror=alert(1)>$style <!-- data -->"
DOCUMENTS = [
    marked("🎉🎉 [Maëlle Torvic|PER] dirige [Brelanor|ORG].", [(0, "dirige", 1)], id="a1", meta={"date": "2026-03-02"}),
    replace(marked("[Brelanor|ORG] possède [Dravix|ORG]."), relations=[Relation("possède", 0, 1, 0.6)]),
    marked("[Orla Fenwyck|PER] dirige [Dravix|ORG].", [(0, "dirige", 1)]),
    marked("[Maëlle Torvic|PER] ne connaît pas [Orla Fenwyck|PER].", [(0, "connaît", 1, "denied")]),
    marked(f"[{MARKUP}|<i>] voit [Vire|LOC].", [(0, "<u>", 1)], meta={"title": MARKUP, "url": "javascript:alert(1)"}),
]
CYTOSCAPE = "document.querySelector('.rx-drawing')._cyreg.cy"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "graph.html"
    relatum.graph(DOCUMENTS, path, schema=Schema(relations=(RelationType("possède", display={"es": "posee"}),)))
    return path.as_uri()


def choose(page, box, typed):
    page.get_by_role("combobox", name=box, exact=True).fill(typed)
    page.keyboard.press("Enter")


def drawn(page, group):
    return page.evaluate(f"{CYTOSCAPE}.{group}().map(item => item.data('name'))")


def click_drawn(page, name):
    """With the real mouse, on the canvas."""
    middle = "item.isNode() ? item.renderedPosition() : item.renderedMidpoint()"
    script = f"name => {{ const [item] = {CYTOSCAPE}.filter(e => e.data('name') === name); return {middle} }}"
    page.locator(".rx-drawing").click(position=page.evaluate(script, name))


def test_search_then_click_an_edge_to_read_it(page, address):
    page.goto(address)
    expect(page.locator("h2")).to_have_text("6 names, 5 ties")
    choose(page, "Search for a name", "TORV maelle")
    expect(page.locator("h2")).to_have_text("Maëlle Torvic")
    expect(page.locator(".rx-caution")).to_contain_text("Possible namesake")
    assert "Vire" not in drawn(page, "nodes")
    click_drawn(page, "Brelanor")
    click_drawn(page, "possède")
    expect(page.locator("blockquote")).to_have_text("Brelanor possède Dravix.")
    page.get_by_role("button", name="Back").click()
    page.get_by_role("button", name="Maëlle Torvic dirige Brelanor").click()
    expect(page.locator("mark")).to_have_text(["Maëlle Torvic", "Brelanor"])
    expect(page.locator("article")).to_contain_text("2 March 2026")


def test_a_path_prefers_stated_facts_and_follows_the_filters(page, address):
    page.goto(address)
    choose(page, "From", "maelle")
    choose(page, "To", "orla")
    assert drawn(page, "edges") == ["dirige", "possède", "dirige"]
    page.get_by_role("slider").fill("0.7")
    assert drawn(page, "edges") == ["connaît (denied)"]
    page.get_by_role("checkbox", name="connaît").uncheck()
    expect(page.locator(".rx-panel")).to_contain_text("Nothing links these two names")


def test_markup_stays_text(page, address):
    page.goto(address)
    choose(page, "Search for a name", "<img")
    expect(page.locator("h2")).to_have_text(MARKUP)
    page.locator(".rx-row").click()
    expect(page.locator("mark, cite")).to_have_text([MARKUP, "Vire", MARKUP])
    expect(page.locator("img, i, u, a")).to_have_count(0)


def test_language_and_theme_follow_the_reader_and_can_be_changed(browser, address):
    with watched_page(browser, locale="fr-FR", color_scheme="dark") as page:
        page.goto(address)
        expect(page.locator("h2")).to_have_text("6 noms, 5 liens")
        ink = page.evaluate(f"{CYTOSCAPE}.nodes().style('color')")
        page.get_by_role("button", name="Clair ou sombre").click()
        expect(page.locator(".rx")).to_have_css("background-color", "rgb(251, 250, 247)")
        assert page.evaluate(f"{CYTOSCAPE}.nodes().style('color')") != ink
        page.get_by_label("Langue").select_option("Español")
        assert "posee" in drawn(page, "edges")


def test_an_empty_graph_says_so(page, tmp_path):
    write_page(Graph([], []), tmp_path / "graph.html")
    page.goto((tmp_path / "graph.html").as_uri())
    expect(page.locator("h2")).to_have_text("0 names, 0 ties")


def test_of_fifty_thousand_edges_only_a_neighbourhood_is_drawn(page, tmp_path):
    nodes = [Node(f"n{number}", f"Firm {number}", "ORG") for number in range(10_000)]
    mention = Mention("ORG", ((0, 4),))
    edges = [Edge(nodes[number % 10_000], nodes[number // 5_000], "owns") for number in range(50_000)]
    for number, edge in enumerate(edges):
        edge.evidence.append(Evidence(Source("a", number), f"Fact {number}", mention, mention, 0, 0))
    write_page(Graph(nodes, edges), tmp_path / "graph.html")
    page.goto((tmp_path / "graph.html").as_uri())
    choose(page, "Search for a name", "Firm 3")
    assert 20 < len(drawn(page, "nodes")) <= 50
    page.get_by_role("button", name="Draw more").click()
    assert 50 < len(drawn(page, "nodes")) <= 100
    choose(page, "Search for a name", "Firm 9999")
    page.locator(".rx-row").last.click()
    expect(page.locator("blockquote")).to_have_text("Fact 49999")


def test_a_host_page_hears_of_verdicts_and_the_explorer_shows_them(page):
    app = FastAPI()
    app.add_middleware(Guard)
    host = '<link rel="stylesheet" href="/s/explorer.css"><script src="/s/cytoscape.min.js"></script>'
    app.get("/")(lambda: HTMLResponse(host + '<main style="height:90vh">'))
    app.mount("/s", StaticFiles(directory=STATIC))
    mount = """async (data) => {
        window.heard = [];
        const onJudge = async ({ document, head, tail_label }, { label }, accepted) => {
            if (heard.push([document, head, tail_label, label, accepted]) === 1) throw new Error("disk full");
        };
        (await import("/s/explorer.js")).mountExplorer(document.querySelector("main"), JSON.parse(data), { onJudge });
    }"""
    with running(app) as url:
        page.goto(url)
        page.evaluate(mount, json.dumps(page_data(relatum.graph(DOCUMENTS[:1]))))
    click_drawn(page, "dirige")
    for verdict, state, edges in [
        ("Confirm", "Not saved: disk full", ["dirige"]),
        ("Confirm", "✓ checked", ["✓ dirige"]),
        ("Reject", "rejected", []),
    ]:
        page.get_by_role("button", name=verdict).click()
        expect(page.locator("article").get_by_role("status")).to_have_text(state)
        assert drawn(page, "edges") == edges
    assert page.evaluate("heard")[-1] == ["a1", [[3, 16]], "ORG", "dirige", False]
