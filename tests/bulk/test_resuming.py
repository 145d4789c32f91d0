import json
import os
import random
import resource
import signal
import subprocess
import sys

import pytest
from helpers import marked, run
from hypothesis import given, settings
from hypothesis import strategies as st

import relatum
from relatum import Document, RelatumError, progress
from relatum.bulk import output, pieces
from relatum.errors import InputError
from relatum.formats import reading
from relatum.formats.jsonl import to_record
from relatum.formats.records import json_line

OUTPUTS = ["facts.jsonl", "facts.jsonl.gz", "facts.parquet", "facts/", "facts.parquet/"]

# The real command, which kills itself at a given statement to SQLite or right after a given rename.
KILLED = """
import os, sqlite3, sys
from relatum import cli
from relatum.bulk import journal
moment, steps, connect, replace = sys.argv.pop(1), iter(range(10**9)), sqlite3.connect, os.replace
def traced(*arguments, **options):
    database = connect(*arguments, **options)
    database.set_trace_callback(lambda _: str(next(steps)) == moment and os.kill(os.getpid(), 9))
    return database
def replaced(*paths):
    moment == "before the swap" and os.kill(os.getpid(), 9)
    replace(*paths)
    moment == "after the swap" and os.kill(os.getpid(), 9)
sqlite3.connect, os.replace, journal.SAVE_SECONDS = traced, replaced, 0
cli.main()
"""


def expected(model, inputs, keep_entities=False):
    return list(model.extract_many(relatum.read(inputs), keep_entities))


@pytest.fixture
def opened(monkeypatch):
    """The names of the input files that are read."""
    names, read_file = [], reading._read_file

    def watched(source, *rest):
        names.append(source.path.name)
        yield from read_file(source, *rest)

    monkeypatch.setattr(reading, "_read_file", watched)
    return names


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_second_run_reads_only_what_changed(name, model_folder, model, articles, sentence, work, opened, monkeypatch):
    monkeypatch.setattr(output, "SHARD_RECORDS", 2)
    out = f"{articles}/{name}"  # inside the input, where neither it nor its journal may be read
    relatum.extract(model_folder, articles, out)
    (articles / "1.txt").unlink()
    (articles / "2b.txt").write_text(sentence(7))
    (articles / "3.txt").rename(articles / "9.txt")
    before = (articles / "4.txt").stat()
    (articles / "4.txt").write_text(sentence(4).replace("4", "8"))
    os.utime(articles / "4.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    work.clear()
    opened.clear()
    relatum.extract(model_folder, articles, out)
    assert opened == ["2b.txt", "4.txt", "9.txt"]
    assert work == [sentence(7), sentence(4).replace("4", "8")]
    assert list(relatum.read(out)) == expected(model, sorted(articles.glob("*.txt")))
    assert len(relatum.graph(out).edges) == 6
    assert not name.endswith("/") or len(list((articles / name).iterdir())) == 3


def test_nothing_new_leaves_the_output_untouched_and_no_text_beside_it(model_folder, articles, tmp_path):
    out = tmp_path / "facts.jsonl"
    relatum.extract(model_folder, articles, out)
    written = out.stat()
    relatum.extract(model_folder, articles, out)
    assert (out.stat().st_ino, out.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)
    (kept,) = (tmp_path / ".facts.jsonl.relatum").iterdir()
    assert not any(word in kept.read_bytes() for word in (b"Morel", b"Aquitel", b"depuis"))


@settings(max_examples=6)
@given(st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=5), min_size=3, max_size=3))
def test_the_output_follows_the_inputs_in_any_order(model_folder, model, tmp_path_factory, choices):
    folder = tmp_path_factory.mktemp("inputs")
    for number in range(4):
        relatum.convert(
            [Document(f"Inés Roca dirige {n + number}.") for n in range(number)], folder / f"{number}.jsonl"
        )
    for chosen in choices:
        inputs = [folder / f"{number}.jsonl" for number in chosen]
        relatum.extract(model_folder, inputs, folder / "facts.jsonl")
        assert list(relatum.read(folder / "facts.jsonl")) == expected(model, inputs)


def test_a_file_that_grows_and_an_output_that_is_deleted_cost_no_work_twice(model_folder, sentence, work, tmp_path):
    archive, out = tmp_path / "archive.jsonl", tmp_path / "facts.jsonl"
    for count in (3, 5):
        relatum.convert([Document(sentence(number)) for number in range(count)], archive)
        relatum.extract(model_folder, archive, out)
    written = out.read_bytes()
    out.unlink()
    relatum.extract(model_folder, archive, out)
    assert out.read_bytes() == written
    assert work == [sentence(number) for number in range(5)]


def test_ctrl_c_loses_nothing_even_of_documents_in_memory(model_folder, model, sentence, work, tmp_path):
    documents = [Document(sentence(n % 9), f"d{n}", {"page": n}) for n in range(12)] + [Document("")]
    out, work.limit = tmp_path / "facts.jsonl", 4
    with pytest.raises(KeyboardInterrupt):
        relatum.extract(model_folder, iter(documents), out)
    assert not out.exists()
    relatum.extract(model_folder, iter(documents), out)
    assert work == [*map(sentence, range(9)), ""]
    assert list(relatum.read(out)) == expected(model, documents)


