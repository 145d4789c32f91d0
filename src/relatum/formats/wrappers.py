"""A web service's JSON as plain records: `{"status": "ok", "articles": [...]}` gives its articles."""

from collections.abc import Iterator
from typing import Any

from relatum.formats.columns import OTHER_TEXT_NAMES, TEXT_NAMES, plain_name
from relatum.formats.jsonl import KEYS
from relatum.formats.recognition import claimants
from relatum.formats.records import Record, json_values
from relatum.formats.source import Source

LIST_NAMES = ("articles", "results", "items", "data", "records", "documents", "docs", "hits", "posts")


def plain_records(source: Source) -> Iterator[tuple[str, Any]]:
    """The file's values, each with its place. Those of a known format pass as they are."""
    format = source.reading.format

    def is_foreign(value: Any) -> bool:
        if not isinstance(value, dict) or "text" in value:
            return False
        return format.name == "jsonl" if format else not claimants(value)

    wrapper: Record = {}
    may_wrap = True  # only until the first plain record, or a short post would give way to its comments
    for place, value in json_values(source):
        is_shell = may_wrap and is_foreign(value) and _has_no_text(value, source.reading.text_column)
        inner = _wrapped(value) if is_shell else []
        if is_shell and not inner and _is_empty_page(value, wrapper):
            continue
        may_wrap, wrapper = bool(inner), value if inner else {}
        for number, record in enumerate(inner or [value], 1):
            yield f"{place} (item {number})" if inner else place, _rendered(record) if is_foreign(record) else record


def _has_no_text(record: Record, text_key: str | None) -> bool:
    """An id shows a record, such as a short post with comments, unless it has a list under a wrapper's usual name."""
    names = {*TEXT_NAMES, *OTHER_TEXT_NAMES, plain_name(text_key or "")}
    if not any(type(record.get(name)) is list for name in LIST_NAMES):
        names.add("id")
    return not any(plain_name(key) in names or _is_prose(value) for key, value in _rendered(record).items())


def _wrapped(record: Record) -> list[Any]:
    """What a wrapper holds, or nothing if this is a record itself."""
    lists = [v for key, v in record.items() if key not in KEYS and v and type(v) is list and type(v[0]) is dict]
    if len(lists) != 1:
        return []
    values = (value for item in lists[0] if type(item) is dict for value in _rendered(item).values())
    return lists[0] if any(map(_is_prose, values)) else []


def _is_empty_page(record: Record, wrapper: Record) -> bool:
    is_like_the_last = record.keys() == wrapper.keys() and [] in record.values()
    return is_like_the_last or any(record.get(name) == [] for name in LIST_NAMES)


def _rendered(record: Record) -> Record:
    """WordPress gives each text as `{"rendered": ...}`."""
    return {key: value.get("rendered", value) if type(value) is dict else value for key, value in record.items()}


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and len(value.split(maxsplit=3)) > 2
