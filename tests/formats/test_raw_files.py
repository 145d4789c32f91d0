"""A team's own files, as people save them."""

import gzip
import io
import json
import re
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF
from PIL import Image

from relatum.api.conversion import read
from relatum.errors import InputError
from relatum.formats.dates import iso_date

SENTENCE = "Maëlle Torvic dirige Brelanor, société d’Orvanel."
PARAGRAPH = (
    "Depuis le mois de mars, Claire Morel dirige le groupe Aquitel, qui emploie six cents personnes autour de "
    "Saint-Brelan et que Jean Dupré avait fondé avec Iria Valdomar. Le conseil a voté sa nomination mardi."
)


@pytest.fixture
def load(tmp_path):
    def load(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read(tmp_path / name, **options))

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", SENTENCE),
        ("a.md", SENTENCE),
        ("a.csv", f'text\r\n"{SENTENCE}"\r\n'),
        ("a.jsonl", f'{{"text": "{SENTENCE}"}}\r\n'),
    ],
)
def test_encodings_and_gzip(load, name, content, encoding, packed):
    data = content.encode(encoding)
    [document] = load(f"{name}.gz", gzip.compress(data)) if packed else load(name, data)
    assert document.text == SENTENCE


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", ["", "Revue de presse, mars 2026\n\n"])
@pytest.mark.parametrize("column", [" Texte ", "dépêche"])
def test_tables(load, separator, above, column):
    rows = [["ID", column, "Date de publication"], ["a", f'"{SENTENCE}\nSuite."', "02/03/2026"], ["", "", ""]]
    rows.append(["b", "Il pleut sur le port.", "25/03/2026"])
    first, second = load("a.csv", above + "\n".join(separator.join(row) for row in rows))
    assert (first.id, first.text, first.meta["date"]) == ("a", f"{SENTENCE}\nSuite.", "2026-03-02")
    assert (second.id, second.meta["date"]) == ("b", "2026-03-25")


def test_one_line_from_windows_garbles_no_other(load):
    data = f"{SENTENCE}\n".encode() + f"{SENTENCE}\n".encode("cp1252")
    assert [document.text for document in load("a.txt", data, format="lines")] == [SENTENCE, SENTENCE]


def test_a_lone_column_needs_no_quotes(load):
    assert [document.text for document in load("a.csv", f"text\n{SENTENCE}\nOui\n")] == [SENTENCE, "Oui"]


def test_two_likely_text_columns_need_a_choice(load):
    table = "fr,es\nIl pleut sur le port.,Llueve sobre el puerto hoy.\n"
    with pytest.raises(InputError, match="'fr' or 'es'. Choose with --text-column"):
        load("a.csv", table)
    [document] = load("a.csv", table, text_column="ES")
    assert (document.text, document.meta) == ("Llueve sobre el puerto hoy.", {"fr": "Il pleut sur le port."})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,text\n1,Oui, non\n", r"a\.csv:2: this row has 3 cells"),
        ('id,text\n1,"Oui\n2,Non\n', r"a\.csv:2: broken quotes"),
        ("Il pleut sur le port.\nIl neige sur la ville.\n", "Add a header row"),
        ("1;Claire Morel dirige Aquitel\n2;Paul Renard dirige Dravix\n", "Add a header row"),
    ],
)
def test_a_broken_table_is_not_misread(load, table, message):
    with pytest.raises(InputError, match=message):
        load("a.csv", table)


def test_other_keys_of_a_record_become_metadata(load):
    record = {"id": 7, "title": "Un titre de presse", "body": SENTENCE, "fecha": "2 de marzo de 2026"}
    [document] = load("a.jsonl", json.dumps(record))
    assert (document.id, document.text) == ("7", SENTENCE)
    assert document.meta == {"title": "Un titre de presse", "fecha": "2026-03-02", "date": "2026-03-02"}


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        ("lundi 1er février 2026", "2026-02-01"),
        ("3 août 2026", "2026-08-03"),
        ("March 2nd, 2026", "2026-03-02"),
        ("2026/03/02", "2026-03-02"),
        ("02.03.2026", "2026-03-02"),
        ("03/25/2026", "2026-03-25"),
        ("2026-03-02 09:30:00", "2026-03-02T09:30:00"),
        ("Mon, 02 Mar 2026 09:30:00 +0100", "2026-03-02T09:30:00+01:00"),
        ("46083", "2026-03-02"),
        ("lundi 2 mars 2026 à 10h30", "2026-03-02T10:30:00"),
        ("25/03/26", "2026-03-25"),
        ("31.12.99 23:59", "1999-12-31T23:59:00"),
        ("25-mars-26", "2026-03-25"),
        ("02/03/26", None),
        ("26-03-25", None),
        ("25 mars 14:30", None),
        ("10 mars 12.30", None),
        ("02/03/2026", None),
        ("mars 2026", None),
        ("2026", None),
        ("31/02/2026", None),
        ("2026-03-02 09:30 +9999", None),
    ],
)
def test_dates(written, iso):
    assert iso_date(written) == iso