def test_a_run_goes_on_inside_a_long_document(model_folder, model, sentence, work, tmp_path):
    document = Document("🎉 " + " ".join(map(sentence, range(400))), "book")
    out, work.limit = tmp_path / "facts.jsonl", 2
    with pytest.raises(KeyboardInterrupt):
        relatum.extract(model_folder, document, out)
    relatum.extract(model_folder, document, out)
    assert len(work) > 3 and "".join(work) == document.text
    assert list(relatum.read(out)) == [model.extract(document)]


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(["Inés Roca dirige", " Solmar", ". ", "\n", "\r\n\r\n", " M. ", "- ", "1. ", " de" * 9]))
)
def test_cutting_a_text_changes_no_result(model, parts):
    document = Document("".join(parts) * 3)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "PIECE_CHARACTERS", 5)
        cut = pieces.split(document, model, keep_entities=False)
        streamed = list(pieces.lines(model, [document, document], keep_entities=False))
    found = [(piece.text, found.findings) for piece, found in zip(cut, pieces.find(model, cut, False), strict=True)]
    assert pieces.join(pieces.heading(document), found) == model.extract(document)
    assert streamed == [json_line(to_record(model.extract(document))).encode()] * 2


def test_killed_runs_end_with_the_records_of_an_unbroken_one(model_folder, articles, sentence, tmp_path):
    out, unbroken = tmp_path / "facts.jsonl.gz", tmp_path / "unbroken.jsonl.gz"
    relatum.extract(model_folder, articles, out)
    relatum.convert([Document(sentence(number), str(number)) for number in range(150)], articles / "3.jsonl")
    rng = random.Random(0)
    for moment in [*(rng.randrange(20, 200) for _ in range(6)), "before the swap", "after the swap"]:
        command = [sys.executable, "-c", KILLED, moment, "extract", model_folder, articles, "--out", out]
        assert subprocess.run(list(map(str, command)), check=False).returncode == -signal.SIGKILL
        assert len(list(relatum.read(out))) == (156 if moment == "after the swap" else 6)
    for target in (out, unbroken):
        relatum.extract(model_folder, articles, target)
    assert out.read_bytes() == unbroken.read_bytes()
    assert [path.name for path in tmp_path.glob(".facts*/*")] == ["journal-1.sqlite"]


@pytest.mark.parametrize(("copies", "room"), [(1, 300_000), (40, 6_000_000)], ids=["journal", "output"])
def test_a_full_disk_is_named_and_the_run_goes_on(copies, room, model_folder, model, sentence, tmp_path):
    archive, out = tmp_path / "archive.jsonl", tmp_path / "facts.jsonl"
    # Copies are worked on once, so they make an output that is larger than the journal.
    relatum.convert([Document(" ".join(map(sentence, range(n, n + 40)))) for n in range(25)] * copies, archive)
    command = [sys.executable, "-m", "relatum", "extract", model_folder, archive, "--out", out]
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))  # noqa: E731
    stopped = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True, check=False)
    assert stopped.returncode == 1 and "free space" in stopped.stderr and "Traceback" not in stopped.stderr
    assert ("too large" in stopped.stderr) == (copies > 1) and not out.exists()
    relatum.extract(model_folder, archive, out)
    assert list(relatum.read(out)) == expected(model, list(relatum.read(archive))[:25]) * copies


def test_an_unreadable_file_is_named_by_each_run_until_it_is_mended(model_folder, articles, sentence, tmp_path):
    out = tmp_path / "facts.jsonl"
    (articles / "2.jsonl").write_text('{"text": "Il pleut."}\n{"text": \n')
    for _ in range(2):
        with pytest.raises(RelatumError, match=r"2\.jsonl:2"):
            relatum.extract(model_folder, articles, out)
        assert len(list(relatum.read(out))) == 7
    (articles / "2.jsonl").write_text('{"text": "Il pleut."}\n{"text": "Il neige."}\n')
    relatum.extract(model_folder, articles, out)
    assert len(list(relatum.read(out))) == 8


def test_new_labels_beside_a_text_are_a_change(model_folder, tmp_path):
    (tmp_path / "a.txt").write_text("Claire Morel dirige Aquitel.")
    for labels, count in [
        ("T1\tPER 0 12\tClaire Morel\n", 0),
        ("T1\tPER 0 12\tClaire Morel\nT2\tORG 20 27\tAquitel\n", 1),
    ]:
        (tmp_path / "a.ann").write_text(labels)
        relatum.extract(model_folder, tmp_path, tmp_path / "facts.jsonl", keep_entities=True)
        (document,) = relatum.read(tmp_path / "facts.jsonl")
        assert len(document.relations) == count


