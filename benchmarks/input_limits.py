"""Read files past each limit, and files of two sizes below it, with `relatum convert` under a cap of 2 GB.

Usage: python benchmarks/input_limits.py [past] [below]
"""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

from measuring import print_table

CAP = 2 << 30
SENTENCE = "Claire Morel dirige l’Institut Kervaz à Brest depuis le mois de mars, et emploie six cents personnes. "
LINKS = '<Relationships><Relationship Type="x/officeDocument" Target="word/document.xml"/></Relationships>'

Maker = Callable[[Path], None]


def gzipped(opening: str, piece: str, megabytes: int, closing: str = "") -> Maker:
    """Members of a gzip file are read as one stream, so a megabyte is packed only once."""

    def make(path: Path) -> None:
        body = gzip.compress(piece.encode() * ((1 << 20) // len(piece.encode())))
        path.write_bytes(gzip.compress(opening.encode()) + body * megabytes + gzip.compress(closing.encode()))

    return make


def word(piece: str, megabytes: int) -> Maker:
    def make(path: Path) -> None:
        body = repeat(piece.encode() * ((1 << 20) // len(piece.encode())), megabytes)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("_rels/.rels", LINKS)
            with archive.open("word/document.xml", "w") as part:
                part.writelines(chain([b"<document><body>"], body, [b"</body></document>"]))

    return make


def large_zip(path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.txt", "a")
        archive.filelist[0].file_size = 5 << 30


def pdf(pages: int, repeats: int) -> Maker:
    """Each page draws one stream of 50 lines, `repeats` times."""

    def make(path: Path) -> None:
        stream = zlib.compress(b"BT /F 9 Tf 9 700 Td " + b"(%s) Tj 0 -11 Td " % SENTENCE.encode("cp1252") * 50 + b"ET")
        objects = [
            b"<</Type /Catalog /Pages 2 0 R>>",
            b"<</Type /Pages /Count %d /Kids [%s]>>" % (pages, b"3 0 R " * pages),
            b"<</Type /Page /Parent 2 0 R /Contents [%s]>>" % (b"4 0 R " * repeats),
            b"<</Filter /FlateDecode /Length %d>> stream\n%s\nendstream" % (len(stream), stream),
        ]
        body = b"".join(b"%d 0 obj %s endobj\n" % pair for pair in enumerate(objects, 1))
        path.write_bytes(b"%PDF-1.4\n" + body + b"trailer <</Root 1 0 R>>")

    return make


def folder(files: int) -> Maker:
    def make(path: Path) -> None:
        path.mkdir()
        for number in range(files):
            (path / f"{number}.json").write_text('{"text": "Il pleut."}')

    return make


PAST = {
    "5 GB of text.txt.gz": gzipped("🎉", "a", 5000),
    "5 GB in one line.jsonl.gz": gzipped('{"text": "🎉', "a", 5000),
    "5 GB in one record.json.gz": gzipped('[{"text": "🎉', "a", 5000),
    "30 million values.jsonl.gz": gzipped('{"text": "a", "x": [', "[],", 90, "1]}"),
    "endless nesting.json.gz": gzipped('{"text": "a", "x": ', "[", 5),
    "an unclosed quote.csv.gz": gzipped('text\n"🎉', SENTENCE + "\n", 5000),
    "90 million cells.csv.gz": gzipped("text\n", ",", 90),
    "an endless sentence.iob2.gz": gzipped("", "a O\n", 5000),
    "20 million tags.html.gz": gzipped("<html>", "<p>a", 80),
    "deep nesting.html.gz": gzipped("<html>", "<div>", 4),
    "50 million tags.xmi.gz": gzipped("<a>", "<b/>", 200),
    "5 GB.zip": large_zip,
    "300 MB of XML.docx": word("a", 300),
    "25 million tags.docx": word("<p/>", 100),
    "3 GB of drawing.pdf": pdf(1, 500_000),
    "30,000 pages.pdf": pdf(30_000, 1),
}


def below(scale: int) -> dict[str, Maker]:
    size, record = 5 * scale, f'{{"text": "{SENTENCE * 20}"}}'
    return {
        f"{size} MB.txt.gz": gzipped("", SENTENCE, size),
        f"{size} MB.html.gz": gzipped("<html><body><article>", f"<p>{SENTENCE * 3}</p><p>{SENTENCE}</p>", size),
        f"{size} MB.docx": word(f"<p><r><t>{SENTENCE}</t></r></p>", size),
        f"{50 * scale} pages.pdf": pdf(50 * scale, 1),
        f"{5 * size} MB.jsonl.gz": gzipped("", f"{record}\n", 5 * size),
        f"{5 * size} MB array.json.gz": gzipped("[", f"{record},", 5 * size, f"{record}]"),
        f"{5 * size} MB.csv.gz": gzipped("id,text\n", f'1,"{SENTENCE * 20}"\n', 5 * size),
        f"{10_000 * scale} files": folder(10_000 * scale),
    }


def measured(cases: Iterable[tuple[str, Maker]]) -> Iterator[tuple[object, ...]]:
    for name, make in cases:
        with tempfile.TemporaryDirectory() as scratch:
            make(Path(scratch, name))
            process = subprocess.Popen(
                [sys.executable, "-m", "relatum", "convert", name, "--out", "-"],
                cwd=scratch,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
            )
            message = process.stderr.read().decode().strip().removeprefix(f"Error: {name}").lstrip(":0123456789 ")
            usage = os.wait4(process.pid, 0)[2]
        yield (
            name,
            f"{usage.ru_utime + usage.ru_stime:.1f}",
            usage.ru_maxrss >> 10,
            message.partition(". ")[0] or "read",
        )


if __name__ == "__main__":
    parts = {"past": PAST.items(), "below": chain(*zip(below(1).items(), below(4).items(), strict=True))}
    for part in sys.argv[1:] or parts:
        print_table(["Input", "CPU seconds", "Peak MB", "Outcome"], measured(parts[part]))
