import re

from helpers import run


def test_the_demo_prints_facts_in_three_languages_and_writes_their_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("demo")
    assert result.returncode == 0, result.stderr
    rows = {tuple(re.split(r"  +", line)[:3]) for line in result.stdout.splitlines()}
    assert {
        ("Dragomer", "filiale_de", "Marisolda"),
        ("Northgale Capital", "a_son_siège_à", "Londres"),
        ("Desmond Achterberg", "né_à", "Aberdeen"),
        ("Tristan Delavigne", "dirige (former)", "Dragomer"),
    } <= rows
    assert ("Tristan Delavigne", "dirige", "Dragomer") not in rows
    assert "Maud Lesquivit" in (tmp_path / "relatum-demo" / "graph.html").read_text(encoding="utf-8")
