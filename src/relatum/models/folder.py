"""A model on disk: weight files beside a versioned `model.json` that lists them."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relatum.errors import ModelError
from relatum.files import replacing
from relatum.schema import Schema

FORMAT_VERSION = 3
MANIFEST = "model.json"


@dataclass(frozen=True)
class Manifest:
    system: str
    schema: Schema
    settings: dict[str, Any]


def save_folder(folder: Path, system: str, schema: Schema, write: Callable[[Path], dict[str, Any]]) -> None:
    check_replaceable(folder)
    with replacing(folder) as new:
        new.mkdir()
        settings = write(new)
        files = {path.relative_to(new).as_posix(): _checksum(path) for path in _files(new)}
        manifest = {
            "format_version": FORMAT_VERSION,
            "system": system,
            "schema": schema.to_json(),
            "settings": settings,
            "files": files,
        }
        (new / MANIFEST).write_text(json.dumps(manifest, ensure_ascii=False, indent=1), encoding="utf-8")


def check_replaceable(folder: Path) -> None:
    """Refuse a place that holds anything but an earlier model, since saving replaces all of it."""
    if folder.is_file():
        raise ModelError(f"{folder} is a file, and a model is a folder. Choose another name.")
    try:
        own = {MANIFEST, *_manifest_data(folder)["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        own = set()
    for path in _files(folder):
        if path.relative_to(folder).as_posix() not in own and path.name != ".DS_Store":
            raise ModelError(f"{folder} holds {path.name}, which is not part of a model. Save to a new folder.")


def read_manifest(folder: Path) -> Manifest:
    """Open a model folder, after checking that it is whole and that this version can read it."""
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder} is not a model: it has no {MANIFEST}. Give a folder that `relatum train` wrote.")
    try:
        data = _manifest_data(folder)
        for name, checksum in data["files"].items():
            if not (folder / name).is_file():
                raise damaged(folder, f"{name} is missing")
            if _checksum(folder / name) != checksum:
                raise damaged(folder, f"{name} is not as it was saved")
        return Manifest(data["system"], Schema.from_json(data["schema"]), data["settings"])
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(folder, f"{MANIFEST} cannot be read ({error})") from error


def damaged(folder: Path, problem: str) -> ModelError:
    return ModelError(f"The model in {folder} is damaged: {problem}. Copy the whole folder again, or train it again.")


def _manifest_data(folder: Path) -> Any:
    """A model from a later version is neither read nor replaced."""
    data = json.loads((folder / MANIFEST).read_bytes())
    if data["format_version"] > FORMAT_VERSION:
        raise ModelError(
            f"{folder} has model format {data['format_version']}, and this relatum knows up to "
            f"{FORMAT_VERSION}. Upgrade relatum, or use another folder."
        )
    return data


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
