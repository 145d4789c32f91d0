"""The manual as data: its pages, their examples and their links. docs/architecture.md gives the conventions."""

import re
import shlex
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).parent.parent
README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]

BLOCK = re.compile(
    r"^(?:<!-- (?P<note>[^\n]*) -->\n+)?```(?P<language>\w*)\n(?P<code>.*?)^```\n(?:\n*```text\n(?P<shown>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Block:
    note: str
    language: str
    code: str
    shown: str

    @property
    def lines(self):
        return [line for line in self.code.replace("\\\n", " ").splitlines() if words_of(line)]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks_of(page):
    return [Block(**match.groupdict("")) for match in BLOCK.finditer(text_of(page))]


def words_of(line):
    words = shlex.shlex(line, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    return list(words)


def commands_of(line):
    """The words of each command in a pipeline or a list, and of each file that it redirects to."""
    parts = groupby(words_of(line), key=lambda word: set(word) <= set("|&;<>"))
    return [list(words) for is_operator, words in parts if not is_operator]


def links_of(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text_of(page)))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in link]


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
