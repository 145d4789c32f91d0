"""Bringing the index up to date, then answering from it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb

from relatum.document import Document
from relatum.errors import InputError
from relatum.formats.source import Source
from relatum.graphs.corrections import Corrections
from relatum.graphs.index.answering import answer
from relatum.graphs.index.folder import digest_of, opened, piece_names, remove_all_but
from relatum.graphs.model import Graph
from relatum.graphs.selection import Selection
from relatum.progress import log, track

File = tuple[Source, Iterator[Document]]


def graph_from_index(files: Sequence[File], folder: Path, corrections: Path | None, selection: Selection) -> Graph:
    """Only the files that are new or changed are read. Each finished part appears whole, so a kill damages none."""
    rules = Corrections(corrections)
    try:
        with opened(folder):
            pieces = [folder / name for name in piece_names(folder, [source for source, _ in files])]
            digest = digest_of([piece.name for piece in pieces], [corrections] if corrections else [])
            links = folder / f"links-{digest}"
            remove_all_but(folder, [*pieces, links])
            if not all(part.exists() for part in [*pieces, links]):
                _update(files, pieces, links, rules)
            return answer(links, pieces, rules, selection)
    except duckdb.OperationalError as error:  # a full disk, too little memory, a missing file
        reason = str(error).splitlines()[0]
        raise InputError(f"{folder}: {reason}. Check the free space. If the index is damaged, delete it.") from None
    except (duckdb.InvalidInputException, ValueError) as error:
        raise InputError(f"{folder}: the index is damaged. Delete it, and it will be made again.") from error


def _update(files: Sequence[File], pieces: list[Path], links: Path, corrections: Corrections) -> None:
    from relatum.graphs.index.linking import write_links
    from relatum.graphs.index.pieces import write_piece

    missing = {piece: documents for piece, (_, documents) in zip(pieces, files, strict=True) if not piece.exists()}
    log.info(f"Updating the index in {links.parent}, which holds quoted sentences. Files to read: {len(missing):,}.")
    for number, (piece, documents) in enumerate(missing.items(), 1):
        write_piece(track(documents, f"Indexing {number}/{len(missing)}"), piece)
    write_links(pieces, corrections, links)
