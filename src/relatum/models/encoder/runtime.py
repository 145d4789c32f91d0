"""Running exported graphs so that a passage's result does not depend on what runs with it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import joblib
import onnxruntime

from relatum.errors import InputError

BATCH_TOKENS = 256  # larger batches leave the processor's cache and run slower
CUDA = "CUDAExecutionProvider"

onnxruntime.disable_telemetry_events()  # for a program that loaded it before relatum


def open_graph(graph: Path | bytes, device: str | None = None) -> onnxruntime.InferenceSession:
    """A session that computes in its caller's thread. Several threads may call it at once."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # a plan for each shape would grow without end
    options.enable_cpu_mem_arena = False  # threads that share an arena pass its memory between cores, which is slow
    options.log_severity_level = 3
    if device != "cuda":
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    if CUDA not in onnxruntime.get_available_providers():
        raise InputError(
            "--device cuda needs an NVIDIA GPU and ONNX Runtime's build for it. Leave the option out to use the CPU, "
            "or run: pip uninstall onnxruntime && pip install 'onnxruntime-gpu[cuda,cudnn]'"
        )
    onnxruntime.preload_dlls()
    session = onnxruntime.InferenceSession(graph, options, providers=[(CUDA, {"use_tf32": 0})])
    if CUDA not in session.get_providers():  # it falls back to the CPU without failing
        raise InputError("--device cuda needs an NVIDIA GPU, and none could be opened. Leave the option out.")
    return session


def same_shape_batches(shapes: Sequence[tuple[int, ...]], tokens: int = BATCH_TOKENS) -> Iterator[list[int]]:
    """Group positions by shape, whose first number is a length in tokens. No batch needs padding."""
    groups = defaultdict(list)
    for position, shape in enumerate(shapes):
        groups[shape].append(position)
    for shape, positions in groups.items():
        size = max(1, tokens // shape[0])
        for start in range(0, len(positions), size):
            yield positions[start : start + size]


def usable_cores() -> int:
    """The cores that this process may use, within a container's quota too."""
    return int(joblib.cpu_count())
