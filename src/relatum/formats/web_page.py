"""HTML: the article, without menus, footers and comments."""

import logging
import warnings
from collections.abc import Iterator
from typing import Any

from relatum.document import Document
from relatum.errors import InputError
from relatum.formats.source import Source

with warnings.catch_warnings(action="ignore"):  # about proxies for its downloader, which is never used
    import trafilatura

# trafilatura gives a short article up for the whole page, so what is surely not the article goes first.
_AROUND_THE_ARTICLE = """
    //script[not(@type='application/ld+json')] | //style | //nav | //aside | //footer
    | //header[not(ancestor::article or ancestor::main or .//h1)]
    | //*[@role='navigation' or @role='contentinfo']
    | //body//*[re:test(concat(@id, ' ', @class), '(^| )(menu|nav|navbar|sidebar|breadcrumbs?|footer|cookies?)( |$)')]
               [not(.//h1 or .//article or .//main)]
"""
_PAGE = "<html><body>{}</body></html>"

logging.getLogger("trafilatura").addHandler(logging.NullHandler())  # an empty page gets our message instead


def read(source: Source) -> Iterator[Document]:
    markup = source.text()
    tree = trafilatura.load_html(markup if "<html" in markup[:5000].lower() else _PAGE.format(markup))
    article: Any = None
    headings: list[str] = []
    if tree is not None:
        for element in tree.xpath(_AROUND_THE_ARTICLE, namespaces={"re": "http://exslt.org/regular-expressions"}):
            element.drop_tree()
        for paragraph in tree.xpath("//p[text()[normalize-space()] and not(.//br)]"):
            paragraph.text = " ".join(
                paragraph.text_content().split()
            )  # or a link would cut a short article's sentence
            del paragraph[:]
        headings = [" ".join(heading.text_content().split()) for heading in tree.iter("h1")]
        article = trafilatura.bare_extraction(
            tree,
            include_comments=False,
            with_metadata=True,
            # The extensive search would take any date in the text, or a copyright year, for the article's.
            date_extraction_params={"extensive_search": False, "original_date": True, "max_date": "2200-01-01"},
        )
    if article is None or not (article.text or "").strip():
        raise InputError(f"{source.name}: this page has no article text. If scripts draw it, print it to PDF instead.")
    paragraphs = [line.strip() for line in article.text.split("\n") if line.strip()]
    if len(headings) == 1 and headings[0] not in " ".join(article.text.split()):
        paragraphs.insert(0, headings[0])
    meta = {key: getattr(article, key) for key in ("title", "date", "author", "url") if getattr(article, key)}
    yield Document("\n\n".join(paragraphs), source.id, meta)
