"""Running the model on Ray Data, which does the scheduling and the retrying.

Texts and the model go out through Ray's object store and findings come back, so the nodes share no disk.
"""

import json
import logging
import os
import socket
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pyarrow as pa
import ray
from ray.data import ActorPoolStrategy, DataContext, Datasource, ReadTask
from ray.data.block import BlockMetadata

from relatum.bulk import pieces
from relatum.bulk.job import Job
from relatum.bulk.pieces import Found, Piece
from relatum.errors import InputError, ModelError, RelatumError
from relatum.models.base import RunOptions
from relatum.models.systems import load_model

LOCAL = "local"
BATCH_CHARACTERS = 12_000  # under a second of work, which is what a killed actor loses


def find(job: Job, work: Iterable[Piece], scratch: Path) -> Generator[Found, None, None]:
    """The findings of all the pieces, in any order."""
    batches, folder = scratch / "batches", scratch / "model"
    count = _write_batches(work, batches)
    job.model.save(folder)
    with connected(job.ray or LOCAL):
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        shipped = ray.put(files)  # Ray sends it once to each node
        del files
        resource = "GPU" if job.options.device == "cuda" else "CPU"
        if not (available := int(ray.cluster_resources().get(resource, 0))):
            raise InputError(f"The Ray cluster at {job.ray} has no {resource}. Add a node that has one.")
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        dataset = ray.data.read_datasource(_Batches(batches), num_cpus=0, label_selector=here, override_num_blocks=1)
        results = dataset.map_batches(
            _Actor,
            fn_constructor_args=([shipped], replace(job.options, workers=1), job.keep_entities),
            batch_size=None,
            batch_format="pyarrow",
            compute=ActorPoolStrategy(size=min(job.options.workers or available, available, count)),
            num_cpus=1,
            num_gpus=int(resource == "GPU"),
        )
        for table in results.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            for row in table.to_pylist():
                if row["error"]:
                    raise ModelError(row["error"])
                yield from (Found(bytes.fromhex(digest), *rest) for digest, *rest in json.loads(row["found"]))


@contextmanager
def on_loopback() -> Iterator[None]:
    """A cluster that is started meanwhile has this machine's loopback address, and asks no other host anything."""
    # Even with the dashboard and the statistics off, the "API server" asks three clouds' metadata addresses
    # where it is running. Ray has no option to leave it out, and Ray Data does not need it.
    with (
        patch("ray._private.node.Node.start_api_server"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0"),
    ):
        yield


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Join a cluster or start one. A connection that the program already has is used, and left open."""
    is_ours = not ray.is_initialized()
    context = DataContext.get_current().copy()
    context.target_max_block_size = context.target_min_block_size = 1  # each batch travels alone, and at once
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    try:
        with patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"), DataContext.current(context):
            if is_ours:
                _connect(address)
            yield
    except ray.exceptions.RayError as error:
        reason = [line for line in str(error).splitlines() if line.strip()][-1]
        raise ModelError(
            f"The Ray cluster at {address} failed ({reason}). Check that its nodes are up and have this version of "
            "relatum: the same command then goes on from here."
        ) from None
    finally:
        if is_ours:
            ray.shutdown()


def _connect(address: str) -> None:
    start = partial(ray.init, address, logging_level=logging.ERROR, log_to_driver=False)
    if address == LOCAL:
        with on_loopback():
            start(include_dashboard=False)
        return
    host, _, port = address.rpartition(":")
    try:
        if address != "auto":
            if "://" in address or not port.isdigit():
                raise ValueError("it is not HOST:PORT")
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()  # Ray would try for minutes
        start()
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(
            f"There is no Ray cluster at {address} ({error}). On one of a cluster's nodes, give its head's HOST:PORT "
            f"or `auto`; `{LOCAL}` starts one here."
        ) from None


def _write_batches(work: Iterable[Piece], path: Path) -> int:
    """One batch a line."""
    count, size = 1, 0
    with path.open("w", encoding="utf-8") as file:
        for piece in work:
            if size >= BATCH_CHARACTERS:
                file.write("\n")
                count, size = count + 1, 0
            file.write(("," if size else "") + json.dumps([piece.text, piece.labels]))
            size += len(piece.text) + 1
    return count


class _Batches(Datasource):
    """The lines of a file on the driver's node, as fast as the actors take them."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, *_: object, **__: object) -> list[ReadTask]:
        return [ReadTask(self._read, BlockMetadata(num_rows=None, size_bytes=None, input_files=None, exec_stats=None))]

    def _read(self) -> Iterator[pa.Table]:
        with self.path.open(encoding="utf-8") as file:
            yield from (pa.table({"batch": [f"[{line}]"]}) for line in file)


class _Actor:
    """Loads the model once. A user's mistake comes back as a result, since Ray would wrap it in a traceback."""

    def __init__(self, shipped: list[ray.ObjectRef], options: RunOptions, keep_entities: bool) -> None:
        self.keep_entities, self.error = keep_entities, ""
        with tempfile.TemporaryDirectory(prefix="relatum-") as folder:
            for name, content in ray.get(shipped[0]).items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(content)
            try:
                self.model = load_model(Path(folder), options)
            except RelatumError as error:
                self.error = str(error)

    def __call__(self, table: pa.Table) -> pa.Table:
        work = (Piece.of(*piece) for batch in table["batch"].to_pylist() for piece in json.loads(batch))
        found = []
        try:
            if not self.error:
                found = [(digest.hex(), *rest) for digest, *rest in pieces.find(self.model, work, self.keep_entities)]
        except RelatumError as error:
            self.error = str(error)
        return pa.table({"found": [json.dumps(found)], "error": [self.error]})
