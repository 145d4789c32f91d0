"""The active-learning protocol of Mallart et al. 2022, on French CrossRE since their own data is private.

python benchmarks/newspaper.py CORPORA --cache FOLDER --plot curves.png

By default this is the whole protocol, which is very slow with multilingual BERT on a CPU. See the options.
"""

import argparse
import hashlib
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean, stdev

import numpy as np
from measuring import print_table
from newspaper_samples import POOL, SEED_SIZE, TEST, Samples, draw_samples
from resumable import Cache, add_options, run_all
from sklearn.metrics import f1_score, precision_score, recall_score

from relatum.active import strategies
from relatum.active.estimates import PAPER_ROUND, PAPER_ROUNDS, paper_rule
from relatum.active.ranking import with_none
from relatum.models.base import TrainOptions
from relatum.models.passages.excerpts import extent
from relatum.models.published.building import MULTILINGUAL_BERT
from relatum.models.quick.encoder import open_encoder
from relatum.models.quick.pairs import NOISE, PairReader, decided
from relatum.models.quick.ridge import Targets, similarity, solve
from relatum.models.systems import fit_model

LEARNERS = {"detector-bert": "BERT+FC", "detector-cgcn": "C-GCN", "detector-base": "BASE", "quick": "Quick learner"}
DEEP = ("detector-bert", "detector-cgcn")
STRATEGIES = ["random", "least-likely", "mixture", "default"]  # the last needs the quick learner's kernel
PAPER = {"detector-bert": ".16 / .13 / .16", "detector-cgcn": ".16 / .14 / .19", "detector-base": ".32 / .29 / .37"}


def published_round(samples: Samples, labelled: list[int], options: TrainOptions) -> dict:
    """Train from scratch. Gives the pool's probabilities and the test set's classes."""
    began = time.process_time()
    finder = fit_model([samples.documents[n] for n in labelled], samples.schema, options).relations
    # As in the paper, the classifier sees only what the detector lets through.
    by_class = finder.probabilities(samples.documents, [(n, 0, 1) for n in [*POOL, *TEST]], to_decide=True)
    table = np.column_stack([by_class[:, 0], finder.classes.by_relation(by_class)])
    predicted = finder.network.decide(table[len(POOL) :])
    return {"pool": table[: len(POOL)].tolist(), "test": predicted.tolist(), "seconds": time.process_time() - began}


class QuickLearner:
    """The quick learner with every sample described once, as the question loop has it."""

    def __init__(self, samples: Samples) -> None:
        reader = PairReader(open_encoder(), samples.schema)
        found = [next(reader.pairs(d.text, d.entities, [extent(d, 0, 1)])) for d in samples.documents]
        features = np.concatenate([reader.describe(pairs) for pairs in found]).astype(np.float32)
        targets = [reader.links.targets(d, pairs.ends) for d, pairs in zip(samples.documents, found, strict=True)]
        self.links, self.gram = reader.links, similarity(features, features)
        self.targets = Targets.join(targets, self.links.outputs)
        # The paper's samples are ordered pairs, and no learner is told anything about the other direction.
        unlabelled = [replace(document, relations=[]) for document in samples.documents]
        blank = [self.links.targets(d, pairs.ends) for d, pairs in zip(unlabelled, found, strict=True)]
        self.asked = Targets.join(blank, self.links.outputs).known[:, : self.links.count]
        self.targets.known[:, : self.links.count] &= self.asked

    def round(self, labelled: list[int]) -> dict:
        began = time.process_time()
        scores = self.gram[:, labelled] @ solve(self.gram[np.ix_(labelled, labelled)], self.targets[labelled], NOISE)
        probabilities = self.links.probabilities(scores, np.ones_like(self.asked))
        given = self.links.by_relation(decided(probabilities) & self.asked)[TEST]
        predicted = np.where(given.any(1), given.argmax(1) + 1, 0)
        table = with_none(scores * self.targets.known, self.asked)
        table = np.column_stack([table[:, 0], self.links.by_relation(table[:, 1:])])
        return {"pool": table[POOL], "test": predicted.tolist(), "seconds": time.process_time() - began}


