"""INCEpTION's UIMA CAS files, XMI or JSON. dkpro-cassis converts their UTF-16 offsets."""

import io
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from relatum.document import UNTYPED, Document, Entity, Relation
from relatum.errors import InputError, Invalid
from relatum.formats import limits
from relatum.formats.checks import UNNAMED
from relatum.formats.export import Export
from relatum.formats.records import Record
from relatum.formats.source import Source

TYPES_FILE = "TypeSystem.xml"
NAMED_ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
RELATION = "webanno.custom.Relation"
CUSTOM_LAYERS = ("webanno.custom.", "custom.")
ENDS = ("Governor", "Dependent")
ANNOTATION, STRING = "uima.tcas.Annotation", "uima.cas.String"

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def claims(record: Record) -> bool:
    return "%FEATURE_STRUCTURES" in record


def parse(record: Record, source: Source) -> Document:
    with _cassis() as cassis:
        return _document(cassis.load_cas_from_json(json.dumps(record)), source)


def read(source: Source) -> Iterator[Document]:
    if source.opening.startswith("{"):
        yield parse(json.loads(source.text()), source)
        return
    xmi, types_file, memory = _plain_xml(source), source.beside(TYPES_FILE), source.reading.folders
    with _cassis() as cassis:
        if types_file.path not in memory and types_file.path.is_file():
            memory[types_file.path] = cassis.load_typesystem(io.BytesIO(_plain_xml(types_file)))
        types = memory.get(types_file.path) or _types_used(xmi, cassis.TypeSystem())
        document = _document(
            cassis.load_cas_from_xmi(io.BytesIO(xmi), types, lenient=types_file.path not in memory), source
        )
    yield document


@contextmanager
def _cassis() -> Iterator[Any]:
    """The library, imported only when needed. It raises plain `Exception` for some faults in a file."""
    import cassis

    with warnings.catch_warnings(action="ignore"):
        try:
            yield cassis
        except (Invalid, InputError, MemoryError):
            raise
        except Exception as error:
            raise Invalid(
                f"this is not a CAS that can be read ({str(error)[:200]}). Export it again as UIMA CAS."
            ) from None


def _plain_xml(source: Source) -> bytes:
    data = source.data()
    limits.check_xml([data], limits.XMI_TAGS, source.name)
    return data


def _types_used(xmi: bytes, types: Any) -> Any:
    """A type system made from the annotations themselves, for an XMI file that comes without its own."""
    from xml.etree import ElementTree

    features: dict[str, set[str]] = defaultdict(set)
    for element in ElementTree.fromstring(xmi):
        match = re.fullmatch(r"\{http:///(.+)\.ecore\}(.+)", element.tag)
        if match and not match[1].startswith("uima/") and "begin" in element.attrib:
            names = {*element.attrib, *(child.tag for child in element)} - {"begin", "end", "sofa"}
            features[f"{match[1].replace('/', '.')}.{match[2]}"] |= {name for name in names if name[0] != "{"}
    for name, names in features.items():
        kind = types.create_type(name)
        for feature in sorted(names):
            types.create_feature(kind, feature, ANNOTATION if feature in ENDS else STRING)
    return types


def _document(cas: Any, source: Source) -> Document:
    id = re.sub(r"(?i)\.(xmi|json)(\.gz)?$", "", source.id)
    layers = [kind for kind in cas.typesystem.get_types() if kind.name.startswith(CUSTOM_LAYERS)]
    relation_layers = {kind.name for kind in layers if all(kind.get_feature(end) for end in ENDS)}
    annotations = sorted(cas.select(ANNOTATION), key=lambda annotation: annotation.xmiID)
    links = [annotation for annotation in annotations if annotation.type.name in relation_layers]
    mentions = {a.xmiID: a for a in annotations if _is_mention(a.type) and a.type.name not in relation_layers}
    mentions = {key: mention for key, mention in mentions.items() if mention.begin != mention.end}
    mentions |= {link.get(end).xmiID: link.get(end) for link in links for end in ENDS}
    if not mentions:
        return Document(cas.sofa_string, id)  # INCEpTION also exports documents that nobody opened
    positions = {key: position for position, key in enumerate(mentions)}
    entities = [Entity(_label(mention, UNTYPED), ((mention.begin, mention.end),)) for mention in mentions.values()]
    relations = [
        Relation(_label(link, UNNAMED), positions[link.Governor.xmiID], positions[link.Dependent.xmiID])
        for link in links
    ]
    return Document(cas.sofa_string, id, entities=entities, relations=relations if relation_layers else None)


def _is_mention(kind: Any) -> bool:
    return bool(kind.name.startswith((NAMED_ENTITY.removesuffix("NamedEntity"), *CUSTOM_LAYERS)))


def _label(annotation: Any, otherwise: str) -> str:
    """The user names the feature that holds the label. A layer with no such feature is itself the label."""
    kind = annotation.type
    if not _is_mention(kind):
        return otherwise  # a token at the end of a relation
    names = [feature.name for feature in kind.all_features if feature.rangeType.name == STRING]
    usual = ["value"] if kind.name == NAMED_ENTITY else [name for name in ("value", "label") if name in names]
    for name in usual or names:
        if name in names and annotation.get(name):
            return str(annotation.get(name))
    return otherwise if names or kind.short_name in ("NamedEntity", "Span", "Relation") else str(kind.short_name)


def write(documents: Iterable[Document], folder: Path, export: Export) -> None:
    from cassis import Cas, TypeSystem

    types = TypeSystem()
    mention, link = types.create_type(NAMED_ENTITY), types.create_type(RELATION)
    types.create_feature(mention, "value", STRING)
    types.create_feature(link, "value", STRING)
    for end in ENDS:
        types.create_feature(link, end, mention)
    as_json = export.format.is_json
    if not as_json:
        types.to_xml(folder / TYPES_FILE)
    for document in documents:
        text = document.text if as_json else _NOT_XML.sub(" ", document.text)
        export.lose(
            "is XML, which holds no control characters: made them spaces in {} document(s)", text != document.text
        )
        export.lose("cannot say that a text has no entity: {} will look unlabelled", document.entities == [])
        if document.entities:
            export.lose_unknown(document)
        cas = Cas(types, sofa_string=text, sofa_mime="text/plain")
        mentions = [mention(begin=e.start, end=e.end, value=e.label) for e in document.entities or []]
        cas.add_all(mentions)
        for relation in document.relations or []:
            head, tail = mentions[relation.head], mentions[relation.tail]
            cas.add(link(begin=tail.begin, end=tail.end, Governor=head, Dependent=tail, value=relation.label))
        name = export.file_name(document)
        if as_json:
            (folder / f"{name}.json").write_text(cas.to_json(), encoding="utf-8")
        else:
            cas.to_xmi(folder / f"{name}.xmi")
