"""Entities, typed relations and a graph with evidence, from very few labels."""

import os
from importlib import import_module
from typing import Any

from relatum.document import Document, Entity, Relation
from relatum.errors import RelatumError

__version__ = "0.3.0"

# ONNX Runtime and the hub's client report to their makers, unless they find these as they load.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

# Each verb is imported on first use, so that `import relatum` and `relatum --help` stay instant.
_VERBS = {
    "train": "api.models",
    "load": "api.models",
    "extract": "api.extraction",
    "evaluate": "api.evaluation",
    "read": "api.conversion",
    "convert": "api.conversion",
    "init": "api.projects",
    "add": "api.projects",
    "remove": "api.projects",
    "status": "api.projects",
    "simulate": "api.simulation",
    "graph": "api.graphs",
    "rows": "api.graphs",
    "annotate": "web.annotation",
    "serve": "web.extraction",
    "demo": "api.demonstration",
}

__all__ = ["Document", "Entity", "Relation", "RelatumError", *_VERBS]


def __getattr__(name: str) -> Any:
    if name not in _VERBS:
        raise AttributeError(f"module 'relatum' has no attribute {name!r}")
    return getattr(import_module(f"relatum.{_VERBS[name]}"), name)
