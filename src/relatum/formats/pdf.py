"""PDF: printed lines joined into paragraphs again. `meta["pages"]` has the offset at which each page starts."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from statistics import median_low

from relatum.document import Document
from relatum.errors import InputError
from relatum.formats.pdf_pages import read_pages
from relatum.formats.source import Source
from relatum.text.markup import FOOTNOTE
from relatum.text.sentences import UNFINISHED

_PAGE_NUMBER = re.compile(r"(?i)[-–— ]*(page|p[aá]g(ina)?|p)?[. ]*\d{1,4}( ?(/|sur|of|de) ?\d{1,4})?[-–— ]*")
_BULLET = re.compile(r"[•▪◦·*–—-] |\d{1,2}[.)] ")
_ENDS_SENTENCE = re.compile(rf"[.!?…:]\s?[»”\")]?(?:{FOOTNOTE})?$")
_HYPHENATED_PREFIXES = ("ex", "vice", "non", "porte", "demi", "self", "peut", "celui", "celle", "lui", "sous")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")  # what a font without a character map gives
USUAL_WIDTH = 90  # characters in a line of prose


@dataclass(frozen=True)
class Line:
    text: str
    bottom: float
    height: float
    stands_alone: bool = False
    is_cut_off: bool = False  # by a page that cannot be read


def read(source: Source) -> Iterator[Document]:
    pages = read_pages(source.data(), source.name)
    if all(page.is_picture or not page.lines for page in pages):
        raise InputError(f"{source.name}: this PDF has no text, so it is probably scanned. Run OCR on it first.")
    printed = _without_margins([[Line(*line) for line in page.lines] for page in pages])
    for before, page in zip(printed, pages[1:], strict=False):
        if page.is_picture and before:  # or two halves of different sentences would be read as one
            before[-1] = replace(before[-1], is_cut_off=True)
    text, starts = _joined(printed)
    if len(_NOT_TEXT.sub("", text)) <= 0.8 * len(text):
        raise InputError(f"{source.name}: its fonts do not say which letters they draw. Run OCR on it first.")
    meta = {"pages": starts}
    if pictures := [number for number, page in enumerate(pages, 1) if page.is_picture]:
        meta["unread_pages"] = pictures
        source.note(f"{source.name}: pages with pictures and no text, left unread (run OCR on a scan)", len(pictures))
    yield Document(text, source.id, meta)


def _without_margins(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop page numbers and the repeats of a running header or footer, which would cut sentences in two."""

    def edges(lines: list[Line]) -> set[Line]:
        if len(lines) < 2:
            return set()
        ordered = sorted(lines, key=lambda line: line.bottom)
        outermost = [(ordered[0], ordered[1]), (ordered[-1], ordered[-2])]
        return {
            line
            for line, inner in outermost
            if abs(line.bottom - inner.bottom) > 2 * line.height or line.height < 0.85 * inner.height
        }

    def wordings(line: Line, number: int) -> set[str]:
        numbers = re.finditer(rf"\b{number}\b", line.text)
        return {line.text, *(line.text[: match.start()] + line.text[match.end() :] for match in numbers)}

    counts = Counter(w for n, lines in enumerate(pages, 1) for line in edges(lines) for w in wordings(line, n))
    running = {wording for wording, count in counts.items() if count >= max(2, len(pages) / 2)}
    seen: set[str] = set()
    kept = []
    for number, lines in enumerate(pages, 1):
        margins, first_seen, body = edges(lines), [], []
        for line in lines:
            repeated = wordings(line, number) & running if line in margins else set()
            if (line in margins and _PAGE_NUMBER.fullmatch(line.text)) or repeated & seen:
                continue
            if repeated:
                first_seen.append(replace(line, stands_alone=True))
            else:
                body.append(line)
            seen |= repeated
        kept.append(first_seen + body)
    return kept


def _joined(pages: list[list[Line]]) -> tuple[str, list[int]]:
    lines = [line for page in pages for line in page]
    steps = [a.bottom - b.bottom for a, b in pairwise(lines) if a.bottom > b.bottom]
    usual_step = median_low(steps) if steps else 0
    compounds = {word.lower() for line in lines for word in re.findall(r"\b\w+-\w+", line.text)}
    wrapped = [number for number, pair in enumerate(pairwise(lines)) if _runs_on(*pair)]
    pieces = []
    for number, (line, following) in enumerate(pairwise(lines)):
        width = _column_width(lines, number, wrapped, usual_step)
        broken, rest = re.search(r"\b(\w+)-$", line.text), re.match(r"\w+", following.text)
        if line.is_cut_off:
            pieces.append(f"{line.text}\n\n")
        elif broken and rest:
            is_compound = f"{broken[1]}-{rest[0]}".lower() in compounds or broken[1].lower() in _HYPHENATED_PREFIXES
            same_word = rest[0].islower() or (rest[0].isupper() and broken[1].isupper())
            pieces.append(line.text[:-1] if same_word and not is_compound else line.text)
        else:
            pieces.append(line.text + ("\n\n" if _ends_paragraph(line, following, width, usual_step) else " "))
    pieces += [line.text for line in lines[-1:]]
    starts, offset, first = [], 0, 0
    for page in pages:
        starts.append(offset)
        offset += sum(map(len, pieces[first : first + len(page)]))
        first += len(page)
    return "".join(pieces), starts


def _runs_on(line: Line, following: Line) -> bool:
    return following.text[:1].islower() or line.text.endswith(",") or line.text.rpartition(" ")[2] in UNFINISHED


def _column_width(lines: list[Line], number: int, wrapped: list[int], usual_step: float) -> float:
    """In characters. The items of a list are as long as each other, so there the nearest prose shows it."""
    line, place = lines[number], bisect_left(wrapped, number)
    width = max(len(near.text) for near in lines[max(number - 2, 0) : number + 3] if _same_size(line, near))
    prose = wrapped[max(place - 1, 0) : place + 1]
    block = takewhile(lambda two: not _are_apart(*two, usual_step), pairwise(lines[number : number + 4]))
    last_lines = (near.text for _, near in block if len(near.text) <= len(line.text))
    is_prose = any(abs(other - number) <= 2 for other in prose) or any(map(_ENDS_SENTENCE.search, last_lines))
    if is_prose or line.text.isupper():
        return width
    return max([width, *(len(lines[other].text) for other in prose)] if prose else [width, USUAL_WIDTH])


def _same_size(line: Line, other: Line) -> bool:
    return abs(line.height - other.height) <= 0.15 * abs(line.height)


def _are_apart(line: Line, following: Line, usual_step: float) -> bool:
    widest_step = min(1.4 * max(usual_step, line.height), 3 * line.height)
    return not _same_size(line, following) or line.bottom - following.bottom > widest_step


def _ends_paragraph(line: Line, following: Line, width: float, usual_step: float) -> bool:
    if line.stands_alone or following.stands_alone or _BULLET.match(following.text):
        return True
    if _runs_on(line, following):
        return False
    if _are_apart(line, following, usual_step):
        return True
    next_word = following.text.partition(" ")[0]
    return len(line.text) + len(next_word) < width * (0.85 if _ENDS_SENTENCE.search(line.text) else 0.6)
