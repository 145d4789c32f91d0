"""`relatum extract --ray` on two nodes of one core each, on loopback, with a worker killed half way.

Usage: python benchmarks/cluster.py CORPORA MODEL [--articles N]

A rate runs from the first result to the last, so it includes loading the model again after the kill.
"""

import argparse
import tempfile
from pathlib import Path

import psutil
from archive import ARTICLE, saving_times, sentences, write_archive
from measuring import print_table
from ray.cluster_utils import Cluster

from relatum.bulk.cluster import on_loopback


def kill_a_worker() -> None:
    ours = psutil.Process().children(recursive=True)
    next(process for process in ours if process.name().startswith("ray::MapWorker")).kill()


def start_and_rate(times: list[float], articles: int) -> tuple[float, float]:
    later = [moment for moment in times if moment > times[0] + 0.05]  # results come in bursts: leave out the first
    return times[0], articles * ARTICLE * len(later) / len(times) / (times[-1] - times[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model")
    parser.add_argument("--articles", type=int, default=400)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, on_loopback():
        archive, here, there = (Path(scratch, name) for name in ("in.jsonl", "local.jsonl", "shards"))
        write_archive(archive, sentences(arguments.corpora), arguments.articles, ARTICLE)
        times = saving_times(arguments.model, archive, here)
        local = start_and_rate(times, arguments.articles)
        nodes = Cluster(enable_token_auth=False)
        try:
            for _ in range(2):
                nodes.add_node(num_cpus=1, include_dashboard=False, object_store_memory=1 << 30)
            half = len(times) // 2
            times = saving_times(
                arguments.model, archive, there, ray=nodes.address, after=lambda n: n == half and kill_a_worker()
            )
            remote = start_and_rate(times, arguments.articles)
        finally:
            nodes.shutdown()
        same = b"".join(shard.read_bytes() for shard in sorted(there.iterdir())) == here.read_bytes()
    rows = [
        [name, f"{start:.1f}", f"{rate:.0f}", f"{rate / local[1]:.0%}", records]
        for name, (start, rate), records in [("Threads", local, ""), ("Ray", remote, "equal" if same else "DIFFERENT")]
    ]
    print_table(["", "Seconds to start", "Sentences a second", "Of the local rate", "Records"], rows)


if __name__ == "__main__":
    main()
