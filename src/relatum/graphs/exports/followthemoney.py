"""FollowTheMoney entities, one a line, for Aleph and OpenAleph."""

from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from relatum.document import ASSERTED
from relatum.graphs.model import Edge, Graph, Node
from relatum.graphs.names import Kind, fold, kind_of, unaccented
from relatum.graphs.writing import open_text, to_json


class Link(NamedTuple):
    """A schema for edges: its two ends, the kinds that each takes, and where the relation's name goes."""

    schema: str
    source: str
    target: str
    source_kinds: tuple[Kind, ...] = tuple(Kind)
    target_kinds: tuple[Kind, ...] = tuple(Kind)
    wording: str = "role"


PERSON, ORGANISATION = (Kind.PERSON,), (Kind.ORGANISATION,)
PARTY = PERSON + ORGANISATION
OWNERSHIP = Link("Ownership", "owner", "asset", PARTY, ORGANISATION)
UNKNOWN = Link("UnknownLink", "subject", "object")
LINKS = {
    Link("Directorship", "director", "organization", PARTY, ORGANISATION): "dirige preside heads leads director_of",
    Link("Membership", "member", "organization", PARTY, ORGANISATION): "membre_de miembro_de member_of",
    Link("Employment", "employee", "employer", PERSON, ORGANISATION): "travaille_pour trabaja_para works_for work_for",
    Link("Associate", "person", "associate", PERSON, PERSON, "relationship"): "collegue_de colega_de colleague_of",
    Link("Family", "person", "relative", PERSON, PERSON, "relationship"): "famille_de familiar_de family_of spouse",
    OWNERSHIP: "possede posee owns owner_of",
    Link("Ownership", "asset", "owner", ORGANISATION, PARTY): "filiale_de filial_de subsidiary_of owned_by",
}
SCHEMATA = {Kind.PERSON: "Person", Kind.ORGANISATION: "Organization", Kind.PLACE: "Address", Kind.TERM: "Note"}


def write_followthemoney(graph: Graph, path: Path) -> None:
    links = [_link(edge) for edge in graph.edges]
    owned = {
        edge.target if link.target == "asset" else edge.source
        for edge, link in zip(graph.edges, links, strict=True)
        if link.schema == OWNERSHIP.schema
    }
    with open_text(path) as file:
        file.writelines(to_json(_thing(node, node in owned)) + "\n" for node in graph.nodes)
        file.writelines(to_json(entity) + "\n" for entity in map(_interval, graph.edges, links))


@cache
def _link_named(label: str) -> Link:
    name = unaccented(fold(label)).replace(" ", "_").replace("-", "_")
    return next((link for link, names in LINKS.items() if name in names.split()), UNKNOWN)


def _link(edge: Edge) -> Link:
    """A former or denied director is no Directorship, which Aleph would show as a fact."""
    link = _link_named(edge.label)
    fits = kind_of(edge.source.label) in link.source_kinds and kind_of(edge.target.label) in link.target_kinds
    return link if fits and edge.status == ASSERTED else UNKNOWN


def _thing(node: Node, is_owned: bool) -> dict[str, Any]:
    kind = kind_of(node.label)
    properties = {
        "name": [node.name],
        "alias": list(node.aliases),
        "full": [node.name] if kind is Kind.PLACE else [],
        "keywords": [node.label],
        "notes": ["Possibly several people with this name."] if node.possible_namesake else [],
    }
    return _entity(node.id, "Company" if is_owned else SCHEMATA[kind], properties)  # only a Company can be owned


def _interval(edge: Edge, link: Link) -> dict[str, Any]:
    sources = [item.source for item in edge.evidence]
    properties = {
        link.source: [edge.source.id],
        link.target: [edge.target.id],
        link.wording: [edge.wording],
        "description": [item.sentence for item in edge.evidence],
        "recordId": [source.id for source in sources],
        "sourceUrl": [source.url for source in sources if source.url and source.url.startswith("http")],
        "date": [source.date for source in sources if source.date and source.day],
    }
    key = f"{edge.source.id} {edge.wording} {edge.target.id}".encode()
    return _entity("e" + blake2b(key, digest_size=10).hexdigest(), link.schema, properties)


def _entity(identifier: str, schema: str, properties: dict[str, list[str]]) -> dict[str, Any]:
    distinct = {name: list(dict.fromkeys(values)) for name, values in properties.items() if values}
    return {"id": identifier, "schema": schema, "properties": distinct}
