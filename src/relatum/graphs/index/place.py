"""Whether inputs get an index, and where it goes."""

import os
from pathlib import Path

from relatum.formats.source import suffix_of
from relatum.progress import log

ENDING = ".index"
SHARED_NAME = f"graph{ENDING}"  # for several inputs
SMALLEST = 4 << 20  # bytes of results; less is read in about a second
RESULTS = (".jsonl", ".ndjson", ".parquet")


def default_index(inputs: list[Path]) -> Path | None:
    """Beside the inputs, where their text already is, and never in a cache or a temporary folder."""
    places = {path.resolve() for path in inputs if path.name != SHARED_NAME}  # `results/*` takes in the index too
    parents = {place.parent for place in places}
    if len(parents) == 1:
        index = parents.pop() / (places.pop().name + ENDING if len(places) == 1 else SHARED_NAME)
        if os.access(index, os.W_OK):  # kept up to date, or it would outlive text that was taken out of the results
            return index
        if not index.exists() and os.access(index.parent, os.W_OK):
            return index if _are_large(inputs) else None
        obstacle = f"{index} cannot be written"
    else:
        obstacle = "These results are in several folders, and an index would quote them all in one"
    if _are_large(inputs):
        log.warning(f"{obstacle}. They are read into memory. For quick answers, name a folder with --index.")
    return None


def _are_large(inputs: list[Path]) -> bool:
    files = (file for path in inputs for file in (path.rglob("*") if path.is_dir() else [path]))
    size = 0
    for file in files:
        if suffix_of(file) in RESULTS and file.is_file() and (size := size + file.stat().st_size) >= SMALLEST:
            return True
    return False
