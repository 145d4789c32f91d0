"""Past a limit, a file is refused by name. Below it, nothing is cut, and what is streamed holds little memory."""

import gzip
import json
import os
import subprocess
import sys
import tarfile
import tracemalloc
import zipfile
import zlib
from pathlib import Path

import pytest
from fpdf import FPDF
from hypothesis import given
from hypothesis import strategies as st

from relatum.api.conversion import read
from relatum.errors import InputError
from relatum.formats import limits, source

LINKS = '<Relationships><Relationship Type="x/officeDocument" Target="word/document.xml"/></Relationships>'
LARGE = b"a" * 200_000


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def word(path, body):
    return zipped(path, {"_rels/.rels": LINKS, "word/document.xml": f"<document><body>{body}</body></document>"})


def saved(path, content):
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


@pytest.mark.parametrize(
    ("limit", "name", "content", "message"),
    [
        ("CHARACTERS", "a.txt.gz", LARGE, "this file is over the limit of 1,000 characters"),
        ("CHARACTERS", "a.jsonl.gz", LARGE, "this line is over"),
        ("CHARACTERS", "a.json", b'[{"text": "' + LARGE, "this record is over"),
        ("CHARACTERS", "a.csv", b'text\n"' + b"a\n" * 2000, "this row is over .* quotes are closed"),
        ("VALUES", "a.jsonl", b'{"a": [' + b"[]," * 600, "1,000 values"),
        ("VALUES", "a.json", b"[[" + b"{}," * 600, "1,000 values"),
        ("VALUES", "a.csv", b"text\n" + b";" * 2000, "1,000 values"),
        ("COLUMNS", "a.csv", b"text" + b",a" * 1000, "1,000 columns"),
        ("FILE_BYTES", "a.pdf.gz", LARGE, "this file is over"),
        ("HELD_LINES", "a.iob2", b"a O\n" * 1001, "this document is over"),
        ("HELD_LINES", "a.csv", b"text,head,tail,relation\n" + b"a b,a,b,r\n" * 1001, "file of labels is over"),
        ("HTML_TAGS", "a.html", b"<p>a" * 1001, "1,000 tags"),
        ("XMI_TAGS", "a.xmi", b"<a/>" * 1001, "1,000 tags"),
        (None, "a.html", b"<div><p>Il pleut.</p>" * (limits.HTML_NESTING + 1), "256 nested tags"),
        (None, "a.html", b"<p" + b" a=1" * (limits.HTML_ATTRIBUTES + 1), "10,000 attributes"),
        (None, "a.xmi", b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "DOCTYPE"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_is_named(tmp_path, monkeypatch, limit, name, content, message):
    if limit:
        monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        list(read(saved(tmp_path / name, content)))


def test_archives_and_word_files_count_what_is_unpacked(tmp_path, monkeypatch):
    for limit in ("ARCHIVE_BYTES", "FILE_BYTES", "DOCX_TAGS", "ARCHIVE_FILES"):
        monkeypatch.setattr(limits, limit, 1000 if limit[-5:] != "BYTES" else 150_000)
    half = zipped(tmp_path / ".half.zip", {"a.png": LARGE[:100_000]}).read_bytes()
    zipped(tmp_path / "1.zip", {"a.zip": half, "b.zip": half})
    zipped(tmp_path / "2.zip", {f"{number}.txt": "" for number in range(1001)})
    zipped(tmp_path / "3.zip", {"a/" * 2000 + "a.txt": "a"})
    zipped(tmp_path / "4.zip", {"a.zip": zipped(tmp_path / ".outer.zip", {"b.zip": half}).read_bytes()})
    word(tmp_path / "5.docx", LARGE.decode())
    word(tmp_path / "6.docx", "<p/>" * 1001)
    unreadable = []
    assert list(read(tmp_path, unreadable=unreadable)) == []
    causes = ["b.zip: what it unpacks to", "1,000 files", "100 folders", "2 archives", "it unpacks to", "1,000 tags"]
    assert [cause in message for cause, message in zip(causes, unreadable, strict=True)] == [True] * 6


def test_deep_nesting_in_xml_and_in_folders_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.docx: .*depth"):
        list(read(word(tmp_path / "a.docx", "<p>" * 3000 + "</p>" * 3000)))
    tmp_path.joinpath(*"a" * 101).mkdir(parents=True)
    with pytest.raises(InputError, match="100 folders"):
        list(read(tmp_path))


@pytest.mark.parametrize("format", ["jsonl", "doccano", "prodigy", "label-studio", "brat"])
def test_entities_that_each_cover_a_long_text_are_refused_before_their_words_are_copied(tmp_path, format):
    text, ends = "a" * 1_000_000, range(999_000, 1_000_000)
    region = {"type": "labels", "from_name": "label", "to_name": "text"}
    regions = [region | {"id": str(end), "value": {"start": 0, "end": end, "labels": ["A"]}} for end in ends]
    record = {
        "jsonl": {"text": text, "entities": [{"label": "A", "spans": [[0, end]]} for end in ends]},
        "doccano": {"text": text, "label": [[0, end, "A"] for end in ends]},
        "prodigy": {
            "text": text,
            "answer": "accept",
            "spans": [{"start": 0, "end": end, "label": "A"} for end in ends],
        },
        "label-studio": {"data": {"text": text}, "annotations": [{"result": regions}]},
    }
    if format == "brat":
        saved(tmp_path / "a.txt", text.encode())
        saved(tmp_path / "a.ann", "".join(f"T{end}\tA 0 {end}\ta\n" for end in ends).encode())
    else:
        saved(tmp_path / "a.json", json.dumps(record[format]).encode())
    tracemalloc.start()
    with pytest.raises(InputError, match=r"a\.\w+.*200,000,000 characters"):
        list(read(tmp_path, format))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * len(text)


def test_a_brat_set_counts_for_all_its_pairs(tmp_path):
    saved(tmp_path / "a.txt", b"Ana")
    with pytest.raises(InputError, match=r"a\.ann:2: .*1,000,000 pairs"):
        list(read(saved(tmp_path / "a.ann", b"T1\tPER 0 3\tAna\n*\tsame" + b" T1" * 1500)))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the reader's memory")
def test_a_pdf_that_unpacks_without_end_costs_only_itself(tmp_path):
    stream = zlib.compress(b"BT /F 9 Tf (a) Tj ET " * 50_000)
    objects = [
        b"<</Type /Catalog /Pages 2 0 R>>",
        b"<</Type /Pages /Count 1 /Kids [3 0 R]>>",
        b"<</Type /Page /Parent 2 0 R /Contents [%s]>>" % (b"4 0 R " * 3000),
        b"<</Filter /FlateDecode /Length %d>> stream\n%s\nendstream" % (len(stream), stream),
    ]
    body = b"".join(b"%d 0 obj %s endobj\n" % pair for pair in enumerate(objects, 1))
    saved(tmp_path / "a.pdf", b"%PDF-1.4\n" + body + b"trailer <</Root 1 0 R>>")
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica")
    pdf.text(10, 10, "Il pleut.")
    pdf.output(tmp_path / "b.pdf")
    unreadable = []
    assert [document.text for document in read(tmp_path, unreadable=unreadable)] == ["Il pleut."]
    assert [message.partition(" MB")[0] for message in unreadable] == [
        f"{tmp_path / 'a.pdf'}: this PDF is damaged, or over the limit of 1,024"
    ]


def test_the_faults_of_one_file_are_listed_up_to_a_point_and_the_rest_is_read(tmp_path):
    saved(tmp_path / "a.jsonl", b"{oops\n" * 500 + b'{"text": "Il pleut."}')
    unreadable = []
    assert len(list(read(tmp_path, unreadable=unreadable))) == 1
    assert (len(unreadable), unreadable[-1]) == (101, f"{tmp_path / 'a.jsonl'}: 400 more could not be read.")


def peak_memory(path):
    tracemalloc.start()
    count = sum(1 for _ in read(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return count, peak


@pytest.mark.parametrize(
    ("name", "opening", "row", "closing", "encoding"),
    [
        ("a.jsonl.gz", "", '{"text": "%s"}\n', "", "utf-8"),
        ("a.json", "[", '{"text": "%s"},', '{"text": ""}]', "utf-8"),
        ("a.csv", "text\r", "%s\r", "", "utf-16"),
    ],
)
def test_records_and_rows_are_streamed(tmp_path, monkeypatch, name, opening, row, closing, encoding):
    monkeypatch.setattr(source, "SAMPLE_CHARACTERS", 50_000)
    content = (opening + row % ("é" * 10_000) * 600 + closing).encode(encoding)
    count, peak = peak_memory(saved(tmp_path / name, content))
    assert count >= 600
    assert peak < len(content) / 5


def test_a_folder_holds_no_memory_for_each_of_its_files(tmp_path):
    peaks = []
    for count in (50, 50, 1000):
        for number in range(count):
            saved(tmp_path / f"{number}.json", b'{"body": "Il pleut.", "date": "25/03/2026"}')
        peaks.append(peak_memory(tmp_path))
    assert peaks[2][0] == 1000
    assert peaks[2][1] - peaks[1][1] < 100 * 1000


@given(
    texts=st.lists(st.text('aé🎉"\\\r\n\u2028 ,', min_size=1).map(lambda text: f"a{text}"), min_size=1, max_size=4),
    block=st.integers(40, 50),
    indent=st.sampled_from([None, 1]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    escaped=st.booleans(),
)
def test_where_a_block_ends_changes_nothing(tmp_path, texts, block, indent, encoding, escaped):
    records = [{"text": text, "meta": {"a": [-1.5e10, None, False]}} for text in texts]
    array = json.dumps(records, indent=indent, ensure_ascii=escaped)
    lines = "".join(json.dumps(record, ensure_ascii=escaped) + "\r\n" for record in records)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "BLOCK", block)
        for name, content in [("a.json", array), ("a.jsonl", lines)]:
            documents = read(saved(tmp_path / name, content.encode(encoding)))
            assert [{"text": d.text, "meta": d.meta} for d in documents] == records
        with pytest.raises(InputError, match=f"a.jsonl:{len(texts) + 1}: broken JSON"):
            list(read(saved(tmp_path / "a.jsonl", f"{lines}{{".encode(encoding))))
        with pytest.raises(json.JSONDecodeError) as fault:
            json.loads(broken := f"{array[:-1]},oops]")
        with pytest.raises(InputError, match=f":{fault.value.lineno}: broken JSON at column {fault.value.colno} "):
            list(read(saved(tmp_path / "a.json", broken.encode(encoding))))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the fuzzer forks")
def test_the_fuzzer_finds_nothing_in_a_few_cases():
    fuzzer = Path(__file__).parents[2] / "benchmarks" / "fuzz.py"
    result = subprocess.run([sys.executable, fuzzer, "--cases", "15"], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert "| pdf | 15 |" in result.stdout


def test_a_tar_header_of_an_impossible_size_is_named(tmp_path):
    header = tarfile.TarInfo("a")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 1 << 80
    with pytest.raises(InputError, match=r"a\.tar: cannot unpack"):
        list(read(saved(tmp_path / "a.tar", header.tobuf(tarfile.GNU_FORMAT))))
