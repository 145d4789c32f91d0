"""Train the joint model with default settings through the command line, and score it on each test set.

Usage: python benchmarks/accuracy.py CORPORA [--corpus NAME]... [--seeds N] [--preset NAME] [--keep DIR]
"""

import argparse
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from measuring import run_relatum

import relatum

EHEALTH = "ehealthkd2019/data"


@dataclass(frozen=True)
class Task:
    name: str
    test: str
    part: str
    metric: str = "strict"
    keep_entities: bool = False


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
}


def trained(corpora: Path, corpus: Corpus, preset: str, seed: int, folder: Path) -> dict[str, float]:
    """Train unless `folder` already has this run, and return what training cost."""
    record = folder.with_suffix(".json")
    if not record.exists():
        dev = ["--dev", corpora / corpus.dev] if corpus.dev else []
        cost = run_relatum("train", corpora / corpus.train, *dev, "--out", folder, "--preset", preset, "--seed", seed)
        record.write_text(json.dumps(cost._asdict()))
    return json.loads(record.read_text())


def f1(model, corpora: Path, task: Task) -> float:
    gold = [document for document in relatum.read(corpora / task.test) if document.entities is not None]
    texts = gold if task.keep_entities else [relatum.Document(document.text, document.id) for document in gold]
    predicted = list(model.extract_many(texts, task.keep_entities))
    return relatum.evaluate(gold, predicted, task.metric).parts[task.part].f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", action="append", choices=CORPORA)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--preset", default="fast")
    parser.add_argument("--keep", type=Path, help="keep the models here, and reuse those already there")
    arguments = parser.parse_args()
    print("| Corpus | Task | F1 | Each seed | Training, s | CPU, s | Memory, MB |\n|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.corpus or CORPORA:
            corpus, costs, scores = CORPORA[name], [], []
            for seed in range(arguments.seeds):
                folder = (arguments.keep or Path(scratch)) / f"{name}-{arguments.preset}-{seed}"
                costs.append(trained(arguments.corpora, corpus, arguments.preset, seed, folder))
                model = relatum.load(folder, precision="int8")
                scores.append([f1(model, arguments.corpora, task) for task in corpus.tasks])
            cost = " | ".join(", ".join(f"{cost[key]:.0f}" for cost in costs) for key in costs[0])
            for task, values in zip(corpus.tasks, zip(*scores, strict=True), strict=True):
                each = ", ".join(f"{value:.3f}" for value in values)
                print(f"| {name} | {task.name} | {mean(values):.4f} | {each} | {cost} |", flush=True)


if __name__ == "__main__":
    main()
