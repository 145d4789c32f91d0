"""Time every command, Python call and endpoint of `serve`, on a small and a large input.

Usage: python benchmarks/interfaces.py CORPORA [WORD...]

Words choose the rows whose names contain them. The inputs are POPCORN's French reports. Times are CPU seconds with one
worker, so other jobs disturb them little; a command's include its start. The last column is the cost of one more
document, as a multiple of what the starter takes to extract from it in this run. Trainings are one epoch of two
layers: they show the fixed costs, and their models are only good for timing. `annotation_latency.py` times the page.
"""

import json
import logging
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from http.client import HTTPConnection
from itertools import count
from pathlib import Path

from measuring import print_table, run_relatum

import relatum

READ, EXTRACTED, LEARNED = (1, 800), (1, 60), (4, 16)  # the small and large numbers of documents
PUBLISHED = "deepner-are", "detector-base", "detector-cgcn", "detector-bert"
TINY = {"epochs": 1, "settings": {"layers": 2}}
DOCUMENTS: list[relatum.Document] = []
Run = Callable[[], object]
fresh = (f"out-{number}" for number in count()).__next__


@dataclass
class Case:
    """Each function takes a number of documents and prepares, untimed, what to run."""

    name: str
    sizes: tuple[int, ...]
    prepare: Callable[[int], Run]


def command(*arguments: object) -> Run:
    return partial(run_relatum, *arguments)


@cache
def labelled(size: int) -> str:
    relatum.convert(DOCUMENTS[:size], path := f"labelled-{size}.jsonl")
    return path


@cache
def raw(size: int) -> str:
    relatum.convert(
        [replace(document, entities=None, relations=None) for document in DOCUMENTS[:size]], path := f"raw-{size}.jsonl"
    )
    return path


def texts(size: int) -> list[str]:
    return [document.text for document in DOCUMENTS[:size]]


def project(size: int = 0) -> Path:
    path = relatum.init(fresh(), "newsroom")
    if size:
        relatum.add(path, raw(size))
    return path


def ids(size: int) -> list[str]:
    return [str(document.id) for document in DOCUMENTS[:size]]


@cache
def starter():
    model = relatum.load("starter", workers=1)
    model.extract("Le premier texte est plus lent.")
    return model


def consuming(stream: Callable[..., object], *arguments: object, **options: object) -> Run:
    return lambda: list(stream(*arguments, **options))


def verb(name: str, sizes: tuple[int, ...], arguments: Callable[[int], list], call: Callable[[int], Run]) -> list[Case]:
    """A command and its Python call. Training's command is timed on the small input alone, to keep the run short."""
    command_sizes = sizes[:1] if sizes is LEARNED else sizes
    return [
        Case(f"`relatum {name}`", command_sizes, lambda n: command(name.split()[0], *arguments(n))),
        Case(f"`relatum.{name.split()[0]}()`" + name.removeprefix(name.split()[0]), sizes, call),
    ]


def verbs() -> Iterator[Case]:
    yield Case("`relatum --help`", (0,), lambda _: command("--help"))
    yield from verb("demo", (4,), lambda _: ["--out", fresh()], lambda _: partial(relatum.demo, fresh()))
    yield from verb(
        "extract",
        EXTRACTED,
        lambda n: ["starter", raw(n), "--out", f"{fresh()}.jsonl", "--workers", 1],
        lambda n: partial(relatum.extract, "starter", raw(n), f"{fresh()}.jsonl", workers=1),
    )
    yield from verb(
        "convert",
        READ,
        lambda n: [labelled(n), "--out", fresh(), "--to", "brat"],
        lambda n: partial(relatum.convert, labelled(n), fresh(), to_format="brat"),
    )
    yield from verb(
        "evaluate", READ, lambda n: [labelled(n)] * 2, lambda n: partial(relatum.evaluate, *[labelled(n)] * 2)
    )
    yield from verb(
        "graph",
        READ,
        lambda n: [labelled(n), "--out", f"{fresh()}.html"],
        lambda n: partial(relatum.graph, labelled(n), f"{fresh()}.html"),
    )
    yield from verb("init", (0,), lambda _: [fresh(), "--schema", "newsroom"], lambda _: project)
    yield from verb("add", READ, lambda n: [project(), raw(n)], lambda n: partial(relatum.add, project(), raw(n)))
    yield from verb("status", READ, lambda n: [project(n)], lambda n: partial(relatum.status, project(n)))
    yield from verb(
        "remove", READ, lambda n: [project(n), *ids(n)], lambda n: partial(relatum.remove, project(n), ids(n))
    )
    yield from verb(
        "simulate",
        LEARNED,
        lambda n: [labelled(n), "--test", labelled(2), "--learner", "quick", "--budget", 20, "--seeds", 1],
        lambda n: partial(relatum.simulate, labelled(n), labelled(2), learner="quick", budget=20, seeds=1),
    )
    yield from verb(
        "train",
        LEARNED,
        lambda n: [labelled(n), "--out", fresh(), "--epochs", 1, "--set", "layers=2"],
        lambda n: partial(relatum.train, labelled(n), fresh(), **TINY),
    )


