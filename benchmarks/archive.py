"""`relatum extract` on an archive: scaling, one long document, threads against processes, kills, a daily run.

Usage: python benchmarks/archive.py CORPORA MODEL scale|long|workers|kills|loss|daily

The text is WiNER's French news. Each sentence gets a number, since relatum works on a repeated text only once.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

from measuring import print_table, run_relatum

import relatum
from relatum.bulk.journal import Journal
from relatum.bulk.opening import JOURNAL
from relatum.bulk.output import Output
from relatum.text.sentences import split_sentences

KILLS = 20
ARTICLE = 25  # sentences


def sentences(corpora: Path) -> Iterator[str]:
    texts = [document.text for document in relatum.read(corpora / "winer_fr/winer_fr.tar.gz")]
    real = [" ".join(text[start:end].split()) for text in texts for start, end in split_sentences(text)]
    return (f"{sentence[:-1]} ({number}){sentence[-1]}" for number, sentence in enumerate(cycle(real)))


def write_archive(path: Path, texts: Iterator[str], documents: int, length: int = 1) -> Path:
    """JSON lines, with `length` sentences in each document."""
    with path.open("w") as file:
        for number in range(documents):
            print(json.dumps({"id": str(number), "text": " ".join(islice(texts, length))}), file=file)
    return path


def scale(model: str, texts: Iterator[str], folder: Path) -> None:
    def row(size: int) -> list[str]:
        out = folder / f"facts-{size}.jsonl"
        cost = run_relatum("extract", model, write_archive(folder / "in.jsonl", texts, size), "--out", out)
        sizes = (f"{path.stat().st_size / 1e6:.0f}" for path in (out, Output(out).workspace / JOURNAL))
        return [f"{size:,}", f"{cost.cpu_seconds:.0f}", f"{cost.megabytes:.0f}", *sizes]

    print_table(["Sentences", "CPU seconds", "Memory, MB", "Output, MB", "Journal, MB"], map(row, (20_000, 200_000)))


def long(model: str, texts: Iterator[str], folder: Path) -> None:
    """The same 300 sentences over and over: that spares the model, which holds only a few of them at a time."""
    book, texts = folder / "book.txt", cycle(islice(texts, 300))
    with book.open("wb") as file:
        while file.tell() < 20e6:
            file.write(f"{next(texts)} ".encode())
    cost = run_relatum("extract", model, book, "--out", folder / "facts.jsonl")
    row = [f"{book.stat().st_size / 1e6:.0f} MB on one line", f"{cost.megabytes:.0f}"]
    print_table(["Document", "Memory, MB"], [row])


@cache
def _loaded(model: str, threads: int):
    return relatum.load(model, workers=threads)


def _seconds(model: str, threads: int, texts: list[str]) -> float:
    _loaded(model, threads).extract(texts[0])
    began = time.perf_counter()
    list(_loaded(model, threads).extract_many(texts))
    return time.perf_counter() - began


def workers(model: str, texts: Iterator[str], folder: Path) -> None:
    """Loading is left out, and processes send nothing back, both of which favour them."""
    work = list(islice(texts, 2400))

    def row(processes: int, threads: int) -> list[str]:
        shares = [work[number::2] for number in range(2)] if processes == 2 else [work[:: 2 // threads]]
        with ProcessPoolExecutor(processes) as pool:
            seconds = max(pool.map(_seconds, [model] * processes, [threads] * processes, shares))
        return [str(processes), str(threads), f"{sum(map(len, shares)) / seconds:.0f}"]

    print_table(["Processes", "Threads in each", "Sentences a second"], (row(*n) for n in [(1, 1), (1, 2), (2, 1)]))


def kills(model: str, texts: Iterator[str], folder: Path) -> None:
    """The kills fall at random, about evenly over the work of one run. If it ends too soon, another begins."""
    archive, rng = folder / "archive", random.Random(0)
    archive.mkdir()
    for number in range(10):
        write_archive(archive / f"{number}.jsonl", texts, 30, length=10)
    unbroken = run_relatum("extract", model, archive, "--out", folder / "unbroken.jsonl")
    start = run_relatum("extract", model, write_archive(folder / "one.jsonl", texts, 1)).seconds
    latest = start + 4 * max(unbroken.seconds - start, start) / KILLS
    killed = equal = 0
    for runs in count(1):
        out = folder / f"facts-{runs}.jsonl"
        while True:
            process = subprocess.Popen([sys.executable, "-m", "relatum", "extract", model, archive, "--out", out])
            try:
                assert process.wait(rng.uniform(start, latest) if killed < KILLS else None) == 0
                break
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
                killed += 1
        equal += out.read_bytes() == (folder / "unbroken.jsonl").read_bytes()
        if killed == KILLS:
            break
    print_table(["Kills", "Runs", "Equal to the unbroken run, byte for byte"], [[str(killed), str(runs), str(equal)]])


def saving_times(*arguments: Any, after: Callable[[int], object] = bool, **options: Any) -> list[float]:
    """Extract in this process. Gives the seconds after which each piece's findings were on disk."""
    times, save, began = [], Journal.save_findings, time.perf_counter()

    def watched(*arguments: Any) -> None:
        save(*arguments)
        times.append(time.perf_counter() - began)
        after(len(times))

    with patch.object(Journal, "save_findings", watched):
        relatum.extract(*arguments, **options)
    return times


