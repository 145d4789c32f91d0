"""The annotation page in Chromium, against the real server and learners."""

# ruff: noqa: F811 (fixtures are imported by name)

import json
import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from dataclasses import replace

import pytest
from browser import browser, page, running, watched_page  # noqa: F401
from desk import FIRMS, PEOPLE, PLACES, SCHEMA, articles, new_project, pair_reply
from helpers import facts
from playwright.sync_api import expect

import relatum
from relatum import Document
from relatum.project import Project
from relatum.project.workbench import Workbench
from relatum.schema import EntityType, RelationType, Schema
from relatum.web.annotation import annotation_app

PATIENCE = 180_000  # the first question of a run waits for the encoder's export
expect.set_options(timeout=PATIENCE)


@pytest.fixture(autouse=True)
def patient(page):
    page.set_default_timeout(PATIENCE)


def no_training(job, folder):
    raise RuntimeError("no memory left")


@pytest.fixture
def serve(tmp_path, model_folder, small_encoder):
    @contextmanager
    def serve(documents, schema=SCHEMA, secrets=None):
        with (
            new_project(
                tmp_path / "desk", documents, schema, start_from=model_folder, encoder=small_encoder
            ) as project,
            Workbench(project, no_training) as bench,
            running(annotation_app(bench, secrets)) as url,
        ):
            yield project, url

    return serve


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.locator("#saved")).to_have_attribute("data-state", "saved")


def correct(page, url, word):
    page.goto(f"{url}/#search")
    page.get_by_role("searchbox").fill(word)
    page.keyboard.press("Enter")
    page.locator(".entry").get_by_role("button", name="Correct").first.click()
    expect(page.locator(".word").first).to_be_visible()


def open_sentence(page, url, word):
    """Open the sentence for correction, and delete what the model filled in."""
    correct(page, url, word)
    while page.locator(".tag").count():
        press(page, "e", "Delete")
    page.locator(".word").first.click()


def drag(page, start, end):
    start.hover()
    page.mouse.down()
    end.hover()
    page.mouse.up()


def word(page, text):
    return page.locator(".word").get_by_text(text, exact=True)


def stored(page, project):
    saved(page)
    (document,) = project.labelled_documents()
    return document, [(entity.label, *entity.spans) for entity in document.entities]


def test_names_after_emoji_are_stored_by_code_point(page, serve):
    with serve(["🎉🎉 Maëlle Torvic dirige Brelanor."]) as (project, url):
        open_sentence(page, url, "torvic")
        drag(page, word(page, "Maëlle"), word(page, "Torvic"))
        page.get_by_role("button", name="1 PER").click()
        word(page, "Brelanor").click()
        page.get_by_role("button", name="2 ORG").click()
        drag(page, page.locator(".tag").first, page.locator(".tag").last)
        page.get_by_role("button", name="1 dirige").click()
        page.get_by_role("button", name="The sentence is complete").click()
        document, entities = stored(page, project)
    assert entities == [("PER", (3, 16)), ("ORG", (24, 32))]
    assert facts(document) == [("Maëlle Torvic", "dirige", "Brelanor")]


def test_a_click_reaches_the_narrowest_word_between_those_that_touch_it(page, serve):
    with serve(["Il l'a dit (i.e. à l’oral) : Claire Morel dirige Aquitel."]) as (_, url):
        open_sentence(page, url, "morel")
        for each in page.locator(".word").all():
            letters = each.evaluate(
                "word => { const range = new Range(); range.selectNodeContents(word); "
                "return range.getBoundingClientRect(); }"
            )
            page.mouse.click(letters["x"] + letters["width"] / 2, letters["y"] + letters["height"] / 2)
            assert page.locator(".word.selected").all_inner_texts() == [each.inner_text()]


def test_elided_names_are_selected_resized_and_retyped_by_keyboard(page, serve):
    with serve(["La directrice du groupe d’Orvanel salue l'Institut Kervaz."]) as (project, url):
        open_sentence(page, url, "orvanel")
        press(page, *["ArrowRight"] * 6, "3", "2")
        press(page, *["ArrowRight"] * 4, "2", "Shift+ArrowRight", "Shift+ArrowUp", "u", "Enter")
        _, entities = stored(page, project)
    assert entities == [("ORG", (26, 33)), ("ORG", (42, 57))]