def test_another_model_or_option_needs_overwrite(model_folder, model, work, tmp_path):
    documents = [marked(f"[Inés Roca|PER] dirige [Solmar|ORG] depuis {n} jours.") for n in range(4)]
    out, other = tmp_path / "facts.jsonl", relatum.load(model_folder)
    other.schema = type(model.schema)(model.schema.entities, model.schema.relations[::-1])
    work.limit = 2
    with pytest.raises(KeyboardInterrupt):
        relatum.extract(model_folder, documents, out)
    with pytest.raises(RelatumError, match="begun with another --precision.*--overwrite"):
        relatum.extract(model_folder, documents, out, precision="fp32")
    relatum.extract(model_folder, documents, out)
    with pytest.raises(RelatumError, match="made with another model"):
        relatum.extract(other, documents, out)
    with pytest.raises(RelatumError, match="made with another --keep-entities"):
        relatum.extract(model_folder, documents, out, keep_entities=True)
    work.limit = 6
    with pytest.raises(KeyboardInterrupt):
        relatum.extract(model_folder, documents, out, keep_entities=True, overwrite=True)
    assert list(relatum.read(out)) == expected(model, documents)
    relatum.extract(model_folder, documents, out, keep_entities=True, overwrite=True)
    assert len(work) == 8 and list(relatum.read(out)) == expected(model, documents, keep_entities=True)


def test_someone_elses_file_or_edit_is_kept(model_folder, articles, work, tmp_path):
    out = tmp_path / "facts.jsonl"
    out.write_text("a month of notes")
    refused = run("extract", model_folder, articles, "--out", out)
    assert refused.returncode == 1 and "--overwrite" in refused.stderr and out.read_text() == "a month of notes"
    assert sorted(tmp_path.iterdir()) == [articles, out]
    assert run("extract", model_folder, articles, "--out", out, "--overwrite").returncode == 0
    written = out.read_text()
    out.write_text(written.replace("PER", "ORG"))
    with pytest.raises(RelatumError, match="has been changed since"):
        relatum.extract(model_folder, articles, out)
    relatum.extract(model_folder, articles, out, overwrite=True)
    assert out.read_text() == written and work == []
    with pytest.raises(RelatumError, match="a folder that holds 0.txt"):
        relatum.extract(model_folder, out, articles, overwrite=True)


def test_a_second_run_and_an_edit_during_a_run_are_noticed(model_folder, tmp_path):
    out = tmp_path / "facts.jsonl"

    def documents():
        assert "Another `relatum extract`" in run("extract", model_folder, "-", "--out", out, stdin="Lima.").stderr
        out.write_text("saved meanwhile")
        yield Document("Il pleut.")

    with pytest.raises(RelatumError, match="changed during this run"):
        relatum.extract(model_folder, documents(), out)
    assert out.read_text() == "saved meanwhile"


def test_a_damaged_journal_is_named(model_folder, articles, tmp_path):
    relatum.extract(model_folder, articles, tmp_path / "facts.jsonl")
    next((tmp_path / ".facts.jsonl.relatum").iterdir()).write_bytes(b"x" * 5000)
    with pytest.raises(RelatumError, match=r"\.facts\.jsonl\.relatum are damaged"):
        relatum.extract(model_folder, articles, tmp_path / "facts.jsonl")


def test_a_name_that_promises_another_format_is_refused(model_folder, articles, tmp_path):
    with pytest.raises(InputError, match=r"Write facts\.jsonl"):
        relatum.extract(model_folder, articles, tmp_path / "facts.CSV")


def test_a_pipe_gets_a_stream(model_folder, articles):
    lines = run("extract", model_folder, articles, "--out", "/dev/stdout").stdout.splitlines()
    assert [json.loads(line)["id"] for line in lines] == [f"{number}.txt" for number in range(6)]


def test_a_log_gets_the_time_left_and_what_changed(model_folder, articles, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(progress, "REPORT_SECONDS", 0)
    with caplog.at_level("INFO", "relatum"):
        relatum.extract(model_folder, articles, tmp_path / "facts.jsonl")
        assert caplog.messages[-1] == "Extracting: 100.0% done, 0:00:00 left."
        (articles / "0.txt").unlink()
        relatum.extract(model_folder, articles, tmp_path / "facts.jsonl")
    assert caplog.messages[-1].endswith("facts.jsonl: 5 kept, 1 removed, 0 new.")


@pytest.mark.parametrize("earlier", ["monday.jsonl", "monday/"])
def test_what_relatum_wrote_among_the_articles_is_not_read_back(model, tmp_path, earlier):
    for name, text in ("a.txt", "Claire Morel dirige Aquitel."), ("b.txt", "Orla Fenwyck founded Dravix."):
        (tmp_path / name).write_text(text)
    relatum.extract(model, tmp_path, f"{tmp_path}/{earlier}")
    relatum.graph(tmp_path / earlier, tmp_path / "graph.neo4j")
    (tmp_path / "b.txt").unlink()
    relatum.extract(model, tmp_path, tmp_path / "tuesday.jsonl")
    assert [document.id for document in relatum.read(tmp_path / "tuesday.jsonl")] == ["a.txt"]
