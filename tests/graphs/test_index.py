import os
import resource
import signal
import subprocess
import sys
from dataclasses import replace

import duckdb
import pytest
from helpers import marked
from hypothesis import given, settings
from hypothesis import strategies as st

import relatum
from relatum.document import Relation
from relatum.errors import InputError
from relatum.graphs.index import place
from relatum.graphs.index.database import connect

NAMES = ["[Claire Morel|PER]", "[MOREL Claire|per]", "[Morel|PER]", "Mme [Morel|PER]", "M. [Morel|PER]", "[Vire|LOC]"]
NAMES += ["[Paul Morel|PER]", "[Mâcon|LOC]", "[Macon|LOC]", "[Vire S.A.|ORG]", "[Banque de Vire|ORG]", "[BV|ORG]"]
RULES = [
    '[[merge]]\nnames = ["Claire Morel"]',
    '[[merge]]\nnames = ["La Banque", "BV", "Banque de Vire"]',
    '[[merge]]\nnames = ["Paul Morel", "Morel"]\ndocuments = ["a", "#3"]',
    '[[merge]]\nnames = ["Vire"]\nlabels = ["loc", "ORG"]',
    '[[split]]\nname = "Macon"',
    '[[split]]\nname = "Claire Morel"\ndocuments = ["b", "#2"]\nas = "L’autre Claire"',
    '[[split]]\nname = "Morel"',
]
SENTENCES = st.lists(st.sampled_from(NAMES), min_size=1, max_size=3).map(lambda names: f"Là, {' et '.join(names)} 🎉.")
SELECTIONS = st.fixed_dictionaries(
    {},
    optional={
        "around": st.sampled_from(["morel", "Claire Morel", "Vire", "BV", "La Banque", ["Macon", "Morel"]]),
        "relation": st.sampled_from(["voit", "PRÈS"]),
        "since": st.just("2026-03"),
        "min_score": st.just(0.5),
    },
)


@st.composite
def archives(draw):
    """Documents that draw on a few sentences, so that many are reprints."""
    sentences = st.sampled_from([*draw(st.lists(SENTENCES, min_size=3, max_size=6)), "Il pleut sur le port."])
    documents = []
    for _ in range(draw(st.integers(3, 9))):
        document = marked(" ".join(draw(st.lists(sentences, min_size=1, max_size=3))))
        ends = st.integers(0, max(len(document.entities) - 1, 0))
        labels, scores = st.sampled_from(["voit", "Voit", "près"]), st.sampled_from([None, 0.2, 0.5, 1])
        relation = st.builds(
            Relation, labels, ends, ends, scores, st.sampled_from(["asserted", "former"]), st.booleans()
        )
        documents.append(
            replace(
                document,
                id=draw(st.sampled_from([None, "a", "b", "c"])),
                meta=draw(
                    st.sampled_from(
                        [{}, {"date": "2026-03-01", "title": "T\n"}, {"date": "2025-01-01", "pages": [0, 9]}]
                    )
                ),
                relations=draw(st.lists(relation, min_size=1, max_size=4)) if document.entities else [],
            )
        )
    return documents


def outcome(*arguments, **options):
    try:
        graph = relatum.graph(*arguments, **options)
    except InputError as error:
        return str(error).partition(". ")[0]
    return (
        [node.to_json() for node in graph.nodes],
        [edge.to_json() for edge in graph.edges],
        [(item.head, item.tail) for edge in graph.edges for item in edge.evidence],
    )


