"""Train the joint model with default settings through the command line, and score it on each test set.

Usage: python benchmarks/accuracy.py CORPORA [--corpus NAME]... [--seeds N] [--preset NAME] [--epochs N] [--keep DIR]
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import mean

from measuring import print_table, run_relatum

import relatum

EHEALTH = "ehealthkd2019/data"
POPCORN = "popcorn/data/manual_corpus"


@dataclass(frozen=True)
class Task:
    name: str
    test: str
    part: str
    metric: str = "strict"
    keep_entities: bool = False
    macro: bool = False


@dataclass(frozen=True)
class Corpus:
    train: str
    dev: str | None
    tasks: list[Task]


def usual_tasks(test: str) -> list[Task]:
    given = Task("relations, entities given", test, "relations", keep_entities=True)
    return [Task("entities", test, "entities"), Task("relations", test, "relations"), given]


CORPORA = {
    "ehealth-kd": Corpus(
        f"{EHEALTH}/training",
        f"{EHEALTH}/development",
        [
            Task("scenario 1", f"{EHEALTH}/testing/scenario1-main", "overall", "ehealth-kd"),
            Task("scenario 2", f"{EHEALTH}/testing/scenario2-taskA", "entities", "ehealth-kd"),
            Task("scenario 3", f"{EHEALTH}/testing/scenario3-taskB", "relations", "ehealth-kd", keep_entities=True),
        ],
    ),
    "conll04": Corpus("conll04/train.json", "conll04/dev.json", usual_tasks("conll04/test.json")),
    "atlantis": Corpus(
        "atlantis/our_split_jsonl/train.jsonl",
        "atlantis/our_split_jsonl/dev.jsonl",
        usual_tasks("atlantis/our_split_jsonl/test.jsonl"),
    ),
    "semeval": Corpus(
        "semeval2010/TRAIN_FILE.TXT",
        None,
        [Task("relations, official", "semeval2010/TEST_FILE_FULL.TXT", "relations", "semeval", keep_entities=True)],
    ),
    "popcorn": Corpus(
        f"{POPCORN}/train.json",
        None,
        [
            *usual_tasks(f"{POPCORN}/test.json"),
            *(Task(f"{part}, macro", f"{POPCORN}/test.json", part, macro=True) for part in ("entities", "relations")),
        ],
    ),
}


def trained(corpora: Path, corpus: Corpus, options: list[object], folder: Path) -> dict[str, float]:
    """Train unless `folder` already has this run, and return what training cost."""
    record = folder.with_suffix(".json")
    if not record.exists():
        dev = ["--dev", corpora / corpus.dev] if corpus.dev else []
        cost = run_relatum("train", corpora / corpus.train, *dev, "--out", folder, *options)
        record.write_text(json.dumps(cost._asdict()))
    return json.loads(record.read_text())


@cache
def scores(model: Path, test: Path, metric: str, keep_entities: bool):
    gold = [document for document in relatum.read(test) if document.entities is not None]
    texts = gold if keep_entities else [relatum.Document(document.text, document.id) for document in gold]
    predicted = list(relatum.load(model, precision="int8").extract_many(texts, keep_entities))
    return relatum.evaluate(gold, predicted, metric).parts


def f1(model: Path, corpora: Path, task: Task) -> float:
    score = scores(model, corpora / task.test, task.metric, task.keep_entities)[task.part]
    return score.macro_f1 if task.macro else score.f1


def rows(corpora: Path, name: str, preset: str, seeds: int, epochs: int | None, folder: Path) -> Iterator[list[object]]:
    models = [folder / f"{name}-{preset}-{seed}" for seed in range(seeds)]
    options = ["--preset", preset, *(["--epochs", epochs] if epochs else [])]
    costs = [trained(corpora, CORPORA[name], [*options, "--seed", seed], model) for seed, model in enumerate(models)]
    cost = [", ".join(f"{each[key]:.0f}" for each in costs) for key in costs[0]]
    for task in CORPORA[name].tasks:
        values = [f1(model, corpora, task) for model in models]
        yield [name, task.name, mean(values), ", ".join(f"{value:.3f}" for value in values), *cost]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", action="append", choices=CORPORA)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--preset", default="fast")
    parser.add_argument("--epochs", type=int, help="in place of the preset's own number")
    parser.add_argument("--keep", type=Path, help="keep the models here, and reuse those already there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options = arguments.preset, arguments.seeds, arguments.epochs, arguments.keep or Path(scratch)
        print_table(
            ["Corpus", "Task", "F1", "Each seed", "Training, s", "CPU, s", "Memory, MB"],
            (row for name in arguments.corpus or CORPORA for row in rows(arguments.corpora, name, *options)),
        )


if __name__ == "__main__":
    main()