def calls() -> Iterator[Case]:
    yield Case("`relatum.load()`", (0,), lambda _: partial(relatum.load, "starter", workers=1))
    yield Case("`model.extract()`, one by one", EXTRACTED, lambda n: consuming(map, starter().extract, texts(n)))
    yield Case("`relatum.read()`", READ, lambda n: consuming(relatum.read, labelled(n)))
    yield Case("`relatum.rows()`", READ, lambda n: consuming(relatum.rows, labelled(n)))
    yield Case("`graph.to_networkx()`", READ, lambda n: relatum.graph(labelled(n)).to_networkx)
    yield Case("Notebook drawing", READ, lambda n: consuming(map, relatum.Document._repr_html_, DOCUMENTS[:n]))
    yield Case("spaCy component", EXTRACTED, lambda n: consuming(pipeline().pipe, texts(n)))


@cache
def pipeline():
    import spacy

    nlp = spacy.blank("fr")
    nlp.add_pipe("relatum").model = starter()
    return nlp


def published() -> Iterator[Case]:
    """With the entities given, since a tagger trained for one epoch finds none. No text is parsed twice."""
    unseen = iter(DOCUMENTS[LEARNED[1] :])

    @cache
    def trained(system: str) -> str:
        settings = TINY["settings"] if system == "detector-bert" else {}
        relatum.train(labelled(2), folder := fresh(), system=system, language="fr", epochs=1, settings=settings)
        return folder

    def extraction(system: str, size: int) -> Run:
        model = relatum.load(trained(system), workers=1)
        model.extract(next(unseen), keep_entities=True)
        return consuming(model.extract_many, [next(unseen) for _ in range(size)], keep_entities=True)

    def whole_command(system: str, size: int) -> Run:
        return command("extract", trained(system), labelled(size), "--keep-entities", "--workers", 1)

    for system in PUBLISHED:
        yield Case(f"{system}, entities given: `extract_many()`", (1, 12), partial(extraction, system))
    for system in PUBLISHED:
        yield Case(f"{system}, entities given: `relatum extract`", (1,), partial(whole_command, system))


@contextmanager
def serving() -> Iterator[HTTPConnection]:
    """In this process, so that the server's time counts."""
    from relatum.web.extraction import create_app
    from relatum.web.guard import LOOPBACK, listen, server_for

    with listen(LOOPBACK, 0, None) as listener, closing(HTTPConnection(*listener.getsockname())) as connection:
        server = server_for(create_app(starter()))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield connection
        finally:
            server.should_exit = True
            thread.join()


def endpoints(connection: HTTPConnection) -> Iterator[Case]:
    def send(method: str, path: str, body: object) -> None:
        connection.request(method, path, body and json.dumps(body))
        with connection.getresponse() as response:
            response.read()
            assert response.status < 300, path

    def case(route: str, sizes: tuple[int, ...] = (0,), body: Callable[[int], object] = lambda _: None) -> Case:
        def prepare(size: int) -> Run:
            connection.close()  # the server drops one that has been idle
            send("GET", "/health", None)
            return partial(send, *route.split(), body(size))

        return Case(f"`{route}`", sizes, prepare)

    yield Case("`relatum serve`, until it listens", (0,), lambda _: start_server)
    yield case("POST /extract", EXTRACTED, lambda n: {"texts": texts(n)})
    yield case("POST /predict", EXTRACTED, lambda n: {"tasks": [{"data": {"text": text}} for text in texts(n)]})
    yield case("POST /setup", body=lambda _: {"schema": ""})
    yield case("POST /webhook", body=lambda _: {"action": "START_TRAINING"})
    yield from map(case, ["GET /health", "GET /schema", "GET /docs", "GET /openapi.json"])


def start_server() -> None:
    arguments = [sys.executable, "-m", "relatum", "serve", "starter", "--port", "0", "--workers", "1"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        next(line for line in server.stderr if "Serving at" in line)
        server.kill()


def cpu_seconds(run: Run) -> float:
    def spent() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began = spent()
    run()
    return spent() - began


def measure(case: Case) -> list[float]:
    """A call is first run once more, so that it does not pay for imports."""
    if "()" in case.name and case.sizes is not LEARNED:
        case.prepare(case.sizes[0])()
    return [cpu_seconds(case.prepare(size)) for size in case.sizes]


def rows(cases: list[Case]) -> Iterator[list[str]]:
    reference = 0.0
    for case in [
        Case("`model.extract_many()`", EXTRACTED, lambda n: consuming(starter().extract_many, texts(n))),
        *cases,
    ]:
        seconds, ratio = measure(case), ""
        if len(seconds) == 2:
            each = (seconds[1] - seconds[0]) / (case.sizes[1] - case.sizes[0])
            reference = reference or each
            ratio = f"{max(each, 0) / reference:.2f}"
        times = [f"{value:.3f}" if value < 1 else f"{value:.1f}" for value in seconds]
        yield [case.name, ", ".join(str(size) for size in case.sizes if size), *[*times, ""][:2], ratio]


def main(corpora: Path, words: list[str]) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    logging.getLogger("relatum").setLevel(logging.ERROR)
    for part in "test", "train":
        found = relatum.read(corpora / f"popcorn/data/manual_corpus/{part}.json")
        DOCUMENTS.extend(replace(document, id=f"{part}-{document.id}", judged=None) for document in found)
    with tempfile.TemporaryDirectory() as folder, chdir(folder), serving() as connection:
        cases = [*calls(), *endpoints(connection), *published(), *verbs()]
        chosen = [case for case in cases if not words or any(word in case.name for word in words)]
        print_table(["Interface", "Documents", "Small, s", "Large, s", "Per document"], rows(chosen))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
