// @ts-check
// Draws a sentence in rows of words, with entities' tags above them and relations' arcs above those.
/** @import { App } from "./app.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Link, Mention } from "./types" */
import { element, fill, svg } from "./dom.js";
import { cutter, wordsOf } from "./sentence.js";
import { say } from "./texts/index.js";

const [WORD_HEIGHT, TAG_HEIGHT, LANE_HEIGHT, ROW_GAP, MARGIN, SPACE, BEND] = [32, 21, 21, 10, 22, 8, 7];
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/**
 * @typedef {{row: number, left: number, right: number}} Stretch
 * @typedef {Stretch & {level: number}} Stacked
 * @typedef {Stacked & {entity: Mention, isMain: boolean, middle: number}} Bracket over one row of an entity's piece
 * @typedef {Stacked & {link: Link, from: number, to: number, ends: (Bracket | null)[], far: Bracket | null, label: string, at: number}} Arc
 */

/**
 * @param {HTMLElement} root @param {App} app @param {Draft} draft
 * @returns {{words: HTMLElement[], boxes: Stretch[], buttons: Map<Mention | Link, HTMLElement>, shapes: Map<Mention | Link, Element[]>}}
 */
export function drawDiagram(root, app, draft) {
  const { card } = draft;
  const [width, cut, fonts] = [Math.max(root.clientWidth, 280), cutter(card), getComputedStyle(root)];
  /** @param {string} text @param {string} font */
  const measure = (text, font) => ((ruler.font = font), ruler.measureText(text).width);
  /** @param {string} text */
  const labelWidth = (text) => measure(text, `600 12px ${fonts.getPropertyValue("--sans")}`) + 14;
  const wordWidths = card.words.map((word) => measure(cut(word), `${fonts.fontSize} ${fonts.fontFamily}`));
  const boxes = placeWords(draft, wordWidths, width, (entity) => labelWidth(app.name(entity.type)));
  const brackets = placeBrackets(draft, boxes, (entity) => labelWidth(app.name(entity.type)));
  /** @param {Link} link */
  const nameOf = (link) =>
    app.name(link.type) + (link.status === "asserted" ? "" : ` (${say(link.status).toLowerCase()})`);
  const arcs = placeArcs(draft, brackets, width, labelWidth, nameOf);

  /** @param {Stacked[]} items @param {number} row */
  const levels = (items, row) => Math.max(0, ...items.filter((item) => item.row === row).map((item) => item.level + 1));
  /** @type {number[]} the top of each row's words */
  const tops = [];
  for (let row = 0, y = 0; row <= (boxes.at(-1)?.row ?? 0); row += 1, y += WORD_HEIGHT + ROW_GAP) {
    y += levels(brackets, row) * TAG_HEIGHT + (levels(arcs, row) && levels(arcs, row) * LANE_HEIGHT + 8);
    tops.push(y);
  }
  /** @param {Bracket} bracket */
  const tagTop = (bracket) => tops[bracket.row] - (bracket.level + 1) * TAG_HEIGHT;
  /** @param {Arc} arc */
  const laneY = (arc) => tops[arc.row] - levels(brackets, arc.row) * TAG_HEIGHT - (arc.level + 1) * LANE_HEIGHT + 3;

  const height = tops[tops.length - 1] + WORD_HEIGHT + 4;
  const drawing = svg("svg", { width, height, "aria-hidden": "true" });
  const [buttons, shapes] = [new Map(), new Map()];
  /** @param {Mention | Link} item @param {string} className @param {string} path */
  function stroke(item, className, path) {
    shapes.set(item, [...(shapes.get(item) ?? []), drawing.appendChild(svg("path", { class: className, d: path }))]);
  }
  /** @param {Mention | Link} item @param {string} className @param {string} text @param {string} name @param {number} x @param {number} y */
  function label(item, className, text, name, x, y) {
    const attributes = {
      type: "button",
      class: `drawn ${className}`,
      style: `left:${x}px;top:${y}px`,
      "aria-label": name,
    };
    buttons.set(item, element("button", attributes, text));
  }

  for (const bracket of brackets) {
    const { entity, left, right } = bracket;
    const [y, tint] = [tagTop(bracket) + 9, app.tint(entity.type)];
    stroke(entity, `bracket ${tint} ${entity.spans.length > 1 ? "pieces" : ""}`, `M${left},${y + 13}V${y}H${right}v13`);
    const name = `${wordsOf(card, entity)}: ${app.name(entity.type)}`;
    if (bracket.isMain) label(entity, `tag ${tint}`, app.name(entity.type), name, bracket.middle, y);
  }
  for (const arc of arcs) {
    const { link, from, to, ends, far } = arc;
    const [y, bend] = [laneY(arc), Math.sign(to - from) * Math.min(BEND, Math.abs(to - from) / 2)];
    const start = ends[0]
      ? `M${from},${tagTop(ends[0])}V${y + BEND}Q${from},${y} ${from + bend},${y}`
      : `M${from},${y}`;
    const end = ends[1] ? `H${to - bend}Q${to},${y} ${to},${y + BEND}V${tagTop(ends[1]) - 2}` : "";
    stroke(link, `arc ${link.status}`, start + end);
    const tips = [app.relation(link.type)?.symmetric && ends[0], ends[1]];
    tips.forEach((tip, side) => tip && stroke(link, "tip", `M${side ? to : from},${tagTop(tip)}l-4,-7h8z`));
    if (far) stroke(link, "thread", `M${arc.at},${y}L${far.middle},${tagTop(far) + 9}`);
    const name = `${wordsOf(card, link.head)} ${nameOf(link)} ${wordsOf(card, link.tail)}`;
    label(link, far ? "link far" : "link", arc.label, name, arc.at, y);
  }
  const words = boxes.map((box, index) => {
    const style = `left:${box.left}px;top:${tops[box.row]}px`;
    const touches = index && card.words[index - 1][1] === card.words[index][0];
    return element(
      "span",
      { class: touches ? "word touching" : "word", style, "data-word": index },
      cut(card.words[index]),
    );
  });
  root.style.height = `${height}px`;
  fill(root, drawing, ...words, ...buttons.values());
  return { words, boxes, buttons, shapes };
}