def test_nested_and_discontinuous_entities_are_saved_and_shown_again(page, serve):
    schema = replace(SCHEMA, relations=(RelationType("located_in", head=("ORG",), tail=("LOC",)),))
    with serve(["Acta 1\r\n\r\nNoa Belcastre enseña en la Universidad de Tormaleda."], schema) as (project, url):
        open_sentence(page, url, "tormaleda")
        press(page, "m", *["ArrowRight"] * 2, "1")
        press(page, *["ArrowRight"] * 3, "Shift+ArrowRight", "Shift+ArrowRight", "2", "Escape", "3")
        press(page, "l", "ArrowLeft", "1", "f", "Enter")
        document, entities = stored(page, project)
        page.get_by_role("link", name="Review").click()
        page.get_by_role("button", name="Change").click()
        expect(page.locator(".drawn")).to_have_text(["PER", "ORG", "LOC", "located in (former)"])
    assert entities == [("PER", (10, 13), (24, 30)), ("ORG", (37, 61)), ("LOC", (52, 61))]
    assert facts(document) == [("Universidad de Tormaleda", "located_in", "Tormaleda")]
    assert document.relations[0].status == "former"


def test_what_an_incomplete_answer_deletes_is_wrong_and_undo_takes_it_all_back(page, serve):
    text = "Claire Morel dirige Aquitel. Inés Roca vive en Vigo."
    with serve([text]) as (project, url):
        correct(page, url, "morel")
        page.locator(".link").click()
        press(page, "2", "Shift+Enter")
        correct(page, url, "roca")
        page.locator(".tag").last.click()
        press(page, "Delete", "Shift+Enter")
        saved(page)
        found = project.model().extract(text)
        assert facts(found) == [("Claire Morel", "founded", "Aquitel")]
        assert [entity.text for entity in found.entities] == ["Claire Morel", "Aquitel", "Inés Roca"]
        assert relatum.status(project.path).report.relations
        page.goto(f"{url}/#review")
        expect(page.locator(".entry")).to_have_count(4)
        page.locator(".entry", has_text="Wrong").get_by_role("button", name="Change").click()
        expect(page.locator(".tag")).to_have_text(["PER"])
        page.goto(f"{url}/#ask")
        page.locator(".last").get_by_role("button", name="Undo").click()
        page.locator(".last").get_by_role("button", name="Undo").click()
        saved(page)
        assert project.log.count() == 0


def test_deleting_somebody_elses_relation_is_a_disagreement(page, serve):
    text = "Claire Morel dirige Aquitel."
    with serve([text]) as (project, url):
        reply = pair_reply(project, text, ("Claire Morel", "PER"), ("Aquitel", "ORG"), "dirige")
        assert page.request.post(f"{url}/api/answers", data=reply.model_dump(), headers={"annotator": "Ana"}).ok
        correct(page, url, "morel")
        page.locator(".link").click()
        press(page, "Delete", "Enter")
        page.get_by_role("link", name="Review").click()
        page.get_by_role("button", name="Disagreements").click()
        page.locator(".answer", has_text="Ana").get_by_role("button", name="This one is right").click()
        assert facts(stored(page, project)[0]) == [("Claire Morel", "dirige", "Aquitel")]


def test_review_opens_a_sentence_as_it_is_now_known_with_todays_types(page, serve):
    text = "Claire Morel dirige Aquitel."
    with serve([text]) as (project, url):
        correct(page, url, "morel")
        press(page, "Enter")
        saved(page)
        project.log.append(pair_reply(project, text, ("Claire Morel", "PER"), ("Aquitel", "ORG"), settles=True), "Bo")
        page.get_by_role("link", name="Set up").click()
        page.get_by_role("button", name="Add a relation").click()
        page.locator(".form input").first.fill("owns")
        page.get_by_role("link", name="Review").click()
        expect(page.locator("#notices")).to_contain_text("not saved yet")
        page.get_by_role("link", name="Set up").click()
        page.get_by_role("button", name="Save the types").click()
        expect(page.locator(".saving.pending")).to_have_count(0)
        page.get_by_role("link", name="Review").click()
        page.get_by_role("button", name="Change").first.click()
        expect(page.locator(".statement", has_text="owns")).to_be_visible()
        press(page, "Escape")
        page.get_by_role("button", name="Change").last.click()
        expect(page.locator(".drawn")).to_have_text(["PER", "ORG"])


