"""Which column of a table, or key of a JSON record, holds the text."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from relatum.errors import Invalid
from relatum.formats.checks import shown

TEXT_NAMES = ("text", "texte", "texto")
OTHER_TEXT_NAMES = (
    *("body", "content", "full text", "article", "sentence", "abstract", "corps", "contenu", "phrase", "resume"),
    *("texte integral", "cuerpo", "contenido", "articulo", "frase", "oracion", "resumen", "texto completo"),
)
SUMMARY_NAMES = ("abstract", "resume", "resumen")  # these are the text only if no other column has much more
EVIDENT_RATIO = 2  # the text column has this many times the words of any other
WORDS_COUNTED = 100_000  # of one cell


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """A name without case, accents or punctuation: `Tête_Type` and `teteType` are both `tete type`."""
    letters = normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).casefold()
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))


def text_column(rows: Sequence[Mapping[str, Any]], named: str | None) -> str:
    """The column that the user named, or else the evident one. `rows` is a sample, and not empty."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    choices = ", ".join(map(shown, columns[:20])) or "none"
    if named in columns:
        return named
    for wanted in [plain_name(named)] if named else TEXT_NAMES:
        for column in columns:
            if plain_name(column) == wanted:
                return column
    if named:
        raise Invalid(f"there is no column or key {named!r}. Give --text-column one of: {choices}.")
    words = dict.fromkeys(columns, 0)
    for row in rows:
        for column, cell in row.items():
            words[column] += len(cell.split(maxsplit=WORDS_COUNTED)) if isinstance(cell, str) else 0
    known = [column for column in columns if plain_name(column) in OTHER_TEXT_NAMES and words[column]]
    if any(plain_name(column) in SUMMARY_NAMES for column in known):
        small = {column: sum(_small_words(row.get(column)) for row in rows) for column in columns}
        most = max(small.values())
        known = [c for c in known if plain_name(c) not in SUMMARY_NAMES or small[c] * EVIDENT_RATIO >= most]
    prose = [column for column in columns if words[column] >= 3 * len(rows)]
    candidates = sorted(
        [c for c in known if words[c] >= 3 * len(rows)] or prose or known, key=words.__getitem__, reverse=True
    )
    if not any(words.values()) and len(columns) == 1 and plain_name(columns[0]) in OTHER_TEXT_NAMES:
        return columns[0]
    if not candidates:
        raise Invalid(f'"text" is missing. Add it, or give --text-column one of: {choices}.')
    close = [column for column in candidates if words[column] * EVIDENT_RATIO > words[candidates[0]]]
    if len(close) > 1:
        either = " or ".join(map(shown, close[:20]))
        raise Invalid(f"the text could be in {either}. Choose with --text-column, or name that column 'text'.")
    return close[0]


def _small_words(cell: object) -> int:
    """Unlike prose, a list of authors has hardly any word in lower case."""
    return sum(map(str.islower, cell.split(maxsplit=WORDS_COUNTED))) if isinstance(cell, str) else 0
