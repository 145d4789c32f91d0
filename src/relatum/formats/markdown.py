"""Markdown without the markup inside its lines, which would stand between a name and its verb.

What shapes the text stays, such as headings, bullets and front matter. Front matter also gives metadata.
"""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from relatum.document import Document
from relatum.formats.dates import with_iso_dates
from relatum.formats.source import Source

_FRONT_MATTER = re.compile(r"--- *[\r\n](.*?)[\r\n]---\s", re.DOTALL)
_FIELD = re.compile(r"(?<![^\r\n])(\w+):[ \t]+(\S[^\r\n]*)")
# The bound keeps the time linear where the parser's is not.
_PARAGRAPH = re.compile(r"(?:[^\r\n]|\r?\n(?=[ \t]*\S)){1,5000}")
_MARKUP = re.compile(r"[*_\[<`\\&]")
_LINK_TARGET = re.compile(r"^\[[^^\]\n][^\]\n]{0,200}\]: \S.{0,2000}", re.MULTILINE)
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|\n]{1,200}\|)?([^\[\]|\n]{1,200})\]\]")
_QUOTE_MARKS = re.compile(r"^(?: {0,3}> ?)+", re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\[\^[^\[\]\s]{1,40}\](?!:)")
_COMMENT = r"<!--(?:(?!<!--|-->).)*+-->"
_CODE_OR_COMMENT = re.compile(rf"(?sm)(`[^`\n]{{1,200}}`)|^[ \t]{{0,16}}{_COMMENT}[ \t]*\r?\n|{_COMMENT}")
_PARSER = MarkdownIt("commonmark", {"maxNesting": 3})  # deeper brackets stay as text; each level costs a pass


def read(source: Source) -> Iterator[Document]:
    text = source.text()
    front_matter = _FRONT_MATTER.match(text)
    meta = {key: value.strip().strip("\"'") for key, value in _FIELD.findall(front_matter[1] if front_matter else "")}
    start = front_matter.end() if front_matter else 0
    links: dict[str, Any] = {}
    for target in _LINK_TARGET.findall(text):
        _PARSER.parse(target, links)
    shown = _QUOTE_MARKS.sub("", _CODE_OR_COMMENT.sub(r"\1", text[start:]))
    body = _PARAGRAPH.sub(lambda paragraph: _plain(paragraph[0], links), shown)
    yield Document(text[:start] + body, source.id, with_iso_dates(meta, source))


def _plain(paragraph: str, links: dict[str, Any]) -> str:
    if not _MARKUP.search(paragraph) or "```" in paragraph:
        return paragraph
    return "".join(_words(_PARSER.parseInline(_FOOTNOTE_MARK.sub("", _WIKI_LINK.sub(r"\1", paragraph)), links)))


def _words(tokens: list[Token]) -> Iterator[str]:
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.children is not None:
            yield from _words(token.children)
        elif token.type.endswith("break"):
            yield "\n"
        elif before and before.type == "link_open" and re.fullmatch(r"\d{1,3}", token.content):
            yield f"[{token.content}]"  # a footnote's number, which must not join the name before it
        else:
            yield token.content