def test_unsaved_marks_outlive_a_change_of_view_and_of_the_types(page, serve):
    with serve(["Hier, Claire Morel dirige Aquitel.", "Il pleut."]) as (project, url):
        correct(page, url, "morel")
        word(page, "dirige").click(modifiers=["Control"])
        press(page, "3")
        marks = page.locator(".tag").all_inner_texts()
        expect(page.get_by_role("button", name="dirige: LOC", exact=True)).to_be_visible()
        page.get_by_role("link", name="Progress").click()
        page.get_by_role("link", name="Ask").click()
        with page.expect_response("**/api/schema"):
            schema = project.path / "schema.toml"
            schema.write_text(schema.read_text("utf-8").replace("heads a firm", "runs a firm"), "utf-8")
        page.wait_for_event("response", lambda response: response.url.endswith("/api/state"))
        expect(page.locator(".tag")).to_have_text(marks)
        page.get_by_role("button", name="Undo the last change").click()
        expect(page.locator(".tag")).to_have_count(len(marks) - 1)


@pytest.mark.parametrize("label", [None, "dirige", "founded"])
def test_unsaved_marks_take_in_a_later_answer(page, serve, label):
    text = "Hier, Claire Morel dirige Aquitel."
    with serve([text, "Il pleut."]) as (project, url):
        open_sentence(page, url, "morel")
        drag(page, word(page, "Claire"), word(page, "Morel"))
        press(page, "1")
        word(page, "Aquitel").click()
        press(page, "2")
        drag(page, page.locator(".tag").first, page.locator(".tag").last)
        press(page, "1")
        word(page, "Hier").click()
        press(page, "3")
        page.get_by_role("link", name="Progress").click()
        reply = pair_reply(project, text, ("Claire Morel", "PER"), ("Aquitel", "ORG"), label)
        assert page.request.post(f"{url}/api/answers", data=reply.model_dump(), headers={"annotator": "Ana"}).ok
        correct(page, url, "morel")
        press(page, "Enter")
        saved(page)
        answer = project.as_answers(project.log.entries(), project.types())[-1]
        assert [entity.text for entity in answer.entities] == ["Hier", "Claire Morel", "Aquitel"]
        assert [relation.label for relation in answer.relations] == [label] * bool(label)


def test_an_open_tab_sends_what_a_closed_one_kept(page, serve):
    with serve(articles(3)) as (project, url):
        page.goto(f"{url}/#progress")
        with page.context.new_page() as other:
            other.goto(url)
            expect(other.locator(".statement").first).to_be_visible()
            other.route("**/api/answers", lambda route: route.abort())
            press(other, "n")
            expect(other.locator("#saved")).to_have_attribute("data-state", "kept")
        page.wait_for_function("() => !Object.keys(localStorage).some((key) => key.includes('outbox'))")
        assert project.log.count() == 1


def test_every_kind_of_answer_to_a_pair_on_an_azerty_keyboard(page, serve):
    either_way = RelationType("knows", head=("PER", "ORG"), tail=("PER", "ORG"))
    schema = replace(SCHEMA, relations=(*SCHEMA.relations, either_way))
    keyboard = page.context.new_cdp_session(page)

    def type_(*keys):
        codes = {"&": "Digit1", "é": "Digit2", "'": "Digit4", "a": "KeyQ", "m": "Semicolon", "Enter": "Enter"}
        for key in keys:
            keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": codes.get(key, "")})

    def outcome(*keys):
        type_(*keys)
        saved(page)
        reply, types = project.log.entries()[-1].reply, project.types()
        type_("u")
        return [(types.name("relations", r.type), r.head.spans[0][0], r.status) for r in reply.relations], reply

    with serve(["Claire Morel dirige Aquitel. Il pleut."], schema) as (project, url):
        page.goto(url)
        expect(page.locator(".statement").first).to_contain_text("Claire Morel — dirige → Aquitel")
        assert outcome("&")[0] == [("dirige", 0, "asserted")]
        assert outcome("a", "é")[0] == [("founded", 0, "alleged")]
        assert {outcome("'")[0][0][1], outcome("r", "'")[0][0][1]} == {0, 20}
        assert outcome("m", "f", "&", "é", "Enter")[0] == [("dirige", 0, "former"), ("founded", 0, "asserted")]
        assert outcome("n")[0] == []
        assert outcome("s")[1].skipped
        assert outcome("e", "é")[1].wrong[0].spans == ((20, 27),)
        type_(" ")
        expect(page.locator(".article")).to_contain_text("Il pleut.")
        saved(page)
        assert project.log.count() == 0


