"""Model folders: copied, damaged, from a later version, and in the way of other files."""

import json
import shutil
import subprocess
import sys

import pytest
from helpers import facts

import relatum
from relatum.errors import ModelError


@pytest.fixture
def copy(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "modèle copié")


def test_a_copy_works_without_its_encoder(copy):
    manifest = json.loads((copy / "model.json").read_bytes())
    manifest["settings"]["encoder"] = "gone"
    (copy / "model.json").write_text(json.dumps(manifest))
    assert facts(relatum.load(copy).extract("Claire Morel dirige Aquitel.")) == [("Claire Morel", "dirige", "Aquitel")]


@pytest.mark.parametrize("name", ["model.json", "tokenizer.json", "embeddings.npy", "spans.int8.onnx"])
def test_a_cut_file_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-20])
    with pytest.raises(ModelError, match=f"damaged: {name}"):
        relatum.load(copy)


def test_a_missing_file_is_named(copy):
    (copy / "pairs.int8.onnx").unlink()
    with pytest.raises(ModelError, match="pairs.int8.onnx is missing"):
        relatum.load(copy)


def test_a_later_format_is_refused(copy):
    (copy / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(ModelError, match="format 99.*Upgrade"):
        relatum.load(copy)


def test_saving_replaces_a_model_but_never_other_files(model, copy):
    model.save(copy)
    (copy / "notes.txt").write_text("mine")
    with pytest.raises(ModelError, match="notes.txt"):
        model.save(copy)
    assert (copy / "notes.txt").read_text() == "mine"


def test_a_failed_save_leaves_the_earlier_model(model, copy, monkeypatch):
    def fill_the_disk(folder):
        (folder / "tokenizer.json").write_text("{")
        raise OSError("No space left on device")

    monkeypatch.setattr(model, "write", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        model.save(copy)
    assert relatum.load(copy).schema == model.schema


def test_a_kill_as_the_folders_are_swapped_leaves_the_earlier_model(model, copy):
    killed_half_way = """
import os, pathlib, sys, relatum
pathlib.Path.replace = lambda *_: os._exit(9)
relatum.load(sys.argv[1]).save(sys.argv[1])
"""
    assert subprocess.run([sys.executable, "-c", killed_half_way, copy], check=False).returncode == 9
    assert not copy.exists()
    assert relatum.load(copy).schema == model.schema
    assert list(copy.parent.iterdir()) == [copy]