def test_an_earlier_date_settles_the_order_of_day_and_month(load):
    lines = [json.dumps({"text": "x", "date": date}) for date in ["01/02/2026", "25/03/2026", "01/02/2026"]]
    assert [d.meta["date"] for d in load("a.jsonl", "\n".join(lines))] == ["01/02/2026", "2026-03-25", "2026-02-01"]


@pytest.mark.parametrize(
    "key",
    [
        "pub_date",
        "post_date",
        "Publié le",
        "webPublicationDate",
        "first_publication_date",
        "first_published_at",
        "date_publication_web",
    ],
)
def test_the_usual_names_for_a_date_of_publication(load, key):
    (document,) = load(
        "a.csv",
        f"text,created_at,publication_year,date_fin_publication,{key}\nx,2025-01-01,2026,1970-01-01,2 mars 2026",
    )
    assert document.meta["date"] == "2026-03-02"


@pytest.mark.parametrize("column", ["Texte intégral", "Papier"])
def test_a_summary_is_not_taken_for_a_much_longer_text(load, column):
    assert load("a.csv", f"Titre;Résumé;{column}\nUn;Un nouveau poste ici;{PARAGRAPH}")[0].text == PARAGRAPH


def test_a_summary_is_the_text_beside_a_long_list_of_authors(load):
    assert load("a.csv", f"abstract;authors\nIt works well.;{'Ana Gil, ' * 9}")[0].text == "It works well."


def test_a_short_post_is_not_taken_for_a_wrapper_of_its_comments(load):
    posts = [{"message": text, "comments": [{"message": "Et un commentaire ici"}]} for text in (PARAGRAPH, "Bravo")]
    assert [d.text for d in load("a.jsonl", "\n".join(map(json.dumps, posts)))] == [PARAGRAPH, "Bravo"]


def test_markdown_loses_no_word_and_glues_none(load):
    line = "Paul Morel[1] <Orvanel SA> <td>Ana</td><td>Gil</td> ![a ![b ![c ![d ![e f"
    assert load("a.md", f"{line}\n\n[1]: https://example.org")[0].text.startswith(f"{line}\n")


def test_markdown_loses_no_more_than_its_comments(load):
    text = "Tapez `<!--` ici.\n\nLyon --> Paris, dit\n<!-- vérifier -->\nClaire."
    assert load("a.md", text)[0].text == "Tapez <!-- ici.\n\nLyon --> Paris, dit\nClaire."


def test_a_short_article_is_not_lost_to_the_teasers_beside_it(load):
    teasers = f"<article><h3>À lire</h3><p>{SENTENCE * 4}</p></article>" * 2
    paragraphs = [PARAGRAPH.replace("six", number) for number in ("deux", "trois", "cinq")]
    body = "<div class=article-content><p>{}</p><p>{}</p><p>{}</p></div>".format(*paragraphs)
    (document,) = load("a.html", f"<main><h1>Nomination</h1>{body}<section>{teasers}</section></main>")
    assert document.text.split("\n\n") == ["Nomination", *paragraphs]


def test_a_pages_blocks_and_preformatted_lines_stay_apart(load):
    blocks = ["Paul Morel deja Orvanel", "elDiario.es contrata a Ana Gil", "b) Luis Roca dirige Sodexi"]
    body = "<h2>{}</h2><p>{}<br>{}</p><pre>De: <a>Ana Gil</a>\nPara: Luis Roca</pre>".format(*blocks)
    (document,) = load("a.html", f"<article><p>{PARAGRAPH}</p>{body}</article>")
    assert document.text.split("\n\n") == [PARAGRAPH, *blocks, "De: Ana Gil", "Para: Luis Roca"]


