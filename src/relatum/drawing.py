"""A document as a picture for notebooks: its text with the entities marked, and an arc for each relation."""

import re
from bisect import bisect_right
from html import escape
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from relatum.document import ASSERTED, Document, Entity, Relation, Span

COLUMNS = 100  # characters on a line, unless an arc needs more
LONGEST_ARC = 160  # characters; a relation across more is listed under the text
MOST_LINES = 200
CHARACTER, SMALL_CHARACTER, LEVEL, MARGIN = 8.4, 6.6, 20, 30  # pixels, in a monospace font
COLOURS = ("#d9632b", "#2f6fc4", "#2a8f6a", "#8a5cc2", "#b98a00", "#c2487f", "#1d8fa3", "#74803a")


class _Arc(NamedTuple):
    relation: Relation
    start: int
    end: int


def draw(document: Document) -> str:
    """HTML with one SVG for each line of text. It takes its ink from the page, so it suits a dark theme too."""
    entities = document.entities or []
    colours = {label: COLOURS[n % len(COLOURS)] for n, label in enumerate(dict.fromkeys(e.label for e in entities))}
    arcs = [
        _Arc(r, min(entities[r.head].start, entities[r.tail].start), max(entities[r.head].end, entities[r.tail].end))
        for r in document.relations or []
    ]
    short = [(arc.start, arc.end) for arc in arcs if arc.end - arc.start <= LONGEST_ARC]
    lines = _lines(document.text, short + [(entity.start, entity.end) for entity in entities])
    starts = [start for start, _ in lines]
    marks: list[list[Entity]] = [[] for _ in lines]
    drawn: list[list[Relation]] = [[] for _ in lines]
    notes = []
    for entity in entities:
        marks[bisect_right(starts, entity.start) - 1].append(entity)
    for relation, start, end in arcs:
        line = bisect_right(starts, start) - 1
        if end <= lines[line][1]:
            drawn[line].append(relation)
        elif line < MOST_LINES:
            notes.append(f"{entities[relation.head].text} → {_wording(relation)} → {entities[relation.tail].text}")
    if len(lines) > MOST_LINES:
        notes.append(f"… and {len(document.text) - starts[MOST_LINES]:,} more characters, not drawn.")
    parts = [_line(document, *line, colours) for line in list(zip(lines, marks, drawn, strict=True))[:MOST_LINES]]
    parts += [f"<div>{escape(note)}</div>" for note in notes]
    # The classes keep MathJax from reading "$5 and $6" as a formula.
    style = "overflow-x:auto;font:14px monospace"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(parts)}</div>'


def _lines(text: str, unbreakable: list[Span]) -> list[Span]:
    """Wrap between words, and never inside an entity or under an arc."""
    waiting = sorted(unbreakable, reverse=True)
    lines, start, candidate, reach = [], 0, 0, 0
    for word in re.finditer(rf"\S{{1,{COLUMNS}}}\s*", text):
        if candidate > start + COLUMNS // 4 and word.end() - start > COLUMNS:
            lines.append((start, candidate))
            start = candidate
        while waiting and waiting[-1][0] < word.end():
            reach = max(reach, waiting.pop()[1])
        if reach <= word.end():
            candidate = word.end()
            if "\n" in word[0]:
                lines.append((start, candidate))
                start = candidate
    return lines + [(start, len(text))] if start < len(text) else lines


