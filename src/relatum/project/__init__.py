"""A team's documents, schema, answers and models, stored in one folder."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from relatum.project.project import Project

__all__ = ["DATABASE", "SCHEMA", "Project", "is_project"]

DATABASE = "project.sqlite"
SCHEMA = "schema.toml"


def is_project(path: str | os.PathLike[str]) -> bool:
    return os.path.isfile(Path(path, DATABASE))  # noqa: PTH113 (Path.is_file raises on a very long name)


def __getattr__(name: str) -> Any:
    # Every command asks `is_project` about its inputs, and most of them never need SQLAlchemy.
    if name != "Project":
        raise AttributeError(f"module 'relatum.project' has no attribute {name!r}")
    from relatum.project.project import Project

    return Project
