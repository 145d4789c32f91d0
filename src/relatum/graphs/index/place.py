"""Whether inputs get an index, and where it goes."""

from pathlib import Path

from relatum.errors import InputError
from relatum.formats.source import suffix_of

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
        # One that exists is kept up to date, or it would outlive text that was taken out of the results.
        return index if index.exists() or _are_large(inputs) else None
    if _are_large(inputs):
        raise InputError(
            "These results are in several folders, and their index will quote them all. "
            "Say where it may go, with --index FOLDER."
        )
    return None


def _are_large(inputs: list[Path]) -> bool:
    files = (file for path in inputs for file in (path.rglob("*") if path.is_dir() else [path]))
    size = 0
    for file in files:
        if suffix_of(file) in RESULTS and file.is_file() and (size := size + file.stat().st_size) >= SMALLEST:
            return True
    return False