def loss(model: str, texts: Iterator[str], folder: Path) -> None:
    """A kill loses the time spent, less the time that the work then on disk takes at the run's mean rate."""
    articles, loaded = 200, relatum.load(model)
    archive, started, predict = write_archive(folder / "in.jsonl", texts, articles, ARTICLE), [], loaded.predict
    with patch.object(loaded, "predict", lambda *given: started.append(time.perf_counter()) or predict(*given)):
        began, times = time.perf_counter(), saving_times(loaded, archive, folder / "facts.jsonl")
    times = [moment - (started[0] - began) for moment in times]
    lost = max(moment - saved * times[-1] / len(times) for saved, moment in enumerate(times))
    characters = sum(len(document.text) for document in relatum.read(archive)) / articles
    row = [f"{characters:.0f}", f"{articles / times[-1]:.1f}", f"{articles * ARTICLE / times[-1]:.0f}", f"{lost:.1f}"]
    print_table(["Characters an article", "Articles a second", "Sentences a second", "Most seconds lost"], [row])


def daily(model: str, texts: Iterator[str], folder: Path) -> None:
    """All that is not the model or start-up: the articles repeat 20 texts."""
    archive, some, files = folder / "archive", [" ".join(islice(texts, ARTICLE)) for _ in range(20)], 4_000
    archive.mkdir()
    for number in range(files):
        (archive / f"{number}.txt").write_text(some[number % len(some)], encoding="utf-8")

    start = run_relatum("extract", model, archive / "0.txt").cpu_seconds

    def row(name: str) -> list[str]:
        extract = "extract", model, archive, "--out", folder / name
        first, unchanged = run_relatum(*extract), run_relatum(*extract)
        (archive / "new.txt").write_text(some[0], encoding="utf-8")
        costs = first, unchanged, run_relatum(*extract)
        (archive / "new.txt").unlink()
        return [name, *(f"{(cost.cpu_seconds - start) / files * 1000:.2f}" for cost in costs)]

    header = [f"CPU milliseconds for each of {files:,} files", "First run", "Nothing new", "One new file"]
    print_table(header, map(row, ["facts.jsonl", "facts.jsonl.gz", "facts.parquet"]))


def main() -> None:
    parts = {part.__name__: part for part in (scale, long, workers, kills, loss, daily)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model")
    parser.add_argument("parts", choices=parts, nargs="+")
    arguments = parser.parse_args()
    texts = sentences(arguments.corpora)
    for name in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](arguments.model, texts, Path(scratch))


if __name__ == "__main__":
    main()
