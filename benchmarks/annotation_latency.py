"""From a key to the next question in Chromium while the joint model trains, and five annotators at once.

    python benchmarks/annotation_latency.py CORPORA

The project holds 300 WiNER-fr articles, and the labelled sentences of examples/news.jsonl, so that the background
training starts at once. The real command serves it. Keys are pressed at random.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import relatum
from relatum.project import Project

NAMES = ["Ana", "Bo", "Cléo", "Dídac", "Eve"]
LABELLED = Path(__file__).parents[1] / "examples" / "news.jsonl"
# From the key's own time stamp to the end of the frame that shows another question.
STOPWATCH = """() => {
  window.waits = [];
  addEventListener("keydown", ({ timeStamp }) => {
    const shown = () => document.querySelector(".question[data-key]")?.dataset.key;
    const before = shown();
    const look = () => shown() && shown() !== before
      ? setTimeout(() => waits.push(performance.now() - timeStamp))
      : requestAnimationFrame(look);
    requestAnimationFrame(look);
  }, true);
}"""


def articles(corpora):
    documents = islice(relatum.read(corpora / "winer_fr" / "winer_fr.tar.gz"), 300)
    return (relatum.Document(document.text, document.id) for document in documents)


def press(page, rng):
    page.wait_for_selector(".question[data-key]")
    keys = page.evaluate("[...document.querySelectorAll('.statement')].map((row) => row.dataset.key)")
    page.keyboard.press(rng.choice([keys[0], "n"]) if keys else "Enter")


def is_training(page):
    return page.evaluate("fetch('/api/state').then((response) => response.json())")["training"]["running"]


def run(pages, presses, pause, rng):
    for page in pages:
        page.evaluate("waits.length = 0")
    training = 0
    for _ in range(presses):
        for page in pages:
            press(page, rng)
            time.sleep(pause / len(pages))
        training += is_training(pages[0])
    for page in pages:
        page.wait_for_function("count => waits.length >= count", arg=presses)
        page.wait_for_selector("#saved[data-state=saved]")
    median, high, worst = np.percentile([wait for page in pages for wait in page.evaluate("waits")], [50, 95, 100])
    times = f"{median:.0f} ms | {high:.0f} ms | {worst:.0f} ms"
    print(f"| {len(pages)} | {presses * len(pages)} | {training / presses:.0%} | {times} |", flush=True)
    return presses * len(pages)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--start-from", help="a model other than the starter")
    parser.add_argument("--presses", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        relatum.init(folder, "newsroom", start_from=options.start_from)
        relatum.add(folder, [LABELLED, *articles(options.corpora)])
        command = [sys.executable, "-m", "relatum", "annotate", folder, "--port", "0", "--no-browser"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with subprocess.Popen([*command, *(f"--annotator={n}" for n in NAMES)], stdout=subprocess.PIPE) as server:
            try:
                pages, rng = [], random.Random(0)
                for _ in NAMES:
                    pages.append(page := browser.new_page(bypass_csp=True))
                    page.set_default_timeout(300_000)
                    page.goto(server.stdout.readline().decode().split()[-1])
                    page.evaluate(STOPWATCH)
                    page.wait_for_selector(".question[data-key]")
                time.sleep(5)  # for the training process to be at work
                print("| Annotators | Keys | With training running | Median | 95th percentile | Worst |")
                print("|---|---|---|---|---|---|")
                pressed = run(pages[:1], options.presses, 0.3, rng) + run(pages, options.presses // 4, 0.6, rng)
            finally:
                server.kill()
        with Project.open(folder) as project:
            asked = Counter(
                (e.reply.asked.document, e.reply.asked.sentence, e.reply.asked.pair) for e in project.log.entries()
            )
    doubled = sum(count > 1 for count in asked.values())
    print(f"\n{pressed} keys gave {asked.total()} stored answers. {doubled} questions went to two people.")


if __name__ == "__main__":
    main()