/**
 * Words that touch stay on one row, as do short names, and a name is given the room that its tag needs.
 * @param {Draft} draft @param {number[]} widths @param {number} width @param {(entity: Mention) => number} tagWidth
 */
function placeWords(draft, widths, width, tagWidth) {
  const { words } = draft.card;
  const gaps = words.map((word, index) => (index && words[index - 1][1] < word[0] ? SPACE : 0));
  const [glued, room] = [gaps.map((gap) => !gap), words.map(() => [0, 0])];
  /** @param {number} first @param {number} last */
  const length = (first, last) =>
    widths.slice(first, last + 1).reduce((sum, each, n) => sum + each + gaps[first + n], 0);
  for (const entity of draft.entities) {
    const [first, last] = draft.wordRange(entity.spans[0]);
    const lacking = Math.max(0, tagWidth(entity) + gaps[first] - length(first, last)) / 2;
    [room[first][0], room[last][1]] = [Math.max(room[first][0], lacking), Math.max(room[last][1], lacking)];
    if (length(first, last) < width / 3) glued.fill(true, first + 1, last + 1);
  }
  let [row, x] = [0, MARGIN];
  return widths.map((wordWidth, index) => {
    let last = index;
    while (!glued[index] && glued[last + 1]) last += 1;
    const needed = Math.min(length(index, last), width / 2) + room[index][0] + room[last][1];
    if (x > MARGIN && x + Math.max(needed, wordWidth) > width - MARGIN) [row, x] = [row + 1, MARGIN];
    const left = x + (x > MARGIN ? gaps[index] : 0) + room[index][0];
    x = left + wordWidth + room[index][1];
    return { row, left, right: left + wordWidth };
  });
}

