import json
import socket

import pytest
from desk import new_project
from helpers import run

import relatum


def assert_one_message(result, *parts):
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    assert all(part in result.stderr for part in parts), result.stderr


def test_train_extract_evaluate(small_encoder, training_documents, tmp_path):
    gold, model, found = tmp_path / "gold.jsonl", tmp_path / "model", tmp_path / "found.jsonl"
    relatum.convert(training_documents, gold)
    trained = run("train", gold, "--out", model, "--encoder", small_encoder, "--epochs", 10)
    assert (trained.returncode, trained.stdout) == (0, ""), trained.stderr
    assert run("extract", model, gold, "--out", found).returncode == 0
    scores = json.loads(run("evaluate", gold, found, "--json").stdout)
    assert scores["entities"]["f1"] > 0.9 and scores["relations"]["f1"] > 0.9


def test_records_go_to_standard_output_in_order(model_folder):
    lines = '\ufeff{"id": "a", "text": "Claire Morel dirige Aquitel.", "meta": {"page": 1}}\n{"id": "b", "text": ""}\n'
    first, second = map(json.loads, run("extract", model_folder, "-", stdin=lines).stdout.splitlines())
    assert (first["id"], first["meta"]) == ("a", {"page": 1})
    assert [(e["label"], e["spans"], e["text"]) for e in first["entities"]] == [
        ("PER", [[0, 12]], "Claire Morel"),
        ("ORG", [[20, 27]], "Aquitel"),
    ]
    assert [(r["label"], r["head"], r["tail"]) for r in first["relations"]] == [("dirige", 0, 1)]
    assert (second["id"], second["entities"], second["relations"]) == ("b", [], [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "Ana"', "JSON"),
        ('{"text": "Ana", "entities": [{"label": "PER", "spans": [[0, 9]]}]}', "9"),
        ('{"text": "Ana", "entities": [], "relations": [{"label": "r", "head": 0, "tail": 4}]}', "head"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_overwritten(model_folder, tmp_path, line, cause):
    bad, out = tmp_path / "bad.jsonl", tmp_path / "facts.jsonl"
    bad.write_text('{"text": "Il pleut."}\n' + line + "\n")
    out.write_text("earlier results")
    assert_one_message(run("train", bad, "--out", tmp_path / "model"), "bad.jsonl:2", cause)
    assert_one_message(run("extract", model_folder, bad, "--out", out, "--overwrite"), "bad.jsonl:2", cause)
    assert out.read_text() == "earlier results"
    assert not (tmp_path / "model").exists()


def test_an_encoder_that_cannot_be_downloaded_gets_a_message(training_documents, tmp_path, monkeypatch):
    relatum.convert(training_documents, tmp_path / "gold.jsonl")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{refusing.getsockname()[1]}")
        result = run("train", tmp_path / "gold.jsonl", "--out", tmp_path / "model", "--encoder", "some/encoder")
    assert_one_message(result, "some/encoder", "could not be downloaded", "docs/install.md")


def test_the_runtime_keeps_no_telemetry(model_folder, tmp_path, monkeypatch):
    # With its telemetry on, ONNX Runtime stores a device id and a queue of events here.
    for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert run("extract", model_folder, "-", stdin="Claire Morel dirige Aquitel.").returncode == 0
    assert list(tmp_path.iterdir()) == []


def test_mistaken_arguments_get_a_message(model_folder, tmp_path):
    text = tmp_path / "article.txt"
    text.write_text("Claire Morel dirige Aquitel.")
    assert_one_message(run("extract", tmp_path / "none", text), "no model at")
    assert_one_message(run("extract", model_folder, text, "--precision", "int4"), "int4", "int8 or fp32")
    assert_one_message(run("extract", model_folder, text, "--keep-entities"), "needs input with entities")
    assert_one_message(run("extract", model_folder, text, "--out", text), "both an input and the output")
    assert_one_message(run("extract", model_folder, text, "--device", "tpu"), "tpu", "cpu or cuda")
    assert_one_message(run("train", text, "--out", tmp_path / "model"), "article.txt", "no labelled entity")
    assert text.read_text() == "Claire Morel dirige Aquitel."


def test_an_absent_gpu_gets_a_message(model_folder, small_encoder, training_documents, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    relatum.convert(training_documents, gold := tmp_path / "gold.jsonl")
    for command in (["extract", model_folder, gold], ["train", gold, "--encoder", small_encoder]):
        assert_one_message(run(*command, "--out", tmp_path / "out", "--device", "cuda"), "GPU", "--device")
    assert list(tmp_path.iterdir()) == [gold]


def test_a_project_takes_no_development_data(training_documents, tmp_path):
    with new_project(tmp_path / "desk"), pytest.raises(relatum.RelatumError, match="--dev has no use"):
        relatum.train(tmp_path / "desk", dev=training_documents)
