"""Training in a process of its own, at low priority, so that nobody who is answering waits for it."""

import json
import logging
import os
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from relatum.errors import ModelError, RelatumError
from relatum.formats.jsonl import from_record, to_record
from relatum.models.base import TrainOptions
from relatum.models.systems import fit_model
from relatum.progress import log
from relatum.project.trained import Job
from relatum.schema import Schema


def give_way() -> None:
    """Let the browser go before this thread and those that it starts. Elsewhere the front window does anyway."""
    if sys.platform == "linux":
        os.nice(5)


class TrainingProcess:
    """A `Trainer`. The documents travel through a pipe, so no copy of them is left on the disk."""

    def __init__(self) -> None:
        self.last_line = ""
        self._process: subprocess.Popen[str] | None = None
        self.stopped = False

    def __call__(self, job: Job, folder: Path) -> None:
        from relatum.models.encoder.runtime import usable_cores

        order = {
            "documents": [to_record(document) for document in job.documents],
            "schema": job.schema.to_json(),
            "options": asdict(job.options),
        }
        self.last_line = ""
        with subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"OMP_NUM_THREADS": str(max(1, usable_cores() - 1)), "PYTHONUTF8": "1"},
            encoding="utf-8",
            errors="replace",
            creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),  # Windows's way to the lowest priority
            process_group=0,  # Ctrl-C is for the server, which then stops this process
        ) as process:
            self._process = process
            assert process.stdin and process.stdout
            if self.stopped:
                process.kill()
            with suppress(BrokenPipeError):
                print(json.dumps(order, default=str), file=process.stdin, flush=True)
            for line in process.stdout:
                self.last_line = line.strip() or self.last_line
            code = process.wait()
        if code:
            raise ModelError(self.last_line if code > 0 else "The training was stopped, perhaps for lack of memory.")

    def stop(self) -> None:
        self.stopped = True
        if self._process:
            self._process.kill()


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the pipe closes, even if the parent was killed
    os._exit(1)


def _main(folder: str) -> None:
    if sys.platform == "linux":  # unlike a nice process, it yields at once when another wakes
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    elif sys.platform != "win32":
        os.nice(19)
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    order = json.loads(sys.stdin.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    start_from = order["options"]["start_from"]
    options = TrainOptions(**order["options"] | {"start_from": start_from and Path(start_from)})
    try:
        documents = [from_record(record, "training") for record in order["documents"]]
        fit_model(documents, Schema.from_json(order["schema"]), options).save(folder)
    except RelatumError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main(sys.argv[1])