/** @param {Draft} draft @param {Stretch[]} boxes @param {(entity: Mention) => number} tagWidth @returns {Bracket[]} */
function placeBrackets(draft, boxes, tagWidth) {
  const brackets = draft.entities.flatMap((entity) =>
    entity.spans.flatMap((piece, number) => {
      const [first, last] = draft.wordRange(piece);
      const inside = boxes.slice(first, last + 1);
      return [...new Set(inside.map((box) => box.row))].map((row, part) => {
        const onRow = inside.filter((box) => box.row === row);
        const [left, right] = [onRow[0].left, onRow[onRow.length - 1].right];
        return { entity, row, left, right, middle: (left + right) / 2, isMain: !number && !part, level: 0 };
      });
    }),
  );
  return stack(brackets, ({ isMain, entity, middle }) =>
    isMain ? [middle - tagWidth(entity) / 2, middle + tagWidth(entity) / 2] : [],
  );
}

/**
 * An arc between two rows would be lost among the others. Such a relation stands over the less crowded of its ends
 * instead, and names the other.
 * @param {Draft} draft @param {Bracket[]} brackets @param {number} width
 * @param {(text: string) => number} labelWidth @param {(link: Link) => string} labelOf @returns {Arc[]}
 */
function placeArcs(draft, brackets, width, labelWidth, labelOf) {
  /** @param {Mention} entity */
  const main = (entity) => /** @type {Bracket} */ (brackets.find((bracket) => bracket.entity === entity));
  /** @param {Mention} entity */
  const linksOf = (entity) => draft.relations.filter((link) => link.head === entity || link.tail === entity);
  /** @param {Link} link @returns {Mention[]} the ends at which it is drawn */
  function drawnAt({ head, tail }) {
    if (main(head).row === main(tail).row) return [head, tail];
    return [linksOf(head).length < linksOf(tail).length ? head : tail];
  }
  /** Arcs fan out over a tag, the longest in the middle, so that they do not cross. @param {Link} link @param {Mention} end */
  function foot(link, end) {
    /** @param {Link} other */
    function order(other) {
      const reach = main(other.head).middle + main(other.tail).middle - 2 * main(end).middle;
      return drawnAt(other).length > 1 ? 1 / (reach || 1) : 0;
    }
    const all = linksOf(end)
      .filter((other) => drawnAt(other).includes(end))
      .sort((a, b) => order(a) - order(b));
    return main(end).middle + (all.indexOf(link) - (all.length - 1) / 2) * Math.min(11, 60 / all.length);
  }
  /** @param {Mention} entity */
  const brief = (entity) => wordsOf(draft.card, entity).replace(/^(.{22}).{3,}$/su, "$1…");
  const arcs = draft.relations.map((link) => {
    const near = drawnAt(link);
    const ends = [link.head, link.tail].map((end) => (near.includes(end) ? main(end) : null));
    const far = ends[0] && ends[1] ? null : main(ends[0] ? link.tail : link.head);
    const [from, to] = [foot(link, near[0]), foot(link, near[near.length - 1])];
    const label = `${ends[0] ? "" : `${brief(link.head)} — `}${labelOf(link)}${ends[1] ? "" : ` → ${brief(link.tail)}`}`;
    const at = Math.min(Math.max((from + to) / 2, labelWidth(label) / 2), width - labelWidth(label) / 2);
    const [left, right] = [Math.min(from, to), Math.max(from, to)];
    return { link, row: main(near[0]).row, from, to, ends, far, label, at, left, right, level: 0 };
  });
  return stack(arcs, ({ at, label }) => [at - labelWidth(label) / 2 - 3, at + labelWidth(label) / 2 + 3]);
}

/**
 * Give each item the lowest level at which it, with its label, covers no other on its row. Short ones go first.
 * @template {Stacked} Item
 * @param {Item[]} items @param {(item: Item) => number[]} labelEdges
 */
function stack(items, labelEdges) {
  /** @type {Stacked[]} */
  const taken = [];
  for (const item of items.toSorted((one, other) => one.right - one.left - (other.right - other.left))) {
    const edges = [item.left, item.right, ...labelEdges(item)];
    const [left, right] = [Math.min(...edges), Math.max(...edges)];
    const inTheWay = taken.filter(
      (other) => other.row === item.row && other.left < right - 1 && left < other.right - 1,
    );
    while (inTheWay.some((other) => other.level === item.level)) item.level += 1;
    taken.push({ row: item.row, left, right, level: item.level });
  }
  return items;
}