@cache
def quick_learner(corpora: Path, seed: int) -> QuickLearner:
    return QuickLearner(draw_samples(corpora, seed))


def quick_covariance(corpora: Path, seed: int, labelled: list[int], left: np.ndarray, some: np.ndarray) -> np.ndarray:
    """What the quick learner has yet to learn about some of the samples that are left."""
    gram, rows = quick_learner(corpora, seed).gram, left[some]
    known, cross = gram[np.ix_(labelled, labelled)] + NOISE * np.eye(len(labelled)), gram[np.ix_(labelled, rows)]
    return gram[np.ix_(rows, rows)] - cross.T @ np.linalg.solve(known, cross)


def one_round(options: argparse.Namespace, store: Cache, learner: str, seed: int, labelled: list[int]) -> dict:
    if learner == "quick":
        return quick_learner(options.corpora, seed).round(labelled)
    encoder, layers = (options.bert_encoder, options.bert_layers) if learner == "detector-bert" else (None, None)
    settings = {"layers": layers} if layers else {}
    training = TrainOptions(learner, seed=seed, encoder=encoder, language="fr", settings=settings)
    key = hashlib.sha256(repr((encoder, layers, labelled)).encode()).hexdigest()[:12]
    train = partial(published_round, draw_samples(options.corpora, seed), labelled, training)
    return store.get(f"{learner} {seed} {len(labelled)} {key}", train)


def follow_protocol(options: argparse.Namespace, store: Cache, learner: str, strategy: str, seed: int) -> dict:
    """Train, score, add 20 samples, and again, until the paper's rule says to stop."""
    classes, random = draw_samples(options.corpora, seed).classes, np.random.default_rng(seed)
    labelled, rounds, micro_f1 = list(range(SEED_SIZE)), [], []
    while True:
        result = one_round(options, store, learner, seed, labelled)
        rounds.append({"test": result["test"], "seconds": result["seconds"]})
        micro_f1.append(f1_score(classes[TEST], result["test"], average="micro"))
        if paper_rule(micro_f1) or (learner in DEEP and len(rounds) > options.deep_rounds):
            chosen = classes[labelled[SEED_SIZE:]].tolist()
            return {"rounds": rounds, "chosen": chosen, "settled": paper_rule(micro_f1)}
        left = np.setdiff1d(POOL, labelled)
        covariance = partial(quick_covariance, options.corpora, seed, labelled, left)
        scores = np.array(result["pool"])[left - SEED_SIZE]
        candidates = strategies.Candidates(scores, None, None, None, covariance, random)
        labelled += left[strategies.STRATEGIES[strategy](candidates, PAPER_ROUND)].tolist()


def run(options: argparse.Namespace, store: Cache, learner: str, strategy: str, seed: int) -> dict:
    follow = partial(follow_protocol, options, store, learner, seed=seed)
    if learner == "quick":  # describing the samples is nearly all of its cost, so its strategies run together
        return store.get(f"quick {seed}", lambda: {name: follow(name) for name in STRATEGIES})[strategy]
    return follow(strategy)


def figures(result: dict, samples: Samples) -> dict:
    gold, last = samples.classes[TEST], np.array(result["rounds"][-1]["test"])
    names = np.array(["none", *samples.schema.relation_names])
    present = np.unique(gold)
    return {
        "curve": [f1_score(gold, step["test"], average="weighted") for step in result["rounds"]],
        "by class": dict(zip(names[present], f1_score(gold, last, labels=present, average=None), strict=True)),
        "support": dict(zip(*np.unique(names[gold], return_counts=True), strict=True)),
        "precision": precision_score(gold > 0, last > 0),
        "recall": recall_score(gold > 0, last > 0),
        "none": np.mean(np.array(result["chosen"]) == 0) if result["chosen"] else np.nan,
        "rounds": f"{len(result['rounds']) - 1}{'' if result['settled'] else '*'}",
        "seconds": fmean(step["seconds"] for step in result["rounds"]),
    }


