"""What the writers of graph files share."""

from pathlib import Path
from typing import Any, TextIO

import pydantic_core


def to_json(value: Any) -> str:
    """Compact JSON, several times as fast as the standard library's."""
    return pydantic_core.to_json(value).decode()


def open_text(path: Path, encoding: str = "utf-8") -> TextIO:
    return path.open("w", encoding=encoding, newline="")
