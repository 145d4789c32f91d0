"""Time `relatum extract`, start-up included, against bare passes of multilingual BERT-base.

Usage: python benchmarks/extraction_speed.py CORPORA MODEL [--corpus ehealth-kd|winer] [--every N]

BERT gets the same sentences already tokenised and sorted by length, and its loading is not counted.
With --every N it reads one batch in N, and its time is scaled up by the number of subwords.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from math import prod
from pathlib import Path
from timeit import repeat

import numpy as np
import onnx
import onnxruntime
from measuring import print_table, run_relatum

import relatum
from relatum.api.models import model_path
from relatum.files import cache_folder
from relatum.models.encoder.runtime import usable_cores
from relatum.models.joint.model import JointModel
from relatum.models.passages.cutting import split_passages
from relatum.text.sentences import split_sentences

BERT = "google-bert/bert-base-multilingual-cased"
BATCH = 16
TEXTS = {
    "ehealth-kd": "ehealthkd2019/data/testing/scenario1-main/input_scenario1.txt",
    "winer": "winer_fr/winer_fr.tar.gz",
}

Batch = dict[str, np.ndarray]


def bare_bert(**options):
    """torch is imported late, so that its memory is not counted against the command."""
    import torch
    from transformers import AutoModel

    class Bare(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.bert = AutoModel.from_pretrained(BERT, add_pooling_layer=False, **options)

        def forward(self, input_ids, attention_mask):
            return self.bert(input_ids, attention_mask).last_hidden_state

    return Bare().eval().requires_grad_(False)


def bert_batches(sentences: list[str]) -> list[Batch]:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(BERT)
    ids = sorted(tokenizer(sentences, truncation=True)["input_ids"], key=len)
    groups = (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
    return [dict(tokenizer.pad({"input_ids": group}, return_tensors="np")) for group in groups]


def torch_bert() -> tuple[str, Callable[[Batch], object]]:
    """In bf16, unless the processor would only emulate that, several times slower than fp32."""
    import torch

    from relatum.models.encoder.devices import is_fast_at_bf16

    name, dtype = ("bf16", torch.bfloat16) if is_fast_at_bf16(torch.device("cpu")) else ("fp32", torch.float32)
    bert = bare_bert(dtype=dtype)
    return name, lambda batch: bert(**{key: torch.from_numpy(array) for key, array in batch.items()})


def on_every_core(graph: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    return onnxruntime.InferenceSession(graph, options)


def int8_bert() -> Callable[[Batch], object]:
    """ONNX Runtime's dynamic quantisation of the matrix products, per channel. The graph is kept for later runs."""
    import torch
    from onnxruntime.quantization import quantize_dynamic

    path = cache_folder() / "benchmarks" / "bert.int8.onnx"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        names, sample = ["input_ids", "attention_mask"], torch.ones(2, 7, dtype=torch.long)
        with tempfile.TemporaryDirectory() as scratch:
            full, axes = Path(scratch, "bert.onnx"), {name: [0, 1] for name in names}
            bert = bare_bert(attn_implementation="eager")
            torch.onnx.export(bert, (sample, sample.tril()), full, input_names=names, dynamic_axes=axes, dynamo=False)
            quantize_dynamic(full, path, ["MatMul"], per_channel=True, extra_options={"MatMulConstBOnly": True})
    session = on_every_core(path)
    return lambda batch: session.run(None, batch)


def pass_seconds(bert: Callable[[Batch], object], batches: list[Batch], every: int) -> float:
    read = batches[every // 2 :: every]
    bert(read[0])
    began = time.perf_counter()
    for batch in read:
        bert(batch)
    seconds = time.perf_counter() - began
    return seconds * sum(b["input_ids"].size for b in batches) / sum(b["input_ids"].size for b in read)


def int8_operations(model: JointModel, texts: list[str]) -> int:
    """The multiplications and additions in the int8 products of a joint model's encoder."""
    weights = onnx.load_from_string(model.graph("spans.int8.onnx")).graph.initializer
    count = sum(prod(w.dims) for w in weights if w.name.startswith("encoder.") and w.name.endswith(".int8"))
    passages = (p for text in texts for p in split_passages(text, model.vocabulary, model.settings.reading))
    return 2 * count * sum(len(passage.encoded.ids) for passage in passages)


def int8_ceiling(size: int = 1024) -> float:
    """The operations a second of one large int8 product on every core, at best."""
    graph = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["" : 17]> product (uint8[{size}, {size}] a) => (int32[{size}, {size}] c) '
        "{ c = MatMulInteger(a, b) }"
    )
    graph.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((size, size), np.int8), "b"))
    session, inputs = on_every_core(graph.SerializeToString()), np.ones((size, size), np.uint8)
    return 2 * size**3 / min(repeat(lambda: session.run(None, {"a": inputs}), number=1, repeat=200))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model")
    parser.add_argument("--corpus", choices=TEXTS, default="ehealth-kd")
    parser.add_argument("--every", type=int, default=1)
    arguments = parser.parse_args()
    texts = [document.text for document in relatum.read(arguments.corpora / TEXTS[arguments.corpus])]
    texts = list(dict.fromkeys(texts))  # relatum would extract a repeated text only once
    sentences = [text[start:end] for text in texts for start, end in split_sentences(text)]
    with tempfile.TemporaryDirectory() as scratch:
        raw, one = Path(scratch, "raw.jsonl"), Path(scratch, "one.jsonl")
        relatum.convert(map(relatum.Document, texts), raw)
        relatum.convert(relatum.Document(sentences[0]), one)
        single, whole = (run_relatum("extract", arguments.model, f, "--out", f"{f}.out.jsonl") for f in (one, raw))
    commands = {"All sentences": whole, "One sentence": single, "`relatum --help`": run_relatum("--help")}
    batches, count = bert_batches(sentences), len(sentences)
    precision, bert = torch_bert()
    bare, int8 = (pass_seconds(each, batches, arguments.every) for each in (bert, int8_bert()))
    passes = {f"BERT-base, {precision} PyTorch": bare, "BERT-base, int8 ONNX": int8, "`relatum extract`": whole.seconds}
    print_table(
        [f"{count} sentences", "Seconds", "Sentences a second", f"Times {precision} BERT", "Times int8 BERT"],
        ([name, f"{s:.1f}", f"{count / s:.0f}", f"{bare / s:.1f}", f"{int8 / s:.1f}"] for name, s in passes.items()),
    )
    print_table(
        ["Command", "Seconds", "Memory, MB"],
        ([name, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}"] for name, cost in commands.items()),
    )
    if isinstance(model := relatum.load(arguments.model), JointModel):
        reached, ceiling = int8_operations(model, texts) / whole.seconds, int8_ceiling()
        print(f"The encoder's int8 products: {reached / 1e9:.0f} GOPS, {reached / ceiling:.0%} of {ceiling / 1e9:.0f}.")
    size = sum(path.stat().st_size for path in model_path(arguments.model).rglob("*"))
    print(f"The model's folder holds {size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
