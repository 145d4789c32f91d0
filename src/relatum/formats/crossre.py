"""CrossRE: a sentence of tokens a line. Its translations also carry the text as written."""

from collections.abc import Iterable, Iterator

from relatum.document import Document
from relatum.formats.checks import whole
from relatum.formats.dygie import linked_by_span
from relatum.formats.export import Export
from relatum.formats.records import Record, json_line
from relatum.formats.source import Source
from relatum.formats.tokens import Tokens, relation_rows


def claims(record: Record) -> bool:
    return isinstance(record.get("sentence"), list) and "text" not in record


def parse(record: Record, source: Source) -> Document:
    tokens = Tokens.joined(record["sentence"])
    if "token2charspan" in record:
        spans = [(whole(start), whole(end)) for start, end in record["token2charspan"]]
        tokens = Tokens(record["sentence-detokenized"], spans)
    return linked_by_span(tokens, record, record.get("ner"), record.get("relations"), source)


def dump(documents: Iterable[Document], export: Export) -> Iterator[str]:
    for number, document in enumerate(documents, 1):
        tokens = Tokens.of(document)
        record: Record = {"doc_key": document.id or str(number), "sentence": tokens.words}
        if document.entities is not None:
            record["ner"] = [[*tokens.covering(entity), entity.label] for entity in document.entities]
        if document.relations is not None:
            record["relations"] = [[*row, "", False, False] for row in relation_rows(document, tokens, export)]
        yield json_line(record | {"sentence-detokenized": document.text, "token2charspan": tokens.spans})