@pytest.mark.parametrize("angle", [0, 90])
def test_a_narrow_or_turned_pdf_keeps_its_sentence_and_its_digits(load, angle):
    lines = ["Le groupe M6 emploie désormais", "Marie Durand, venue du G20 Sodexi", "France."]
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica", size=11)
    with pdf.rotation(angle, 100, 150):
        for number, line in enumerate(lines):
            pdf.text(100, 150 + 5 * number, line)
    text = load("a.pdf", pdf.output())[0].text
    assert text.split() == " ".join(lines).split() and (angle or "\n" not in text)


def test_a_web_services_answer_gives_its_articles(load):
    posts = [{"id": n, "title": {"rendered": "Titre"}, "content": {"rendered": SENTENCE}} for n in (1, 2)]
    for answer in posts, [{"id": "r1", "articles": page} for page in ([], posts[:1], [], posts[1:])]:
        found = [(d.id, d.text, d.meta) for d in load("a.json", json.dumps(answer))]
        assert found == [(id, SENTENCE, {"title": "Titre"}) for id in "12"]
    assert [d.text for d in load("a.json", json.dumps({"body": "Oui.", "replies": posts}))] == ["Oui."]


def test_a_page_reads_as_it_shows(load):
    body = (
        "<p>Claire Morel<sup><a href=#n>1</a></sup> dirige\n   Aquitel depuis le 1<sup>er</sup> mai."
        "<br>Paul vit à<br>Vigo.</p>"
        "<figure><img src=a.png><figcaption>Inés Roca, maire de Lima.</figcaption></figure>"
    )
    (document,) = load("a.html", f"<article><p>{PARAGRAPH}</p>{body}<aside><p>{SENTENCE}</p></aside></article>")
    lines = ["Claire Morel¹ dirige Aquitel depuis le 1er mai.", "Paul vit à Vigo.", "Inés Roca, maire de Lima."]
    assert document.text.split("\n\n") == [PARAGRAPH, *lines, SENTENCE]


@pytest.mark.parametrize(
    "name", ["class='article-body'", "class='has-comments entry-content' style='margin:0'", "itemprop=articleBody"]
)
@pytest.mark.parametrize(
    "lead", ["<p class=chapo>{}</p>", "<header><p>{}</p></header>", "<figure><figcaption>{}</figcaption></figure>"]
)
def test_a_page_keeps_what_stands_before_its_body(load, name, lead):
    paragraphs = [PARAGRAPH.replace("six", str(number)) for number in range(8)]
    halves = ("".join(f"<p>{paragraph}</p>" for paragraph in half) for half in (paragraphs[:4], paragraphs[4:]))
    body = f"</div><div class=ad>Pub</div><div {name}>".join(halves)
    comments = f"<div class=comments><p>{PARAGRAPH}</p></div>"
    page = f"<article><h1>Nomination</h1>{lead.format(SENTENCE)}<div {name}>{body}</div>{comments}</article>"
    assert load("a.html", page)[0].text.split("\n\n") == ["Nomination", SENTENCE, *paragraphs]


@pytest.mark.parametrize(
    "line", ["<a href=x>Claire Morel</a> <br>dirige Aquitel.", "Claire Morel<br><b>dirige</b> Aquitel."]
)
def test_a_sentence_runs_over_a_line_break_beside_a_link(load, line):
    assert load("a.html", f"<article><p>{PARAGRAPH}</p><p>{line}</p>")[0].text.endswith(
        "\nClaire Morel dirige Aquitel."
    )


def test_docx_shows_its_symbols_and_not_its_hidden_text(load):
    word, file = docx.Document(), io.BytesIO()
    paragraph = word.add_paragraph("50 ")
    for font, code in ("Symbol", "F06D"), ("Wingdings", "F0FE"):
        paragraph._p.append(parse_xml(f'<w:r {nsdecls("w")}><w:sym w:font="{font}" w:char="{code}"/></w:r>'))
    paragraph.add_run(" de TNF-").font.hidden = False
    paragraph.add_run("a \uf0b3 2 µ≥").font.name = "Symbol"
    paragraph.add_run(" (source : Jean Secret)").font.hidden = True
    word.styles["Quote"].font.hidden = word.styles["Strong"].font.hidden = True
    paragraph.add_run(" (à vérifier)", "Strong")
    word.add_paragraph("Note interne", "Quote")
    word.save(file)
    assert load("a.docx", file.getvalue())[0].text == "50 μ• de TNF-α ≥ 2 µ≥"


