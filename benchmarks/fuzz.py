"""Feed damaged files to each of relatum's parsers, side by side. Only relatum's own errors may come out, and soon.

Usage: python benchmarks/fuzz.py [PARSER...] [--seconds 600] [--cases N] [--seed 0] [--keep FOLDER]

Each parser gets that many seconds of CPU. A seed always gives the same cases. Some of the documents that are accepted
are also written in a random format, and must then be readable.
Each new kind of fault is printed, and its file saved in the folder of --keep.
"""

import argparse
import logging
import multiprocessing
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from random import Random

from fuzz_mutations import mutated
from fuzz_samples import Parser, parsers
from measuring import print_table

import relatum
from relatum.formats.catalogue import FORMATS

HUNG_AFTER = 3  # CPU seconds for one file
MEMORY_BYTES = 2 << 30
WRITTEN_SHARE, MOST_WRITTEN = 0.02, 1000  # documents: some formats take a file for each, and seconds for many
LARGEST_KEPT = 20_000  # bytes of a file that is damaged further
WRITABLE = [name for name, format in FORMATS.items() if format.is_writable]


class Hung(BaseException):
    """Not an Exception, so that no parser takes it for a fault in its file."""


def hang(*_: object) -> None:
    raise Hung


def outcome(parser: Parser, path: Path, rng: Random) -> str:
    """What came of one file, without its particulars."""
    try:
        result = parser.read(path)
    except relatum.RelatumError as error:
        assert "not enough memory" not in str(error), error
        return "refused: " + " ".join(re.findall(r" [a-z]{3,}", re.sub(r"'.*'", "", str(error)[:300]))[:12])
    if not (isinstance(result, list) and result and isinstance(result[0], relatum.Document)):
        return "accepted"
    if rng.random() < WRITTEN_SHARE and len(result) <= MOST_WRITTEN:
        format = rng.choice(WRITABLE)
        out = path.parent.with_name(f"{parser.name} as {format}")
        relatum.convert(result, out, to_format=format)
        if out.is_file() or any(out.glob("[!.]*.txt")) or any(out.glob("[!.]*.xmi")):
            list(relatum.read(out, format))
    return f"accepted: {min(len(result), 4)} {min(len(result[0].entities or []), 6)}"


def fuzz(parser: Parser, options: argparse.Namespace) -> tuple[object, ...]:
    """Files that gave a new outcome are damaged further, which leads past the first checks."""
    rng, began = Random(f"{options.seed} {parser.name}"), time.process_time()
    good = {path: path.read_bytes() for path in sorted(parser.folder.iterdir())}
    for path in good:
        parser.read(path)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGPROF, hang)
    samples = list(good.items())
    promising, outcomes, cases = list(samples), Counter[str](), 0
    while cases < options.cases and time.process_time() - began < options.seconds:
        cases += 1
        path, data = rng.choice(samples if rng.random() < 0.7 else promising)
        for _ in range(rng.choice([1, 1, 2, 3])):
            data = mutated(data, rng) if len(data) < LARGEST_KEPT else data
        path.write_bytes(data)
        try:
            signal.setitimer(signal.ITIMER_PROF, HUNG_AFTER)
            result = outcome(parser, path, rng)
            signal.setitimer(signal.ITIMER_PROF, 0)
        except (Exception, Hung) as error:
            signal.setitimer(signal.ITIMER_PROF, 0)
            result = report(error, parser, path, outcomes, options.keep)
        if result not in outcomes and len(data) < LARGEST_KEPT and not result.startswith("fault"):
            promising.append((path, data))
        outcomes[result] += 1
        path.write_bytes(good[path])
    kinds = Counter(result.partition(":")[0] for result in outcomes.elements())
    return parser.name, cases, kinds["accepted"], kinds["fault"], f"{time.process_time() - began:.1f}"


def report(error: BaseException, parser: Parser, path: Path, seen: Counter[str], keep: Path | None) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    frame = ([frame for frame in frames if "relatum/" in frame.filename] or frames)[-1]
    fault = f"fault: {type(error).__name__} in {Path(frame.filename).name}, {frame.name}"
    if fault not in seen:
        name = f"{parser.name}-{seen.total()}-{path.name}"
        print(f"{name}: {fault}:{frame.lineno}: {str(error)[:300]!a}", file=sys.stderr, flush=True)
        if keep:
            keep.mkdir(parents=True, exist_ok=True)
            (keep / name).write_bytes(path.read_bytes())
    return fault


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("parsers", nargs="*")
    arguments.add_argument("--seconds", type=float, default=600)
    arguments.add_argument("--cases", type=int, default=sys.maxsize)
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--keep", type=Path)
    options = arguments.parse_args()
    logging.disable()
    context = multiprocessing.get_context("fork")
    rows = context.SimpleQueue()
    with tempfile.TemporaryDirectory() as scratch:
        chosen = [parser for parser in parsers(Path(scratch)) if parser.name in (options.parsers or [parser.name])]
        processes = [context.Process(target=lambda p=parser: rows.put(fuzz(p, options))) for parser in chosen]
        for process in processes:
            process.start()
        for process in processes:
            process.join()
    table = sorted(rows.get() for process in processes if process.exitcode == 0)
    print_table(["Parser", "Cases", "Accepted", "Faults", "CPU seconds"], table)
    if died := [parser.name for parser, process in zip(chosen, processes, strict=True) if process.exitcode]:
        sys.exit(f"The process died for: {', '.join(died)}.")
    sys.exit(any(row[3] for row in table))


if __name__ == "__main__":
    main()