@settings(max_examples=40)
@given(archives(), st.integers(1, 3), st.lists(st.sampled_from(RULES), unique=True), st.lists(SELECTIONS, max_size=2))
def test_the_index_answers_as_memory_does(tmp_path_factory, documents, cut, rules, selections):
    folder = tmp_path_factory.mktemp("archive")
    shards = [documents[:cut], documents[cut : cut + 2], documents[cut + 2 :]]
    for shard, name in zip(shards, ["part-1.jsonl", "part-2.parquet", "part-10.jsonl.gz"], strict=True):
        if shard:
            relatum.convert(shard, folder / "results" / name)
    (corrections := folder / "rules.toml").write_text("\n".join(rules), encoding="utf-8")
    for selection in [{}, *selections]:
        from_disk = outcome(folder / "results", index=folder / "index", corrections=corrections, **selection)
        assert from_disk == outcome(documents, corrections=corrections, **selection)


def write(path, *firms):
    relatum.convert([marked(f"[Inés Roca|PER] dirige [{firm}|ORG].", [(0, "dirige", 1)]) for firm in firms], path)


def firms(inputs, **options):
    return [edge.target.name for edge in relatum.graph(inputs, around="Inés Roca", **options).edges]


def stored(index):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in index.glob("[!.]*/*")}


@pytest.fixture
def results(tmp_path, monkeypatch):
    """Two shards that count as large, at a path with the signs that SQL, globs and partitions use."""
    monkeypatch.setattr(place, "SMALLEST", 1)
    folder = tmp_path / "label=l'été [1]*" / "results"
    write(folder / "1.jsonl", "Solmar")
    write(folder / "2.jsonl", "Dravix")
    return folder


def test_the_index_is_reused_and_follows_its_inputs(results):
    index = results.with_name("results.index")
    assert firms(results) == ["Solmar", "Dravix"]
    before = stored(index)
    write(results / "1.jsonl", "Solmar")  # written again, as it was
    assert (firms(results), stored(index)) == (["Solmar", "Dravix"], before)

    status = (results / "2.jsonl").stat()
    write(results / "2.jsonl", "Vandel")
    os.utime(results / "2.jsonl", ns=(status.st_atime_ns, status.st_mtime_ns))
    write(results / "3.jsonl", "Quenzia")
    assert firms(results) == ["Solmar", "Vandel", "Quenzia"]
    assert len({path.parent for path, _ in before.items() & stored(index).items()}) == 1


def test_text_taken_out_of_the_results_leaves_the_index_even_once_they_are_small(results, monkeypatch):
    firms(results)
    (results / "2.jsonl").unlink()
    monkeypatch.undo()
    assert firms(results) == ["Solmar"]
    kept = b"".join(content for _, content in stored(results.with_name("results.index")).values())
    assert (b"Solmar" in kept, b"Dravix" in kept) == (True, False)


def test_edited_corrections_apply_without_reading_the_results_again(results, caplog):
    firms(results)
    pieces = {
        path: state for path, state in stored(results.with_name("results.index")).items() if "piece-" in str(path)
    }
    results.with_name("results.corrections.toml").write_text(
        '[[merge]]\nnames = ["Dravix", "Solmar"]\n[[split]]\nname = "Nul"'
    )
    for times in 1, 2:
        assert firms(results) == ["Dravix"]
        assert caplog.text.count("matches no mention of 'Nul'") == times
    assert pieces.items() < stored(results.with_name("results.index")).items()


def test_the_index_is_private_and_is_never_taken_for_results(results):
    for _ in range(2):
        assert firms(sorted(results.iterdir())) == ["Solmar", "Dravix"]
    assert (results / "graph.index").stat().st_mode & 0o777 == 0o700
    assert len(list(relatum.read(results))) == 2


def test_no_index_goes_among_other_files_or_beside_only_one_of_its_inputs(results, tmp_path, caplog):
    write(tmp_path / "private" / "3.jsonl", "Quenzia")
    both = [results, tmp_path / "private" / "3.jsonl"]
    assert (len(firms(both)), list(tmp_path.rglob("*.index")), "several folders" in caplog.text) == (3, [], True)
    with pytest.raises(InputError, match="not an index, and not empty"):
        firms(results, index=tmp_path / "private")
    assert firms(both, index=tmp_path / "here") == ["Solmar", "Dravix", "Quenzia"]


