"""DeepNER+ARE on eHealth-KD 2019: the three scenarios, the effect of the rules, and the paper's ablation.

python benchmarks/deepner_are.py CORPORA --cache FOLDER
"""

import argparse
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, stdev

from measuring import print_table
from resumable import Cache, add_options, run_all

from relatum.document import Document, Entity, JudgedStretch
from relatum.formats import read_documents
from relatum.models.base import TrainOptions
from relatum.models.systems import fit_model
from relatum.schema import infer_schema
from relatum.scoring.ehealth import ehealth_scores

FULL = "+ dependencies + attention"
VARIANTS = {
    FULL: {},
    "+ dependencies": {"attention": False},
    "base": {"attention": False, "dependencies": False},
}
PAPER_ABLATION = {"base": ".5918", "+ dependencies": ".6162", FULL: ".6284"}
PAPER_SCENARIOS = [".5473", ".7543", ".5337"]


def labelled(corpus: Path, split: str) -> list[Document]:
    """Sentences are read one by one, so the unlabelled ones that pad scenario 1 would change no score."""
    return [document for document in read_documents([corpus / split]) if document.entities]


def measure(corpus: Path, variant: str, seed: int) -> dict:
    training, dev = labelled(corpus, "training"), labelled(corpus, "development")
    if variant != FULL:  # with entities marked as not judged, only the relation network is trained
        training = [replace(d, judged=[JudgedStretch((0, len(d.text)), entity_types=())]) for d in training]
    options = TrainOptions("deepner-are", seed=seed, language="es", settings=VARIANTS[variant])
    began = time.process_time()
    model = fit_model(training, infer_schema(training), options)
    seconds = time.process_time() - began
    relations = ehealth_scores(dev, list(model.predict(dev, keep_entities=True))).relations
    result = {"seconds": seconds, "dev": [relations.precision, relations.recall, relations.f1]}
    if variant != FULL:
        return result
    one, two, three = (labelled(corpus, f"testing/scenario{name}") for name in ("1-main", "2-taskA", "3-taskB"))
    result["scenarios"] = [
        ehealth_scores(one, list(model.predict(one))).overall.f1,
        ehealth_scores(two, list(model.predict(two))).entities.f1,
        ehealth_scores(three, list(model.predict(three, keep_entities=True))).relations.f1,
    ]
    return result | {"learned": model.entities.learned_rules, "rules": effect_of_rules(model, [dev, two])}


def effect_of_rules(model, splits: list[list[Document]]) -> dict[str, list[float]]:
    """Entity F1 on each split, as each set of rules is added to the same network."""
    tagger = model.entities
    stages = {
        "+ well-formed BILOU": replace(tagger, scope_rules=False, learned_rules=[]),
        "+ scope and type": replace(tagger, learned_rules=[]),
        "+ learned rules": tagger,
    }
    scores = {"No rules": [ehealth_scores(gold, without_rules(tagger, gold)).entities.f1 for gold in splits]}
    for name, stage in stages.items():
        entities_only = replace(model, entities=stage, relations=None)
        scores[name] = [ehealth_scores(gold, list(entities_only.predict(gold))).entities.f1 for gold in splits]
    return scores


def without_rules(tagger, documents: list[Document]) -> list[Document]:
    """Only the entities whose tags the network itself made well formed."""
    from relatum.models.published.bilou import repair, to_chunks
    from relatum.models.published.parsing import load_parser
    from relatum.models.published.passages import parse_pieces

    results = []
    for document, pieces in zip(documents, parse_pieces(documents, load_parser("es")), strict=True):
        entities = []
        for offset, parse in pieces:
            ((tags, _),) = tagger.network_tags([parse.by_blanks])
            words = parse.by_blanks.tokens
            for start, stop, kind in to_chunks(tags):
                if tags[start:stop] == repair(tags)[start:stop]:
                    entities.append(Entity(kind, ((words[start].start + offset, words[stop - 1].end + offset),)))
        results.append(replace(document, entities=entities, relations=[]))
    return results


def run(corpus: Path, cache: Cache, variant: str, seed: int) -> dict:
    return cache.get(f"deepner-are {variant} {seed}", lambda: measure(corpus, variant, seed))


def summary(rows: list[list[float]]) -> list[str]:
    """The mean of each column, with its standard deviation over the seeds."""
    return [f"{fmean(c):.4f}" + (f" ± {stdev(c):.4f}" if len(c) > 1 else "") for c in zip(*rows, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds ehealthkd2019/")
    parser.add_argument("--seeds", type=int, default=3)
    add_options(parser)
    options = parser.parse_args()
    seeds = range(options.seeds)
    jobs = [(variant, seed) for variant in VARIANTS for seed in seeds]
    results = run_all(partial(run, options.corpora / "ehealthkd2019/data", Cache(options)), jobs, options.workers)
    full = [results[FULL, seed] for seed in seeds]

    rows = [["Paper", *PAPER_SCENARIOS], ["Mean", *summary([result["scenarios"] for result in full])]]
    rows += [[f"Seed {seed}", *summary([result["scenarios"]])] for seed, result in enumerate(full)]
    print_table(["Test F1", "Scenario 1", "Scenario 2", "Scenario 3"], rows)
    print("Training, in seconds of one core:", ", ".join(f"{result['seconds']:.0f}" for result in full))
    print("Learned rules kept:", ", ".join(str(len(result["learned"])) for result in full), end="\n\n")
    rows = [[stage, *summary([result["rules"][stage] for result in full])] for stage in full[0]["rules"]]
    print_table(["Entity F1", "Development", "Scenario 2"], rows)
    rows = [[name, *summary([results[name, s]["dev"] for s in seeds]), f1] for name, f1 in PAPER_ABLATION.items()]
    print_table(["Relations, development", "Precision", "Recall", "F1", "Paper's F1"], rows)


if __name__ == "__main__":
    main()
