"""Making a project, filling it, and asking where it stands."""

import os
import shutil
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from relatum.api.conversion import Inputs, Location, read
from relatum.document import Document
from relatum.errors import InputError, ProjectError, SchemaError
from relatum.files import replacing
from relatum.formats import raise_if_unreadable
from relatum.formats.checks import shown
from relatum.models.folder import check_replaceable, read_manifest
from relatum.progress import log, track
from relatum.project import SCHEMA, is_project
from relatum.project.labels import types_used
from relatum.project.project import Added, Project
from relatum.project.schema_file import bundled_names, bundled_schema, read_schema, resolve_arguments
from relatum.project.settings import checked_settings
from relatum.project.status import Status
from relatum.schema import Schema

IDS_SHOWN = 20
STARTING_MODEL = "starting-model"


def init(project: Location, schema: Location | Schema | None = None, **settings: object) -> Path:
    """Make a project folder, and return its path.

    `schema` is `newsroom`, `health`, a TOML file, another project, or labelled files to infer the types from.
    The keywords are those of `settings.toml`.
    """
    chosen = checked_settings({key: value for key, value in settings.items() if value is not None}, "The settings")
    path, types = Path(project), None if schema is None else find_schema(schema)
    if chosen.start_from not in ("", "starter") and not is_project(path):
        _copy_model(Path(chosen.start_from), path / STARTING_MODEL)
        chosen = chosen.model_copy(update={"start_from": STARTING_MODEL})
    with Project.create(path, types, chosen) as created:
        return created.path


def _copy_model(model: Path, place: Path) -> None:
    """The project keeps its own copy, so that it can be moved or backed up alone."""
    read_manifest(model)
    if place.resolve().is_relative_to(model.resolve()):
        raise ProjectError(f"{place.parent} is inside the model {model}. Make the project elsewhere.")
    check_replaceable(place)
    with replacing(place) as new:
        shutil.copytree(model, new)


def find_schema(source: Location | Schema) -> Schema:
    if isinstance(source, Schema):
        return source
    path = Path(source)
    if os.fspath(source).lower() in bundled_names():
        return bundled_schema(os.fspath(source).lower())
    if not path.exists():
        raise SchemaError(
            f"There is no schema {os.fspath(source)!r}. Give {', '.join(bundled_names())}, a .toml file or "
            "labelled files."
        )
    if is_project(path) or path.name.lower().endswith((".toml", ".toml.txt")):
        return resolve_arguments(read_schema(path / SCHEMA if path.is_dir() else path).schema, {}, str(path))
    inferred = types_used(list(read(path)))
    if not inferred.entities:
        raise SchemaError(f"{path} has no labels to infer a schema from. Give labelled files or a .toml file.")
    return inferred


def add(
    project: Location,
    inputs: Inputs,
    *,
    format: str | None = None,
    text_column: str | None = None,
    replace_labels: bool = False,
) -> Added:
    """Add documents, with any labels that they have. Unreadable files raise an error once the rest is in.

    With `replace_labels`, a document that comes with labels loses those that it came with before.
    """
    unreadable: list[str] = []
    with Project.open(Path(project)) as opened:
        documents = read(inputs, format, text_column=text_column, unreadable=unreadable)
        added = opened.add(track(documents, "Adding"), replace_labels)
    log.info(f"Added {added.new:,} document{'' if added.new == 1 else 's'}.")
    for count, remark in [
        (added.known, "Already in the project"),
        (added.dated, "Of those, given the date that they lacked"),
        (added.same_id, "Kept beside an earlier text with the same id, which `relatum remove` can erase"),
        (added.empty, "Left out, having no text"),
        (added.labelled, "With new labels"),
        (added.predicted, "Taken as text alone, being a model's results"),
    ]:
        if count:
            log.info(f"{remark}: {count:,}.")
    if added.respelled:
        log.info(
            f"Labels read as the schema's: {', '.join(f'{label!r} as {name}' for label, name in added.respelled)}."
        )
    if added.contradicted:
        log.warning(
            f"Documents that keep an earlier relation, of a type that these labels never use: {added.contradicted:,}. "
            "If these labels correct the earlier ones, add them again with --replace-labels."
        )
    if added.new_types:
        log.warning(f"New types, added to {Path(project, SCHEMA)}: {', '.join(added.new_types)}.")
    raise_if_unreadable(unreadable)
    return added


def remove(
    project: Location,
    documents: Location | Iterable[Location],
    *,
    format: str | None = None,
    text_column: str | None = None,
) -> int:
    """Erase documents, given by id or by their files, and count them. An unknown one stops it all.

    Files are read as by `add`, so give the keywords that it had.
    """
    unreadable: list[str] = []
    read_file = partial(read, format=format, text_column=text_column, unreadable=unreadable)
    with Project.open(Path(project)) as opened:
        wanted = [documents] if isinstance(documents, str | os.PathLike) else documents
        found = [_find(opened, os.fspath(item), read_file) for item in wanted]
        numbers = {number for own, _ in found for number in own}
        if numbers:
            opened.remove(sorted(numbers))
        left = opened.documents.from_same_files(id for _, ids in found for id in ids)
        listed = [f"\n  {d.id!r}: {shown(d.text)}" for d in opened.documents.get(left[:IDS_SHOWN]).values()]
    if left:
        log.warning(
            f"Still in the project, having the same id or file name but another text: {len(left):,}. They may come "
            f"from other files. If they are earlier versions, remove them by these ids.{''.join(listed)}"
        )
    raise_if_unreadable(unreadable)
    return len(numbers)


def status(project: Location) -> Status:
    """How good the project's model is for each relation, and whether more answers would help."""
    with Project.open(Path(project)) as opened:
        return opened.status()


def _find(project: Project, item: str, read_file: Callable[[str], Iterable[Document]]) -> tuple[list[int], list[str]]:
    """The documents that an id or a file stands for, and the ids that the file's earlier versions would have."""
    is_file = not project.documents.named(item) and os.path.exists(item)  # noqa: PTH110 (an id may be any text)
    given = read_file(item) if is_file else ()
    found = [(project.documents.with_text(document.text), document.id or "") for document in given]
    if not (numbers := [number for number, _ in found if number]):
        try:
            return [project.documents.number(item)], []
        except InputError as error:
            advice = " If the file was added with --from or --text-column, give the same here." * is_file
            raise InputError(f"{error}{advice}") from None
    stored = (document.id or "" for document in project.documents.get(numbers).values())
    return numbers, [*stored, *(id for _, id in found)]
