"""The three steps of a run: read what is new, find what is missing, write the output."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice

from relatum.bulk import pieces
from relatum.bulk.job import Input, Job
from relatum.bulk.journal import Journal
from relatum.bulk.opening import opened
from relatum.bulk.output import Output, Row
from relatum.document import Document
from relatum.errors import InputError
from relatum.files import replacing
from relatum.progress import log, meter, track

NO_ENTITIES = "--keep-entities needs input with entities, and this has none. Leave the option out."


def run(job: Job, inputs: Iterable[Input], output: Output, unreadable: Sequence[str]) -> None:
    """Make the output hold one record for each document of the inputs. Reading them adds to `unreadable`."""
    with opened(output, job) as journal:
        stamp = output.stamp()
        _read(job, inputs, journal, unreadable)
        records, kept = journal.count_records()
        if job.keep_entities and records and not kept and not journal.has("pieces", "labels IS NOT NULL"):
            raise InputError(NO_ENTITIES)
        if unreadable and not records:
            return  # an earlier output is worth more than an empty one
        earlier = journal.note("records") if stamp else None
        if kept and kept == records == earlier:
            log.info(f"{output.name} is up to date.")
            return
        _find(job, journal, output)
        with replacing(output.path) as new:
            checksum = output.write(track(_rows(job, journal, output), "Writing", records), new)
            if output.stamp() != stamp:
                raise InputError(f"{output.name} was changed during this run. The work is kept: run the command again.")
            # A kill may fall on either side of the swap, so until it is over both outputs count as relatum's.
            journal.save_notes(replaceable=[*journal.note("replaceable"), checksum])
        journal.finish(checksum)
        if earlier:
            log.info(f"Records in {output.name}: {kept:,} kept, {earlier - kept:,} removed, {records - kept:,} new.")


def _read(job: Job, inputs: Iterable[Input], journal: Journal, unreadable: Sequence[str]) -> None:
    def prepared(document: Document) -> tuple[str, list[pieces.Piece]]:
        advance(1)
        return pieces.heading(document), pieces.split(document, job.model, job.keep_entities)

    journal.begin_reading()
    position = 0
    with meter("Listing documents") as advance:
        for place, (documents, path, stamp) in enumerate(inputs):
            entry = journal.enter(path, stamp, place, position)
            if entry.count is None:
                faults = len(unreadable)
                journal.add(entry, map(prepared, documents))
                if len(unreadable) > faults:
                    journal.distrust(entry)  # so that each run tries it again, and names it again
            else:
                advance(entry.count)
                position = position if entry.first is None else entry.first + entry.count
    journal.end_reading()


def _find(job: Job, journal: Journal, output: Output) -> None:
    count, characters = journal.list_work()
    if not count:
        return
    if job.ray:
        from relatum.bulk import cluster

        results = cluster.find(job, journal.work(), output.scratch)
    else:
        results = pieces.find(job.model, journal.work(), job.keep_entities)
    with closing(results), meter("Extracting", characters) as advance:
        for found in results:
            journal.save_findings(found.digest, found.findings)
            advance(found.characters)


def _rows(job: Job, journal: Journal, output: Output) -> Iterator[Row]:
    position = 0
    with closing(output.rows()) as earlier:
        for entry in journal.entries():
            if entry.first is None:
                for heading, found in journal.documents(entry):
                    if len(found) > 1 and output.suffix != ".parquet" and not job.correct:
                        yield pieces.joined_line(heading, found)
                    else:
                        document = pieces.join(heading, found)
                        yield output.row(job.correct(document) if job.correct else document)
            elif entry.count:
                skipped = entry.first - position
                yield from islice(earlier, skipped, skipped + entry.count)
                position = entry.first + entry.count