def mean(values: list[float], spread: bool = False) -> str:
    return f"{fmean(values):.2f}" + (f" ± {stdev(values):.2f}" if spread and len(values) > 1 else "")


def print_tables(cells: dict[tuple[str, str], list[dict]], learners: list[str]) -> None:
    def f1(learner: str, strategy: str, step: int) -> str:
        runs = cells.get((learner, strategy))
        return mean([run["curve"][step] for run in runs], spread=True) if runs else ""

    rows = [[LEARNERS[n], f1(n, "random", 0), *(f1(n, s, -1) for s in STRATEGIES), PAPER.get(n, "")] for n in learners]
    print_table(["Weighted F1", "seed set", *STRATEGIES, "Paper"], rows)

    rows = [
        [LEARNERS[learner], strategy, ", ".join(run["rounds"] for run in runs)]
        + [mean([run[name] for run in runs]) for name in ("precision", "recall", "none", "seconds")]
        for (learner, strategy), runs in cells.items()
    ]
    header = ["Rounds (* cut short)", "Detector precision", "Detector recall", '"None" chosen', "Seconds a round"]
    print_table(["Learner", "Strategy", *header], rows)

    best = [cells[learner, "default" if learner == "quick" else "mixture"] for learner in learners]
    drawn = max(best, key=len)
    support = {name: fmean(run["support"].get(name, 0) for run in drawn) for r in drawn for name in r["support"]}
    rows = []
    for name in sorted(support, key=support.get, reverse=True):
        scores = [[run["by class"][name] for run in runs if name in run["by class"]] for runs in best]
        rows.append([name, f"{support[name]:.1f}", *(mean(own) if own else "" for own in scores)])
    print_table(["F1 with mixture (quick: default)", "Test samples", *map(LEARNERS.get, learners)], rows)


def plot(cells: dict[tuple[str, str], list[dict]], learners: list[str], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((3.2 * len(learners), 3.4), layout="constrained")
    panels = dict(zip(learners, figure.subplots(1, len(learners), sharey=True, squeeze=False)[0], strict=True))
    lines = {}
    for (learner, strategy), runs in cells.items():
        panels[learner].set(title=LEARNERS[learner], xlabel="Labelled samples")
        for curve in (run["curve"] for run in runs):
            sizes, colour = SEED_SIZE + PAPER_ROUND * np.arange(len(curve)), f"C{STRATEGIES.index(strategy)}"
            (lines[strategy],) = panels[learner].plot(sizes, curve, "o-", c=colour, lw=1.2, ms=4, markevery=[-1])
    panels[learners[0]].set_ylabel("Weighted F1")
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=len(lines), frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds crossre/")
    parser.add_argument("--plot", type=Path, help="where to draw the curves")
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    parser.add_argument("--seeds", type=int, default=3, help="each also draws the samples anew")
    parser.add_argument("--deep-seeds", type=int, default=3, help="for C-GCN and BERT+FC")
    parser.add_argument("--deep-rounds", type=int, default=PAPER_ROUNDS, help="the most for C-GCN and BERT+FC")
    parser.add_argument("--bert-encoder", default=MULTILINGUAL_BERT)
    parser.add_argument("--bert-layers", type=int, help="keep only this many of its layers")
    add_options(parser)
    options = parser.parse_args()
    jobs = [
        (learner, strategy, seed)
        for strategy in STRATEGIES
        for learner in options.learners
        for seed in range(options.deep_seeds if learner in DEEP else options.seeds)
        if strategy != "default" or learner == "quick"
    ]
    results = run_all(partial(run, options, Cache(options)), jobs, options.workers)
    cells: dict[tuple[str, str], list[dict]] = {}
    for learner, strategy, seed in sorted(jobs, key=lambda job: options.learners.index(job[0])):
        found = figures(results[learner, strategy, seed], draw_samples(options.corpora, seed))
        cells.setdefault((learner, strategy), []).append(found)
    print_tables(cells, options.learners)
    if options.plot:
        plot(cells, options.learners, options.plot)


if __name__ == "__main__":
    main()
