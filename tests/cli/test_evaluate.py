import json

import pytest
from helpers import marked, run

import relatum

TEXT = "[Ana|PER] dirige [Solmar|ORG]."


@pytest.fixture
def files(tmp_path):
    systems = {
        "gold": [marked(TEXT, [(0, "[bold]runs", 1)]), relatum.Document("Llueve.")],
        "other": [marked(TEXT), marked("Llueve.")],
        "raw": [relatum.Document("Ana dirige Solmar.")],
        "unrelated": [marked("[Vigo|LOC]")],
    }
    for name, documents in systems.items():
        relatum.convert(documents, tmp_path / f"{name}.jsonl")
    return {name: tmp_path / f"{name}.jsonl" for name in systems}


def test_the_table_has_each_type_the_interval_and_the_comparison(files):
    result = run("evaluate", files["gold"], files["gold"], "--against", files["other"])
    assert "1 scored, 1 skipped" in result.stderr
    assert "[bold]runs" in result.stdout
    assert "Micro F1 1.0000, 95% interval 1.0000 to 1.0000" in result.stdout
    assert "Against the other's 0.0000: +1.0000" in result.stdout


def test_a_submission_folder_borrows_the_gold_text(tmp_path):
    relatum.convert(
        [marked(TEXT, [(0, "runs", 1)]), relatum.Document("Llueve.")], tmp_path / "gold", to_format="ehealth-kd"
    )
    (tmp_path / "run").mkdir()
    (tmp_path / "run/output_a_corpus.txt").write_text("1\t0 3\tPER\tAna\n2\t11 14\tORG\tSol\n")
    (tmp_path / "run/output_b_corpus.txt").write_text("runs\t1\t2\n")
    report = json.loads(run("evaluate", tmp_path / "gold", tmp_path / "run", "--metric", "ehealth-kd", "--json").stdout)
    assert [report[part]["f1"] for part in ("entities", "relations", "overall")] == pytest.approx([0.75, 1, 2.5 / 3])
    assert (report["skipped"], report["relations"]["precision"], report["entities"]["recall"]) == (1, 1, 0.75)


@pytest.mark.parametrize(
    ("gold", "predicted", "metric", "message"),
    [
        ("raw", "gold", "strict", "raw.jsonl has no labelled document"),
        ("gold", "raw", "strict", "raw.jsonl has text but no predictions"),
        ("gold", "unrelated", "strict", "unrelated.jsonl: No prediction has the text of gold document 1"),
        ("gold", "gold", "loose", "no metric 'loose'"),
    ],
)
def test_mistakes_are_named(files, gold, predicted, metric, message):
    with pytest.raises(relatum.RelatumError, match=message):
        relatum.evaluate(files[gold], files[predicted], metric)


def test_gold_without_entity_types_accepts_any(tmp_path):
    (tmp_path / "gold.csv").write_text("sentence,head,tail,relation\nAna dirige Solmar.,Ana,Solmar,runs\n")
    assert relatum.evaluate(tmp_path / "gold.csv", [marked(TEXT, [(0, "runs", 1)])]).relations.f1 == 1
