import os
import socket
from contextlib import suppress

import psutil
import pytest
import ray
from helpers import run
from ray.cluster_utils import Cluster

import relatum
from relatum import Document, RelatumError
from relatum.bulk import cluster, output
from relatum.bulk.journal import Journal


def descendants(word):
    """The processes that this one started, directly or not, with the word in their command."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if word in " ".join(process.cmdline()):
                found.append(process)
    return found


def after_each_result(monkeypatch, action):
    saved, save = [], Journal.save_findings

    def watched(journal, digest, found):
        save(journal, digest, found)
        saved.append(digest)
        action(len(saved))

    monkeypatch.setattr(Journal, "save_findings", watched)
    return saved


@pytest.fixture(autouse=True)
def small_batches(monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "BATCH_CHARACTERS", 400)
    monkeypatch.setattr(output, "SHARD_RECORDS", 100)
    monkeypatch.setenv("HOME", str(tmp_path))  # where Ray keeps its token


@pytest.fixture
def two_nodes():
    with cluster.on_loopback():
        nodes = Cluster(enable_token_auth=False)
        try:
            for _ in range(2):
                nodes.add_node(num_cpus=1, include_dashboard=False)
            yield nodes
        finally:
            nodes.shutdown()


def test_a_cluster_that_loses_a_worker_and_a_node_goes_on_from_a_local_run(
    two_nodes, model_folder, model, sentence, work, tmp_path, monkeypatch
):
    documents, out = [Document(sentence(n), str(n), {"page": n}) for n in range(400)], tmp_path / "facts"
    work.limit = 50
    with pytest.raises(KeyboardInterrupt):
        relatum.extract(model_folder, documents, out)
    accidents = {
        150: lambda: descendants("ray::MapWorker")[0].kill(),
        250: lambda: two_nodes.remove_node(*two_nodes.worker_nodes, allow_graceful=False),
    }
    saved = after_each_result(monkeypatch, lambda count: count in accidents and accidents[count]())
    relatum.extract(model_folder, documents, out, ray=two_nodes.address)
    assert len(saved) == 350 and len(work) == 50
    assert sorted(path.name for path in out.iterdir()) == [f"part-0000{number}.jsonl" for number in range(4)]
    assert list(relatum.read(out)) == list(model.extract_many(documents))
    with pytest.raises(RelatumError, match="has no GPU"):
        relatum.extract(model_folder, documents, tmp_path / "other", ray=two_nodes.address, device="cuda")


def test_a_local_cluster_keeps_to_this_machine(model_folder, articles, monkeypatch, capfd):
    def look(count):
        if count == 1:
            assert not descendants("dashboard.py")  # it is what asks the clouds' metadata addresses
            assert os.environ["RAY_USAGE_STATS_ENABLED"] == "0"
            sockets = [one for process in descendants("") for one in process.net_connections()]
            assert {end.ip.removeprefix("::ffff:") for s in sockets for end in (s.laddr, s.raddr) if end} == {
                "127.0.0.1"
            }

    relatum.extract(model_folder, articles)
    local = capfd.readouterr().out
    saved = after_each_result(monkeypatch, look)
    relatum.extract(model_folder, articles, ray="local")
    assert capfd.readouterr().out == local and len(local.splitlines()) == len(saved) == 6
    assert not ray.is_initialized()


def test_a_wrong_address_gets_a_message(model_folder, articles):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        result = run("extract", model_folder, articles, "--ray", f"127.0.0.1:{refusing.getsockname()[1]}")
    assert result.returncode == 1 and result.stderr.startswith("Error: There is no Ray cluster at 127.0.0.1:")
    with pytest.raises(RelatumError, match="not HOST:PORT"):
        relatum.extract(model_folder, articles, ray="Local cluster")
