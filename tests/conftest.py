"""A real encoder cut small, and a model trained on it, made once for the whole run."""

import json
import random

import pytest
from helpers import marked
from huggingface_hub.constants import HF_HOME
from hypothesis import HealthCheck, settings

import relatum
from relatum.models.base import DEFAULT_ENCODER

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

PEOPLE = ["Claire Morel", "Maëlle Torvic", "Orla Fenwyck", "Iria Valdomar", "Noa Belcastre", "Paul Renard", "Inés Roca"]
FIRMS = ["Aquitel", "Brelanor", "Dravix", "Quenzia", "Solmar", "Orvanel", "Institut Kervaz"]
PLACES = ["Rennes", "Lima", "Tormaleda", "Bristol", "Vigo"]
SENTENCES = [
    ("{person} dirige {firm}.", [(0, "dirige", 1)]),
    ("{person} preside {firm}.", [(0, "dirige", 1)]),
    ("Il pleut sur le port, il pleut sur le port, {person} dirige {firm}.", [(0, "dirige", 1)]),
    ("{person} ne dirige plus {firm}.", [(0, "dirige", 1, "former")]),
    ("{person} founded {firm}.", [(0, "founded", 1)]),
    ("{firm} was founded by {person} in {place}.", [(1, "founded", 0)]),
    ("{person} vive en {place}.", [(0, "lives_in", 1)]),
    ("{person} a visité {firm} à {place}.", []),
    ("La directrice du groupe d’{firm} salue l'{firm}.", []),
    ("Il pleut sur le port.", []),
    ("Il pleut sur le port, " * 8 + "il pleut.", []),
]


@pytest.fixture(scope="session", autouse=True)
def scratch_cache(tmp_path_factory):
    """Keep what tests export out of the user's cache, but go on using the encoders already downloaded."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def small_encoder(tmp_path_factory):
    """The default encoder's first two layers, and its commonest Latin subwords."""
    import torch

    from relatum.models.encoder.pretrained import load_pretrained

    encoder, tokenizer = load_pretrained(DEFAULT_ENCODER, layers=2)
    spec = json.loads(tokenizer.to_str())
    pieces = spec["model"]["vocab"]
    latin = [n for n, (piece, _) in enumerate(pieces) if all(c < "ɐ" or c in "▁’…—" for c in piece)]
    kept = [n for n in latin if n < 40_000 or len(pieces[n][0]) == 1 or pieces[n][0] == "<mask>"]
    spec["model"]["vocab"] = [pieces[n] for n in kept]
    for token in spec["added_tokens"]:
        token["id"] = kept.index(token["id"])
    encoder.set_input_embeddings(torch.nn.Embedding.from_pretrained(encoder.get_input_embeddings().weight[kept]))
    encoder.config.vocab_size = len(kept)
    folder = tmp_path_factory.mktemp("encoder")
    encoder.save_pretrained(folder)
    (folder / "tokenizer.json").write_text(json.dumps(spec), encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def training_documents():
    rng = random.Random(0)
    documents = []
    for template, relations in SENTENCES * 8:
        names = {"person": (PEOPLE, "PER"), "firm": (FIRMS, "ORG"), "place": (PLACES, "LOC")}
        markup = template.format(**{slot: f"[{rng.choice(pool)}|{label}]" for slot, (pool, label) in names.items()})
        documents.append(marked(markup, relations))
    return documents


@pytest.fixture(scope="session")
def model_folder(small_encoder, training_documents, tmp_path_factory):
    """A joint model of PER, ORG and LOC, with `dirige`, `founded` and `lives_in`."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    relatum.train(training_documents, folder, encoder=small_encoder, epochs=16)
    return folder


@pytest.fixture(scope="session")
def model(model_folder):
    return relatum.load(model_folder)
