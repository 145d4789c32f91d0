"""HTML: the article, without menus, footers and comments."""

import json
import logging
import re
import warnings
from collections.abc import Iterator
from typing import Any

from relatum.document import Document
from relatum.errors import InputError
from relatum.formats import limits
from relatum.formats.source import Source
from relatum.text.markup import raised
from relatum.text.sentences import UNFINISHED, split_sentences

with warnings.catch_warnings(action="ignore"):  # about proxies for its downloader, which is never used
    import trafilatura

# trafilatura gives a short article up for the whole page, so what is surely not the article goes first.
_AROUND_THE_ARTICLE = (
    "//*[self::script[not(@type='application/ld+json')] or self::style or self::nav or self::footer]",
    "//aside[not(ancestor::article)]",
    "//script[string-length() - string-length(translate(., '<', '')) > 2000]",  # it would take quadratic time
    "//header[not(ancestor::article or ancestor::main or .//h1)]",
    "//*[@role='navigation' or @role='contentinfo']",
    "//body//*[re:test(concat(@id, ' ', @class), '(^| )(menu|nav|navbar|sidebar|breadcrumbs?|footer|cookies?)( |$)')]"
    "[not(.//h1 or .//article or .//main)]",
)
# It keeps nothing outside the first part with such a name: neither the standfirst, nor what follows an advertisement.
_BODIES = (
    "(//*[self::article or self::main]//h1)[1]/ancestor::*[self::article or self::main][1]"
    "//*[re:test(concat(@id, ' ', @class, ' ', @itemprop), "
    "'(^| )(art(icle)?|entry|post|page|story|text|body)[-_]*(body|content|text|entry|container|inner)', 'i')]"
    "[not(.//h1 or contains(@style, 'none') or ancestor-or-self::*[position() < 4][re:test(@class, '(^| )comment')])]"
)
_XPATH = {"re": "http://exslt.org/regular-expressions"}
_CHARSET = re.compile(r"""(?i)charset=["']?(iso-8859-(?:[2-9]|1[013-6])|windows-125[013-8]|macintosh)\b""")
# The parser stops, without a word, at a picture of over 10 MB, at the first </html>, and after too many open <font>.
_IN_THE_WAY = re.compile(r"(?i);base64,[a-z0-9+/=]{1000,}|</(?:body|html)\s*>|</?font\b[^<>]*>")
_SMALL_WORD = re.compile(r"\s*[a-zà-ÿ]+\b(?!\))")  # neither `elDiario` nor `b)`
_INLINE = ("a", "b", "i", "u", "em", "strong", "span")
LARGE_PAGE = 20_000  # elements; beyond, asking a second extractor for its opinion would take quadratic time
BODIES_COMPARED = 200
BROKEN_JSON_END = 5000  # characters
_END = "end-of-page"
_CROWDED_TAG = re.compile(rf"""<[a-zA-Z](?:(?:[^<>"\s/]++|"[^"<]*+")*+[\s/]++){{{limits.HTML_ATTRIBUTES + 1}}}""")

logging.getLogger("trafilatura").addHandler(logging.NullHandler())  # an empty page gets our message instead


def read(source: Source) -> Iterator[Document]:
    tree = _tree(source)
    for query in _AROUND_THE_ARTICLE:
        for element in tree.xpath(query, namespaces=_XPATH):
            element.drop_tree()
    for script in tree.xpath(f"//script[string-length() > {2 * BROKEN_JSON_END}]"):
        script.text = _searchable(script.text)
    _simplify(tree)
    headings = [" ".join(heading.text_content().split()) for heading in tree.iter("h1")]
    article: Any = trafilatura.bare_extraction(
        tree,
        fast=tree.xpath("count(//*)") > LARGE_PAGE,
        include_comments=False,
        with_metadata=True,
        # The extensive search would take any date in the text, or a copyright year, for the article's.
        date_extraction_params={"extensive_search": False, "original_date": True, "max_date": "2200-01-01"},
    )
    if article is None or not (article.text or "").strip():
        raise InputError(f"{source.name}: this page has no article text. If scripts draw it, print it to PDF instead.")
    paragraphs = [" ".join(line.split()) for line in article.text.split("\n") if line.strip()]
    if len(headings) == 1 and headings[0] not in " ".join(article.text.split()):
        paragraphs.insert(0, headings[0])
    meta = {key: getattr(article, key) for key in ("title", "date", "author", "url") if getattr(article, key)}
    yield Document("\n\n".join(paragraphs), source.id, meta)


