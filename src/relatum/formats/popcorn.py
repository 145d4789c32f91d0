"""POPCORN: documents by id, whose relations link clusters of mentions."""

from collections.abc import Iterator
from itertools import permutations, product

from relatum.document import Document, Entity, JudgedPair, JudgedStretch, Judgement, Relation
from relatum.formats import limits
from relatum.formats.checks import entity_named, whole
from relatum.formats.records import Record
from relatum.formats.source import Source


def claims(record: Record) -> bool:
    return bool(record) and all(
        isinstance(value, dict) and {"text", "entities"} <= value.keys() for value in record.values()
    )


def unpack(record: Record) -> Iterator[tuple[str, Record]]:
    return ((id, {"id": id, "content": content}) for id, content in record.items())


def parse(record: Record, source: Source) -> Document:
    """A relation goes to its clusters' two closest mentions. Their other pairs are left unknown, not negative."""
    content = record["content"]
    entities: list[Entity] = []
    clusters: dict[int, list[int]] = {}
    for cluster in content["entities"]:
        clusters[cluster["id"]] = list(range(len(entities), len(entities) + len(cluster["mentions"])))
        entities += [Entity(cluster["type"], ((whole(m["start"]), whole(m["end"])),)) for m in cluster["mentions"]]
    limits.check(len(entities) ** 2, limits.PAIRS, f"{source.place}: this document", "pairs of mentions")
    relations = []
    closest: dict[tuple[int, int], tuple[int, int]] = {}  # by pair of clusters
    unknown: set[tuple[int, int]] = set()
    for subject, label, target in content["relations"]:
        if (subject, target) not in closest:
            pairs = list(product(entity_named(clusters, subject), entity_named(clusters, target)))
            closest[subject, target] = min(
                pairs, key=lambda pair: (abs(entities[pair[0]].start - entities[pair[1]].start), sorted(pair))
            )
            unknown.update(pairs)
        relations.append(Relation(label, *closest[subject, target]))
    checked = (set(permutations(range(len(entities)), 2)) - unknown) | {(r.head, r.tail) for r in relations}
    judged: list[Judgement] = [JudgedStretch((0, len(content["text"])), None, ())]
    judged += [JudgedPair(head, tail) for head, tail in sorted(checked)]
    return Document(content["text"], record["id"], {"clusters": list(clusters.values())}, entities, relations, judged)
