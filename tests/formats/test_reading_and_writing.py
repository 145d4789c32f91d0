"""Folders, archives, pipes, bad input, limits, and outputs that must not be damaged."""

import json
import subprocess
import sys
import tarfile
import zipfile
from datetime import date

import pytest
from helpers import marked, run

from relatum import graph
from relatum.api.conversion import convert, read
from relatum.document import Document
from relatum.errors import InputError
from relatum.formats import raise_if_unreadable

ORLA = marked("[Orla|PER] founded [Dravix|ORG].", [(0, "founded", 1)], id="orla")
GOOD = '{"text": "Orla"}\n'


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def test_a_folder_is_read_in_order_without_what_is_no_document(tmp_path):
    others = ["logo.png", ".git/x.txt", "README.md", "~$draft.docx", "out.jsonl"]
    save(tmp_path, dict.fromkeys(["a10.txt", "a2.TXT", "sub/b.md", *others], "x"))
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    assert [d.id for d in read(tmp_path, exclude=tmp_path / "out.jsonl")] == ["a2.TXT", "a10.txt", "sub/b.md"]


def test_files_of_the_same_name_get_different_ids(tmp_path):
    save(tmp_path, {"2025/a.txt": "x", "2026/a.txt": "y"})
    assert [d.id for d in read([tmp_path / "2025", tmp_path / "2026"])] == ["2025/a.txt", "2026/a.txt"]


def test_ids_name_no_more_folders_above_the_working_one_than_they_need(tmp_path, monkeypatch):
    folders = ["home/ana/secret/2025/mai", "home/ana/secret/2026/mai", "mnt/usb/briefs"]
    save(tmp_path, {f"{folder}/a.txt": "x" for folder in folders})
    monkeypatch.chdir(tmp_path / "home/ana")
    ids = [d.id for d in read([tmp_path / folder for folder in folders])]
    assert ids == ["2025/mai/a.txt", "2026/mai/a.txt", "usb/briefs/a.txt"]


def test_records_in_memory_are_read_as_those_of_a_file():
    rows = [{"id": 1, "contenu": "Il pleut sur Brest.", "date": date(2026, 1, 2), "page": float("nan")}]
    (document,) = read(rows)
    assert (document.id, document.text) == ("1", "Il pleut sur Brest.")
    assert document.meta == {"date": "2026-01-02", "page": None}


def test_no_output_replaces_a_document(tmp_path):
    save(tmp_path, {"a.txt": "Il pleut.", "own.csv": "text\nIl neige.", "own.html": "<p>Il vente sur le port.</p>"})
    with pytest.raises(InputError, match="own.csv is among the inputs"):
        convert(tmp_path, tmp_path / "own.csv")
    for name in "own.csv", "own.html":
        with pytest.raises(InputError, match="is not a graph"):
            graph([ORLA], tmp_path / name)
    for _ in range(2):
        convert(tmp_path, tmp_path / "all.jsonl")
    assert len(list(read(tmp_path / "all.jsonl"))) == 3


@pytest.mark.parametrize("documents", [[ORLA], []], ids=len)
def test_a_graph_among_the_documents_is_none_of_them(tmp_path, documents):
    save(tmp_path, {"a.txt": "Il pleut."})
    for name in ["graph.html", "graph.csv", "graph.json"] * 2:
        graph(documents, tmp_path / name)
    assert [d.id for d in read(tmp_path)] == ["a.txt"]


def test_a_shell_pattern_reads_each_brat_document_once(tmp_path):
    convert(ORLA, tmp_path / "brat", to_format="brat")
    assert list(read(sorted((tmp_path / "brat").glob("[!.]*")))) == [ORLA]


def test_bad_inputs_are_collected_and_the_rest_is_read(tmp_path):
    save(tmp_path, {"a.pdf": "broken", "b.jsonl": GOOD + "{oops\n" + GOOD, "c.txt": "Il pleut."})
    unreadable = []
    assert [document.text for document in read(tmp_path, unreadable=unreadable)] == ["Orla", "Orla", "Il pleut."]
    with pytest.raises(InputError, match=r"(?s)2 of the inputs.*a\.pdf.*b\.jsonl:2"):
        raise_if_unreadable(unreadable)
    with pytest.raises(InputError, match=r"a\.pdf"):
        list(read(tmp_path))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "Orla"', "broken JSON"),
        ('"Orla"', "is not a record"),
        ('{"txt": "Orla"}', '"text" is missing'),
        ('{"text": 3}', "not a string"),
        ('{"text": "a\\ud83d"}', "half of a character"),
        ('{"text": "Orla", "entities": [{"label": "PER", "spans": [[0, 9]]}]}', r"\[0, 9\] is outside the text"),
        ('{"text": "Orla", "entities": [{"label": "PER", "spans": [[2, 1]]}]}', "is empty"),
        ('{"text": "Orla", "entities": [{"label": "PER", "spans": [0, 4]}]}', "not a list of spans"),
        ('{"text": "Orla", "entities": [{"label": "", "spans": [[0, 4]]}]}', "not a name"),
        ('{"text": "Orla", "entities": [{"label": "PER", "spans": [[0, 3]], "text": "Orla"}]}', "reads 'Orl'"),
        ('{"text": "Orla", "entities": [{"spans": [[0, 4]]}]}', "'label' is missing"),
        ('{"text": "Orla", "relations": [{"label": "x", "head": 0, "tail": -1}]}', "entity 0, which is missing"),
        ('{"text": "Orla", "judged": [{"span": [0, 5]}]}', "outside the text"),
        pytest.param('{"text": "a", "x": ' + "[" * 60 + "]" * 60 + "}", "nested", id="deep"),
        pytest.param('{"text": "a", "x": ' + "[" * 200_000, "nested", id="endless"),
    ],
)
def test_a_bad_record_names_its_file_and_line(tmp_path, line, message):
    save(tmp_path, {"a.jsonl": f"{GOOD}\n{line}\n"})
    with pytest.raises(InputError, match=rf"a\.jsonl:3: .*{message}"):
        list(read(tmp_path / "a.jsonl"))