def _simplify(tree: Any) -> None:
    """Leave the extractor only what a reader would see."""
    if bodies := tree.xpath(_BODIES, namespaces=_XPATH):
        _take_in_lead(_joined(bodies))
    for box in tree.xpath("//aside | //figure[figcaption]"):  # it would drop them, and they often state facts
        box.tag = "div"
    for caption in tree.iter("figcaption"):
        caption.tag = "p"
    for mark in tree.xpath("//sup[not(.//sup)]"):
        mark.text = raised(mark.text_content())
        del mark[:]
    for line_break in list(filter(_runs_on, tree.iter("br"))):
        line_break.tag, line_break.text = "span", " "
    for block in tree.xpath("//pre[not(.//br)]"):  # its lines are wrapped by hand
        text = block.text_content()
        block.text = "\n".join(" ".join(text[start:end].split()) for start, end in split_sentences(text))
        del block[:]
    for paragraph in tree.xpath("//p[text()[normalize-space()] and not(.//br)]"):
        paragraph.text = " ".join(paragraph.text_content().split())  # or a link would cut a short article's sentence
        del paragraph[:]
    for element in tree.iter():  # a line break in the source is a space
        if "\n" in (element.text or "") and element.tag not in ("pre", "script") and isinstance(element.tag, str):
            element.text = element.text.replace("\n", " ")
        if "\n" in (element.tail or ""):
            element.tail = element.tail.replace("\n", " ")


def _joined(bodies: list[Any]) -> Any:
    """The longest part as one with the others of its name and article."""

    def kind(body: Any) -> tuple[str, Any]:
        return body.get("class"), next(body.iterancestors("article", "main"))

    longest = kind(max(bodies[:BODIES_COMPARED], key=lambda body: len(body.text_content())))
    first, *others = (body for body in bodies if kind(body) == longest)
    alike = {first, *others}
    first.extend([body for body in others if alike.isdisjoint(body.iterancestors())])
    return first


def _take_in_lead(body: Any) -> None:
    """Move into the body what its article has from the headline on, unless that is the longer of the two."""
    lead = []
    for part in (body, *body.iterancestors()):
        if part is not body and part.tag in ("article", "main"):
            return
        for before in part.itersiblings("*", preceding=True):
            lead.append(before)
            if next(before.iter("h1"), None) is not None:
                if sum(len(element.text_content()) for element in lead) < len(body.text_content()):
                    lead[0].tail, body.text = (lead[0].tail or "") + (body.text or ""), None
                    body[:0] = reversed(lead)
                return


def _runs_on(line_break: Any) -> bool:
    """Whether a sentence plainly goes on after a `<br>`."""
    previous, following = line_break.getprevious(), line_break.getnext()
    text = line_break.getparent().text if previous is None else (previous.tail or "").strip() or previous.text
    before = "".join((text or "").split()[-1:])
    after = (line_break.tail or "").strip() or (
        following.text if following is not None and following.tag in _INLINE else ""
    )
    goes_on = _SMALL_WORD.match(after or "") and before[-1:] not in ".!?:;…"
    return before in UNFINISHED or bool(goes_on)


def _searchable(metadata: str) -> str:
    """Broken JSON is searched in quadratic time. Its title, date and author lie at its ends, around the body."""
    try:
        json.loads(metadata, strict=False)
    except (ValueError, RecursionError):
        return metadata[:BROKEN_JSON_END] + metadata[-BROKEN_JSON_END:]
    return metadata


def _tree(source: Source) -> Any:
    """All of the page, which a last element of our own proves."""
    declared = _CHARSET.search(source.opening)
    markup = _IN_THE_WAY.sub("", source.text(declared[1] if declared else None))
    limits.check(markup.count("<"), limits.HTML_TAGS, f"{source.name}: this page", "tags")
    if _CROWDED_TAG.search(markup):
        raise limits.exceeded(limits.HTML_ATTRIBUTES, f"{source.name}: one tag", "attributes", "Remove it.")
    opening = "" if "<html" in markup[:5000].lower() else "<html><body>"
    tree = trafilatura.load_html(f"<!DOCTYPE html>\n{opening}{markup}<!-- --></script></style><{_END}></{_END}>")
    if tree is None or (end := tree.find(f".//{_END}")) is None:
        raise InputError(
            f"{source.name}: this page is cut inside a tag, or over the limit of {limits.HTML_NESTING} nested tags "
            "or 10 MB between two tags. Open it in a browser and save it as text or PDF."
        )
    end.drop_tree()
    return tree
