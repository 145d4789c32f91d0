"""Train the starter model.

    python starter/train.py CORPORA --out src/relatum/models/starter/weights

After a change to the data, `--start-from` goes on from earlier weights with a fifth of the reading, more gently.
CORPORA holds winer_fr/winer_fr.tar.gz. Nothing is learned or tuned from WiNER's 2018 articles.
"""

import argparse
import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import winer
from markup import LANGUAGES, fill, lengthen, read_sentences

from relatum.document import Document
from relatum.models.base import TrainOptions
from relatum.models.starter import save_weights
from relatum.models.systems import fit_model
from relatum.project.schema_file import bundled_schema

# How often each kind of sentence is read. Written sentences and frames get new names each time.
WRITTEN, FRAMES = 9, 60
RELATED, UNRELATED = 9, 5  # WiNER's, where we labelled a relation, and where we found none
NAMED, NAMELESS = 4, 1  # the rest of WiNER's
LENGTHENED_SHARE = 0.3  # of written sentences, which get a second half

# Six layers in int8 fit in the package. They stay whole, since other models begin from them.
# Little is masked, since one hidden "not" reverses a label.
RECIPE = {"layers": 6, "kept_share": 1, "starter_share": 0, "batch_subwords": 448, "masked_share": 0.06}
GENTLY = {"encoder_rate": 1e-4, "head_rate": 4e-4}
# A wrong fact costs a newsroom more than a missed one. Both were chosen on development data.
THRESHOLDS = {"relation": 0.85, "plain_fact": 0.95}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--start-from", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")

    real = real_sentences(arguments.corpora)
    random, recipe = Random(arguments.seed), RECIPE
    documents = list(mix(real["training"], random))
    if arguments.start_from:
        documents, recipe = random.sample(documents, len(documents) // 5), RECIPE | GENTLY
    options = TrainOptions(seed=arguments.seed, epochs=1, start_from=arguments.start_from, settings=recipe)
    model = fit_model(documents, bundled_schema("newsroom"), options, real["development"])
    model.settings = replace(model.settings, thresholds=replace(model.settings.thresholds, **THRESHOLDS))
    save_weights(model, arguments.out)


def real_sentences(corpora: Path) -> dict[str, list[Document]]:
    """WiNER's distinct sentences before 2018, by part, with our relations where we labelled them."""
    articles = {name: a for name, a in winer.read_articles(corpora).items() if winer.part_of(name) != "test"}
    sentences = [sentence for article in articles.values() for sentence in winer.sentences_of(article)]
    by_text = {sentence.text: sentence for sentence in [*sentences, *winer.read_labelled("relations", articles)]}
    parts = defaultdict(list)
    for sentence in by_text.values():
        parts[winer.part_of(sentence.id)].append(sentence)
    return parts


def mix(real: list[Document], random: Random) -> Iterator[Document]:
    """Everything that the model reads, repeats included."""
    for language in LANGUAGES * WRITTEN:
        yield from lengthened(read_sentences("written", language, random), language, random)
    for language in LANGUAGES * FRAMES:
        yield from read_sentences("frames", language, random)
    for sentence in real:
        if sentence.relations is None:
            yield from [sentence] * (NAMED if sentence.entities else NAMELESS)
        else:
            yield from [sentence] * (RELATED if sentence.relations else UNRELATED)


def lengthened(sentences: list[Document], language: str, random: Random) -> Iterator[Document]:
    """Each sentence once: alone, joined to another, or followed by an ending such as its source."""
    random.shuffle(sentences)
    while sentences:
        sentence = sentences.pop()
        can_go_on = sentence.text.endswith(".") and all(e.end < len(sentence.text) for e in sentence.entities)
        if not (can_go_on and sentences and random.random() < LENGTHENED_SHARE):
            yield sentence
        elif random.random() < 0.5:
            yield lengthen(sentence, sentences.pop(), fill("joiner", language, random))
        else:
            yield lengthen(sentence, random.choice(read_sentences("endings", language, random)), ", ")


if __name__ == "__main__":
    main()
