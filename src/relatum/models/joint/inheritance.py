"""Going on from an earlier joint model, whose types need not be the same, or from the starter without its types."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import torch

from relatum.document import STATUSES
from relatum.errors import ModelError
from relatum.models.encoder.export import graph_weights
from relatum.models.folder import Manifest, read_manifest
from relatum.models.joint.inference import GRAPHS
from relatum.models.joint.model import graph_file
from relatum.models.joint.network import Network
from relatum.models.joint.settings import Labels, Settings
from relatum.models.starter import WEIGHTS
from relatum.progress import log
from relatum.schema import Schema

ENCODER = "spans.encoder."


def inherit_settings(settings: Settings, schema: Schema, parent: Manifest) -> Settings:
    """Keep what the parent could do, even if the new labels happen not to show it."""
    if parent.system != "joint":
        raise ModelError(f"Training can only go on from a joint model, and this one is {parent.system}.")
    earlier = Settings.from_json(parent.settings)
    shared = [(number,) for number, name in enumerate(schema.entity_names) if name in parent.schema.entity_names]
    widest = max(settings.reading, earlier.reading, key=lambda reading: (reading.across_sentences, reading.window))
    return replace(
        settings,
        reading=replace(widest, tokenised=settings.reading.tokenised, recased=settings.reading.recased),
        span_width=max(settings.span_width, earlier.span_width),
        span_classes=[list(kinds) for kinds in sorted({*map(tuple, settings.span_classes), *shared})],
        statuses=[status for status in STATUSES if status in settings.statuses + earlier.statuses],
    )


@torch.no_grad()
def inherit_weights(network: Network, labels: Labels, settings: Settings, folder: Path, parent: Manifest) -> None:
    """Copy the parent's weights. Of a layer with a row for each type, copy the rows of the same name."""
    earlier = Settings.from_json(parent.settings)
    old_rows, new_rows = _row_names(Labels(parent.schema, earlier), earlier), _row_names(labels, settings)
    own = dict(network.named_parameters())
    for graph in GRAPHS:
        stored = _stored_weights(folder, graph)
        if graph == "pairs" and "pairs.reader.marks.weight" not in stored:
            log.warning("%s is of format 1: its entities carry over, and relations are learned anew.", folder)
            continue
        for name, weights in stored.items():
            layer, target = name.rpartition(".")[0], own.get(name)
            if target is None:
                continue
            if layer.startswith(ENCODER):
                target.data = weights  # a narrowed encoder has other shapes
                continue
            if layer not in old_rows:
                target[: len(weights)] = weights
                continue
            for row, row_name in enumerate(new_rows[layer]):
                if row_name in old_rows[layer]:
                    target[row] = weights[old_rows[layer].index(row_name)]


@torch.no_grad()
def begin_from_starter(network: Network, labels: Labels, settings: Settings, share: float) -> None:
    """Take what the starter knows of names and ties in general, if its encoder is the same, and none of its types."""
    starter = Settings.from_json(read_manifest(WEIGHTS).settings)
    if not share or (starter.encoder, starter.layers) != (settings.encoder, settings.layers):
        return
    stored = {name: weights for graph in GRAPHS for name, weights in _stored_weights(WEIGHTS, graph).items()}
    about_types = {*_row_names(labels, settings), "pairs.any_link"}
    for name, weights in network.named_parameters():
        if name in stored and name.rpartition(".")[0] not in about_types:
            weights.lerp_(stored[name], share if name.startswith(ENCODER) else 1)


def _stored_weights(folder: Path, graph: str) -> dict[str, torch.Tensor]:
    file = next(path for kind in ("fp32", "int8") if (path := folder / graph_file(graph, kind)).exists())
    return {f"{graph}.{name}": weights for name, weights in graph_weights(file.read_bytes()).items()}


def _row_names(labels: Labels, settings: Settings) -> dict[str, Sequence[Hashable]]:
    return {
        "spans.width": range(settings.span_width),
        "spans.classify": [frozenset(labels.kinds[kind] for kind in kinds) for kinds in settings.span_classes],
        "pairs.kind": labels.kinds,
        "pairs.link": labels.links,
        "pairs.any_status": settings.statuses,
        "pairs.link_status": list(product(labels.links, settings.statuses)),
    }
