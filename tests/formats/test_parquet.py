import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import relatum
from relatum import Document, Entity, Relation, RelatumError
from relatum.document import JudgedPair

TEXTS = st.text(st.characters(codec="utf-8"), min_size=4, max_size=20)
SCORES = st.none() | st.floats(0, 1)
ENTITIES = st.builds(Entity, st.just("PER"), st.sampled_from([((0, 1),), ((0, 1), (2, 4))]), SCORES)
RELATIONS = st.builds(
    Relation, st.just("dirige"), st.just(0), st.just(1), SCORES, st.sampled_from(["asserted", "former"]), st.booleans()
)
META = st.dictionaries(st.sampled_from(["page", "tags"]), st.integers() | st.lists(TEXTS))
RAW = st.builds(Document, TEXTS, st.none() | TEXTS, META, st.sampled_from([None, []]))
LABELLED = st.builds(
    Document,
    TEXTS,
    entities=st.lists(ENTITIES, min_size=2, max_size=2),
    relations=st.none() | st.lists(RELATIONS, max_size=2),
    judged=st.sampled_from([None, [], [JudgedPair(0, 1, ("dirige",))]]),
)


@settings(max_examples=40)
@given(st.lists(RAW | LABELLED, max_size=4))
def test_parquet_keeps_everything(tmp_path, documents):
    assert relatum.convert(documents, tmp_path / "facts.parquet") == []
    assert list(relatum.read(tmp_path / "facts.parquet")) == documents


def test_anyones_table_is_read_like_json_records(tmp_path):
    columns = {
        "id": [7],
        "Texte": ["Il pleut sur le port."],
        "date": [datetime.date(2026, 3, 2)],
        "rank": [float("nan")],
    }
    pq.write_table(pa.table(columns), tmp_path / "articles.parquet")
    expected = Document("Il pleut sur le port.", "7", {"date": "2026-03-02", "rank": None})
    assert list(relatum.read(tmp_path / "articles.parquet")) == [expected]


def test_a_cut_file_and_a_bad_row_are_named(tmp_path):
    path = tmp_path / "articles.parquet"
    pq.write_table(pa.table({"text": ["Il pleut.", None]}), path)
    with pytest.raises(RelatumError, match=r"articles\.parquet \(row 2\)"):
        list(relatum.read(path))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(RelatumError, match="not a whole Parquet file"):
        list(relatum.read(path))