def test_markup_stays_text_in_every_view(page, serve):
    markup = "<img src=x onerror=alert(1)><script>alert(1)</script>"
    kinds = (*SCHEMA.relations, RelationType(markup, markup, ("PER",), ("ORG",)))
    schema = Schema((replace(SCHEMA.entities[0], display={"en": markup}), *SCHEMA.entities[1:]), kinds)
    text, calls = f"Iria Valdomar preside Quenzia. {markup}", []

    page.on("dialog", lambda dialog: calls.append(dialog.message))

    def shows_as_text():
        expect(page.locator("main")).to_contain_text(markup)
        assert page.locator("main img, main script").count() == 0

    with serve([Document(text, markup, {"title": markup})], schema) as (project, url):
        project.log.append(pair_reply(project, text, ("Iria Valdomar", "PER"), ("Quenzia", "ORG"), markup), markup)
        for view in ["review", "progress", "setup"]:
            page.goto(f"{url}/#{view}")
            expect(page.locator(f"main.{view}")).to_be_visible()
            shows_as_text()
        with page.expect_download():
            page.get_by_role("button", name="Download").first.click()
        page.goto(f"{url}/#graph")
        page.get_by_role("button", name="Run extraction").click()
        expect(page.locator(".extraction")).to_contain_text("1 of 1")
        shows_as_text()
        page.goto(f"{url}/#review")
        page.get_by_role("button", name="Change").click()
        press(page, "Space")
        expect(page.locator(".article mark")).to_be_visible()
        shows_as_text()
        open_sentence(page, url, "onerror")
        shows_as_text()
    assert calls == []


def test_a_key_pressed_before_the_next_frame_is_not_given_to_a_hidden_button(page, serve):
    text = "Claire Morel dirige Aquitel."
    with serve([text]) as (project, url):
        project.log.append(pair_reply(project, text, ("Claire Morel", "PER"), ("Aquitel", "ORG"), "dirige"), "ana")
        page.goto(f"{url}/#review")
        press(page, "Tab")
        page.get_by_role("button", name="Change").evaluate("""change => {
            change.focus();
            change.click();
            change.dispatchEvent(new KeyboardEvent("keydown", { key: " ", bubbles: true }));
        }""")
        assert page.locator(".article").get_attribute("hidden") is None


def test_two_annotators_with_links_settle_a_disagreement(browser, serve):
    text = "Claire Morel dirige Aquitel."
    with serve([text], secrets={"Ana": "secret-a", "Bo": "secret-b"}) as (project, url):
        for name, label in [("Ana", "dirige"), ("Bo", "founded")]:
            project.log.append(pair_reply(project, text, ("Claire Morel", "PER"), ("Aquitel", "ORG"), label), name)
        with watched_page(browser, locale="es-ES", color_scheme="dark") as page:
            assert page.goto(url).status == 401
            page.goto(f"{url}/?token=secret-b#setup")
            expect(page.locator("main")).to_contain_text("Su enlace sirve para responder.")
            page.get_by_role("link", name="Revisar").click()
            page.get_by_role("button", name="Desacuerdos").click()
            expect(page.locator("tbody td")).to_have_text(["Ana · Bo", "0,00", "1"])
            page.locator(".answer", has_text="Ana").get_by_role("button", name="Esta es la correcta").click()
            expect(page.locator(".results")).to_contain_text("No hay nada")
        assert project.log.entries()[-1].annotator == "Bo"
        assert facts(next(project.labelled_documents())) == [("Claire Morel", "dirige", "Aquitel")]


def test_the_servers_messages_come_in_the_pages_language(browser, serve):
    files = {"vieux.doc": b"\xd0\xcf", "abîmé.pdf": b"%PDF", "archive.zip": b"PK", "cassé.jsonl": b"{"}
    with serve(articles(1)) as (project, url), watched_page(browser, locale="fr-FR") as page:
        project.log.append(pair_reply(project, articles(1)[0].text, ("Claire Morel", "PER"), ("Aquitel", "ORG")), "a")
        page.goto(f"{url}/#setup")
        dropped = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
        page.locator("input[type=file]").set_input_files(dropped)
        expect(page.locator("main .notice")).to_contain_text(
            [
                "« abîmé.pdf » est abîmé",
                "« archive.zip » n’a pas pu",
                "en anglais : cassé.jsonl",
                "« vieux.doc » est d’un",
            ]
        )
        with page.expect_download():
            page.locator("main select").last.select_option("brat")
            page.get_by_role("button", name="Télécharger").last.click()
        expect(page.locator("main .notice").last).to_contain_text("Le fichier est prêt.")
        page.get_by_role("button", name="Ajouter une relation").click()
        page.get_by_role("button", name="Enregistrer les types").click()
        expect(page.locator("#notices")).to_contain_text("Chaque type doit avoir un nom")
        (project.path / "schema.toml").write_text("[oups", encoding="utf-8")
        expect(page.locator("#notices")).to_contain_text("Un fichier du projet contient une erreur")


