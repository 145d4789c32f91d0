"""Installing without CUDA, and working without a network once the encoder is on the machine."""

import os
import shutil
import subprocess
import sys

import pytest
from pages import ROOT

from relatum.models.base import DEFAULT_ENCODER
from relatum.models.encoder.hub import encoder_folder

# A library may swallow a failed attempt, so each one is also reported.
WITHOUT_NETWORK = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print("attempt:", event, arguments, file=sys.stderr)
        raise OSError("The network is off.")

sys.addaudithook(refuse)
import relatum
"""


def run_without_network(code, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_OFFLINE")}
    environment |= {"XDG_CACHE_HOME": str(folder / "cache"), **variables}
    command = [sys.executable, "-c", WITHOUT_NETWORK + code]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def test_the_whole_path_makes_no_attempt_even_when_relatums_own_cache_is_empty(tmp_path):
    encoder_folder(DEFAULT_ENCODER)
    code = f"""
relatum.demo()
labels = list(relatum.read({str(ROOT / "examples/news.jsonl")!r}))[:8]
relatum.train(labels, "model", epochs=1, settings={{"layers": 1}})
relatum.extract("model", labels, "facts.jsonl")
relatum.evaluate(labels, "facts.jsonl")
relatum.graph("facts.jsonl", "graph.html")
"""
    done = run_without_network(code, tmp_path)
    assert done.returncode == 0 and "attempt:" not in done.stderr, done.stderr
    assert len((tmp_path / "facts.jsonl").read_text(encoding="utf-8").splitlines()) == 8


def test_without_the_encoder_the_message_says_how_to_prepare_the_machine(tmp_path):
    done = run_without_network("relatum.demo()", tmp_path, HF_HOME=str(tmp_path / "empty"))
    assert "attempt:" in done.stderr and "install.md" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(("driver", "settings", "is_asked"), [(0, "", 1), (1, "", 0), (0, "index-url = mirror", 0)])
def test_make_asks_for_the_cpu_build_unless_there_is_a_gpu_or_a_mirror(driver, settings, is_asked, tmp_path):
    programs = {"python3": f"echo {settings}", "grep": f'exec {shutil.which("grep")} "$@"'}
    for name, script in (programs | {"nvidia-smi": ""} if driver else programs).items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    command = [shutil.which("make"), "--dry-run", "--always-make", "demo"]
    planned = subprocess.check_output(command, cwd=ROOT, env={"PATH": str(tmp_path)}, text=True)
    assert planned.count("/whl/cpu torch") == is_asked
