"""Fitting the quick learner on documents, all at once. The question loop refits it answer by answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from relatum.document import Document
from relatum.errors import InputError
from relatum.models.base import TrainOptions
from relatum.models.passages.cutting import SpanIndex
from relatum.models.passages.excerpts import Excerpt, split_excerpts
from relatum.models.quick import pairs, tagger
from relatum.models.quick.encoder import Encoder, open_encoder
from relatum.models.quick.model import QuickModel
from relatum.models.quick.ridge import MOST_EXAMPLES, Ridge, Targets, thin_out
from relatum.progress import log
from relatum.schema import Schema


def fit_quick(documents: Sequence[Document], schema: Schema, options: TrainOptions) -> QuickModel:
    if options.settings:
        raise InputError(f"The quick learner has no setting {next(iter(options.settings))!r}. Leave --set out.")
    reader = pairs.PairReader(open_encoder(options.encoder), schema)
    excerpts = list(excerpts_of(documents, reader.encoder))
    found = [
        reader.pairs_in(e.passage, entities, SpanIndex(e.document.text, [entity.spans for entity in entities]))
        for e in excerpts
        for entities in [e.document.entities or []]
    ]
    pair_targets = [reader.links.targets(e.document, part.ends) for e, part in zip(excerpts, found, strict=True)]
    word_targets = [tagger.word_targets(excerpt, schema.entity_names, schema.entity_names) for excerpt in excerpts]
    for targets, unit in (pair_targets, "pairs"), (word_targets, "words"):
        if (count := sum(part.known.any(1).sum() for part in targets)) > MOST_EXAMPLES:
            log.info("The quick learner keeps %d of %d %s. The joint model uses all.", MOST_EXAMPLES, count, unit)
    model = QuickModel(
        reader,
        fit_head(pair_targets, lambda number: reader.describe(found[number]), pairs.NOISE, options.seed),
        fit_head(word_targets, lambda n: describe_excerpt(excerpts[n], reader.encoder), tagger.NOISE, options.seed),
    )
    if not (model.pairs or model.words):
        raise InputError("There is nothing to learn from: no relation and no fully labelled sentence. Add some.")
    return model


def excerpts_of(documents: Sequence[Document], encoder: Encoder) -> Iterator[Excerpt]:
    """The judged passages, each as a text of its own."""
    for document in documents:
        for excerpt in split_excerpts(document, encoder.vocabulary, encoder.reading):
            yield replace(excerpt, passage=replace(excerpt.passage, core=excerpt.passage.span))


def describe_excerpt(excerpt: Excerpt, encoder: Encoder) -> np.ndarray:
    return tagger.describe_words(excerpt.document.text, excerpt.passage, encoder.read(excerpt.passage))


def fit_head(targets: list[Targets], describe: Callable[[int], np.ndarray], noise: float, seed: int) -> Ridge | None:
    """Fit on the judged rows of some passages. `describe` gives one's features, and is called only where needed."""
    if not any((part.values & part.known).any() for part in targets):
        return None
    joined = Targets.join(targets, targets[0].values.shape[1])
    judged = np.flatnonzero(joined.known.any(1))
    kept = judged[thin_out(joined.values[judged], np.random.default_rng(seed).random(len(judged)))]
    starts = np.cumsum([0, *(len(part.values) for part in targets)])
    rows = np.split(kept, np.searchsorted(kept, starts[1:-1]))
    features = [describe(number)[own - starts[number]] for number, own in enumerate(rows) if len(own)]
    return Ridge.fit(np.concatenate(features), joined[kept], noise)