def test_correct_holds_the_next_sentence_before_it_is_wanted(page, serve):
    with serve(articles(3)) as (_, url):
        fetched = []
        page.on("requestfinished", lambda request: "/api/cards" in request.url and fetched.append(request))
        page.goto(f"{url}/#correct")
        first = page.locator(".editor").get_attribute("data-key")
        while len(fetched) < 2:
            page.wait_for_event("requestfinished")
        page.route("**/api/cards*", lambda route: route.abort())
        press(page, "Enter")
        expect(page.locator(".editor")).not_to_have_attribute("data-key", first)


def test_progress_leads_to_examples_of_a_new_relation_and_review_finds_an_answer(page, serve):
    visits = RelationType("visits", "", ("PER",), ("ORG",), examples=("Yann a visité Kervaz.",))
    documents = articles(2)
    with serve(documents, replace(SCHEMA, relations=(*SCHEMA.relations, visits))) as (project, url):
        for document, person, firm in zip(documents, PEOPLE, FIRMS, strict=False):
            project.log.append(pair_reply(project, document.text, (person, "PER"), (firm, "ORG"), "dirige"), "ana")
        page.goto(f"{url}/#progress")
        page.get_by_role("button", name="Find more").click()
        expect(page.locator(".entry").first).to_contain_text("a visité")
        page.get_by_role("link", name="Review").click()
        expect(page.locator(".entry")).to_have_count(2)
        page.get_by_role("searchbox").fill("MAËLLE")
        expect(page.locator(".entry .quote")).to_have_text([re.compile("Maëlle Torvic")])


def test_an_answer_whose_receipt_is_lost_is_stored_once(page, serve):
    def lose_receipt(route):
        route.fetch()
        route.abort()

    with serve(articles(3)) as (project, url):
        page.goto(url)
        expect(page.locator(".statement").first).to_be_visible()
        page.route("**/api/answers", lose_receipt)
        press(page, "n")
        expect(page.locator("#saved")).to_have_attribute("data-state", "kept")
        page.unroute("**/api/answers")
        page.on("dialog", lambda dialog: dialog.accept())
        page.reload()
        saved(page)
        assert len(project.log.entries()) == 1


