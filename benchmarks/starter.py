"""The starter model on text that it was not trained on: entities, relations, and ties that are not plain facts.

python benchmarks/starter.py CORPORA [--model FOLDER] [--development]
"""

import argparse
import hashlib
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

from measuring import print_table

import relatum
from relatum.document import ASSERTED, Document, Entity, Relation
from relatum.models.base import Model
from relatum.scoring.strict import strict_scores

sys.path.append(str(Path(__file__).parents[1] / "starter"))

import winer  # noqa: E402
from markup import DATA, LANGUAGES, read_sentences  # noqa: E402

NAMES = ("PER", "ORG", "LOC")
CONLL04_TYPES = {"Peop": "PER", "Org": "ORG", "Loc": "LOC"}
DRAWN = 100


def names_only(document: Document) -> Document:
    kept = [replace(e, label=CONLL04_TYPES.get(e.label, e.label)) for e in winer.outermost(document.entities)]
    return Document(document.text, document.id, entities=[e for e in kept if e.label in NAMES], relations=[])


def entity_row(name: str, gold: list[Document], predicted: list[Document]) -> list[str]:
    score = strict_scores([names_only(d) for d in gold], [names_only(d) for d in predicted]).entities
    figures = [score.precision, score.recall, score.f1, *(score.types[label].f1 for label in NAMES)]
    return [name, str(score.micro.gold), *(f"{figure:.3f}" for figure in figures)]


def in_capitals(document: Document, names_alone: bool) -> Document:
    """The text in capitals: all of it, or its surnames, organisations and places, as in French official papers."""
    letters = list(document.text)
    names = [(e.start + (e.label == "PER") * (e.text.rfind(" ") + 1), e.end) for e in names_only(document).entities]
    for start, end in names if names_alone else [(0, len(letters))]:
        letters[start:end] = (letter.upper()[0] for letter in letters[start:end])
    return replace(document, text="".join(letters))


def matches(gold: Document, tie: Relation, predicted: Document) -> list[Relation]:
    """The predicted relations of the same type between the same two names, whose edges may differ."""

    def overlap(a: Entity, b: Entity) -> bool:
        return a.start < b.end and b.start < a.end

    head, tail = gold.entities[tie.head], gold.entities[tie.tail]
    return [
        r
        for r in predicted.relations
        for first, second in [(r.head, r.tail), (r.tail, r.head)][: 1 + r.symmetric]
        if r.label == tie.label
        and overlap(head, predicted.entities[first])
        and overlap(tail, predicted.entities[second])
    ]


def report_recall(model: Model, sentences: list[Document]) -> None:
    ties, found = Counter(), Counter()
    for gold, predicted in zip(sentences, model.predict(sentences), strict=True):
        for tie in gold.relations:
            ties[tie.label] += 1
            found[tie.label] += any(r.status == tie.status for r in matches(gold, tie, predicted))
    rows = [[label, str(count), str(found[label])] for label, count in ties.most_common()]
    total = ["all", str(ties.total()), f"{found.total()} ({found.total() / ties.total():.3f})"]
    print_table([f"Recall on {len(sentences)} real sentences", "Ties", "Found"], [*rows, total])


def report_precision(predicted: list[Document]) -> None:
    """The draw goes by a hash of each relation, so that it does not depend on their order."""
    lines = (DATA / "winer" / "verdicts.txt").read_text(encoding="utf-8").splitlines()
    verdicts = dict(line.split(" => ") for line in lines)
    found = {}
    for document in predicted:
        for r in document.relations:
            head, tail = document.entities[r.head], document.entities[r.tail]
            reference = f"{document.id} {head.start}-{head.end} {r.label} {tail.start}-{tail.end} {r.status}"
            context = document.text[max(min(head.start, tail.start) - 120, 0) : max(head.end, tail.end) + 80]
            found[reference] = r.label, f"{head.text} / {tail.text}: {' '.join(context.split())}"
    drawn = sorted(found, key=lambda reference: hashlib.sha256(reference.encode()).digest())[:DRAWN]
    for reference in drawn:
        if reference not in verdicts:
            print(f"Not judged: {reference} | {found[reference][1]}", file=sys.stderr)
    labels = Counter(found[reference][0] for reference in drawn)
    right = Counter(found[reference][0] for reference in drawn if verdicts.get(reference) == "right")
    rows = [[label, str(count), str(right[label])] for label, count in labels.most_common()]
    print_table([f"Of {len(found)} relations", "Drawn", "Right"], [*rows, ["all", str(len(drawn)), str(right.total())]])


def report_statuses(model: Model, folder: str) -> None:
    rows = []
    for language in LANGUAGES:
        sentences, outcomes = read_sentences(folder, language, Random(0)), Counter()
        for gold, predicted in zip(sentences, model.predict(sentences), strict=True):
            (tie,) = gold.relations
            statuses = {r.status for r in matches(gold, tie, predicted)}
            # "Ex-employee" read as a current member is a plain fact too, so the type is not looked at here.
            any_type = (
                r for kind in model.schema.relation_names for r in matches(gold, replace(tie, label=kind), predicted)
            )
            if any(r.status == ASSERTED for r in any_type):
                outcomes["plain"] += 1
            else:
                outcomes["right" if tie.status in statuses else "other"] += 1
        rows.append([language, *(str(outcomes[outcome]) for outcome in ("right", "other", "plain"))])
    print_table(["Former or denied ties", "Right type and status", "Missed, or otherwise labelled", "Plain fact"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--model", default="starter")
    parser.add_argument("--development", action="store_true", help="leave every test set alone")
    arguments = parser.parse_args()
    part, split = ("development", "dev") if arguments.development else ("test", "test")
    model, articles = relatum.load(arguments.model), winer.read_articles(arguments.corpora)

    french = [article for name, article in articles.items() if winer.part_of(name) == part]
    english = list(relatum.read(arguments.corpora / "conll04" / f"{split}.json"))
    predicted = list(model.predict(french))
    rows = [
        entity_row(f"WiNER, {part}", french, predicted),
        entity_row(f"CoNLL04, {part}", english, list(model.predict(english))),
    ]
    for name, names_alone in ("names", True), ("all", False):
        capitals = [in_capitals(article, names_alone) for article in french]
        rows.append(entity_row(f"WiNER, {name} in capitals", capitals, list(model.predict(capitals))))
    print_table(["Entities", "Names", "Precision", "Recall", "F1", *NAMES], rows)
    labelled = winer.read_labelled("relations" if arguments.development else "test", articles)
    report_recall(model, [sentence for sentence in labelled if winer.part_of(sentence.id) == part])
    if not arguments.development:
        unnamed = (DATA / "winer" / "test-unnamed.txt").read_text(encoding="utf-8").splitlines()
        print(f"Not counted above: {len(unnamed)} ties with a pronoun or a role at one end, all missed.\n")
        report_precision(predicted)
    report_statuses(model, "development_ties" if arguments.development else "unseen_ties")


if __name__ == "__main__":
    main()
