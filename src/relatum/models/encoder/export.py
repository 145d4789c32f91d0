"""From a torch module to ONNX, and from full precision to int8."""

import io
import warnings
from collections.abc import Sequence

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

OPSET = 17
LARGEST_WEIGHT = 64  # with more, int8 products overflow on x86 processors that lack VNNI
SMALLEST_QUANTISED = 64  # narrower matrices are the output layers: little to gain and the most to lose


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


def quantise(graph: bytes) -> bytes:
    """Run each linear layer in int8, with one scale per output channel and one per token.

    ONNX Runtime's own quantiser takes one scale from the whole batch, so that a sentence's scores
    would depend on its neighbours. A scale per token does not, and needs no calibration text.
    """
    model = onnx.load_from_string(graph)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    transposed = {
        node.output[0]: node.input[0]
        for node in model.graph.node
        if node.op_type == "Transpose" and node.input[0] in stored
    }
    constants: dict[str, np.ndarray] = {
        "int8.step": np.array(1 / 127, np.float32),
        "int8.zero": np.array(128, np.uint8),
        "int8.tiny": np.array(1e-12, np.float32),
    }
    nodes, quantised_inputs = [], set()
    for node in model.graph.node:
        weight = transposed.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is None or min(stored[weight].dims) < SMALLEST_QUANTISED:
            nodes.append(node)
            continue
        matrix = numpy_helper.to_array(stored[weight]).T
        scale = constants[f"{weight}.scale"] = np.abs(matrix).max(0).clip(1e-12) / LARGEST_WEIGHT
        constants[f"{weight}.int8"] = np.rint(matrix / scale).astype(np.int8)
        source, target = node.input[0], node.output[0]
        if source not in quantised_inputs:
            quantised_inputs.add(source)
            nodes += _quantise_rows(source)
        operands = [f"{source}.int8", f"{weight}.int8", "int8.step", f"{weight}.scale", "int8.zero"]
        nodes.append(helper.make_node("MatMulIntegerToFloat", operands, [f"{target}.unit"], domain="com.microsoft"))
        nodes.append(helper.make_node("Mul", [f"{target}.unit", f"{source}.peak"], [target]))
    model.graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    _keep_only_used(model.graph, nodes)
    return bytes(model.SerializeToString())


def graph_weights(graph: bytes) -> dict[str, torch.Tensor]:
    """The weights of an exported graph, of either precision, under their names in the torch module."""
    arrays = {t.name: numpy_helper.to_array(t) for t in onnx.load_from_string(graph).graph.initializer}
    for name in [name.removesuffix(".int8") for name in arrays if name.endswith(".int8")]:
        arrays[name] = (arrays.pop(f"{name}.int8") * arrays.pop(f"{name}.scale")).T
    return {name: torch.tensor(array) for name, array in arrays.items() if not name.startswith("int8.")}


def _quantise_rows(source: str) -> list[onnx.NodeProto]:
    return [
        helper.make_node("Abs", [source], [f"{source}.abs"]),
        helper.make_node("ReduceMax", [f"{source}.abs"], [f"{source}.max"], axes=[-1]),
        helper.make_node("Add", [f"{source}.max", "int8.tiny"], [f"{source}.peak"]),
        helper.make_node("Div", [source, f"{source}.peak"], [f"{source}.scaled"]),
        helper.make_node("QuantizeLinear", [f"{source}.scaled", "int8.step", "int8.zero"], [f"{source}.int8"]),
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
