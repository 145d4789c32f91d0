"""Training a model, and opening one."""

import os
from pathlib import Path
from typing import Any

from relatum.api.conversion import Inputs, Location, lone_project, paths_among, read
from relatum.document import UNTYPED, Document
from relatum.errors import InputError, ModelError
from relatum.files import recover
from relatum.models.base import Model, RunOptions, TrainOptions
from relatum.models.folder import check_replaceable
from relatum.models.systems import fit_model, load_model
from relatum.progress import log
from relatum.project import is_project
from relatum.schema import Schema, infer_schema, respell

STARTER = "starter"
LANGUAGES = ("fr", "es", "en")


def train(
    inputs: Inputs,
    out: Location | None = None,
    *,
    dev: Inputs | None = None,
    system: str = "joint",
    preset: str = "fast",
    language: str | None = None,
    seed: int = 0,
    encoder: Location | None = None,
    epochs: int | None = None,
    device: str | None = None,
    settings: dict[str, Any] | None = None,
) -> Model:
    """Learn from labelled files, documents or a project, and save the model in `out` if it is given."""
    if language is not None and language.lower() not in LANGUAGES:
        raise InputError(f"The language {language!r} is not known. Choose one of: {', '.join(LANGUAGES)}.")
    if not 0 <= seed < 2**32 or (epochs is not None and epochs < 1):
        raise InputError(f"The seed must be from 0 to {2**32 - 1}, and the number of epochs at least 1.")
    if out is not None:
        check_replaceable(Path(out))
    language, encoder = language and language.lower(), os.fspath(encoder) if encoder else None
    options = TrainOptions(system, preset, seed, encoder, language, epochs, settings=settings or {}, device=device)
    if project := lone_project(inputs):
        from relatum.project import Project

        if dev is not None:
            raise InputError(
                f"{project} is a project, which holds out some of its own answers, so --dev has no use. Leave it out: "
                "`relatum add` gives a project more labels, and `extract` then `evaluate` score it on others."
            )
        with Project.open(project) as opened:
            model = opened.train(options)
    else:
        documents = _typed(_labelled(inputs, "training"))
        schema = infer_schema(documents)
        held_out = [] if dev is None else respell(_labelled(dev, "development"), schema)
        labels = {entity.label for document in held_out for entity in document.entities or []}
        if labels and all(schema.kind_of(label) is None for label in labels):
            raise InputError(
                f"The development data has the types {', '.join(sorted(labels))}, and the training data "
                f"{', '.join(schema.entity_names)}. Give both the same, or leave --dev out."
            )
        model = fit_model(respell(documents, schema), schema, options, held_out)
    if out is not None:
        model.save(Path(out))
        log.info("Saved the model in %s.", out)
    return model


def load(
    model: Location, *, precision: str | None = None, workers: int | None = None, device: str | None = None
) -> Model:
    """Open a model folder, a project's current model, or `"starter"`."""
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers is {workers}. Give 1 or more.")
    folder, options = model_path(model), RunOptions(precision, workers, device)
    if is_project(folder):
        from relatum.project import Project

        with Project.open(folder) as project:
            return project.model(options)
    return load_model(folder, options)


def model_path(model: Location) -> Path:
    """The folder of a model, a project or the starter."""
    if model == STARTER:
        from relatum.models.starter import starter_folder

        return starter_folder()
    folder = Path(model)
    if not folder.exists():
        recover(folder.resolve())
    if not folder.exists():
        raise ModelError(f"There is no model at {folder}. Give a model folder, a project or `{STARTER}`.")
    return folder


def _typed(documents: list[Document]) -> list[Document]:
    """Beside labels with types, single pairs without any would teach a type of their own, which no name has."""
    untyped = {n: d for n, d in enumerate(documents) if d.judged and any(e.label == UNTYPED for e in d.entities or [])}
    if not untyped:
        return documents
    from relatum.project.matching import lacks_types, with_types

    entities = infer_schema([d for n, d in enumerate(documents) if n not in untyped]).entities
    if not lacks_types(list(untyped.values()), Schema(entities)):
        return documents
    found, _ = with_types(list(untyped.values()), Schema(entities), load(STARTER))
    typed = dict(zip(untyped, found, strict=True))
    return [typed.get(number, document) for number, document in enumerate(documents)]


def _labelled(inputs: Inputs, purpose: str) -> list[Document]:
    documents = [document for document in read(inputs) if document.entities is not None]
    if not any(document.entities for document in documents):
        place = ", ".join(map(str, paths_among(inputs))) or "the documents given"
        raise InputError(f"There is no labelled entity in {place}. Give {purpose} data with entities and relations.")
    return documents