def test_a_short_pdf_list_is_not_joined_for_the_paragraph_after_it(load):
    items = [f"{name}, porte-parole de Quenzia" for name in ("Jean Martin", "Anne Dubois", "Paul Renard", "Inès Roca")]
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica", size=11)
    pdf.write(5, "\n".join([PARAGRAPH, "", *items, "", "La séance est levée."]))
    assert load("a.pdf", pdf.output())[0].text.split("\n\n") == [PARAGRAPH, *items, "La séance est levée."]


def test_docx_keeps_a_row_together_and_a_footnote_out_of_a_name(load):
    word, file = docx.Document(), io.BytesIO()
    name, role = word.add_table(1, 2).rows[0].cells
    name.text, role.text = "Luc Perrin", "président de Vantor"
    role.paragraphs[0].add_run("12").font.superscript = True
    word.save(file)
    assert load("a.docx", file.getvalue())[0].text == "Luc Perrin | président de Vantor¹²"


@pytest.mark.parametrize("prose", [[], [PARAGRAPH]], ids=len)
def test_pdf_keeps_list_items_apart_and_superscripts_in_their_line(load, prose):
    items = [f"{name}, porte-parole de Quenzia" for name in ("Jean Martin", "Anne Dubois", "Paul Renard", "Inès Roca")]
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica", size=11)
    for paragraph in prose:
        pdf.write(5, f"{paragraph}\n\n")
    pdf.write(5, "\n".join([*items, ""]))
    for number, part in enumerate(["Luc Perrin", "12", " (58 ans) part le 1", "er", " mai du bloc B2."]):
        pdf.char_vpos = "SUP" if number % 2 else "LINE"
        pdf.write(5, part)
    last = "Luc Perrin¹² (58 ans) part le 1er mai du bloc B2."
    assert load("a.pdf", pdf.output())[0].text.split("\n\n") == [*prose, *items, last]


def test_a_date_left_as_written_is_named(load, caplog):
    assert [d.meta["date"] for d in load("a.csv", "text,date\nx,07/04/26\ny,25/03/26\nz,hier")][0] == "2026-04-07"
    assert "1, such as 'hier' in " in caplog.text


def test_markdown_keeps_its_shape_and_its_front_matter_is_metadata(load):
    text = '---\ntitle: "*Nomination*"\ndate: 2 mars 2026\n---\n# Une\r\n\r\n- Claire arrive.\r\n* 2 * 3 < a_b_c\n'
    [document] = load("a.md", text)
    assert document.text.split() == text.split()
    assert document.meta == {"title": "*Nomination*", "date": "2026-03-02"}


@pytest.mark.parametrize(
    "line",
    [
        "**Claire Morel** dirige _Aquitel_.",
        "[Claire Morel](https://example.org/a_(b)) dirige [**Aquitel**](/quienes-somos 'Site').",
        "<!-- Paul dirige Dravix ?\n\nÀ vérifier. -->Claire Morel dirige Aquitel.",
        "Claire Morel<!-- vérifié\n\nhier --> dirige Aquitel.",
        "[[Claire Morel]] dirige [[Aquitel SA|Aquitel]].",
        "> Claire ***Morel***[^1] dirige `Aquitel`\\.",
        "[Claire Morel][c] dirige&#32;Aquitel.\n\n[c]: https://example.org",
    ],
)
def test_markdown_has_no_markup_between_its_words(load, line):
    assert load("a.md", line)[0].text.partition("\n")[0] == "Claire Morel dirige Aquitel."


