"""Train the starter model, in three stages.

    python starter/train.py CORPORA names --out first
    python starter/train.py CORPORA relations --start-from first --out second
    python starter/train.py CORPORA context --start-from second --out src/relatum/models/starter/weights

CORPORA holds winer_fr/winer_fr.tar.gz. Nothing is learned or tuned from WiNER's 2018 articles.
"""

import argparse
import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import onnx
import winer
from markup import LANGUAGES, fill, lengthen, read_sentences

from relatum.document import ASSERTED, Document
from relatum.models.base import TrainOptions
from relatum.models.joint.model import JointModel, graph_file
from relatum.models.starter import save_weights
from relatum.models.systems import fit_model
from relatum.project.schema_file import bundled_schema


class Readings(NamedTuple):
    """How often each kind of sentence is read, on average."""

    written: int  # with new names each time
    related: float  # WiNER's, where we labelled a relation
    unrelated: float  # WiNER's, where we found none
    named: float  # WiNER's with entities only
    nameless: float
    lengthened: float = 0  # the share of written sentences that get a second half


# Relations take far longer to learn than names. The last stage teaches that most pairs are unrelated.
STAGES = {
    "names": Readings(2, 1, 1, 0.6, 0.15),
    "relations": Readings(10, 8, 2, 0.8, 0.15),
    "context": Readings(4, 3, 1, 0.3, 0.05, lengthened=0.5),
}
# Six layers in int8 fit in the package. Little is masked, since one hidden "not" reverses a label.
RECIPE = {"layers": 6, "batch_subwords": 320, "masked_share": 0.05, "swapped_share": 0.15}
# A wrong fact costs a newsroom more than a missed one. At this score, four in five development relations were right.
RELATION_THRESHOLD = 0.8
PLAIN_FACT_THRESHOLD = 0.95  # leaves 4 of the 100 ties in `data/development_ties/` as plain facts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("stage", choices=STAGES)
    parser.add_argument("--start-from", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")

    real = real_sentences(arguments.corpora)
    documents = list(mix(real["training"], STAGES[arguments.stage], Random(arguments.seed)))
    options = TrainOptions(seed=arguments.seed, epochs=1, start_from=arguments.start_from, settings=RECIPE)
    model = fit_model(documents, bundled_schema("newsroom"), options, real["development"])
    if arguments.stage == "context":
        make_cautious(model)
    save_weights(model, arguments.out)


def make_cautious(model: JointModel) -> None:
    """Raise the score that a relation needs, and drop those that are only probably plain facts.

    Giving such a relation its next likeliest status would call true facts denied.
    """
    model.settings = replace(model.settings, thresholds=replace(model.settings.thresholds, relation=RELATION_THRESHOLD))
    file = graph_file("pairs", "int8")
    pairs = onnx.load_from_string(model.graph(file))
    doubt = onnx.parser.parse_graph(f"""
        doubt () => () {{
            plain = Constant <value = int64 {{{model.settings.statuses.index(ASSERTED)}}}> ()
            half = Constant <value = float {{0.5}}> ()
            sure = Constant <value = float {{{PLAIN_FACT_THRESHOLD}}}> ()
            never = Constant <value = float {{-30.0}}> ()
            chances = Softmax <axis = -1> (statuses)
            chance = Gather <axis = -1> (chances, plain)
            likeliest = Greater (chance, half)
            unsure = Less (chance, sure)
            doubtful = And (likeliest, unsure)
            sure_links = Where (doubtful, never, links)
        }}""")
    pairs.graph.node.extend(doubt.node)
    pairs.graph.output[0].name = "sure_links"
    model.graphs[file] = pairs.SerializeToString()


def real_sentences(corpora: Path) -> dict[str, list[Document]]:
    """WiNER's distinct sentences before 2018, by part, with our relations where we labelled them."""
    articles = {name: a for name, a in winer.read_articles(corpora).items() if winer.part_of(name) != "test"}
    sentences = [sentence for article in articles.values() for sentence in winer.sentences_of(article)]
    by_text = {sentence.text: sentence for sentence in [*sentences, *winer.read_labelled("relations", articles)]}
    parts = defaultdict(list)
    for sentence in by_text.values():
        parts[winer.part_of(sentence.id)].append(sentence)
    return parts


def mix(real: list[Document], readings: Readings, random: Random) -> Iterator[Document]:
    """Everything that the model reads, repeats included."""
    for language in LANGUAGES * readings.written:
        written = read_sentences("written", language, random)
        yield from lengthened(written, readings.lengthened, language, random)
    for sentence in real:
        if sentence.relations is None:
            times = readings.named if sentence.entities else readings.nameless
        else:
            times = readings.related if sentence.relations else readings.unrelated
        yield from [sentence] * int(times + random.random())


def lengthened(sentences: list[Document], share: float, language: str, random: Random) -> Iterator[Document]:
    """Each sentence once: alone, joined to another, or followed by an ending such as its source."""
    random.shuffle(sentences)
    while sentences:
        sentence = sentences.pop()
        can_go_on = sentence.text.endswith(".") and all(e.end < len(sentence.text) for e in sentence.entities)
        if not (can_go_on and sentences and random.random() < share):
            yield sentence
        elif random.random() < 0.5:
            yield lengthen(sentence, sentences.pop(), fill("joiner", language, random))
        else:
            yield lengthen(sentence, random.choice(read_sentences("endings", language, random)), ", ")


if __name__ == "__main__":
    main()
