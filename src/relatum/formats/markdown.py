"""Markdown, kept as written so that offsets point into the file. Its front matter also gives metadata."""

import re
from collections.abc import Iterator

from relatum.document import Document
from relatum.formats.dates import with_iso_dates
from relatum.formats.source import Source

_FRONT_MATTER = re.compile(r"--- *[\r\n](.*?)[\r\n]---\s", re.DOTALL)
_FIELD = re.compile(r"(?<![^\r\n])(\w+):[ \t]+(\S[^\r\n]*)")


def read(source: Source) -> Iterator[Document]:
    text = source.text()
    front_matter = _FRONT_MATTER.match(text)
    meta = {key: value.strip().strip("\"'") for key, value in _FIELD.findall(front_matter[1] if front_matter else "")}
    yield Document(text, source.id, with_iso_dates(meta, source))
