import spacy
from spacy.tokens import DocBin


def relations(doc):
    return [(relation.head.text, relation.label, relation.tail.text) for relation in doc._.relations]


def test_the_component_is_found_by_name_and_its_results_survive_saving(model_folder, tmp_path):
    nlp = spacy.blank("fr")
    nlp.add_pipe("relatum", config={"model": str(model_folder)})
    nlp.to_disk(tmp_path / "pipeline")
    docs = list(spacy.load(tmp_path / "pipeline").pipe(["", "Claire Morel dirige Aquitel."]))
    empty, doc = DocBin().from_bytes(DocBin(store_user_data=True, docs=docs).to_bytes()).get_docs(nlp.vocab)
    assert [(span.text, span.label_) for span in doc.ents] == [("Claire Morel", "PER"), ("Aquitel", "ORG")]
    assert (relations(empty), relations(doc)) == ([], [("Claire Morel", "dirige", "Aquitel")])
    assert doc._.relatum.entities[1].spans == ((20, 27),)


def test_it_can_keep_the_pipelines_own_entities(model_folder):
    nlp = spacy.blank("fr")
    patterns = [{"label": "PER", "pattern": "Claire Morel"}, {"label": "ORG", "pattern": "Aquitel"}]
    nlp.add_pipe("entity_ruler").add_patterns([*patterns, {"label": "END", "pattern": "."}])
    nlp.add_pipe("relatum", config={"model": str(model_folder), "keep_entities": True})
    doc = nlp("Claire Morel dirige Aquitel.")
    assert [span.label_ for span in doc.ents] == ["PER", "ORG", "END"]
    assert relations(doc) == [("Claire Morel", "dirige", "Aquitel")]
