from helpers import marked

from relatum.schema import Schema, infer_schema, respell


def test_argument_types_and_symmetry_are_read_off_the_labels():
    schema = infer_schema(
        [marked("[Ana|PER] y [Luis|PER] de [Solmar|ORG].", [(0, "married", 1), (1, "married", 0), (0, "runs", 2)])]
    )
    married, runs = schema.relations
    assert married.symmetric and not runs.symmetric
    assert runs.allows("PER", "ORG") and not runs.allows("ORG", "PER")
    assert Schema.from_json(schema.to_json()) == schema


def test_labels_typed_in_another_case_are_one_type():
    documents = [
        marked("[Ana|PER] y [Luis|PER] de [Solmar|ORG].", [(0, "créé", 2), (1, "créé", 2)]),
        marked("[Eva|per] de [Dravix|Org ].", [(0, "CRE\u0301E\u0301", 1)]),
    ]
    schema = infer_schema(documents)
    assert (schema.entity_names, schema.relation_names) == (["ORG", "PER"], ["créé"])
    assert respell(documents, schema)[1] == marked("[Eva|PER] de [Dravix|ORG].", [(0, "créé", 1)])


def test_labels_that_differ_by_accents_or_underscores_are_one_type():
    documents = [marked("[Ana|PER] [Vigo|LOC]", [(0, label, 1)]) for label in ["né_à", "Ne a", "né_à", "né à-"]]
    schema = infer_schema(documents)
    assert [d.relations[0].label for d in respell(documents, schema)] == ["né_à", "né_à", "né_à", "né à-"]
