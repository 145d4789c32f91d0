"""Deciding whether a run may go on from what it finds at its output, and keeping other runs away."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from relatum.bulk.job import Job
from relatum.bulk.journal import Journal
from relatum.bulk.output import Output
from relatum.errors import InputError, RelatumError
from relatum.progress import log

JOURNAL = "journal-1.sqlite"  # the number is that of its layout


@contextmanager
def opened(output: Output, job: Job) -> Iterator[Journal]:
    """The output's journal, holding nothing but what this job can use."""
    try:
        output.workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(Journal(output.workspace / JOURNAL)) as journal:
            try:
                output.clear_scratch()
                output.scratch.mkdir()
                _take_over(journal, output, job)
                yield journal
            except RelatumError:
                if not journal.has("findings") and not journal.note("written"):
                    shutil.rmtree(output.workspace)  # a first run that was refused leaves nothing behind
                raise
            finally:
                output.clear_scratch()
    except sqlite3.Error as error:
        raise _explained(error, output) from None
    except OSError as error:
        if error.filename and output.path.name not in str(error.filename):
            raise
        raise _unwritable(output, error.strerror or error) from None
    except KeyboardInterrupt:
        log.info("Stopped. The same command goes on from here.")
        raise


def _take_over(journal: Journal, output: Output, job: Job) -> None:
    checksum, earlier = output.checksum(), journal.note("settings") or {}
    changed = [name for name, value in job.settings.items() if earlier.get(name) != value]
    is_unfinished = journal.has("pieces") and journal.has("findings")
    if not job.overwrite:
        if checksum and not journal.note("written") and checksum not in (journal.note("replaceable") or []):
            raise InputError(
                f"{output.name} exists, and there is no note of `relatum extract` writing it. "
                "Choose another name, or add --overwrite to replace it."
            )
        if checksum and checksum not in journal.note("replaceable"):
            raise InputError(
                f"{output.name} has been changed since `relatum extract` wrote it. "
                "Move it away to keep it, or add --overwrite to replace it."
            )
        if changed and (checksum or is_unfinished):
            raise InputError(
                f"{output.name} was {'begun' if is_unfinished else 'made'} with another {' and '.join(changed)}. "
                "Use the same again, choose another name, or add --overwrite to start afresh."
            )
    if changed:
        journal.forget_all()
    elif is_unfinished:
        log.info(f"Going on with the unfinished run for {output.name}.")
    if checksum is None or checksum != journal.note("written"):
        journal.forget_output()
    journal.save_notes(settings=job.settings, replaceable=[checksum])


def _explained(error: sqlite3.Error, output: Output) -> InputError:
    if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
        return InputError(f"Another `relatum extract` is writing {output.name}. Wait for it, or choose another name.")
    if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return InputError(f"The notes in {output.workspace} are damaged. Delete that folder, and add --overwrite.")
    return _unwritable(output, error)


def _unwritable(output: Output, reason: object) -> InputError:
    return InputError(
        f"{output.name} cannot be written ({reason}). Check the free space and the permissions there: "
        "the same command then goes on from here."
    )
