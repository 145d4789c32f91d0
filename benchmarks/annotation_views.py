"""The CPU time of each endpoint and view of the annotation page, on a small and a large project.

    python benchmarks/annotation_views.py CORPORA WORK_FOLDER

An article is 15 sentences of WiNER-fr, drawn at random. The stored extraction and the answers are made up from the
corpus's entities. A view counts the browser's time too. No training runs, and the pool is full.
The projects are kept in WORK_FOLDER for later runs.
"""

import argparse
import random
import secrets
import shutil
import statistics
import threading
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import httpx
from measuring import print_table
from playwright.sync_api import sync_playwright

import relatum
from relatum.project import Project
from relatum.project.records import Asked, Labels, Link, Mention, Reply
from relatum.project.workbench import Workbench
from relatum.text.sentences import split_sentences
from relatum.web.annotation import annotation_app
from relatum.web.guard import LOOPBACK, address, listen, server_for

SIZES = {"small": (30, 50), "large": (10_000, 2000)}  # articles, answers
KINDS = {"Person": "PER", "Organization": "ORG", "Company": "ORG", "Location": "LOC"}
RELATIONS = {("PER", "ORG"): "dirige", ("PER", "LOC"): "vit_à", ("ORG", "LOC"): "a_son_siège_à"}
# Each view, and what shows that it is ready.
VIEWS = {
    "ask": ".question[data-key]",
    "correct": ".word, .statement",
    "search": "input[type=search]",
    "review": ".entry",
    "progress": "tbody tr",
    "graph": ".rx-row",
    "setup": ".type",
}


def sentences_of(corpora):
    for document in relatum.read(corpora / "winer_fr" / "winer_fr.tar.gz"):
        for start, end in split_sentences(document.text):
            inside = [e for e in document.entities if e.label in KINDS and start <= e.start and e.end <= end]
            yield document.text[start:end], sorted({(e.start - start, e.end - start, KINDS[e.label]) for e in inside})


def make(folder, sentences, articles, answers):
    rng = random.Random(0)
    drawn = [rng.choices(sentences, k=15) for _ in range(articles)]
    with Project.open(relatum.init(folder, "newsroom")) as project:
        project.add(relatum.Document("\n\n".join(text for text, _ in own), str(n)) for n, own in enumerate(drawn, 1))
        ids, predictions, replies = project.types().stored.ids, [], []
        for number, own in enumerate(drawn, 1):
            entities, links, shift = [], [], 0
            for text, names in own:
                found = [
                    (kind, Mention(type=ids["entities"][kind], spans=[(start + shift, end + shift)], score=0.9))
                    for start, end, kind in names
                ]
                entities += [mention for _, mention in found]
                for (one, head), (other, tail) in pairwise(found):
                    if label := RELATIONS.get((one, other)):
                        links.append(link := Link(type=ids["relations"][label], head=head, tail=tail, score=0.8))
                        place = {"document": number, "sentence": (shift, shift + len(text)), "pair": (head, tail)}
                        replies.append((Asked(**place, relation_types=ids["relations"].values()), link))
                shift += len(text) + 2
            predictions.append((number, Labels(entities=entities, relations=links)))
        project.cache.store_predictions(predictions)
        for asked, link in replies[:answers]:
            reply = Reply(token=secrets.token_hex(), asked=asked, relations=[link] * rng.randrange(2))
            project.log.append(reply, rng.choice(["Ana", "Bo"]))


def no_training(job, folder):
    raise RuntimeError("The benchmark measures the page alone.")


def settle():
    """Wait until the server's worker has nothing left to do."""
    while True:
        before = time.process_time()
        time.sleep(0.25)
        if time.process_time() - before < 0.01:
            return


