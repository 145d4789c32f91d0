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
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
from measuring import print_table
from playwright.sync_api import sync_playwright

import relatum
from relatum.project import Project

NAMES = ["Ana", "Bo", "Cléo", "Dídac", "Eve"]
HEADER = ["Annotators", "Keys", "With training running", "Median", "95th percentile", "Worst"]
LABELLED = Path(__file__).parents[1] / "examples" / "news.jsonl"
# From the key's own time stamp to when the frame with the next question reaches the screen, by Element Timing.
STOPWATCH = """() => {
  const pressed = [];
  window.waits = [];
  addEventListener("keydown", ({ timeStamp }) => pressed.push(timeStamp), true);
  const mark = () => document.querySelector(".question[data-key] h1")?.setAttribute("elementtiming", "question");
  new MutationObserver(mark).observe(document.body, { childList: true, subtree: true });
  new PerformanceObserver((entries) => {
    for (const { renderTime } of entries.getEntries()) {
      while (pressed[0] < renderTime) waits.push(renderTime - pressed.shift());
    }
  }).observe({ type: "element" });
}"""
FLAGS = ["--headless", "--no-sandbox", "--no-startup-window", "--remote-debugging-port=0", "--disable-extensions"]
FLAGS += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
KEYS = "[...document.querySelectorAll('.statement')].map((row) => row.dataset.key)"


def articles(corpora):
    documents = islice(relatum.read(corpora / "winer_fr" / "winer_fr.tar.gz"), 300)
    return (relatum.Document(document.text, document.id) for document in documents)


@contextmanager
def chromium():
    """Playwright would start it in a session of its own, where Linux ignores the priority that this script is given."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, sync_playwright() as playwright:
        command = [
            shutil.which("chromium") or playwright.chromium.executable_path,
            *FLAGS,
            f"--user-data-dir={profile}",
        ]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                while not (port := Path(profile, "DevToolsActivePort")).exists() and process.poll() is None:
                    time.sleep(0.1)
                yield playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port.read_text().split()[0]}")
            finally:
                process.terminate()


def open_page(browser, server):
    page = browser.new_page(bypass_csp=True)
    page.set_default_timeout(300_000)
    page.goto(server.stdout.readline().decode().split()[-1])
    page.wait_for_selector(".question[data-key]")
    page.evaluate(STOPWATCH)
    return page


def training(page):
    return page.evaluate("fetch('/api/state').then((response) => response.json())")["training"]


def run(pages, presses, pause, rng):
    for page in pages:
        page.evaluate("waits.length = 0")
    while_training = 0
    for _ in range(presses):
        while_training += training(pages[0])["running"]
        for page in pages:
            page.wait_for_selector(".question[data-key]")
            keys = page.evaluate(KEYS)
            page.keyboard.press(rng.choice([keys[0], "n"]) if keys else "Enter")
            time.sleep(pause / len(pages))
    for page in pages:
        page.wait_for_function("count => waits.length >= count", arg=presses)
        page.wait_for_selector("#saved[data-state=saved]")
    waits = [wait for page in pages for wait in page.evaluate("waits")]
    times = [f"{wait:.0f} ms" for wait in np.percentile(waits, [50, 95, 100])]
    return len(pages), len(waits), f"{while_training / presses:.0%}", *times


def measure(browser, server, presses):
    pages, rng = [open_page(browser, server)], random.Random(0)
    while not ((state := training(pages[0]))["doing"] or state["failure"]):  # until it has begun its steps
        time.sleep(0.5)
    yield run(pages, presses, 0.3, rng)
    pages += [open_page(browser, server) for _ in NAMES[1:]]
    yield run(pages, presses // len(NAMES), 0.6, rng)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--start-from", help="a model other than the starter")
    parser.add_argument("--presses", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        relatum.init(folder, "newsroom", start_from=options.start_from)
        relatum.add(folder, [LABELLED, *articles(options.corpora)])
        command = [sys.executable, "-m", "relatum", "annotate", folder, "--port", "0", "--no-browser"]
        with subprocess.Popen([*command, *(f"--annotator={n}" for n in NAMES)], stdout=subprocess.PIPE) as server:
            try:
                print_table(HEADER, measure(browser, server, options.presses))
            finally:
                server.kill()
        with Project.open(folder) as project:
            questions = (entry.reply.asked for entry in project.log.entries())
            asked = Counter((asked.document, asked.sentence, asked.pair) for asked in questions)
    pressed = options.presses + options.presses // len(NAMES) * len(NAMES)
    doubled = sum(count > 1 for count in asked.values())
    print(f"{pressed} keys gave {asked.total()} stored answers. {doubled} questions went to two people.")


if __name__ == "__main__":
    main()
