"""Training a model, opening one, and extracting with it."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from relatum.api.conversion import Inputs, Location, lone_project, read
from relatum.bulk.job import Input, Job, fingerprint, stamped
from relatum.bulk.output import Output
from relatum.bulk.run import NO_ENTITIES, run
from relatum.document import Document
from relatum.errors import InputError, ModelError
from relatum.formats import raise_if_unreadable, write_documents
from relatum.formats.catalogue import format_named
from relatum.formats.reading import read_sources
from relatum.models.base import Model, RunOptions, TrainOptions
from relatum.models.folder import check_replaceable
from relatum.models.systems import fit_model, load_model
from relatum.progress import log, track
from relatum.project import is_project
from relatum.schema import infer_schema, respell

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
                "`relatum add` gives a project more labels, and `relatum evaluate` scores it on others."
            )
        with Project.open(project) as opened:
            model = opened.train(options)
    else:
        documents = _labelled(inputs, "training")
        schema = infer_schema(documents)
        held_out = [] if dev is None else _labelled(dev, "development")
        model = fit_model(respell(documents, schema), schema, options, respell(held_out, schema))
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
    folder, options = Path(model), RunOptions(precision, workers, device)
    if model == STARTER:
        from relatum.models.starter import starter_folder

        return load_model(starter_folder(), options)
    if is_project(folder):
        from relatum.project import Project

        with Project.open(folder) as project:
            return project.model(options)
    if not folder.exists():
        raise ModelError(f"There is no model at {folder}. Give a model folder, a project or `{STARTER}`.")
    return load_model(folder, options)


def extract(
    model: Model | Location,
    inputs: Inputs,
    out: Location | None = None,
    *,
    keep_entities: bool = False,
    precision: str | None = None,
    workers: int | None = None,
    device: str | None = None,
    ray: str | None = None,
    overwrite: bool = False,
    from_format: str | None = None,
    text_column: str | None = None,
) -> None:
    """Write one record for each input document, in order, to `out` or to standard output.

    With `out`, the same call goes on from an interrupted one, and reads only the files that are new or changed.
    Files that cannot be read are named in an error at the end, once all the others are written.
    """
    if ray and not find_spec("ray"):
        raise InputError("--ray needs Ray. Install relatum with its `ray` extra, as in: pip install '.[ray]'")
    target = None if out is None or os.fspath(out) == "-" else Path(out)
    is_stream = target is None or (target.exists() and not (target.is_file() or target.is_dir()))
    unreadable: list[str] = []
    reading = _inputs(inputs, from_format, text_column, unreadable, target)
    # With Ray, the GPUs are the nodes' and this machine needs none.
    loaded = (
        model
        if isinstance(model, Model)
        else load(model, precision=precision, workers=workers, device=None if ray else device)
    )
    if is_stream and not ray:
        _stream(loaded, (document for input in reading for document in input.documents), target, keep_entities)
    else:
        precision = precision if device == "cuda" else getattr(loaded, "precision", precision)
        settings = {
            "model": _fingerprint(model),
            "--precision": "fp32" if device == "cuda" else precision,
            "--keep-entities": keep_entities,
            "--from": from_format and format_named(from_format).name,
            "--text-column": text_column,
        }
        job = _with_corrections(
            Job(loaded, settings, RunOptions(precision, workers, device), keep_entities, overwrite, ray)
        )
        if is_stream or out is None:
            _run_to_stream(job, reading, target, unreadable)
        else:
            sharded = os.fspath(out).endswith(("/", os.sep)) or bool(
                ray and not Path(out).suffix and not Path(out).exists()
            )
            run(job, reading, Output(Path(out), sharded), unreadable)
    raise_if_unreadable(unreadable)


def _labelled(inputs: Inputs, purpose: str) -> list[Document]:
    documents = [document for document in read(inputs) if document.entities is not None]
    if not any(document.entities for document in documents):
        place = ", ".join(map(str, paths_among(inputs))) or "the documents given"
        raise InputError(f"There is no labelled entity in {place}. Give {purpose} data with entities and relations.")
    return documents


def _inputs(
    inputs: Inputs, format: str | None, text_column: str | None, unreadable: list[str], out: Path | None
) -> Iterable[Input]:
    """Files one by one. Documents in memory and projects have no stamp, so with those it is all one input."""
    paths = paths_among(inputs)
    are_files = paths and (not isinstance(inputs, list | tuple) or len(paths) == len(inputs))
    if are_files and not any(map(is_project, paths)):
        return stamped(read_sources(paths, format, text_column=text_column, unreadable=unreadable, exclude=out))
    return [Input(read(inputs, format, text_column=text_column, unreadable=unreadable, exclude=out))]


def _fingerprint(model: Model | Location) -> str:
    if isinstance(model, Model):
        return fingerprint(model)
    if model == STARTER:
        from relatum.models.starter import starter_folder

        return fingerprint(starter_folder())
    if is_project(Path(model)):
        from relatum.project import Project

        with Project.open(Path(model)) as project:
            return project.fingerprint()
    return fingerprint(Path(model))


def _with_corrections(job: Job) -> Job:
    """People's verdicts are on whole documents and stay on this machine, so they are applied last."""
    model: Any = job.model
    if not hasattr(model, "learner"):  # a project's `CheckedModel`, whose import would slow every other run
        return job
    return replace(job, model=model.learner, correct=partial(model.checked, keep_entities=job.keep_entities))


def _stream(model: Model, documents: Iterator[Document], target: Path | None, keep_entities: bool) -> None:
    results = model.extract_many(_with_entities(documents) if keep_entities else documents, keep_entities)
    write_documents(track(results, "Extracting") if target or not sys.stdout.isatty() else results, target, "jsonl")


def _run_to_stream(job: Job, inputs: Iterable[Input], target: Path | None, unreadable: list[str]) -> None:
    """Ray's findings come back in any order, so they go through a file."""
    with tempfile.TemporaryDirectory(prefix="relatum-") as scratch:
        records = Path(scratch, "records.jsonl")
        records.touch()
        run(job, inputs, Output(records), unreadable)
        sys.stdout.flush()
        with records.open("rb") as file, target.open("wb") if target else nullcontext(sys.stdout.buffer) as stream:
            shutil.copyfileobj(file, stream)
            stream.flush()


def _with_entities(documents: Iterator[Document]) -> Iterator[Document]:
    """Pass the documents on, and fail at the end if none had entities to keep."""
    count = labelled = 0
    for document in documents:
        count, labelled = count + 1, labelled + (document.entities is not None)
        yield document
    if count and not labelled:
        raise InputError(NO_ENTITIES)


def paths_among(inputs: Inputs) -> list[Path]:
    items = inputs if isinstance(inputs, Sequence) and not isinstance(inputs, str) else [inputs]
    return [Path(item) for item in items if isinstance(item, str | os.PathLike)]