@pytest.mark.parametrize("paragraphs", [[SENTENCE], [PARAGRAPH, SENTENCE, PARAGRAPH.replace("mars", "juin")]])
@pytest.mark.parametrize("container", ["article", "div"])
def test_a_page_gives_its_article_without_menus(load, paragraphs, container):
    body = "".join(f"<p>{paragraph.replace('Brelanor', '<a href=/b>Brelanor</a>')}</p>" for paragraph in paragraphs)
    page = f"""<!DOCTYPE html><html><head><title>Nomination</title><script>var menu = 1;</script>
        <meta property="article:published_time" content="2026-03-02T08:00:00"></head><body>
        <nav><a href="/">Accueil</a></nav><div class="menu"><a href="/s">Sports</a> <a href="/m">Météo</a></div>
        <{container}><h1>Nomination</h1>{body}</{container}><footer>© 2019 L'Écho</footer></body></html>"""
    [document] = load("a.html", page)
    assert document.text == "\n\n".join(["Nomination", *paragraphs])
    assert document.meta == {"title": "Nomination", "date": "2026-03-02"}


def test_docx_has_its_tables_and_tracked_insertions(load):
    word, file = docx.Document(), io.BytesIO()
    word.add_heading("Nomination")
    paragraph = word.add_paragraph("Claire dirige ")
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>Dravix</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>Aquitel.</w:t></w:r></w:ins>"))
    word.add_table(1, 1).cell(0, 0).text = SENTENCE
    word.save(file)
    assert load("a.docx", file.getvalue())[0].text == f"Nomination\n\nClaire dirige Aquitel.\n\n{SENTENCE}"


class Report(FPDF):
    def header(self):
        self.set_font("helvetica", size=11)
        self.text(10, 8, "Rapport annuel")
        self.set_y(25)

    def footer(self):
        self.text(60, self.h - 5, f"Page {self.page_no()}")


def test_pdf_paragraphs_are_rejoined_across_lines_and_pages(load):
    pdf = Report(format=(130, 75))
    pdf.add_page()
    pdf.set_font("helvetica", size=18)
    pdf.multi_cell(0, 9, "Une nomination très attendue chez Claire Morel", align="L", new_x="LMARGIN")
    pdf.set_font("helvetica", size=11)
    for _ in range(4):
        pdf.multi_cell(0, 5, PARAGRAPH, new_x="LMARGIN")
        pdf.ln(4)
    [document] = load("a.pdf", pdf.output())
    assert document.text.startswith("Rapport annuel\n\nUne nomination très attendue chez Claire Morel\n\nDepuis")
    assert document.text.count(PARAGRAPH) == 4
    assert len(document.meta["pages"]) == pdf.pages_count > 2
    assert all(document.text[start - 1].isspace() for start in document.meta["pages"][1:])


def test_pdf_hyphens_at_line_ends(load):
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica", size=11)
    pdf.multi_cell(0, 5, "Claire Morel, la direc-\ntrice du site de Saint-\nBrelan, succède à son ex-\nassocié.")
    [document] = load("a.pdf", pdf.output())
    assert document.text == "Claire Morel, la directrice du site de Saint-Brelan, succède à son ex-associé."


def test_a_scanned_pdf_is_named(load):
    pdf = FPDF()
    pdf.add_page()
    pdf.image(Image.new("L", (20, 20)))
    with pytest.raises(InputError, match=r"scan\.pdf: .*scanned\. Run OCR"):
        load("scan.pdf", pdf.output())


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.xmi", "a.zip", "a.tar.gz", "a.txt.gz", "a.txt", "a.doc"])
def test_a_damaged_file_gets_one_message(load, name):
    with pytest.raises(InputError, match=name):
        load(name, b"\x1f\x8b\x08broken" if name.endswith(".gz") else b"\x01\0\0broken")


def test_a_scan_is_named_despite_its_stamp(load):
    pdf = FPDF()
    pdf.add_page()
    pdf.image(Image.new("L", (21, 29)), 0, 0, pdf.w, pdf.h)
    pdf.set_font("helvetica")
    pdf.text(10, 280, "Scanned with PhotoScan")
    with pytest.raises(InputError, match="Run OCR"):
        load("scan.pdf", pdf.output())


def test_no_sentence_runs_across_a_scanned_page(load, caplog):
    pdf = FPDF()
    pdf.set_font("helvetica")
    for text in ("Claire Morel dirige la", None, "société Dravix depuis mars."):
        pdf.add_page()
        pdf.text(10, 100, text) if text else pdf.image(Image.new("L", (21, 29)), 0, 0, pdf.w, pdf.h)
    [document] = load("a.pdf", pdf.output())
    assert document.text == "Claire Morel dirige la\n\nsociété Dravix depuis mars."
    assert document.meta == {"pages": [0, 24, 24], "unread_pages": [2]}
    assert "a.pdf: pages with pictures" in caplog.text