@contextmanager
def command(project, port):
    arguments = [sys.executable, "-m", "relatum", "annotate", project, "--port", str(port), "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


RECORDER = """
import os, sys
def record(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        print(event, arguments, file=calls, flush=True)
        raise OSError("no network")
calls = open(os.path.join(os.path.dirname(__file__), f"calls of {os.getpid()}"), "w")
sys.addaudithook(record)
"""


def test_nothing_calls_out_from_import_through_training_to_export(
    page, tmp_path, model_folder, small_encoder, training_documents, monkeypatch
):
    """Python runs the recorder as it starts, in the server and in the process that it trains in."""
    (tmp_path / "sitecustomize.py").write_text(RECORDER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (tmp_path / "acta.txt").write_text("Iria Valdomar preside Quenzia.")
    labelled = [document for document in training_documents if document.relations]
    new_project(tmp_path / "desk", labelled, start_from=model_folder, encoder=small_encoder).close()
    with command(tmp_path / "desk", 0) as url:
        page.goto(f"{url}/#setup")
        page.locator("input[type=file]").set_input_files(tmp_path / "acta.txt")
        page.get_by_role("link", name="Start answering").click()
        expect(page.locator(".question[data-key]")).to_be_visible()
        press(page, "1" if page.locator(".statement").count() else "Enter")
        page.locator("nav").get_by_role("link", name="Progress").click()
        expect(page.locator("main")).to_contain_text("held-out answers", timeout=5 * PATIENCE)  # a whole training
        page.get_by_role("link", name="Graph").click()
        page.get_by_role("button", name="Run extraction").click()
        expect(page.locator(".extraction")).to_contain_text(re.compile(r"(\d+) of \1 "))
        page.locator("nav").get_by_role("link", name="Set up").click()
        with page.expect_download() as graph:
            page.get_by_role("button", name="Download").first.click()
        assert "Quenzia" in graph.value.path().read_text(encoding="utf-8")
    records = [path.read_text() for path in tmp_path.glob("calls of *")]
    assert (len(records) >= 2, "".join(records)) == (True, "")


def test_from_an_empty_project_to_a_checked_graph(page, tmp_path, model_folder, small_encoder):
    """The starting model knows the names, and has never heard of `visits`."""
    schema = Schema(tuple(map(EntityType, ["PER", "ORG", "LOC"])), SCHEMA.relations[:1])
    desk = relatum.init(tmp_path / "desk", schema, start_from=str(model_folder), encoder=str(small_encoder))
    unseen = [
        f"{person} a visité {firm} à {place}." for person, firm, place in zip(PEOPLE[::-1], FIRMS, PLACES, strict=False)
    ]

    def visits_found():
        found = relatum.load(desk).extract_many(unseen)
        return sum(label == "visits" and tail in FIRMS for document in found for _, label, tail in facts(document))

    def answer(count):
        for _ in range(count):
            expect(page.locator(".question[data-key]")).to_be_visible()
            if page.locator(".editor").count():
                press(page, "s")
                continue
            sentence, offered = page.locator(".sentence").inner_text(), page.locator(".choices").inner_text()
            press(page, "1" if "dirige" in sentence else "2" if "visité" in sentence and "visits" in offered else "n")

    with command(desk, 0) as url:
        page.goto(url)
        files = [[f"{article.id}.txt", article.text] for article in articles(35)]
        dropped = page.evaluate_handle("new DataTransfer()")
        dropped.evaluate("(drop, files) => files.map(([name, text]) => drop.items.add(new File([text], name)))", files)
        page.locator(".drop").dispatch_event("drop", {"dataTransfer": dropped})
        expect(page.locator("main")).to_contain_text("35 documents added")
        page.get_by_role("button", name="Add a relation").click()
        page.get_by_label("Name", exact=True).fill("visits")
        page.get_by_role("group", name="From").get_by_label("PER").check()
        page.get_by_role("group", name="To (").get_by_label("ORG").check()
        page.get_by_role("button", name="Save the types").click()
        expect(page.get_by_role("button", name="Save the types")).to_have_count(0)
        assert visits_found() == 0
        page.get_by_role("link", name="Start answering").click()
        answer(30)
        while not page.get_by_role("button", name="Correct the sentence").count():
            answer(1)
        press(page, "c")
        expect(page.locator(".tag").first).to_be_visible()
        press(page, "e", "3", "Enter")  # a person marked as a place, which the next key takes back
        press(page, "u")
        expect(page.locator(".tag").first).to_have_text("LOC")
        press(page, "e", "1", "Shift+Enter")
        answer(1)
        saved(page)
        expect(page.locator(".question[data-key]")).to_be_visible()
    answer(1)
    expect(page.locator("#notices")).to_contain_text("Your answer is kept in this browser")
    expect(page.locator("#saved")).to_have_attribute("data-state", "kept")
    with command(desk, url.rpartition(":")[2]), Project.open(desk) as project:
        answer(28)
        saved(page)
        expect(page.locator("#notices")).to_be_empty()
        assert project.log.count() == int(page.locator(".last > .note").last.inner_text().split()[0]) >= 60
        assert visits_found() >= len(unseen) - 1
        page.locator("nav").get_by_role("link", name="Progress").click()
        expect(page.locator("tbody tr")).to_have_text([re.compile("All"), re.compile("dirige"), re.compile("visits")])
        page.get_by_role("link", name="Graph").click()
        page.get_by_role("button", name="Run extraction").click()
        expect(page.locator(".extraction")).to_contain_text("35 of 35")
        expect(page.get_by_role("button", name="Run extraction")).to_be_visible()
        expect(page.locator(".explorer")).to_have_attribute("aria-busy", "false")  # the new graph is drawn
        before = project.log.count()
        page.locator(".rx-panel .rx-row").first.click()
        page.locator(".rx-panel .rx-row").first.click()
        page.get_by_role("button", name="Reject").first.click()
        saved(page)
        assert project.log.count() == before + 1
        page.locator("nav").get_by_role("link", name="Set up").click()
        page.get_by_label("The answers").select_option("brat")
        with page.expect_download() as labels:
            page.get_by_role("button", name="Download").last.click()
        assert any(name.endswith(".ann") for name in zipfile.ZipFile(labels.value.path()).namelist())
        page.get_by_label("The graph").select_option("json")
        with page.expect_download() as graph:
            page.get_by_role("button", name="Download").first.click()
        assert {edge["label"] for edge in json.loads(graph.value.path().read_bytes())["edges"]} == {"dirige", "visits"}
