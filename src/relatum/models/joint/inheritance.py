"""Going on from an earlier joint model, whose types need not be the same. Types match by name."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from relatum.document import STATUSES
from relatum.errors import ModelError
from relatum.models.encoder.export import graph_weights
from relatum.models.folder import Manifest
from relatum.models.joint.inference import GRAPHS
from relatum.models.joint.model import graph_file
from relatum.models.joint.network import Network
from relatum.models.joint.settings import Labels, Settings
from relatum.progress import log
from relatum.schema import Schema


def inherit_settings(settings: Settings, schema: Schema, parent: Manifest) -> Settings:
    """Keep what the parent could do, even if the new labels happen not to show it."""
    if parent.system != "joint":
        raise ModelError(f"Training can only go on from a joint model, and this one is {parent.system}.")
    earlier = Settings.from_json(parent.settings)
    shared = [(number,) for number, name in enumerate(schema.entity_names) if name in parent.schema.entity_names]
    widest = max(settings.reading, earlier.reading, key=lambda reading: (reading.across_sentences, reading.window))
    return replace(
        settings,
        reading=replace(widest, tokenised=settings.reading.tokenised),
        span_width=max(settings.span_width, earlier.span_width),
        span_classes=[list(kinds) for kinds in sorted({*map(tuple, settings.span_classes), *shared})],
        statuses=[status for status in STATUSES if status in settings.statuses + earlier.statuses],
    )


def inherit_weights(network: Network, labels: Labels, settings: Settings, folder: Path, parent: Manifest) -> None:
    """Copy the parent's weights. Of a layer with a row for each type, copy the rows of shared types."""
    earlier = Settings.from_json(parent.settings)
    old_rows, new_rows = _row_names(Labels(parent.schema, earlier), earlier), _row_names(labels, settings)
    own = network.state_dict()
    for graph in GRAPHS:
        file = next(path for kind in ("fp32", "int8") if (path := folder / graph_file(graph, kind)).exists())
        stored = graph_weights(file.read_bytes())
        if graph == "pairs" and "reader.marks.weight" not in stored:
            log.warning("%s is of format 1: its entities carry over, and relations are learned anew.", folder)
            continue
        for name, weights in stored.items():
            layer, target = f"{graph}.{name.rpartition('.')[0]}", own.get(f"{graph}.{name}")
            if target is None:
                continue
            if layer not in old_rows:
                target[: len(weights)] = weights
                continue
            for row, row_name in enumerate(new_rows[layer]):
                if row_name in old_rows[layer]:
                    target[row] = weights[old_rows[layer].index(row_name)]


def _row_names(labels: Labels, settings: Settings) -> dict[str, Sequence[Hashable]]:
    return {
        "spans.width": range(settings.span_width),
        "spans.classify": [frozenset(labels.kinds[kind] for kind in kinds) for kinds in settings.span_classes],
        "pairs.kind": labels.kinds,
        "pairs.link": labels.links,
        "pairs.any_status": settings.statuses,
        "pairs.link_status": list(product(labels.links, settings.statuses)),
    }
