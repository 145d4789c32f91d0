"""What answers buy, with gold labels in the expert's place.

Usage: python benchmarks/active_learning.py CORPORA [PART]... [--corpus NAME]... [--learner NAME] [--seeds N]

curves     F1 after 200 and 600 answers, and the answers that random needs for the same
raw        eHealth-KD's scenario 1 after 150 corrected sentences
intervals  how often the intervals of `status` hold the true value, and whether its advice was right
speed      refitting and choosing with 1,000 answers
starter    what learning a new relation costs the starter's own
"""

import argparse
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

import numpy as np
from measuring import print_table

import relatum
from relatum.active.curves import Simulation
from relatum.active.simulation import Protocol, Simulator
from relatum.project.schema_file import bundled_schema
from relatum.schema import RelationType, Schema, infer_schema, respell
from relatum.scoring.ehealth import ehealth_scores
from relatum.scoring.strict import strict_scores

FRENCH = "crossre/multi-crossre_data/translation/french"
CORPORA = {
    "conll04": (["conll04/train.json"], ["conll04/test.json"]),
    "ehealth-kd": (["ehealthkd2019/data/training"], ["ehealthkd2019/data/development"]),
    "crossre-french": tuple(
        [f"{FRENCH}/{topic}-{split}.json" for topic in ("news", "politics") for split in splits]
        for splits in (("train", "dev"), ("test",))
    ),
}
DEFAULT_POINTS, RANDOM_POINTS = (50, 100, 200, 400, 600), (50, 100, 200, 400, 600, 1000, 1500, 2000, 3000)
AS_NEWSROOM = {"Peop": "PER", "Org": "ORG", "Loc": "LOC", "Other": "MISC", "Work_For": "travaille_pour"}
AS_NEWSROOM |= {"Live_In": "vit_à", "OrgBased_In": "a_son_siège_à", "Located_In": "sous_lieu_de", "Kill": "kill"}


def read_corpus(options, name):
    pool, test = (list(relatum.read([options.corpora / path for path in paths])) for paths in CORPORA[name])
    schema = infer_schema(pool)
    return respell(pool, schema), respell(test, schema), schema


def curves(options):
    rows = []
    for name in options.corpus:
        simulator = Simulator(*read_corpus(options, name), Protocol(options.learner, DEFAULT_POINTS))
        runs = {"default": [simulator.run("default", seed) for seed in range(options.seeds)]}
        simulator.protocol = Protocol("quick", RANDOM_POINTS)
        runs["random"] = [simulator.run("random", seed) for seed in range(options.seeds)]
        result = Simulation(runs)
        ours, chance = ({point["answers"]: point["f1"] for point in curve} for curve in result.curves.values())
        rising = np.maximum.accumulate(list(chance.values()))
        needed = [np.interp(ours[n], rising, list(chance), right=np.inf) for n in (200, 600)]
        scores = [f"{f1[200]:.3f} / {f1[600]:.3f}" for f1 in (ours, chance)]
        cost = " / ".join(f"{n:.0f}" if np.isfinite(n) else f"over {max(chance)}" for n in needed)
        rows.append([name, *scores, cost, ", ".join(f"{share:.0%}" for share in result.none_share.values())])
        if options.plots:
            result.plot(options.plots / f"curves-{name}.png")
    header = ["Default at 200 / 600", "Random at 200 / 600", "Random's answers for the same", "None: default, random"]
    print_table(["Corpus", *header], rows)


def raw(options):
    protocol = Protocol(options.learner, (10, 50, 100, 150), raw=True, whole_sentences=True, metric=ehealth_scores)
    simulator = Simulator(*read_corpus(options, "ehealth-kd"), protocol)
    result = Simulation({"default": [simulator.run("default", seed) for seed in range(options.seeds)]}, "overall", True)
    rows = [[p["answers"], round(p["minutes"]), p["entity_f1"], p["f1"], p["low"]] for p in result.curves["default"]]
    print_table(["Sentences", "Estimated minutes", "Entities", "Scenario 1", "Lowest seed"], rows)


