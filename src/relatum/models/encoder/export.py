"""From a torch module to ONNX, and from full precision to int8."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

OPSET = 17
LARGEST_WEIGHT = 64  # with more, int8 products overflow on x86 processors that lack VNNI
SMALLEST_QUANTISED = 64  # narrower matrices are the output layers: little to gain and the most to lose
LOWEST_GELU = -0.2
HEADROOM = 1.05  # over the largest input seen
PRODUCT = "MatMulIntegerToFloat"

Ranges = dict[str, tuple[np.ndarray, np.ndarray]]  # by weight: the lowest and highest input of each channel


def export_graph(module: torch.nn.Module, inputs: dict[str, torch.Tensor], outputs: Sequence[str]) -> bytes:
    """Trace a module on sample inputs, given in the order of its arguments. Weights keep their names.

    Every axis may vary, except the last one of a float input.
    """
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(tensor.dim() - tensor.is_floating_point())}
        for name, tensor in inputs.items()
    }
    file = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # the tracer remarks on each Python condition in transformers
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=OPSET,
            do_constant_folding=False,
            dynamo=False,
        )
    return file.getvalue()


@contextmanager
def watching_inputs(module: torch.nn.Module) -> Iterator[Ranges]:
    """Record what each linear layer is given while the block runs."""
    ranges: Ranges = {}

    def record(name: str, layer: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        rows = np.vstack([inputs[0].flatten(0, -2).numpy(force=True), *ranges.get(name, ())])
        ranges[name] = rows.min(0), rows.max(0)

    linear = {f"{name}.weight": layer for name, layer in module.named_modules() if isinstance(layer, torch.nn.Linear)}
    with ExitStack() as hooks:
        for name, layer in linear.items():
            hooks.enter_context(layer.register_forward_pre_hook(partial(record, name)))
        yield ranges


def quantise(graph: bytes, ranges: Ranges | None = None) -> bytes:
    """Run each linear layer in int8, with one scale per output channel.

    ONNX Runtime's own quantiser scales an input by its whole batch, so that a sentence's scores would depend
    on its neighbours. Here the scale is fixed where the input's range is known and tame, and per token elsewhere.
    """
    model = onnx.load_from_string(graph)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    transposed = {
        node.output[0]: node.input[0]
        for node in model.graph.node
        if node.op_type == "Transpose" and node.input[0] in stored
    }
    biases = {node.input[1]: node for node in model.graph.node if node.op_type == "Add" and node.input[0] in stored}
    constants: dict[str, np.ndarray] = {
        "int8.step": np.array(1 / 127, np.float32),
        "int8.zero": np.array(128, np.uint8),
        "int8.tiny": np.array(1e-12, np.float32),
    }
    makers: dict[str, onnx.NodeProto] = {}  # by output: the first node given for it is kept
    for node in model.graph.node:
        nodes = [node]
        weight = transposed.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is not None and min(stored[weight].dims) >= SMALLEST_QUANTISED:
            matrix, source, target = numpy_helper.to_array(stored[weight]).T, node.input[0], node.output[0]
            seen = (ranges or {}).get(weight)
            # A GELU's output is mostly near zero, with rare peaks that no fixed scale serves.
            if seen is not None and seen[0].min() < LOWEST_GELU and (add := biases.get(target)):
                fixed = f"{source}.fixed"
                matrix = matrix / constants.setdefault(f"{fixed}.factors", _channel_factors(*seen))[:, None]
                scaling = helper.make_node("Mul", [source, f"{fixed}.factors"], [f"{fixed}.scaled"])
                nodes = [scaling, _to_int8(fixed), _product(fixed, weight, add.output[0], bias=add.input[0])]
            else:
                restoring = helper.make_node("Mul", [f"{target}.unit", f"{source}.peak"], [target])
                nodes = [*_quantise_rows(source), _product(source, weight, f"{target}.unit"), restoring]
            scale = constants[f"{weight}.scale"] = np.abs(matrix).max(0).clip(1e-12) / LARGEST_WEIGHT
            constants[f"{weight}.int8"] = np.rint(matrix / scale).astype(np.int8)
        for new in nodes:
            makers.setdefault(new.output[0], new)
    model.graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    _keep_only_used(model.graph, list(makers.values()))
    return bytes(model.SerializeToString())


def graph_weights(graph: bytes) -> dict[str, torch.Tensor]:
    """The weights of an exported graph, of either precision, under their names in the torch module."""
    content = onnx.load_from_string(graph).graph
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in content.initializer}
    for product in (node for node in content.node if node.op_type == PRODUCT):
        source, name = (operand.removesuffix(".int8") for operand in product.input[:2])
        arrays[name] = (arrays[f"{name}.int8"] * arrays[f"{name}.scale"]).T * arrays.get(f"{source}.factors", 1)
    return {name: torch.tensor(array) for name, array in arrays.items()}


def _channel_factors(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """What brings each channel within 1. Input and weights each take half of a large channel's excess."""
    peaks = np.maximum(-low, high)
    evened = np.sqrt(peaks.clip(np.median(peaks) + 1e-6))
    factors: np.ndarray = 1 / (evened * evened.max() * HEADROOM)
    return factors.astype(np.float32)


def _product(source: str, weight: str, target: str, bias: str = "") -> onnx.NodeProto:
    operands = [f"{source}.int8", f"{weight}.int8", "int8.step", f"{weight}.scale", "int8.zero", "", bias]
    return helper.make_node(PRODUCT, operands, [target], domain="com.microsoft")


def _to_int8(source: str) -> onnx.NodeProto:
    return helper.make_node("QuantizeLinear", [f"{source}.scaled", "int8.step", "int8.zero"], [f"{source}.int8"])


def _quantise_rows(source: str) -> list[onnx.NodeProto]:
    return [
        helper.make_node("Abs", [source], [f"{source}.abs"]),
        helper.make_node("ReduceMax", [f"{source}.abs"], [f"{source}.max"], axes=[-1]),
        helper.make_node("Add", [f"{source}.max", "int8.tiny"], [f"{source}.peak"]),
        helper.make_node("Div", [source, f"{source}.peak"], [f"{source}.scaled"]),
        _to_int8(source),
    ]


def _keep_only_used(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    needed, kept = {output.name for output in graph.output}, []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(node)
    tensors = [tensor for tensor in graph.initializer if tensor.name in needed]
    graph.ClearField("node")
    graph.ClearField("initializer")
    graph.node.extend(reversed(kept))
    graph.initializer.extend(tensors)
