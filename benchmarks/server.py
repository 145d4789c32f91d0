"""Compare `relatum serve` with extraction in bulk, on eHealth-KD's raw sentences.

Usage: python benchmarks/server.py CORPORA MODEL [SENTENCES]

The clients run on the same cores as the server. Bulk extraction is timed in this process, without start-up,
which is the harder comparison for the server.
"""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import quantiles
from urllib.parse import urlsplit

from measuring import print_table

import relatum

CLIENTS = 16
IDLE_REQUESTS = 200


def send_each(address: str, sentences: list[str], pause: float = 0) -> list[float]:
    """The seconds that each took, on one connection."""
    waits = []
    with closing(HTTPConnection(address)) as connection:
        for sentence in sentences:
            time.sleep(pause)
            began = time.perf_counter()
            connection.request("POST", "/extract", json.dumps({"texts": [sentence]}).encode())
            (record,) = json.load(connection.getresponse())["documents"]
            waits.append(time.perf_counter() - began)
            assert record["text"] == sentence
    return waits


def main(corpora: Path, folder: str, count: int = 2400) -> None:
    source = corpora / "ehealthkd2019/data/testing/scenario1-main/input_scenario1.txt"
    sentences = source.read_text(encoding="utf-8").splitlines()
    model = relatum.load(folder)
    model.extract(sentences[-1])
    command = [sys.executable, "-m", "relatum", "serve", folder, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = urlsplit(next(line for line in server.stderr if "Serving at" in line).split()[2]).netloc
            idle = quantiles(send_each(address, sentences[-IDLE_REQUESTS:], pause=0.01), n=20)
            began = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as pool:
                list(pool.map(send_each, [address] * CLIENTS, [sentences[n:count:CLIENTS] for n in range(CLIENTS)]))
            served = count / (time.perf_counter() - began)
        finally:
            server.terminate()
    began = time.perf_counter()
    list(model.extract_many(sentences[:count]))
    bulk = count / (time.perf_counter() - began)
    rows = [
        ["One sentence, idle server", f"median {idle[9] * 1e3:.1f} ms, 95th percentile {idle[18] * 1e3:.1f} ms"],
        [f"{CLIENTS} clients, one sentence a request", f"{served:.0f} sentences/s"],
        ["Bulk extraction", f"{bulk:.0f} sentences/s"],
        ["Server / bulk", f"{served / bulk:.2f}"],
    ]
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:]))
