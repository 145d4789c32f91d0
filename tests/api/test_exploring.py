"""The graph that the page keeps between answers."""

import json
import random
from dataclasses import replace

from desk import SCHEMA, new_project, pair_reply
from helpers import marked

import relatum
from relatum.api.exploring import ExplorerData
from relatum.graphs.page import page_data
from relatum.project.records import to_labels
from relatum.schema import RelationType

TIE = "[Claire Morel|PER] dirige [Aquitel|ORG] depuis de longues années, selon [Renard|PER]."
# The first two are one article, and the third gives the tie the other way round.
FOUND = [
    marked(f"{TIE} Il pleut.", [(0, "knows", 1)], id="original"),
    marked(f"{TIE} Il neige.", [(0, "knows", 1)], id="reprint"),
    marked("[Aquitel|ORG] salue [Claire Morel|PER].", [(0, "knows", 1)], id="reversed"),
    marked("[Claire Morel|PER] quitte [Aquitel|ORG].", id="never read"),
]


def test_after_any_answers_and_undos_it_equals_a_graph_built_afresh(tmp_path):
    rng, tokens, seen = random.Random(0), [], set()
    schema = replace(SCHEMA, relations=(*SCHEMA.relations, RelationType("knows", symmetric=True)))
    with new_project(tmp_path / "desk", [replace(d, entities=None, relations=None) for d in FOUND], schema) as project:
        scored = [replace(d, relations=[replace(r, score=0.9) for r in d.relations]) for d in FOUND[:3]]
        project.cache.store_predictions([(n, to_labels(d, project.types())) for n, d in enumerate(scored, 1)])
        kept = ExplorerData(project)
        for _ in range(40):
            if tokens and rng.random() < 0.5:
                project.log.undo(tokens.pop(rng.randrange(len(tokens))), "ana")
            else:
                text, label = rng.choice(FOUND).text, rng.choice(["knows", "dirige", None])
                reply = pair_reply(project, text, ("Claire Morel", "PER"), ("Aquitel", "ORG"), label)
                project.log.append(reply, "ana")
                tokens.append(reply.token)
            assert json.loads(kept.json()) == json.loads(json.dumps(page_data(relatum.graph(project.path))))
            seen.add(kept.json())
    assert len(seen) > 10


def test_it_follows_the_corrections_beside_the_project(tmp_path):
    with new_project(tmp_path / "desk", FOUND[2:3]) as project:
        kept = ExplorerData(project)
        assert b"Aquitel Group" not in kept.json()
        (tmp_path / "desk.corrections.toml").write_text('[[merge]]\nnames = ["Aquitel Group", "Aquitel"]')
        assert b"Aquitel Group" in kept.json()
