"""The table of systems. Each package has `fit` and `load`, and is imported only when it is used."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from relatum.document import Document
from relatum.errors import InputError, ModelError
from relatum.models.base import Model, RunOptions, TrainOptions
from relatum.models.folder import MANIFEST, damaged, read_manifest
from relatum.schema import Schema

SYSTEMS = {
    "joint": "relatum.models.joint",
    "quick": "relatum.models.quick",
    "deepner-are": "relatum.models.published",
    "detector-base": "relatum.models.published",
    "detector-cgcn": "relatum.models.published",
    "detector-bert": "relatum.models.published",
}
GPU_SYSTEM = "joint"


def fit_model(
    documents: Sequence[Document], schema: Schema, options: TrainOptions, dev: Sequence[Document] = ()
) -> Model:
    """Train the system that the options name. Labels must be spelled as in the schema."""
    if options.system not in SYSTEMS:
        raise InputError(f"There is no system {options.system!r}. Choose one of: {', '.join(SYSTEMS)}.")
    _check_device(options.system, options.device)
    model: Model = import_module(SYSTEMS[options.system]).fit(documents, schema, options, dev)
    return model


def load_model(
    folder: Path, options: RunOptions | None = None, rename: Callable[[Schema], Schema] | None = None
) -> Model:
    """Open a model folder of any system. `rename` gives its types other names, in the same order."""
    manifest = read_manifest(folder)
    if rename:
        manifest = replace(manifest, schema=rename(manifest.schema))
    if manifest.system not in SYSTEMS:
        raise ModelError(f"{folder} holds a model of the unknown system {manifest.system!r}. Upgrade relatum.")
    _check_device(manifest.system, options.device if options else None)
    try:
        model: Model = import_module(SYSTEMS[manifest.system]).load(folder, manifest, options or RunOptions())
    except (KeyError, TypeError) as error:
        raise damaged(folder, f"the settings in {MANIFEST} are incomplete ({error})") from error
    return model


def _check_device(system: str, device: str | None) -> None:
    if device == "cuda" and system != GPU_SYSTEM:
        raise InputError(
            f"A model of the {system} system runs on the CPU only. Leave --device out, or train a {GPU_SYSTEM} "
            "model on the same labels."
        )
