"""TOML as people type it, in Notepad or a word processor."""

import re
import tomllib
from pathlib import Path
from typing import Any

from relatum.errors import RelatumError
from relatum.files import decode

LONGEST_MENDED = 2000  # characters of a line; the patterns are slow on a huge one
# Slips that have one meaning. They are mended only on a line that TOML refuses, so valid text is never touched.
SLIPS = [
    (r"^(\s*\[\s*\w+\.)\s*([^\"'“«\]\s][^\"\]]*?)\s*\]", r'\1"\2"]'),  # [relations.né à]
    (r"^\s+|(?<=[=,\[{])\s+|\s+(?=[=\]}#]|$)", " "),  # no-break spaces
    (r"(?<=[=,.\[])( ?)[“«]\s*(.*?)\s*[”»](?= ?(?:[,\]}#]|$))", r'\1"\2"'),  # curly quotes
    (r"(?i)= ?true ?$", "= true"),
    (r"(?i)= ?false ?$", "= false"),
]


def read_toml(path: Path, mistake: type[RelatumError]) -> tuple[dict[str, Any], str]:
    """The file's data, and its text with any slips mended."""
    lines, mended = re.split(r"\r\n?|\n", decode(path.read_bytes())), set()
    while True:
        try:
            return tomllib.loads(text := "\n".join(lines)), text
        except (ValueError, RecursionError) as error:
            found = re.search(r"at line (\d+)", str(error))
            number = int(found[1]) - 1 if found else len(lines) - 1
            if number in mended:
                raise mistake(
                    f"{path}: {error}: {lines[number][:100]!r}. Give each name once, and put text in straight quotes, "
                    'with a backslash before any " or \\ inside it.'
                ) from None
            mended.add(number)
            for slip, meant in SLIPS if len(lines[number]) <= LONGEST_MENDED else ():
                lines[number] = re.sub(slip, meant, lines[number])
