"""From labelled documents to a ready model: plan, train, export, calibrate."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from relatum.document import Document
from relatum.errors import InputError
from relatum.models.base import RunOptions, TrainOptions
from relatum.models.encoder.devices import training_device
from relatum.models.encoder.export import Ranges, export_graph, quantise, watching_inputs
from relatum.models.encoder.narrowing import narrow
from relatum.models.encoder.pretrained import load_encoder
from relatum.models.folder import read_manifest
from relatum.models.joint.calibration import calibrate
from relatum.models.joint.examples import make_example
from relatum.models.joint.inheritance import begin_from_starter, inherit_settings, inherit_weights
from relatum.models.joint.layers import PAIR_WORD
from relatum.models.joint.model import Graphs, JointModel, graph_file
from relatum.models.joint.network import Network
from relatum.models.joint.plan import plan_reading, plan_settings
from relatum.models.joint.recipe import choose_recipe
from relatum.models.joint.settings import Labels
from relatum.models.joint.training import expect_rare_links, run_sample, train_network
from relatum.models.passages.cutting import Mention, mention_arrays
from relatum.models.passages.excerpts import Excerpt, split_excerpts
from relatum.progress import log
from relatum.schema import Schema

FEWEST_TO_HOLD_OUT = 100  # passages; with fewer, each is worth more in training
HELD_OUT_SHARE, MOST_HELD_OUT = 0.07, 300
NEIGHBOURS = 8  # passages of one document that are held out together, since they share names and words


def fit_joint(
    documents: Sequence[Document], schema: Schema, options: TrainOptions, dev: Sequence[Document]
) -> JointModel:
    recipe = choose_recipe(options)
    training_device(options.device)  # an absent GPU is reported before any work
    parent = read_manifest(options.start_from) if options.start_from else None
    name = parent.settings["encoder"] if parent else options.encoder or recipe.encoder
    layers = parent.settings["layers"] if parent else recipe.layers
    with torch.random.fork_rng():
        torch.manual_seed(options.seed)
        encoder, vocabulary = load_encoder(name, layers, (d.text for d in documents), attn_implementation="eager")
        reading = plan_reading(documents, vocabulary, getattr(encoder.config, "max_position_embeddings", 512))
        groups = [
            excerpts[start : start + NEIGHBOURS]
            for excerpts in (list(split_excerpts(document, vocabulary, reading)) for document in documents)
            for start in range(0, len(excerpts), NEIGHBOURS)
        ]
        excerpts = [excerpt for group in groups for excerpt in group]
        settings = plan_settings(excerpts, schema, name, encoder.config.num_hidden_layers, reading)
        if parent:
            settings = inherit_settings(settings, schema, parent)
        if not settings.finds_entities:
            log.warning("No sentence has all its entities marked, so this model will need --keep-entities.")
        labels = Labels(schema, settings)
        if not dev:
            excerpts, dev = _hold_out(groups, np.random.default_rng(options.seed))
        examples = [example for excerpt in excerpts if (example := make_example(excerpt, labels, settings))]
        if not examples:
            raise InputError(
                "There is nothing to learn from: no sentence is fully labelled and no pair of entities is judged. "
                "Add relations, or leave `judged` out of documents that are complete."
            )
        network = Network(encoder, labels, settings)
        expect_rare_links(network, examples)
        if parent and options.start_from:
            inherit_weights(network, labels, settings, options.start_from, parent)
        else:
            begin_from_starter(network, labels, settings, recipe.starter_share)
            drawn = np.random.default_rng(options.seed).permutation(len(examples))
            narrow(encoder, vocabulary, [examples[n].passage.encoded.ids for n in drawn], recipe.kept_share)
        train_network(network, examples, vocabulary, recipe, options)
    with watching_inputs(network.spans) as span_ranges, watching_inputs(network.pairs) as pair_ranges:
        run_sample(network, examples, vocabulary, recipe)
    graphs = _export(network, vocabulary.table.shape[1], {"spans": span_ranges, "pairs": pair_ranges})
    model = JointModel(schema, settings, vocabulary, graphs, RunOptions())
    return calibrate(model, dev, [excerpt.document for excerpt in excerpts[:MOST_HELD_OUT]])


def _hold_out(groups: list[list[Excerpt]], rng: np.random.Generator) -> tuple[list[Excerpt], list[Document]]:
    """Set some passages aside for calibration, but never a large part of a rare type's examples."""

    def count_types(group: list[Excerpt]) -> Counter[str]:
        entities = Counter(entity.label for excerpt in group for entity in excerpt.document.entities or [])
        return entities + Counter(relation.label for excerpt in group for relation in excerpt.document.relations or [])

    everything = [excerpt for group in groups for excerpt in group]
    wanted = min(HELD_OUT_SHARE * len(everything), MOST_HELD_OUT) if len(everything) >= FEWEST_TO_HOLD_OUT else 0
    spare = Counter({label: count // 5 for label, count in count_types(everything).items()})
    training: list[Excerpt] = []
    held_out: list[Document] = []
    for number in rng.permutation(len(groups)):
        if len(held_out) < wanted and (types := count_types(groups[number])) <= spare:
            spare -= types
            held_out += [excerpt.document for excerpt in groups[number]]
        else:
            training += groups[number]
    return training, held_out


def _export(network: Network, embedding_size: int, ranges: dict[str, Ranges]) -> Graphs:
    # The sample's sizes differ from one another and from 1, so that the trace takes none for a constant.
    words = torch.arange(5).repeat(2, 1)
    spans = {"vectors": torch.zeros(2, 7, embedding_size), "first": words, "last": words + 1, "shapes": words + 2}
    mentions = mention_arrays([Mention(((word, word + 1),), 0) for word in range(3)], 5)
    pairs = {"words": torch.zeros(2, 5, PAIR_WORD)} | {
        key: torch.tensor(np.stack([a, a])) for key, a in mentions.items()
    }
    graphs: Graphs = {}
    for name, graph in {
        "spans": export_graph(network.spans, spans, ["words", "classes"]),
        "pairs": export_graph(network.pairs, pairs, ["links", "statuses"]),
    }.items():
        graphs |= {graph_file(name, "fp32"): graph, graph_file(name, "int8"): quantise(graph, ranges[name])}
    return graphs
