"""Extracting from files: as a stream to standard output, or as a run that can stop and go on."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import asdict, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from relatum.api.conversion import Inputs, Location, lies_in, plain_paths, read
from relatum.api.models import load, model_path
from relatum.bulk import pieces
from relatum.bulk.job import Input, Job, fingerprint, stamped
from relatum.bulk.output import Output, is_result
from relatum.bulk.run import NO_ENTITIES, run
from relatum.document import Document
from relatum.errors import InputError
from relatum.formats import raise_if_unreadable
from relatum.formats.catalogue import format_named
from relatum.formats.reading import read_sources
from relatum.formats.source import Source
from relatum.models.base import Model, RunOptions
from relatum.models.folder import MANIFEST
from relatum.progress import track
from relatum.project import is_project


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
    reading = _inputs(inputs, from_format, text_column, unreadable, target, keep_entities)
    options = RunOptions(precision, workers, device)
    if is_stream and not ray:
        documents = (document for input in reading for document in input.documents)
        _stream(_loaded(model, options), documents, target, keep_entities)
    else:
        format = from_format and format_named(from_format).name
        settings = {"--keep-entities": keep_entities, "--from": format, "--text-column": text_column}
        job = replace(_job(model, options, settings, keep_entities, ray), overwrite=overwrite)
        if is_stream or out is None:
            _run_to_stream(job, reading, target, unreadable)
        else:
            run(job, reading, Output(Path(out), _names_shards(out, ray)), unreadable)
    raise_if_unreadable(unreadable)


def _inputs(
    inputs: Inputs,
    format: str | None,
    text_column: str | None,
    unreadable: list[str],
    out: Path | None,
    keep_entities: bool,
) -> Iterable[Input]:
    """Files one by one. Documents in memory and projects have no stamp, so with those it is all one input."""
    if paths := plain_paths(inputs):
        sources = read_sources(paths, format, text_column=text_column, unreadable=unreadable, exclude=out)
        is_among_inputs = out and lies_in(out, paths)
        return stamped(_without_results(sources) if is_among_inputs and not keep_entities else sources)
    return [Input(read(inputs, format, text_column=text_column, unreadable=unreadable, exclude=out))]


def _without_results(
    sources: Iterable[tuple[Source, Iterator[Document]]],
) -> Iterator[tuple[Source, Iterator[Document]]]:
    """Someone who writes results among the articles has the earlier ones there too, with texts since deleted."""
    for source, documents in sources:
        if source.is_in_folder and is_result(source.path):
            source.note("Passed over, being results of an earlier extraction", example=source.name)
        else:
            yield source, documents


def _loaded(model: Model | Location, options: RunOptions) -> Model:
    return model if isinstance(model, Model) else load(model, **asdict(options))


def _job(
    model: Model | Location, options: RunOptions, settings: dict[str, Any], keep_entities: bool, ray: str | None
) -> Job:
    # A project's model can change while it loads. Taken first, its fingerprint errs towards a refusal.
    identity = _fingerprint(model)
    loaded: Any = _loaded(model, replace(options, device=None) if ray else options)  # the GPUs are the nodes'
    if options.device != "cuda":
        options = replace(options, precision=getattr(loaded, "precision", options.precision))
    precision = options.precision or ("fp32" if options.device == "cuda" else None)
    job = Job(loaded, {"model": identity, "--precision": precision, **settings}, options, keep_entities, ray=ray)
    if hasattr(loaded, "learner"):  # a project's `CheckedModel`. Its verdicts stay on this machine, and come last
        return replace(job, model=loaded.learner, correct=partial(loaded.checked, keep_entities=keep_entities))
    return job


def _fingerprint(model: Model | Location) -> str | None:
    """None if the folder holds no model, which loading then explains."""
    if isinstance(model, Model):
        return fingerprint(model)
    folder = model_path(model)
    if is_project(folder):
        from relatum.project import Project

        with Project.open(folder) as project:
            return project.fingerprint()
    return fingerprint(folder) if (folder / MANIFEST).is_file() else None


def _names_shards(out: Location, ray: str | None) -> bool:
    return os.fspath(out).endswith(("/", os.sep)) or bool(ray and not Path(out).suffix and not Path(out).exists())


def _stream(model: Model, documents: Iterator[Document], target: Path | None, keep_entities: bool) -> None:
    lines = pieces.lines(model, _with_entities(documents) if keep_entities else documents, keep_entities)
    _send(track(lines, "Extracting") if target or not sys.stdout.isatty() else lines, target)


def _run_to_stream(job: Job, inputs: Iterable[Input], target: Path | None, unreadable: list[str]) -> None:
    """Ray's findings come back in any order, so they go through a file."""
    with tempfile.TemporaryDirectory(prefix="relatum-") as scratch:
        records = Path(scratch, "records.jsonl")
        records.touch()
        run(job, inputs, Output(records), unreadable)
        with records.open("rb") as file:
            _send(file, target)


def _send(lines: Iterable[bytes], target: Path | None) -> None:
    """Write to a pipe or a device, or else to standard output."""
    sys.stdout.flush()
    with target.open("wb") if target else nullcontext(sys.stdout.buffer) as stream:
        stream.writelines(lines)
        stream.flush()


def _with_entities(documents: Iterator[Document]) -> Iterator[Document]:
    """Pass the documents on, and fail at the end if none had entities to keep."""
    count = labelled = 0
    for document in documents:
        count, labelled = count + 1, labelled + (document.entities is not None)
        yield document
    if count and not labelled:
        raise InputError(NO_ENTITIES)
