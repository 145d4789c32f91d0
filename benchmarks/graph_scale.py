"""Time `relatum graph` on generated extraction results: each export, the page, or the index of an archive.

Usage: python benchmarks/graph_scale.py [--relations 1000000] [--per-document 4] [--filler 0] [--page] [ENDING...]
       python benchmarks/graph_scale.py --build-once
       python benchmarks/graph_scale.py --relations 10000000 --index

The data is generated, so no corpus is needed. Some names are far commoner than others, as in news; a person's
later mentions are surnames; one article in twenty is a reprint. Most edges have a single sentence.
"""

import argparse
import gc
import random
import resource
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

from measuring import print_table, run_relatum
from pydantic_core import to_json

FIRST_NAMES = "Claire Inés Orla Maëlle Iria Noa Paul Óscar Yann Léa Hugo Marta Aitor Nolwenn Samir Élise".split()  # noqa: SIM905
SYLLABLES = "mo rel tor vic val do mar fen ker vaz bre la nor qui zia dra sol an bel cas tre lu gan ri pe".split()  # noqa: SIM905
WORDS = ["".join(syllables).capitalize() for syllables in product(SYLLABLES, repeat=4)]
PHRASES = [
    ("dirige", " dirige depuis le printemps dernier la société ", "ORG"),
    ("travaille_pour", " travaille, selon nos informations, pour le groupe ", "ORG"),
    ("membre_de", " siège au conseil d’administration de l’association ", "ORG"),
    ("vit_à", " habite avec sa famille une maison du centre de ", "LOC"),
]