def test_results_with_nothing_in_them_give_an_empty_graph(tmp_path):
    relatum.convert([marked("Il pleut.")], tmp_path / "facts.jsonl")
    assert relatum.graph(tmp_path / "facts.jsonl", index=tmp_path / "index").nodes == []


@pytest.mark.parametrize("name", ["nodes.table", "summary.table", "statements.lines", "stamps.table"])
def test_a_damaged_index_is_named(results, name):
    firms(results)
    next(results.with_name("results.index").rglob(name)).write_bytes(b"")
    with pytest.raises(InputError, match="damaged.*[Dd]elete it"):
        firms(results)


def test_duckdb_fetches_no_extension_and_reaches_no_other_folder(tmp_path):
    with connect(tmp_path / "index") as database:
        names = "autoinstall_known_extensions", "autoload_known_extensions", "enable_external_access"
        assert [next(database.rows("SELECT current_setting(?)", name)) for name in names] == [(False,)] * 3
        with pytest.raises(duckdb.PermissionException):
            database.run(f"COPY (SELECT 1) TO '{tmp_path / 'outside.csv'}'")


def test_ctrl_c_during_a_query_is_an_ordinary_interruption(tmp_path):
    with pytest.raises(KeyboardInterrupt), connect(tmp_path) as database:
        previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            database.run("SELECT sum(hash(number)) FROM range(5_000_000_000) AS _(number)")
        finally:
            signal.signal(signal.SIGALRM, previous)


def limited(size, arguments, is_killed):
    """Run the command where no file can grow past a size: that write fails, or else the process dies in it."""
    action = "SIG_DFL" if is_killed else "SIG_IGN"
    code = f"import signal, relatum.cli; signal.signal(signal.SIGXFSZ, signal.{action}); relatum.cli.main()"

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    command = [sys.executable, "-B", "-c", code, "graph", *map(str, arguments)]
    result = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True, check=False)
    assert result.returncode == (-signal.SIGXFSZ if is_killed else 1)
    assert is_killed or (result.stderr.splitlines()[-1].startswith("Error: ") and "Traceback" not in result.stderr)


@pytest.mark.parametrize("is_killed", [True, False], ids=["killed", "disk full"])
@pytest.mark.parametrize("stage", ["reading", "linking"])
def test_indexing_that_is_cut_short_keeps_its_finished_pieces_and_carries_on(results, stage, is_killed):
    index, names = results.with_name("results.index"), [f"Firm {number}" for number in range(600)]
    write(results / "3.jsonl", *names)
    if stage == "linking":
        firms(results)
        (results / "2.jsonl").rename(results / "02.jsonl")
    limited(10_000, [results, "--index", index], is_killed)
    finished = {path: state for path, state in stored(index).items() if path.parent.name.startswith("piece-")}
    assert len({path.parent for path in finished}) == (2 if stage == "reading" else 3)
    assert firms(results) == ["Solmar", "Dravix", *names]
    assert finished.items() < stored(index).items()
    assert not list(index.glob(".*"))


@pytest.mark.parametrize("is_killed", [True, False], ids=["killed", "disk full"])
@pytest.mark.parametrize("name", ["g.html", "g.neo4j"])
def test_an_export_that_is_cut_short_leaves_the_last_one(tmp_path, name, is_killed):
    facts, out = tmp_path / "facts.jsonl", tmp_path / "out" / name

    def content():
        return [path.read_bytes() for path in sorted(out.glob("*")) or [out]]

    write(facts, "Solmar")
    relatum.graph(facts, out)
    before = content()
    write(facts, *(f"Firm {number}" for number in range(200)))
    limited(10_000, [facts, "--out", out], is_killed)
    assert content() == before
    relatum.graph(facts, out)
    assert (content() != before, list(out.parent.iterdir())) == (True, [out])
