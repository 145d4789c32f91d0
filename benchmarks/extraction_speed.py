"""Time `relatum extract`, start-up included, against a bare bf16 pass of multilingual BERT-base.

Usage: python benchmarks/extraction_speed.py CORPORA MODEL [--corpus ehealth-kd|winer]

BERT gets the same sentences already tokenised and sorted by length, and its loading is not counted.
"""

import argparse
import tempfile
import time
from pathlib import Path

from measuring import run_relatum

import relatum
from relatum.text.sentences import split_sentences

BERT = "google-bert/bert-base-multilingual-cased"
BATCH = 16
TEXTS = {
    "ehealth-kd": "ehealthkd2019/data/testing/scenario1-main/input_scenario1.txt",
    "winer": "winer_fr/winer_fr.tar.gz",
}


def bert_seconds(sentences: list[str]) -> float:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, bert = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT, dtype=torch.bfloat16)
    ids = sorted(tokenizer(sentences, truncation=True)["input_ids"], key=len)
    groups = (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
    batches = [tokenizer.pad({"input_ids": group}, return_tensors="pt") for group in groups]
    with torch.inference_mode():
        bert(**batches[0])
        began = time.perf_counter()
        for batch in batches:
            bert(**batch)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model")
    parser.add_argument("--corpus", choices=TEXTS, default="ehealth-kd")
    arguments = parser.parse_args()
    texts = [document.text for document in relatum.read(arguments.corpora / TEXTS[arguments.corpus])]
    sentences = [text[start:end] for text in texts for start, end in split_sentences(text)]
    with tempfile.TemporaryDirectory() as scratch:
        raw, one, out = (Path(scratch, f"{name}.jsonl") for name in ("raw", "one", "out"))
        relatum.convert(map(relatum.Document, texts), raw)
        relatum.convert(relatum.Document(sentences[0]), one)
        single, whole = (run_relatum("extract", arguments.model, file, "--out", out) for file in (one, raw))
    bert, count = bert_seconds(sentences), len(sentences)
    print(f"| {count} sentences | Seconds | Sentences a second | Times BERT | Memory, MB |\n|---|---|---|---|---|")
    print(f"| BERT-base, bf16, bare pass | {bert:.1f} | {count / bert:.0f} | 1 | |")
    speed = f"{whole.seconds:.1f} | {count / whole.seconds:.0f} | {bert / whole.seconds:.1f}"
    print(f"| `relatum extract` | {speed} | {whole.megabytes:.0f} |")
    print(f"| `relatum extract`, one sentence | {single.seconds:.1f} | | | {single.megabytes:.0f} |")
    print(f"| `relatum --help` | {run_relatum('--help').seconds:.2f} | | | |")


if __name__ == "__main__":
    main()
