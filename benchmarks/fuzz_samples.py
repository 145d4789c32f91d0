"""What the fuzzer starts from: for each parser, good files and the function that reads them."""

import gzip
import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fpdf import FPDF
from fuzz_mutations import tarred, zipped

import relatum
from relatum.document import Document, Entity, JudgedMention, JudgedPair, JudgedStretch, Relation
from relatum.formats.catalogue import FORMATS
from relatum.formats.dates import iso_date
from relatum.graphs.corrections import Corrections
from relatum.graphs.names import Kind, parse_name
from relatum.models.folder import read_manifest, save_folder
from relatum.models.published.vectors import read_word2vec
from relatum.project.schema_file import read_schema
from relatum.project.settings import read_settings
from relatum.schema import infer_schema
from relatum.text.sentences import split_sentences
from relatum.text.words import split_words

TEXT = "🎉 Maëlle Torvic dirige l’Institut de Vigo.\r\nM. Roca, S.A. fondée en mars : « Oui ! »\n\n- Fin"
ENTITIES = [Entity("PER", ((2, 15),)), Entity("ORG", ((25, 41),)), Entity("LOC", ((37, 41),))]
DOCUMENTS = [
    Document(
        TEXT,
        "a1",
        {"date": "2026-03-02"},
        [*ENTITIES, Entity("ORG", ((25, 33), (37, 41)))],
        [Relation("dirige", 0, 1, status="former"), Relation("same-as", 1, 3, symmetric=True)],
    ),
    Document(TEXT[:42], "a2", {}, ENTITIES, [], [JudgedStretch((0, 15)), JudgedMention(((25, 41),)), JudgedPair(0, 1)]),
]
MARKUP = '<p>Lef&egrave;vre¹ <a href="/x">l&#039;a</a>.[1]&nbsp;Un<br><br>- DR. ANA VIT</p><td>a</td>\n> b'
MARKDOWN = "**Ana** [b _c_](/d) [[e|f]][^1] `g` ![h][i]<!-- k -->\n<!-- l -->\n\n[i]: /j"
PAGE = f"""<!DOCTYPE html><html><head><meta charset="iso-8859-15"><title>Titre</title>
<script type="application/ld+json">{{"@type": "NewsArticle", "datePublished": "2026-03-02", "author": "Ana"}}</script>
</head><body><nav><a href="/">Menu</a></nav><div class="menu">x</div><article><h1>Titre</h1><p>{TEXT} <b>a</b></p>
<div class="entry-content"><p>{TEXT * 2}</p></div><table><tr><td colspan="2">Ana</td></tr></table>
<ul><li>Un<br>deux</li></ul><!-- x -->
<figure><figcaption>b<sup>1</sup></figcaption></figure><pre>c\nd</pre></article></body></html>"""
WORD = {
    "_rels/.rels": b'<Relationships><Relationship Type="x/officeDocument" Target="word/document.xml"/></Relationships>',
    "word/document.xml": f"""<w:document xmlns:w="w"><w:body><w:p><w:pPr/><w:r><w:t>{TEXT}</w:t><w:tab/></w:r>
<w:del><w:t>a</w:t></w:del><w:pict><w:p><w:t>b</w:t></w:p></w:pict></w:p><w:tr><w:tc><w:p><w:r><w:rPr>
<w:vertAlign w:val="superscript"/></w:rPr><w:t>1</w:t></w:r></w:p></w:tc></w:tr><w:p><w:r><w:rPr><w:rStyle w:val="h"/>
</w:rPr></w:r><w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>a</w:t><w:sym w:font="Symbol" w:char="F06D"/></w:r>
</w:p></w:body></w:document>""".encode(),
    "word/styles.xml": b'<styles><style styleId="h"><rPr><vanish/></rPr></style></styles>',
    "docProps/core.xml": b"<core><title>Titre</title></core>",
}
POPCORN = {
    "text": "Ana, Lima, Ana",
    "entities": [
        {"id": 0, "type": "A", "mentions": [{"start": 0, "end": 3}, {"start": 11, "end": 14}]},
        {"id": 1, "type": "B", "mentions": [{"start": 5, "end": 9}]},
    ],
    "relations": [[0, "R", 1]],
}
MEMBERS = {"a/é.txt": b"Ana", "a/é.ann": b"T1\tPER 0 3\tAna\n", "b.zip": zipped({"c.jsonl": b'{"text": "x"}'})}
FILES = {
    "text": {"a.txt": TEXT, "no suffix": "id;texte\n1;Il pleut.\n"},
    "markdown": {"a.md": f'---\ntitle: "Titre"\ndate: 2 mars 2026\n---\n# Titre\n{TEXT}\n{MARKDOWN}\n{MARKUP}'},
    "html": {"a.html": PAGE},
    "docx": {"a.docx": zipped(WORD)},
    "csv": {
        "a.csv": f'Revue\n\nID;Corps;Date\n1;"{TEXT}";25/03/2026\n;;\n2;Il pleut sur le port.;46083\n',
        "b.csv": "phrase,sujet,objet,relation\nAna dirige Solmar et Ana.,ana,Solmar,dirige\n,Solmar,Ana,none\n",
        "c.csv": "text,source,target,lien,gold,negado\nAna dirige Solmar.,Ana,Solmar,a,0,no\n,Solmar,Ana,b,1,sí\n",
    },
    "jsonl": {
        "a.json": json.dumps([{"id": 1, "body": TEXT, "fecha": "2 de marzo de 2026", "tags": ["a"]}] * 2),
        "b.json": json.dumps({"status": "ok", "posts": [{"content": {"rendered": TEXT}}]}),
    },
    "popcorn": {"a.json": json.dumps({"1": POPCORN})},
    "brat": {
        "b.txt": "Ana y Eva",
        "b.ann": "T1\tA 0 3\tAna\nT2\tA 6 9\tEva\n*\tE T1 T2\nT3\tV 4 5\ty\nE1\tV:T3 X:T1\n",
    },
    "zip": {"a.zip": zipped(MEMBERS)},
    "tar": {"a.tar": tarred(MEMBERS)},
    "gzip": {"a.jsonl.gz": gzip.compress(b'{"text": "Ana"}\n{"text": "Eva"}', mtime=0)},
}
VECTORS = {"a.vec": "2 2\nété 0.5 -1e-3\nAna 1 2\n", "a.bin": b"2 1\nle \0\0\x80?\nAna \0\0\0@"}
SCHEMA = """[entities.PER]\nid = "6ea4edd0"\ndescription = "a"\n[entities.ORG]\n[relations.dirige]\nhead = ["PER"]
tail = "org"\nsymmetric = false\nexamples = ["Ana dirige Solmar."]\ndisplay = { fr = "dirige" }\n"""
SETTINGS = 'system = "joint"\nlanguage = "fr"\nstart_from = "starter"\ndoubled_share = 0.1\n'
CORRECTIONS = """[[merge]]\nnames = ["Ana Roca", "Roca"]\nlabels = ["PER"]\n[[merge]]\nnames = ["Roca", "A. Roca"]
[[split]]\nname = "Jean Martin"\ndocuments = ["a7", 2]\nas = "Jean"\n"""


