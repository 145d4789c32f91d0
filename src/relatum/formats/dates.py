"""Dates among a document's metadata, as ISO 8601 where they have only one reading."""

import re
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from functools import cache, lru_cache
from typing import Any

from relatum.formats.checks import shown
from relatum.formats.columns import plain_name
from relatum.formats.source import Source

_DATE_KEY = re.compile(
    r"\b(date|fecha|published|pubdate|datetime|publie le|publicado el|created at|publication year)\b"
)
_PUBLISHING = "published|publication|publicacion|parution|publish|pub|publie|publicado"
_PUBLICATION_KEY = re.compile(
    rf"(date|fecha|pubdate|datetime|{_PUBLISHING}|post|article|created|de|le|el|at| )+|publication year"
    rf"|(?=.*\b({_PUBLISHING})\b)(date|fecha|{_PUBLISHING}|first|web|de|at| )+"
)
_UNCLEAR = "Dates kept as written, having no single reading (write them as 2026-03-02)"
ISO_DATE = re.compile(r"\d{4}(-\d\d)?$|\d{4}-\d\d-\d\d(T|$)")
_NUMBERS = re.compile(r"\s*(\d\d?)[/-](\d\d?)[/-]\d{4}\b")
# As spreadsheets write it: 25/03/26, 25.03.26, 25-mars-26. In 26-03-25 the year could come first.
_SHORT_YEAR = re.compile(r"^(\s*\d\d?(?:/\d\d?/|\.\d\d?\.|[- /][^\W\d_]{3,10}\.?[- /]))(\d\d)(?![\d:]|[.h]\d)")
_MONTHS = """
    january,janvier,janv,jan,enero,ene february,fevrier,fevr,fev,feb,febrero march,mars,mar,marzo
    april,avril,avr,apr,abril,abr may,mai,mayo june,juin,jun,junio july,juillet,juil,jul,julio
    august,aout,aug,agosto,ago september,septembre,sept,sep,septiembre,setiembre october,octobre,oct,octubre
    november,novembre,nov,noviembre december,decembre,dec,diciembre,dic
"""
_FILLERS = """
    le er de del lundi mardi mercredi jeudi vendredi samedi dimanche
    lunes martes miercoles jueves viernes sabado domingo
"""


def with_iso_dates(meta: dict[str, Any], source: Source) -> dict[str, Any]:
    """The metadata with its dates normalised, and the date of publication also under `date`."""
    published = []
    for key, written in list(meta.items()):
        if not (isinstance(written, str) and written and is_date_key(key)):
            continue
        if not ISO_DATE.match(written):
            iso = iso_date(written, learn_order([written], source))
            if iso is None:
                source.note(_UNCLEAR, example=f"{shown(written)} in {source.name}")
            meta = meta | {key: iso or written}
        if _PUBLICATION_KEY.fullmatch(plain_name(key)):
            published.append(key)
    if published and "date" not in meta:  # a bare year says least, and then when a record was created
        meta = meta | {"date": meta[min(published, key=lambda k: (len(meta[k]) < 10, "created" in plain_name(k)))]}
    return meta


@lru_cache(maxsize=4096)
def is_date_key(key: str) -> bool:
    return bool(_DATE_KEY.search(plain_name(key)))


def learn_order(dates: Iterable[str], source: Source) -> bool | None:
    """Whether the day comes first in this file's `01/02/2026`, as far as seen: one `25/03/2026` settles it."""
    orders: set[bool] = source.memory.setdefault("date orders", set())
    pairs = [(int(match[1]), int(match[2])) for date in dates if (match := _NUMBERS.match(_with_century(date)))]
    orders.update(first > 12 for first, second in pairs if (first > 12) != (second > 12))
    return next(iter(orders)) if len(orders) == 1 else None


def iso_date(text: str, day_first: bool | None = None) -> str | None:
    if re.fullmatch(r"[2-5]\d{4}", text):  # a spreadsheet's count of days, from 1954 to 2064
        return (datetime(1899, 12, 30) + timedelta(int(text))).date().isoformat()
    text = _with_century(text)
    if len(text) > 60 or not re.search(r"\d{4}", text):
        return None
    if re.match(r"\s*\d{4}", text):
        day_first = False
    elif re.match(r"\s*\d\d?\.\d", text):
        day_first = True  # nobody writes the month first with full stops
    text = re.sub(r" (à|a las?) (?=\d)", " ", text)
    words = re.sub(r"[^\W\d_]{2,}", lambda word: word[0] if word[0].isascii() else plain_name(word[0]), text)
    # Two different defaults show up a missing day or month, and the two orders an ambiguous date.
    attempts = [(day_first is not False, datetime(2000, 1, 1)), (day_first is True, datetime(2004, 3, 3))]
    try:
        first, second = (_parser().parse(words, default, dayfirst=order, tzinfos=_zone) for order, default in attempts)
        written = first.date().isoformat() if first.time() == time() else first.isoformat()
        return str(written) if first == second else None
    except (ValueError, ArithmeticError):
        return None


def _with_century(text: str) -> str:
    """A document's year of two digits is the latest such, up to next year."""
    latest = datetime.now().year + 1
    return _SHORT_YEAR.sub(lambda match: f"{match[1]}{latest - (latest - int(match[2])) % 100}", text)


def _zone(name: str | None, offset: int | None) -> int | None:
    """Only offsets count: what an abbreviation stands for would depend on this machine's own zone."""
    return offset


@cache
def _parser() -> Any:
    from dateutil.parser import parser, parserinfo

    class ThreeLanguages(parserinfo):
        MONTHS = [tuple(names.split(",")) for names in _MONTHS.split()]
        JUMP = [*parserinfo.JUMP, *_FILLERS.split()]

    return parser(ThreeLanguages())
