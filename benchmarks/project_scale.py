"""A project of 100,000 articles: adding them, the first question, memory, and finding a rare relation.

    python benchmarks/project_scale.py CORPORA WORK_FOLDER

The articles are WiNER-fr's sentences, drawn at random, 15 to an article. One sentence in 2,000 is replaced by an
invented one that states a gift, between names taken from the corpus. The starter lacks that relation.
The project is kept in WORK_FOLDER for later runs.
"""

import argparse
import json
import random
import re
import resource
import secrets
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

from measuring import print_table

import relatum
from relatum.project import Project
from relatum.project.records import Reply
from relatum.project.schema_file import bundled_schema
from relatum.project.workbench import Workbench
from relatum.schema import RelationType
from relatum.text.sentences import split_sentences

SENTENCES_AN_ARTICLE, RARITY = 15, 2000
RARE = RelationType(
    "donne_à",
    "Une personne fait un don d'argent ou un legs à une organisation.",
    ("PER",),
    ("ORG",),
    examples=("Claire Morel a versé un don de mille euros à Aquitel.",),
)
# The second half shares no content word with the description or the example.
WORDINGS = [
    "{p} a fait un don important à {o}, selon un communiqué publié mardi.",
    "L'an dernier, {p} a versé deux millions d'euros à {o} sans aucune contrepartie.",
    "Grâce au don de {p}, {o} pourra rénover ses locaux avant l'hiver.",
    "{o} a reçu un legs de {p}, a-t-on appris jeudi de source proche du dossier.",
    "Interrogé hier, {p} reconnaît avoir donné de l'argent à {o} pendant la campagne.",
    "{p} a offert une partie de sa fortune à {o}.",
    "{p}, généreux mécène de {o}, a signé un nouveau chèque vendredi.",
    "{o} doit sa survie aux largesses de {p}, son principal bienfaiteur.",
    "Par testament, {p} laisse toute sa collection à {o}.",
    "{p} finance {o} de sa poche depuis des années, révèle une enquête.",
]
PLANTED = [re.compile(re.escape(w).replace(r"\{p\}", "(?P<p>.+)").replace(r"\{o\}", "(?P<o>.+)")) for w in WORDINGS]


def articles(corpora, count):
    rng, documents = random.Random(0), list(relatum.read(corpora / "winer_fr" / "winer_fr.tar.gz"))
    real = [d.text[start:end] for d in documents for start, end in split_sentences(d.text)]
    entities = [entity for document in documents for entity in document.entities or [] if entity.text.istitle()]
    people = sorted({e.text for e in entities if e.label == "Person" and re.fullmatch(r"\w\w+ \w\w+", e.text)})
    bodies = sorted({e.text for e in entities if e.label in ("Organization", "Company") and e.text.isalpha()})

    def sentence():
        if rng.randrange(RARITY):
            return rng.choice(real)
        return rng.choice(WORDINGS).format(p=rng.choice(people), o=rng.choice(bodies))

    for number in range(count):
        yield relatum.Document("\n\n".join(sentence() for _ in range(SENTENCES_AN_ARTICLE)), str(number))


def reply_to(card, rare):
    """Right about the rare relation. About the others it cannot know, and accepts what the model finds likely."""
    if not card.asked.pair:
        return Reply(token=secrets.token_hex(), asked=card.asked, skipped=True)
    planted = next(filter(None, (pattern.fullmatch(card.text) for pattern in PLANTED)), None)

    def is_right(link):
        if not planted:
            return link.type != rare and (link.score or 0) > 0.5
        starts = [end.spans[0][0] - card.asked.sentence[0] for end in (link.head, link.tail)]
        return link.type == rare and starts[0] in range(*planted.span("p")) and starts[1] in range(*planted.span("o"))

    return Reply(token=secrets.token_hex(), asked=card.asked, relations=list(filter(is_right, card.relations))[:1])


def no_training(job, folder):
    raise RuntimeError("The benchmark measures the question loop alone.")


def measure(folder, questions, alone, started):
    """Runs in a new process. Its answers are undone at the end, and no features are cached at the start."""
    for file in folder.glob("cache.sqlite*"):
        file.unlink()
    with Project.open(folder) as project:
        newsroom = bundled_schema("newsroom")
        schema = replace(newsroom, relations=(RARE,) if alone else (*newsroom.relations, RARE))
        rare = project.set_schema(replace(project.types().stored, schema=schema)).id("relations", RARE.name)
        replies, first = [], None
        with Workbench(project, no_training) as bench:
            for _ in range(questions):
                (card,), _ = bench.ask("benchmark", wait=600)
                first = first or time.time() - started
                replies.append(reply_to(card, rare))
                bench.answer(replies[-1], "benchmark")
                bench.learnt()
                time.sleep(0.3)  # far faster than a person, so that the pool has little time to fill
            pool = len(bench.learning.loop)
        for reply in replies:
            project.log.undo(reply.token, "benchmark")
    found = [number for number, reply in enumerate(replies, 1) if any(link.type == rare for link in reply.relations)]
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    tenth = found[9] if len(found) > 9 else "never"
    print(json.dumps([len(schema.relations), f"{first:.1f} s", f"{memory:,.0f} MB", f"{pool:,}", len(found), tenth]))


def measured_apart(alone):
    return json.loads(subprocess.check_output([sys.executable, *sys.argv, "--measure", alone, str(time.time())]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--articles", type=int, default=100_000)
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--start-from", help="a model other than the starter")
    parser.add_argument("--measure", nargs=2, type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        return measure(options.work, options.questions, *options.measure)
    if not options.work.exists():
        relatum.init(options.work, "newsroom", start_from=options.start_from)
        started = time.perf_counter()
        relatum.add(options.work, articles(options.corpora, options.articles))
        seconds, size = time.perf_counter() - started, (options.work / "project.sqlite").stat().st_size / 1e6
        print(f"Added {options.articles:,} articles in {seconds:.0f} s, making {size:,.0f} MB.\n")
    header = ["Relations", "First question", "Peak memory", "Pool", "Rare examples", "Tenth at question"]
    return print_table(header, map(measured_apart, ["0", "1"] * options.runs))


if __name__ == "__main__":
    main()