def intervals(options):
    """Each run splits the pool anew. The true value is the model's on the third that the loop never saw."""
    rows, gains = [], defaultdict(list)
    for name in options.corpus:
        documents, _, schema = read_corpus(options, name)
        simulator, checks = Simulator(documents, [], schema, Protocol("quick", (200, 400, 800))), []
        sentences, third = simulator.expert.sentences, len(simulator.expert.sentences) // 3
        for seed in range(options.seeds):
            shuffled, earlier = [sentences[n] for n in np.random.default_rng(seed).permutation(len(sentences))], None
            simulator.expert.sentences = shuffled[third:]
            simulator.test = [simulator.expert.gold[sentence.key] for sentence in shuffled[:third]]
            for _, loop, _ in simulator.replay("default", seed):
                report, truth = loop.report(), strict_scores(simulator.test, simulator.predict(loop.model())).relations
                pairs = [(report.relations[label], counts) for label, counts in truth.types.items()]
                for quality, counts in [(report.overall, truth.micro), *pairs]:
                    for shown, value in (quality.precision, counts.precision), (quality.recall, counts.recall):
                        if shown:
                            held = shown.low <= value <= shown.high
                            checks.append((held, quality is report.overall, shown.high - shown.low))
                if earlier:
                    gains[earlier[0]].append(truth.f1 - earlier[1])
                earlier = report.advice.verdict, truth.f1
        overall = [held for held, is_overall, _ in checks if is_overall]
        shares = (f"{fmean(part):.0%}" for part in ([check[0] for check in checks], overall))
        rows.append([name, len(checks), next(shares), len(overall), next(shares), median(check[2] for check in checks)])
    print_table(["Corpus", "Intervals", "Held", "Of them overall", "Held", "Median width"], rows)
    rows = [[verdict, len(gain), fmean(gain)] for verdict, gain in gains.items()]
    print_table(["Advice", "Times given", "Mean gain in F1 from doubling the answers"], rows)


def speed(options):
    """As on the page: one answer, one refit."""
    rows = []
    for name in options.corpus:
        simulator = Simulator(*read_corpus(options, name), Protocol("quick", (1000,)))
        ((_, loop, _),) = simulator.replay("default", 0)
        refits, asks = [], []
        for number in range(40):
            began = time.perf_counter()
            question = loop.ask()
            asks.append(time.perf_counter() - began)
            loop.record(simulator.expert.answer(question, f"timed {number}"))
            began = time.perf_counter()
            loop.refit()
            refits.append(time.perf_counter() - began)
        times = median(refits), np.quantile(refits, 0.95), median(asks)
        rows.append([name, *(f"{1000 * seconds:.1f} ms" for seconds in times)])
    print_table(["Corpus", "Refit and choose: median", "95th percentile", "Next question"], rows)


def starter(options):
    """CoNLL04 under the newsroom's names. Four of its relations are the starter's, and `kill` is new."""

    def renamed(items):
        return [replace(item, label=AS_NEWSROOM[item.label]) for item in items]

    pool, test = (
        [replace(d, entities=renamed(d.entities), relations=renamed(d.relations)) for d in part]
        for part in read_corpus(options, "conll04")[:2]
    )
    newsroom, model = bundled_schema("newsroom"), relatum.load("starter")
    own = [kind for kind in newsroom.relations if kind.name in AS_NEWSROOM.values()]
    schema = Schema(newsroom.entities, (*own, RelationType("kill", "A person killed another.", ("PER",), ("PER",))))
    simulator = Simulator(pool, test, schema, Protocol(options.learner, (50, 200, 600), starter=model))

    def f1(scores, names):
        found = [mark for mark in scores.relations.marks if mark.label in names]
        return replace(scores.relations, marks=found).f1

    names = [kind.name for kind in own]
    rows = [[0, f1(strict_scores(test, simulator.predict(model)), names), 0.0]]
    for points in zip(*(simulator.run("default", seed).points for seed in range(options.seeds)), strict=True):
        rows.append([points[0].answers, *(fmean(f1(p.scores, part) for p in points) for part in (names, ["kill"]))])
    print_table(["Answers", "The starter's relations", "The new one"], rows)
    if options.keep:
        next(loop for point, loop, _ in simulator.replay("default", 0) if point == 200).model().save(options.keep)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (curves, raw, intervals, speed, starter)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--corpus", action="append", choices=CORPORA)
    parser.add_argument("--learner", default="quick")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plots", type=Path, help="a folder for the learning curves")
    parser.add_argument("--keep", type=Path, help="a folder for `starter`'s model after 200 answers")
    arguments = parser.parse_args()
    arguments.corpus = arguments.corpus or list(CORPORA)
    for part in arguments.parts:
        parts[part](arguments)
