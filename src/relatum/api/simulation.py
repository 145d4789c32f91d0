"""The verb `simulate`."""

import json
import os
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from relatum.active.curves import Simulation, question_record
from relatum.active.simulation import Protocol, Run, Simulator, even_points
from relatum.active.strategies import strategy_name
from relatum.api.conversion import Inputs, Location, read
from relatum.document import Document
from relatum.errors import InputError
from relatum.files import replacing
from relatum.formats import write_documents
from relatum.formats.table import csv_line
from relatum.models.base import TrainOptions
from relatum.progress import log
from relatum.schema import infer_schema, respell
from relatum.scoring.alignment import is_judged
from relatum.scoring.metrics import find_metric

MOST_ANSWERS = 1_000_000


def simulate(
    pool: Inputs,
    test: Inputs,
    *,
    learner: str = "default",
    strategies: str | Sequence[str] = ("default",),
    budget: int = 600,
    seeds: int = 3,
    out: Location | None = None,
    raw: bool = False,
    whole_sentences: bool = False,
    metric: str = "strict",
    encoder: Location | None = None,
    language: str | None = None,
) -> Simulation:
    """Let the gold labels of `pool` answer the loop's questions, and score the model on `test` as it learns.

    With `raw` the loop gets no entities, and is scored end to end.
    """
    names = {typed: strategy_name(typed) for typed in ([strategies] if isinstance(strategies, str) else strategies)}
    if not (1 <= budget <= MOST_ANSWERS and seeds >= 1 and names):
        raise InputError(f"Give a budget from 1 to {MOST_ANSWERS:,}, and at least one seed and one strategy.")
    training = TrainOptions(encoder=os.fspath(encoder) if encoder else None, language=language)
    protocol = Protocol(learner, even_points(budget), raw, whole_sentences, training, metric=find_metric(metric))
    documents, held_out = _with_relations(pool, "pool"), _with_relations(test, "test set")
    if out is not None:
        Path(out).mkdir(parents=True, exist_ok=True)
    schema = infer_schema(documents)
    simulator = Simulator(respell(documents, schema), respell(held_out, schema), schema, protocol)
    runs: dict[str, list[Run]] = {name: [] for name in names.values()}
    for name, seed in product(runs, range(seeds)):
        log.info("Simulating the %s strategy, seed %d of %d.", name, seed + 1, seeds)
        runs[name].append(simulator.run(name, seed))
    measure = "overall" if raw and metric == "ehealth-kd" else "relations"
    result = Simulation({typed: runs[name] for typed, name in names.items()}, measure, raw)
    if out is not None:
        _write(result, Path(out))
        log.info("Wrote the curves, the questions and the predictions in %s.", out)
    return result


def _with_relations(inputs: Inputs, role: str) -> list[Document]:
    documents = [document for document in read(inputs) if is_judged(document)]
    if not any(r.head != r.tail for document in documents for r in document.relations or []):
        raise InputError(f"The {role} has no labelled relation. A simulation needs gold entities and relations.")
    return documents


def _write(result: Simulation, folder: Path) -> None:
    def write(name: str, text: str) -> None:
        with replacing(folder / name) as path:
            path.write_text(text, encoding="utf-8", newline="")

    rows = [{"strategy": name} | point for name, curve in result.curves.items() for point in curve]
    write("curves.csv", "".join(map(csv_line, [list(rows[0]), *(list(row.values()) for row in rows)])))
    write("curves.json", json.dumps(result.to_json(), ensure_ascii=False, indent=2))
    with replacing(folder / "curves.png") as path:
        result.plot(path)
    for typed, runs in result.runs.items():
        for run in runs:
            stem = f"{strategy_name(typed)}-seed{run.seed}"
            records = (json.dumps(question_record(answer), ensure_ascii=False) + "\n" for answer in run.answers)
            write(f"{stem}-questions.jsonl", "".join(records))
            write_documents(run.predictions, folder / f"{stem}-predictions.jsonl")