def test_a_pdf_whose_fonts_name_no_letters_is_named(load):
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica")
    pdf.text(10, 10, "\x03\x04\x05 \x06\x07\x10\x11\x12")
    with pytest.raises(InputError, match="which letters they draw. Run OCR"):
        load("a.pdf", pdf.output())


def test_a_stray_byte_garbles_nothing_else(load):
    assert load("a.txt", SENTENCE.encode() + b" \xab")[0].text == f"{SENTENCE} «"


def test_windows_text_that_looks_like_utf8_in_one_line(load):
    text = "Il a dit «\xa0nous avons\ngagné\xa0»."
    assert [d.text for d in load("a.txt", text.encode("cp1252"), format="lines")] == text.split("\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("société".encode("cp850"), "MS-DOS or Macintosh"),
        ("société".encode("mac-roman"), "MS-DOS or Macintosh"),
        ("Le café est fermé.".encode("cp850"), "MS-DOS or Macintosh"),
        ("Una infección leve.".encode("mac-roman"), "MS-DOS or Macintosh"),
        ("société".encode("utf-16")[:-1], "cut or damaged"),
        (rb"{\rtf1\ansi Il pleut.}", r"does not read \.rtf"),
    ],
)
def test_text_that_would_be_garbled_is_named(load, content, message):
    with pytest.raises(InputError, match=message):
        load("a.txt", content)


def test_the_first_record_alone_does_not_choose_the_text(load):
    records = [{"title": "Un titre de presse", "body": body} for body in ("", PARAGRAPH)]
    assert [document.text for document in load("a.jsonl", "\n".join(map(json.dumps, records)))] == ["", PARAGRAPH]


@pytest.mark.parametrize(
    "obstacle",
    ["<font size=2>" * 300, "</body></html>", f"<img src='data:image/png;base64,{'A' * 11_000_000}'>"],
    ids=len,
)
def test_a_page_is_read_to_its_end(load, obstacle):
    [document] = load("a.html", f"<html><body><p>{PARAGRAPH}</p>{obstacle}<p>{SENTENCE}</p></body></html>")
    assert document.text == f"{PARAGRAPH}\n\n{SENTENCE}"


def test_long_broken_metadata_still_gives_its_title_and_date(load):
    body = '"author": "' * 100_000  # searched whole, it takes minutes
    metadata = f'{{"headline": "Nomination", "articleBody": "{body}", "datePublished": "2026-03-02"}}'
    [document] = load("a.html", f'<html><script type="application/ld+json">{metadata}</script><p>{PARAGRAPH}</p>')
    assert (document.text, document.meta) == (PARAGRAPH, {"title": "Nomination", "date": "2026-03-02"})


def test_a_page_in_the_encoding_that_it_declares(load):
    page = '<?xml version="1.0"?><html><head><meta charset="ISO-8859-15"></head><p>Une œuvre à 3 €.</p></html>'
    assert load("a.html", page.encode("iso-8859-15"))[0].text == "Une œuvre à 3 €."


def test_what_a_browser_saves_beside_a_page_is_no_document(load, tmp_path):
    (tmp_path / "Nomination_fichiers").mkdir()
    load("Nomination_fichiers/publicité.html", f"<p>{PARAGRAPH}</p>")
    load("Nomination.html", f"<p>{SENTENCE}</p>")
    assert [document.text for document in read(tmp_path)] == [SENTENCE]


def test_docx_in_strict_open_xml(load):
    word, usual, strict = docx.Document(), io.BytesIO(), io.BytesIO()
    word.add_paragraph(SENTENCE)
    word.core_properties.title = "Nomination"
    word.save(usual)
    with zipfile.ZipFile(usual) as parts, zipfile.ZipFile(strict, "w") as archive:
        for name in parts.namelist():
            archive.writestr(
                name, re.sub(rb"schemas.openxmlformats.org/(\w+)/2006", rb"purl.oclc.org/ooxml/\1", parts.read(name))
            )
    [document] = load("Mon rapport.DOCX", strict.getvalue())
    assert (document.text, document.meta) == (SENTENCE, {"title": "Nomination"})