class Parser(NamedTuple):
    name: str
    folder: Path  # its files, each of which is damaged in turn
    read: Callable[[Path], object]  # given the damaged file


def parsers(scratch: Path) -> Iterator[Parser]:
    """Lay out each parser's files in a folder of its own."""
    for name in dict.fromkeys([*FORMATS, *FILES]):
        folder = _saved(scratch / name, FILES.get(name, {}))
        if name == "pdf":
            (folder / "a.pdf").write_bytes(_pdf())
        elif name in FORMATS and FORMATS[name].is_writable:
            is_folder = hasattr(FORMATS[name].module, "write")
            suffix = (FORMATS[name].suffixes.split() or [".json" if FORMATS[name].is_json else ".txt"])[0]
            relatum.convert(DOCUMENTS, scratch / "written" if is_folder else folder / f"out{suffix}", to_format=name)
            for path in list((scratch / "written").glob("[!.]*")):
                path.rename(folder / path.name)
            (scratch / "written" / ".relatum-export").unlink(missing_ok=True)
        named = name if name in ("lines", "doccano-code-points") else None
        yield Parser(name, folder, lambda path, named=named: _documents(path, named))
    for name, text, read in [
        ("schema.toml", SCHEMA, read_schema),
        ("settings.toml", SETTINGS, read_settings),
        ("corrections", CORRECTIONS, Corrections),
        ("sentences", TEXT * 2 + MARKUP, _of_text(_check_splitting)),
        ("names", "Dr. J.-P. de la Roca, Inés (S.A.)", _of_text(lambda text: [parse_name(k, text) for k in Kind])),
        ("dates", "lundi 1er février 2026 09:30:00 +0100 25/03/26", _of_text(_parse_dates)),
    ]:
        yield Parser(name, _saved(scratch / name, {"a": text}), read)
    yield Parser("word2vec", _saved(scratch / "word2vec", VECTORS), _read_vectors)
    model = scratch / "model.json"
    save_folder(model, "joint", infer_schema(DOCUMENTS), lambda folder: {"size": (folder / "w").write_text("x")})
    (model / "model.json").write_text(json.dumps(json.loads((model / "model.json").read_bytes())))
    yield Parser("model.json", model, lambda path: read_manifest(path.parent))


def _documents(path: Path, format: str | None) -> list[Document]:
    """A file that only accompanies others, such as a type system, is read through its folder."""
    is_companion = path.name.endswith((".conf", ".xml", "_types.json"))
    return list(relatum.read(path.parent if is_companion else path, format))


def _saved(folder: Path, files: dict[str, str | bytes]) -> Path:
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def _pdf() -> bytes:
    pdf = FPDF(format=(90, 60))
    pdf.compress, pdf.creation_date = False, datetime(2026, 3, 2, tzinfo=UTC)
    pdf.set_font("helvetica", size=11)
    for number in "12":
        pdf.add_page()
        pdf.multi_cell(0, 5, "Claire Morel, la direc-\ntrice du site de Saint-Brelan, succède à son associé.\n- Fin")
        pdf.text(40, 58, number)
    return bytes(pdf.output())


def _read_vectors(path: Path) -> None:
    vectors = read_word2vec(path)
    assert np.isfinite(vectors.at(vectors.rows(["Ana", "?"]))).all(), "a vector is not finite"


def _of_text(parse: Callable[[str], object]) -> Callable[[Path], object]:
    return lambda path: parse(path.read_bytes().decode(errors="replace"))


def _check_splitting(text: str) -> None:
    sentences = [text[start:end] for start, end in split_sentences(text)]
    assert "".join("".join(sentences).split()) == "".join(text.split()), "the sentences lose text"
    split_words(text)


def _parse_dates(text: str) -> None:
    for part in (text[:-11], text[-10:], text[:23]):
        iso_date(part)
