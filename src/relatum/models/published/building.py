"""Putting each of the four systems together, to train it or to load it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file

from relatum.document import Document
from relatum.errors import InputError
from relatum.models.base import DEFAULT_ENCODER, RunOptions, TrainOptions
from relatum.models.folder import Manifest
from relatum.models.published import cgcn, deepner
from relatum.models.published.are import ARE
from relatum.models.published.deepner import DeepNER, Tagger
from relatum.models.published.detector import Cascade, Classifier, MeanVector
from relatum.models.published.features import Features
from relatum.models.published.learned_rules import Rule
from relatum.models.published.model import PAIR_WEIGHTS, TAGGER_WEIGHTS, PublishedModel
from relatum.models.published.names import NameFinder, match_types
from relatum.models.published.pairs import Classes
from relatum.models.published.parsing import PIPELINES, Parser, guess_language, load_parser
from relatum.models.published.relations import PairNetwork, RelationFinder
from relatum.models.published.settings import BASE, CGCN, DEEPNER_ARE, Settings, read_settings
from relatum.models.published.training import Recipe, seeded
from relatum.models.published.vectors import FileVectors, pipeline_vectors, read_word2vec
from relatum.progress import log
from relatum.schema import Schema

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
ENCODERS = {"fast": DEFAULT_ENCODER, "best": MULTILINGUAL_BERT}  # of detector-bert, by preset


def fit(
    documents: Sequence[Document], schema: Schema, options: TrainOptions, dev: Sequence[Document] = ()
) -> PublishedModel:
    if options.preset not in ENCODERS:
        raise InputError(f"There is no preset {options.preset!r}. Choose {' or '.join(ENCODERS)}.")
    settings = read_settings(options.system, options.settings)
    classes = Classes.seen_in(documents, schema)
    if not classes.kinds and (options.system != DEEPNER_ARE or not any(d.entities for d in documents)):
        raise InputError(f"The documents have no labelled relation for {options.system} to learn from. Label some.")
    language = options.language or guess_language(document.text for document in documents)
    parser = load_parser(language)
    if not options.language:
        _announce_guess(language)
    vectors = read_word2vec(settings.vectors.expanduser()) if settings.vectors else pipeline_vectors(language)
    features = Features(vectors, parser.dependencies, schema.entity_names)
    model = PublishedModel(options.system, schema, language, settings, features, None, None)
    if classes.kinds:
        with seeded(options.seed):
            network = _pair_network(model, len(classes), str(options.encoder or ENCODERS[options.preset]))
            model.relations = RelationFinder(network, classes, parser)
            model.relations.fit(documents, dev, _with_epochs(network.recipe, options), options.seed)
    if options.system == DEEPNER_ARE:
        model.entities = _fit_tagger(model, parser, documents, dev, options)
    elif types := match_types(documents, schema, parser):
        model.entities = NameFinder(types)
    if model.entities is None:
        log.warning("The labels do not show how to find entities, so this model will need --keep-entities.")
    return model


def load(folder: Path, manifest: Manifest, options: RunOptions) -> PublishedModel:
    saved, schema = manifest.settings, manifest.schema
    if options.workers:
        torch.set_num_threads(options.workers)
    parser = load_parser(saved["language"])
    vectors = FileVectors.load(folder) if saved["own_vectors"] else pipeline_vectors(saved["language"])
    features = Features(vectors, saved["dependencies"], schema.entity_names)
    settings = Settings(**saved["switches"])
    model = PublishedModel(manifest.system, schema, saved["language"], settings, features, None, None)
    with seeded(0):
        if "learned_rules" in saved:
            rules = [Rule(*rule) for rule in saved["learned_rules"]]
            model.entities = Tagger(DeepNER(features).eval(), settings.scope_rules, rules)
            model.entities.network.load_state_dict(load_file(folder / TAGGER_WEIGHTS))
        elif "name_types" in saved:
            model.entities = NameFinder(saved["name_types"])
        if "classes" in saved:
            classes = Classes(schema, saved["classes"])
            model.relations = RelationFinder(_pair_network(model, len(classes), folder).eval(), classes, parser)
            model.relations.network.load_state_dict(load_file(folder / PAIR_WEIGHTS))
    return model


def _pair_network(model: PublishedModel, classes: int, encoder: str | Path) -> PairNetwork:
    """`encoder` is the name of a pretrained one, or the path of a saved model."""
    features, settings = model.features, model.settings
    classifier: Classifier
    if model.system == DEEPNER_ARE:
        return ARE(features, classes, settings.dependencies, settings.attention)
    if model.system == BASE:
        classifier = MeanVector(features, classes - 1)
    elif model.system == CGCN:
        classifier = cgcn.CGCN(features, classes - 1)
    else:
        from relatum.models.published.bert import BertClassifier  # transformers takes seconds to import

        if isinstance(encoder, Path):
            classifier = BertClassifier.untrained(features, classes - 1, encoder)
        else:
            classifier = BertClassifier.pretrained(features, classes - 1, encoder, settings.layers)
    return Cascade(features, classifier, classes)


def _fit_tagger(
    model: PublishedModel, parser: Parser, documents: Sequence[Document], dev: Sequence[Document], options: TrainOptions
) -> Tagger | None:
    features, settings = model.features, model.settings
    sentences = deepner.tagged_sentences(documents, parser, features.entity_types)
    # With no word known to be outside an entity, as when only pairs were judged, it would tag every word.
    if not any(sentence.shows_outside for sentence in sentences):
        return None
    recipe = _with_epochs(deepner.RECIPE, options)
    held_out = deepner.tagged_sentences(dev, parser, features.entity_types)
    tagger = deepner.train_tagger(sentences, features, recipe, options.seed, held_out)
    tagger.scope_rules = settings.scope_rules
    if settings.learned_rules:
        tagger.learned_rules = deepner.cross_validated_rules(
            sentences, features, recipe, options.seed, settings.scope_rules
        )
    return tagger


@cache  # a simulation trains many times
def _announce_guess(language: str) -> None:
    log.info("Parsing with %s. If that is the wrong language, give --language.", PIPELINES[language])


def _with_epochs(recipe: Recipe, options: TrainOptions) -> Recipe:
    return replace(recipe, epochs=options.epochs, fewest_steps=0) if options.epochs else recipe