def test_a_bad_record_of_an_array_names_its_line(tmp_path):
    save(tmp_path, {"a.json": json.dumps([{"text": "a"}, {"text": 1}], indent=1)})
    with pytest.raises(InputError, match=r"a\.json:5 \(record 2\)"):
        list(read(tmp_path / "a.json"))


def test_records_are_streamed(tmp_path):
    save(tmp_path, {"a.jsonl": GOOD * 20_000 + "\0"})
    assert next(read(tmp_path / "a.jsonl")).text == "Orla"


def test_reading_records_and_text_imports_no_large_library(tmp_path):
    save(tmp_path, {"a.jsonl": GOOD, "b.txt": "Il pleut à Brest."})
    code = "import sys, relatum; assert len(list(relatum.read(sys.argv[1]))) == 2; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True, check=True).stdout
    assert not {"bs4", "lxml", "cassis", "numpy", "pypdfium2", "docx", "dateutil", "sqlalchemy"} & set(modules.split())


def test_archives_are_read_and_nothing_leaves_them(tmp_path):
    convert(ORLA, tmp_path / "brat", to_format="brat")
    with tarfile.open(tmp_path / "corpus.tar.gz", "w:gz") as tar:
        tar.add(tmp_path / "brat", "2026")
    with zipfile.ZipFile(tmp_path / "notes.zip", "w") as archive:
        archive.writestr(f"../..{tmp_path}/escaped.txt", "Il pleut.")
    labelled, note = read([tmp_path / "corpus.tar.gz", tmp_path / "notes.zip"])
    assert (labelled.id, labelled.relations, note.text) == ("corpus/2026/orla", ORLA.relations, "Il pleut.")
    assert not (tmp_path / "escaped.txt").exists()


def test_a_failed_run_leaves_the_output_as_it_was(tmp_path):
    save(tmp_path, {"in.jsonl": GOOD + "{oops\n", "out.jsonl": "precious"})
    result = run("convert", tmp_path / "in.jsonl", "--out", tmp_path / "out.jsonl")
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert "in.jsonl:2: broken JSON" in result.stderr
    assert (tmp_path / "out.jsonl").read_text() == "precious"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_folder_is_replaced_only_while_it_is_as_relatum_wrote_it(tmp_path):
    out = tmp_path / "brat"
    convert(Document("x", "first"), out, to_format="brat")
    convert(ORLA, out, to_format="brat")
    assert list(read(out)) == [ORLA]
    (out / "orla.ann").write_text("T1\tPER 0 4\tOrla\n")
    with pytest.raises(InputError, match="were edited"):
        convert(ORLA, out, to_format="brat")


def test_ids_cannot_leave_the_folder_or_overwrite_each_other(tmp_path):
    ids = ["../up", "A", "a", "a", None, "é" * 300]
    convert([Document(str(number), id) for number, id in enumerate(ids)], tmp_path / "brat", to_format="brat")
    assert sorted(document.text for document in read(tmp_path / "brat")) == list("012345")


@pytest.mark.parametrize(
    ("out", "format", "message"),
    [
        ("out.json", None, "Add --to with one of: jsonl"),
        ("out.pdf", None, "does not write it"),
        ("out", "bratt", "Unknown format 'bratt'"),
        ("in.jsonl", "prodigy", "both an input and the output"),
    ],
)
def test_outputs_that_make_no_sense(tmp_path, out, format, message):
    save(tmp_path, {"in.jsonl": GOOD})
    with pytest.raises(InputError, match=message):
        convert(tmp_path / "in.jsonl", tmp_path / out, to_format=format)


@pytest.mark.parametrize(
    "piped", ["Il pleut à Brest.", '{"text": "Il pleut à Brest."}', "id;texte\n1;Il pleut à Brest.\n"]
)
def test_a_pipe_is_recognised(piped):
    assert json.loads(run("convert", "-", "--out", "-", stdin=piped).stdout)["text"] == "Il pleut à Brest."


def test_names_in_a_zip_from_macos_or_windows(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("2026\\XXtXX.txt", "Il pleut.")
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes().replace(b"XXtXX", "été".encode()))
    assert [document.id for document in read(tmp_path / "a.zip")] == ["a/2026/été.txt"]
