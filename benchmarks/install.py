"""Each way to install, from the last commit and with empty caches, up to a working `relatum demo`.

Usage: python benchmarks/install.py SCRATCH

It needs Linux, `unshare`, the network and 8 GB in the new folder SCRATCH. PyTorch is the build that pip's own
settings give: see docs/install.md.
"""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

from measuring import print_table

REPOSITORY = Path(__file__).resolve().parent.parent
OFFLINE = "unshare --map-root-user --net"  # a process with no network at all
PIP = "bin/pip install --quiet --no-compile"

# The routes run in this order: the first one downloads the encoder, and the last one takes it away in a bundle.
ROUTES = {
    "`make demo` in a clone": f"""
        git clone --quiet {REPOSITORY} clone && cd clone
        make demo
    """,
    "A git URL, with the newest versions of all but PyTorch": f"""
        mkdir git && cd git && {sys.executable} -m venv .venv
        .venv/{PIP} --no-deps --constraint ../clone/constraints.txt torch
        .venv/{PIP} git+file://$PWD/../clone
        XDG_CACHE_HOME=$PWD/cache .venv/bin/relatum demo
    """,
    "Wheels and a copied encoder, with no network; also trains": f"""
        clone/.venv/bin/pip wheel --quiet ./clone --constraint clone/constraints.txt --wheel-dir wheels
        mkdir offline && tar -c huggingface | tar -x -C offline && rm -r huggingface
        cd offline && {sys.executable} -m venv .venv
        export HF_HOME=$PWD/huggingface XDG_CACHE_HOME=$PWD/cache
        {OFFLINE} .venv/{PIP} --no-index --find-links ../wheels relatum
        {OFFLINE} .venv/bin/relatum demo
        {OFFLINE} .venv/bin/relatum train ../clone/examples/news.jsonl --out model --epochs 1
        {OFFLINE} .venv/bin/relatum extract model ../clone/examples/briefs.csv --out facts.jsonl
    """,
}
REPORT = (
    "test -s relatum-demo/graph.html; du -sm .venv | cut -f1; ls .venv/lib/*/site-packages | grep -c ^nvidia || true"
)


def measure(name: str, scratch: Path) -> list[object]:
    caches = {"HF_HOME": f"{scratch}/huggingface", "XDG_CACHE_HOME": f"{scratch}/cache"}
    began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    script = f"{{ {ROUTES[name]} }} >&2; {REPORT}"
    output = subprocess.check_output(["bash", "-ec", script], cwd=scratch, env=os.environ | caches, text=True)
    seconds, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return [name, round(seconds), round(cpu_seconds), *output.split()]


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True)
    header = ["Route", "Seconds", "CPU seconds", "Installed, MB", "CUDA packages"]
    print_table(header, (measure(name, folder) for name in ROUTES))