@contextmanager
def serving(folder):
    with Project.open(folder) as project, Workbench(project, no_training) as bench, listen(LOOPBACK, 0, None) as port:
        server = server_for(annotation_app(bench))
        (thread := threading.Thread(target=server.run, args=[[port]])).start()
        try:
            bench.ready(wait=600)
            while len(bench.learning.loop) < 100 or bench.retraining.running:
                time.sleep(1)
            settle()
            yield address(port)
        finally:
            server.should_exit = True
            thread.join()


def timed(action, repeats=3, clock=time.process_time):
    """The median milliseconds of CPU. What takes over a second is done once."""
    waits = []
    while len(waits) < repeats and sum(waits) < 1000:
        settle()
        began = clock()
        action()
        waits.append(1000 * (clock() - began))
    return f"{statistics.median(waits):,.0f} ms"


def endpoints(url):
    api = httpx.Client(base_url=f"{url}/api", trust_env=False, timeout=600)

    def call(path, body=None, **options):
        method = "GET" if body is None and not options else "POST"
        return api.request(method, path, json=body, **options).raise_for_status()

    asked = call("review?which=latest").json()["groups"][0][0]["card"]["asked"]
    place = "document={}&start={}&end={}".format(asked["document"], *asked["sentence"])
    names, token = call("schema").json()["names"], secrets.token_hex()
    (head, tail), verdict = asked["pair"], {"token": token + "v", "document": str(asked["document"]), "accepted": True}
    verdict |= {"head": head["spans"], "head_label": names[head["type"]], "label": "dirige"}
    verdict |= {"tail": tail["spans"], "tail_label": names[tail["type"]]}
    for name, *arguments in [
        ("state", "state"),
        ("schema", "schema"),
        ("questions", "questions", {"count": 1}),
        ("article", f"article?{place}"),
        ("cards, a whole sentence", f"cards?{place}&whole=true"),
        ("search by words", "search", {"query": "président", "by": "words"}),
        ("search by likeness", "search", {"query": "Le maire de la ville a rencontré le ministre.", "by": "likeness"}),
        *((f"review, {which}", f"review?which={which}") for which in ("latest", "doubted", "disputed")),
        ("report", "report"),
        ("documents", "documents?containing=7"),
        ("graph, unchanged", "graph"),
        *((f"export, {c}", f"export?content={c}&format=jsonl") for c in ("labels", "facts")),
    ]:
        yield name, timed(lambda arguments=arguments: call(*arguments))
    yield "answers", timed(lambda: call("answers", {"token": token, "asked": asked}), 1)
    yield "verdicts", timed(lambda: call("verdicts", verdict), 1)
    yield "graph, after an answer", timed(lambda: call("graph"), 1)
    yield "undo", timed(lambda: call("undo", {"token": token}), 1)
    call("undo", {"token": verdict["token"]})
    yield "add a file", timed(lambda: call("documents", files={"files": ("new.txt", b"Il pleut.")}), 1)

    def remove():
        call("removal", {"name": "new.txt"})
        while not call("questions", {"count": 1}).json()["cards"]:
            pass

    yield "removal, up to the next question", timed(remove, 1)


def views(browser, url):
    def clock():
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        return time.process_time() + sum(process["cpuTime"] for process in processes)

    page, session = browser.new_page(), browser.new_browser_cdp_session()
    page.set_default_timeout(600_000)
    for view, ready in VIEWS.items():

        def show(view=view, ready=ready):
            page.goto(f"{url}/#{view}")
            page.wait_for_selector(f"main.{view} :is({ready})")

        yield f"{view} view" + (", with the page's loading" if view == "ask" else ""), timed(show, 1, clock)
    page.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    options = parser.parse_args()
    columns = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for size in options.sizes:
            if not (options.work / size).exists():
                make(options.work / size, list(sentences_of(options.corpora)), *SIZES[size])
            with serving(options.work / size) as url:
                columns.append(dict([*views(browser, url), *endpoints(url)]))
    header = ["", *("{:,} articles, {:,} answers".format(*SIZES[size]) for size in options.sizes)]
    print_table(header, ([name, *(column[name] for column in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