def name_count(relations: int) -> int:
    return min(max(relations // 5, 10), len(WORDS))


def word_at(rank: int) -> int:
    """Rank 0 is the commonest."""
    return rank * 7919 % len(WORDS)


def person_at(word: int) -> str:
    return f"{FIRST_NAMES[word % 16]} {WORDS[word]}"


def articles(relations: int, per_document: int = 4, filler: int = 0) -> Iterator[dict]:
    draw, names = random.Random(0).random, name_count(relations)
    article: dict = {}
    for number in range(relations // per_document):
        if number % 20 != 19:
            text, entities, links, ending = "", [], [], f", note le rapport {number}. "
            for sentence in range(per_document):
                if sentence % 2 == 0:
                    surname = word_at(int(names * draw() ** 3))
                person = WORDS[surname] if sentence % 2 else person_at(surname)
                label, phrase, kind = PHRASES[int(4 * draw())]
                other = WORDS[word_at(int(names * draw() ** 3))]
                for name, tag, after in (person, "PER", phrase), (other, kind, ending):
                    spans = [[len(text), len(text) + len(name)]]
                    entities.append({"label": tag, "spans": spans, "text": name, "score": 0.98})
                    text += name + after
                score = int(5000 + 5000 * draw()) / 10_000
                links.append({"label": label, "head": 2 * sentence, "tail": 2 * sentence + 1, "score": score})
            text += "".join(f"Le point {n} du dossier {number} reste à débattre en séance. " for n in range(filler))
            article = {"text": text, "entities": entities, "relations": links}
        yield {"id": f"a{number}", "meta": {"date": f"2026-{number % 12 + 1:02}-{number % 28 + 1:02}"}, **article}


def row(name: str, written: Path, *arguments: object) -> list[str]:
    wall, cpu, megabytes = run_relatum("graph", *arguments)
    return cells(name, written, wall, cpu, megabytes)


def cells(name: str, written: Path, wall: float, cpu: float, megabytes: float) -> list[str]:
    size = sum(file.stat().st_size for file in list(written.rglob("*")) or [written])
    return [name, f"{wall:.1f} s", f"{cpu:.1f} s", f"{megabytes:.0f} MB", f"{size / 1e6:.1f} MB"]


def export_rows(facts: Path, endings: list[str]) -> Iterator[list[str]]:
    for ending in endings:
        out = facts.with_name(f"graph.{ending}")
        yield row(out.suffix, out, facts, "--out", out)


def shared_export_rows(facts: Path, endings: list[str]) -> Iterator[list[str]]:
    """Much quicker than a command for each: a row is one shared build plus its own export, and the peak so far."""
    wall, cpu = time.perf_counter(), time.process_time()
    import relatum
    from relatum.graphs.exports import write_graph

    gc.disable()  # as `graph` does until its export is written
    graph = relatum.graph(facts)
    build_wall, build_cpu = time.perf_counter() - wall, time.process_time() - cpu
    for out in (facts.with_name(f"graph.{ending}") for ending in endings):
        wall, cpu = time.perf_counter() - build_wall, time.process_time() - build_cpu
        write_graph(graph, out)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        yield cells(out.suffix, out, time.perf_counter() - wall, time.process_time() - cpu, peak)


def index_rows(facts: Path, relations: int) -> Iterator[list[str]]:
    index, out, names = facts.with_name("facts.index"), facts.with_name("answer.json"), name_count(relations)
    rare, common, commonest = (person_at(word_at(rank)) for rank in (names // 2, 100, 0))
    if not index.exists():
        yield row("Indexing, and a first answer", index, facts, "--index", index, "--around", rare, "--out", out)
    questions = {
        "A rare name": ["--around", rare],
        "The 100th commonest name": ["--around", common],
        "The commonest name": ["--around", commonest],
        "The same, one relation since December": ["--around", commonest, "--relation", "dirige", "--since", "2026-12"],
        "No name: relation, date and score": ["--relation", "dirige", "--since", "2026-12", "--min-score", 0.99],
    }
    for name, options in questions.items():
        _, *figures = row(name, out, facts, "--index", index, *options, "--out", out)
        with out.open("rb") as lines:
            edges = sum(line.startswith(b'{"source"') for line in lines)
        yield [f"{name} ({edges:,} edges)", *figures]


def time_page(path: Path) -> None:
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 800}, locale="en-GB")

        def choose(box: str, name: str) -> None:
            page.get_by_role("combobox", name=box, exact=True).fill(name)
            page.keyboard.press("Enter")

        steps: dict[str, Callable[[], object]] = {
            "Open": lambda: (page.goto(path.as_uri(), timeout=0), page.wait_for_selector(".rx-row", timeout=0)),
            "The best connected name": lambda: page.locator(".rx-row").first.dispatch_event("click"),
            "Read an edge": lambda: page.locator(".rx-row").first.dispatch_event("click"),
            "First search": lambda: choose("Search for a name", "claire"),
            "Filter": lambda: page.locator(".rx-filter input").first.dispatch_event("click"),
            "Path": lambda: (choose("From", "yann"), choose("To", "marta")),
        }

        def timed(step: Callable[[], object]) -> str:
            start = time.perf_counter()
            step()
            page.evaluate("new Promise(requestAnimationFrame)")
            return f"{time.perf_counter() - start:.2f} s"

        print_table(["On the page", "Time"], ([name, timed(step)] for name, step in steps.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("endings", nargs="*", default=["html", "json", "csv", "graphml", "ttl", "neo4j", "ftm"])
    parser.add_argument("--relations", type=int, default=1_000_000)
    parser.add_argument("--per-document", type=int, default=4)
    parser.add_argument("--filler", type=int, default=0, help="sentences with no relation in each document")
    parser.add_argument("--page", action="store_true", help="also time graph.html in Chromium")
    parser.add_argument("--build-once", action="store_true", help="share one graph between the exports")
    parser.add_argument("--index", action="store_true", help="time the index and its answers, not the exports")
    parser.add_argument("--keep", type=Path, help="a folder in which the results and the index stay for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        facts = Path(options.keep or folder, "facts.jsonl")
        if not facts.exists():
            facts.parent.mkdir(parents=True, exist_ok=True)
            with facts.open("wb") as file:
                records = articles(options.relations, options.per_document, options.filler)
                file.writelines(to_json(record) + b"\n" for record in records)
        exports = shared_export_rows if options.build_once else export_rows
        rows = index_rows(facts, options.relations) if options.index else exports(facts, options.endings)
        print_table(["Run", "Wall", "CPU", "Peak memory", "Size"], rows)
        if options.page:
            time_page(facts.with_name("graph.html"))


if __name__ == "__main__":
    main()