def _line(document: Document, line: Span, marks: list[Entity], arcs: list[Relation], colours: dict[str, str]) -> str:
    text, entities = document.text[line[0] : line[1]], document.entities or []
    edges = [float(MARGIN)]
    for character in text:
        cells = 0 if combining(character) else 2 if east_asian_width(character) in "WF" else 1
        edges.append(edges[-1] + CHARACTER * cells)

    def x(offset: int) -> float:
        return round(edges[offset - line[0]], 1)

    def extent(entity: Entity) -> tuple[float, float]:
        return x(entity.start), x(entity.end)

    # Each word is set at its own place, so the marks fit whichever monospace font the reader has.
    shapes = [
        f'<text x="{edges[word.start()]:.1f}" y="0" textLength="{edges[word.end()] - edges[word.start()]:.1f}">'
        f"{escape(word[0])}</text>"
        for word in re.finditer(r"\S+", text)
    ]
    below: list[list[tuple[float, float]]] = []
    for entity in sorted(marks, key=lambda entity: entity.end - entity.start):
        y, colour = 6 + 17 * _level(below, *_with_label(*extent(entity), entity.label)), colours[entity.label]
        for start, end in entity.spans:
            box = f'x="{x(start)}" width="{x(end) - x(start):.1f}" fill="{colour}"'
            shapes.append(f'<rect {box} y="-14" height="20" opacity=".16"/><rect {box} y="{y}" height="2"/>')
        shapes.append(_label(entity.label, sum(extent(entity)) / 2, y + 13, colour, entity.score))
    above: list[list[tuple[float, float]]] = []
    ends = [(sum(extent(entities[r.head])) / 2, sum(extent(entities[r.tail])) / 2, r) for r in arcs]
    for head, tail, relation in sorted(ends, key=lambda arc: abs(arc[0] - arc[1])):
        inward = 1 if head <= tail else -1
        level = _level(above, *_with_label(min(head, tail) + 1, max(head, tail) - 1, _wording(relation)))
        nudge = inward * max(9 - 3 * level, 2)  # so that the arcs of one entity stay apart
        shapes.append(_arc(head + nudge, tail - nudge, -28 - LEVEL * level, inward, relation))
    top, bottom = 22 + LEVEL * len(above) + (6 if above else -6), 8 + 17 * len(below)
    width = round(edges[-1] + MARGIN)
    frame = f'width="{width}" height="{top + bottom}" viewBox="0 {-top} {width} {top + bottom}"'
    return f'<svg {frame} fill="currentColor" style="display:block;overflow:visible">{"".join(shapes)}</svg>'


def _with_label(left: float, right: float, label: str) -> tuple[float, float]:
    middle, half = (left + right) / 2, len(label) * SMALL_CHARACTER / 2 + 2
    return min(left, middle - half), max(right, middle + half)


def _level(levels: list[list[tuple[float, float]]], left: float, right: float) -> int:
    """Take the lowest level on which this stretch is free."""
    free = (n for n, taken in enumerate(levels) if all(right <= start or end <= left for start, end in taken))
    level = next(free, len(levels))
    if level == len(levels):
        levels.append([])
    levels[level].append((left, right))
    return level


def _arc(head: float, tail: float, y: int, inward: int, relation: Relation) -> str:
    bend = inward * min(8, abs(tail - head) / 2)
    path = f"M{head:.1f} -15V{y + 8}q0 -8 {bend:.1f} -8H{tail - bend:.1f}q{bend:.1f} 0 {bend:.1f} 8V-18"
    dashes = "" if relation.status == ASSERTED else ' stroke-dasharray="4 3"'
    tips = "".join(f"M{x:.1f} -14l-3.5 -7h7z" for x in ([head, tail] if relation.symmetric else [tail]))
    line = f'<g opacity=".6"><path d="{path}" fill="none" stroke="currentColor"{dashes}/><path d="{tips}"/></g>'
    return line + _label(_wording(relation), (head + tail) / 2, y - 4, "currentColor", relation.score)


def _label(text: str, x: float, y: int, colour: str, score: float | None) -> str:
    tip = "" if score is None else f"<title>score {score:.2f}</title>"
    return f'<text x="{x:.1f}" y="{y}" font-size="11" text-anchor="middle" fill="{colour}">{escape(text)}{tip}</text>'


def _wording(relation: Relation) -> str:
    return relation.label if relation.status == ASSERTED else f"{relation.label} ({relation.status})"
