"""Time `relatum graph` on generated extraction results, and the page on a graph of that size.

Usage: python benchmarks/graph_scale.py [--relations 1000000] [--per-document 4] [--page] [ENDING...]

The data is generated, so no corpus is needed. Some names are far commoner than others, as in news; a person's
later mentions are surnames; one article in twenty is a reprint. Most edges have a single sentence.
"""

import argparse
import json
import random
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

from measuring import run_relatum

FIRST_NAMES = "Claire Inés Orla Maëlle Iria Noa Paul Óscar Yann Léa Hugo Marta Aitor Nolwenn Samir Élise".split()  # noqa: SIM905
SYLLABLES = "mo rel tor vic val do mar fen ker vaz bre la nor qui zia dra sol an bel cas tre lu gan ri pe".split()  # noqa: SIM905
WORDS = ["".join(syllables).capitalize() for syllables in product(SYLLABLES, repeat=4)]
PHRASES = [
    ("dirige", " dirige depuis le printemps dernier la société ", "ORG"),
    ("travaille_pour", " travaille, selon nos informations, pour le groupe ", "ORG"),
    ("membre_de", " siège au conseil d’administration de l’association ", "ORG"),
    ("vit_à", " habite avec sa famille une maison du centre de ", "LOC"),
]


def articles(relations: int, per_document: int) -> Iterator[dict]:
    draw = random.Random(0)
    names = min(max(relations // 5, 10), len(WORDS))

    def word() -> int:
        return int(names * draw.random() ** 3) * 7919 % len(WORDS)

    article: dict = {}
    for number in range(relations // per_document):
        if number % 20 != 19:
            text, entities, links = "", [], []
            for sentence in range(per_document):
                if sentence % 2 == 0:
                    surname = word()
                person = WORDS[surname] if sentence % 2 else f"{FIRST_NAMES[surname % 16]} {WORDS[surname]}"
                label, phrase, kind = draw.choice(PHRASES)
                for name, tag, after in (person, "PER", phrase), (WORDS[word()], kind, f", note le rapport {number}. "):
                    spans = [[len(text), len(text) + len(name)]]
                    entities.append({"label": tag, "spans": spans, "text": name, "score": 0.98})
                    text += name + after
                score = round(draw.uniform(0.5, 1), 4)
                links.append({"label": label, "head": 2 * sentence, "tail": 2 * sentence + 1, "score": score})
            article = {"text": text, "entities": entities, "relations": links}
        yield {"id": f"a{number}", "meta": {"date": f"2026-{number % 12 + 1:02}-{number % 28 + 1:02}"}, **article}


def time_command(facts: Path, out: Path) -> None:
    wall, cpu, megabytes = run_relatum("graph", facts, "--out", out)
    size = sum(file.stat().st_size for file in list(out.glob("*")) or [out])
    print(f"| {out.suffix} | {wall:.1f} s | {cpu:.1f} s | {megabytes:.0f} MB | {size / 1e6:.0f} MB |", flush=True)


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
        print("\n| On the page | Time |\n|---|---|")
        for name, step in steps.items():
            start = time.perf_counter()
            step()
            page.evaluate("new Promise(requestAnimationFrame)")
            print(f"| {name} | {time.perf_counter() - start:.2f} s |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("endings", nargs="*", default=["html", "json"])
    parser.add_argument("--relations", type=int, default=1_000_000)
    parser.add_argument("--per-document", type=int, default=4)
    parser.add_argument("--page", action="store_true", help="also time graph.html in Chromium")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        facts = Path(folder, "facts.jsonl")
        with facts.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in articles(options.relations, options.per_document))
        print("| Export | Wall | CPU | Peak memory | Size |\n|---|---|---|---|---|")
        for ending in options.endings:
            time_command(facts, Path(folder, f"graph.{ending}"))
        if options.page:
            time_page(Path(folder, "graph.html"))


if __name__ == "__main__":
    main()
