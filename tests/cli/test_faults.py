"""Kills, full disks and closed pipes: what was there stays, there is one message, and the next run works."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from desk import eventually
from helpers import marked

import relatum

COMMAND = [sys.executable, "-m", "relatum"]
ORLA = marked("[Orla|PER] founded [Dravix|ORG].", [(0, "founded", 1)], id="orla")
RECORDS = b'{"text": "%s"}\n' % (b"Il pleut. " * 2000) * 20
OUTPUTS = pytest.mark.parametrize(("name", "format"), [("out.jsonl", "jsonl"), ("out", "brat")])
SAVE = """
import os, pathlib, sys, relatum
model = relatum.load(sys.argv[1])
{}
model.save(sys.argv[2])
"""


def fill_the_disk():
    """As far as the child process can tell: no file may grow past 10 kB."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))


def only_message(result):
    assert result.returncode == 1
    [message] = result.stderr.decode().splitlines()
    return message


@OUTPUTS
def test_a_killed_conversion_leaves_the_old_output_and_the_next_one_cleans_up(tmp_path, name, format):
    out = tmp_path / name
    relatum.convert(ORLA, out, to_format=format)
    with subprocess.Popen([*COMMAND, "convert", "-", "--out", out, "--to", format], stdin=subprocess.PIPE) as process:
        process.stdin.write(RECORDS)
        process.stdin.flush()
        [partial, *_] = eventually(lambda: [path for path in tmp_path.glob(".*/new/**/*") if path.is_file()])
        relatum.convert(ORLA, out, to_format=format)
        assert partial.exists(), "a writer that is alive keeps its files"
        process.kill()
    assert list(relatum.read(out)) == [ORLA]
    relatum.convert(ORLA, out, to_format=format)
    assert list(tmp_path.iterdir()) == [out]


@OUTPUTS
def test_a_full_disk_during_a_conversion_names_the_output(tmp_path, name, format):
    out = tmp_path / name
    relatum.convert(ORLA, out, to_format=format)
    command = [*COMMAND, "convert", "-", "--out", out, "--to", format]
    result = subprocess.run(command, input=RECORDS, capture_output=True, preexec_fn=fill_the_disk)
    assert only_message(result).startswith(f"Error: {out}: File too large.")
    assert (list(relatum.read(out)), list(tmp_path.iterdir())) == ([ORLA], [out])


@pytest.mark.parametrize("step", ["os.fsync", "pathlib.Path.replace"], ids=["while writing", "while swapping"])
def test_a_kill_while_saving_a_model_loses_no_model(model_folder, model, tmp_path, monkeypatch, step):
    out = shutil.copytree(model_folder, tmp_path / "model")
    code = SAVE.format(f"{step} = lambda *_: os.kill(os.getpid(), {signal.SIGKILL})")
    assert subprocess.run([sys.executable, "-c", code, model_folder, out]).returncode == -signal.SIGKILL
    assert out.exists() == (step == "os.fsync")
    monkeypatch.setattr(model, "write", lambda folder: 1 / 0)
    with pytest.raises(ZeroDivisionError):  # even a save that fails puts back what the kill had moved aside
        model.save(out)
    assert (relatum.load(out).schema, list(tmp_path.iterdir())) == (model.schema, [out])


def test_a_full_disk_while_saving_a_model_leaves_the_earlier_one(model_folder, model, tmp_path):
    out = shutil.copytree(model_folder, tmp_path / "model")
    command = [sys.executable, "-c", SAVE.format(""), model_folder, out]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=fill_the_disk)
    assert result.stderr.endswith(f"File too large: '{out}'\n")
    assert (relatum.load(out).schema, list(tmp_path.iterdir())) == (model.schema, [out])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", ["convert a.jsonl --out -", "--version"])
def test_a_full_standard_output_gets_one_message(tmp_path, arguments):
    relatum.convert(ORLA, tmp_path / "a.jsonl")
    with Path("/dev/full").open("wb") as full:
        result = subprocess.run([*COMMAND, *arguments.split()], cwd=tmp_path, stdout=full, stderr=subprocess.PIPE)
    assert only_message(result).startswith("Error: No space left on device. Free some space")


def test_a_closed_pipe_gets_one_message():
    reading, writing = os.pipe()
    os.close(reading)
    command = [*COMMAND, "convert", "-", "--out", "-"]
    result = subprocess.run(command, input=b"Il pleut.", stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert only_message(result).startswith("Error: Broken pipe. The program that was reading")


def test_a_place_that_cannot_be_written_to_is_named(tmp_path):
    (tmp_path / "file").touch()
    command = [*COMMAND, "convert", "-", "--out", tmp_path / "file" / "out.jsonl"]
    message = only_message(subprocess.run(command, input=b"Il pleut.", capture_output=True))
    assert message.startswith(f"Error: {tmp_path / 'file'}")
