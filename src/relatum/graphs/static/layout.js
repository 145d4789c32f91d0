// @ts-check
/** @import { Scene } from "./types" */
/** @import { Core, Collection, NodeSingular } from "cytoscape" */

const EDGE_LENGTH = 150;
const MARGIN = 36;
const ROOMY = 20; // up to this many nodes, there is room for longer edges

/** Place the nodes of a scene. The same scene always gives the same picture. @param {Core} cy @param {Scene} scene */
export function arrange(cy, scene) {
  const aspect = Math.max(cy.width(), 1) / Math.max(cy.height(), 1);
  const nodes = cy.nodes();
  if (scene.shape === "line") {
    const perRow = nodes.length > 4 ? Math.ceil(Math.sqrt(nodes.length)) : 4;
    nodes.positions((_, number) => {
      const [row, column] = [Math.floor(number / perRow), number % perRow];
      return { x: 1.4 * EDGE_LENGTH * (row % 2 ? perRow - 1 - column : column), y: EDGE_LENGTH * row };
    });
  } else {
    const parts = cy
      .elements()
      .components()
      .sort((a, b) => b.length - a.length);
    parts.forEach(spread);
    if (nodes.length <= ROOMY)
      nodes.positions((node) => ({ x: 1.35 * node.position("x"), y: 1.35 * node.position("y") }));
    nodes.filter(hasMoreRoomAbove).addClass("above");
    pack(parts, aspect);
  }
}

/** Whether a name would cover its own edges less above the node than below it. @param {NodeSingular} node */
function hasMoreRoomAbove(node) {
  const { x, y } = node.position();
  const others = node
    .neighborhood()
    .nodes()
    .map((other) => other.position());
  const slopes = others.map((other) => (other.y - y) / (Math.hypot(other.x - x, other.y - y) || 1));
  return Math.max(0, ...slopes) > 0.2 - Math.min(0, ...slopes);
}

/**
 * Stress majorisation (Gansner, Koren and North 2004): distances on the page follow distances in the graph.
 * Unlike springs it keeps every edge long enough to carry its name.
 * @param {Collection} part connected
 */
function spread(part) {
  const nodes = part.nodes().toArray();
  const numbers = new Map(nodes.map((node, number) => [node, number]));
  const neighbours = nodes.map((node) =>
    node
      .neighborhood()
      .nodes()
      .map((other) => numbers.get(other) ?? 0),
  );
  const wanted = nodes.map((_, start) => distancesFrom(start, neighbours));
  const GOLDEN_ANGLE = 2.399963;
  const xs = nodes.map((_, n) => 60 * Math.sqrt(n) * Math.cos(n * GOLDEN_ANGLE));
  const ys = nodes.map((_, n) => 60 * Math.sqrt(n) * Math.sin(n * GOLDEN_ANGLE));
  for (let round = 0; round < 150 && nodes.length > 1; round++) {
    for (let a = 0; a < nodes.length; a++) {
      let [x, y, total] = [0, 0, 0];
      for (let b = 0; b < nodes.length; b++) {
        if (a === b) continue;
        const dx = xs[a] - xs[b];
        const dy = ys[a] - ys[b];
        const apart = Math.sqrt(dx * dx + dy * dy) || 1;
        const isCrowded = round > 100 && apart < 0.9 * EDGE_LENGTH; // names need room, whatever the graph says
        const distance = isCrowded ? 0.9 * EDGE_LENGTH : wanted[a][b];
        const weight = (isCrowded ? 15 : 1) / (distance * distance);
        x += weight * (xs[b] + (distance * dx) / apart);
        y += weight * (ys[b] + (distance * dy) / apart);
        total += weight;
      }
      [xs[a], ys[a]] = [x / total, y / total];
    }
  }
  const angle = longAxis(xs, ys);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  nodes.forEach((node, n) => node.position({ x: xs[n] * cos + ys[n] * sin, y: ys[n] * cos - xs[n] * sin }));
}

/** Edges of a well connected node are longer, to make room around it. @param {number} start @param {number[][]} neighbours */
function distancesFrom(start, neighbours) {
  const distances = new Map([[start, 0]]);
  for (const [node, distance] of distances) {
    for (const next of neighbours[node]) {
      const crowd = Math.max(neighbours[node].length, neighbours[next].length);
      if (!distances.has(next)) distances.set(next, distance + EDGE_LENGTH * Math.max(1, Math.sqrt(crowd / 9)));
    }
  }
  return neighbours.map((_, node) => distances.get(node) ?? EDGE_LENGTH);
}

/** The direction in which the points stretch most, which is laid flat. @param {number[]} xs @param {number[]} ys */
function longAxis(xs, ys) {
  const mean = (/** @type {number[]} */ values) => values.reduce((sum, value) => sum + value) / values.length;
  const covariance = (/** @type {number[]} */ as, /** @type {number[]} */ bs) =>
    mean(as.map((a, n) => a * bs[n])) - mean(as) * mean(bs);
  return Math.atan2(2 * covariance(xs, ys), covariance(xs, xs) - covariance(ys, ys)) / 2;
}

/**
 * Lay the separate parts out in rows, at the width that lets a view of this shape zoom in most.
 * @param {Collection[]} parts @param {number} aspect
 */
function pack(parts, aspect) {
  if (!parts.length) return;
  const boxes = parts.map((part) => ({ part, ...part.nodes().boundingBox() })).sort((a, b) => b.h - a.h);
  const widest = Math.max(...boxes.map((box) => box.w));

  /** @param {number} limit */
  function inRows(limit) {
    const rows = [{ width: 0, height: boxes[0].h, boxes: /** @type {typeof boxes} */ ([]) }];
    for (const box of boxes) {
      let row = rows.find((row) => row.width + box.w <= limit);
      if (!row) rows.push((row = { width: 0, height: box.h, boxes: [] }));
      row.boxes.push(box);
      row.width += box.w + MARGIN;
    }
    const height = rows.reduce((sum, row) => sum + row.height + MARGIN, 0);
    return { rows, size: Math.max(limit, height * aspect) };
  }

  const trials = Array.from({ length: 40 }, (_, step) => inRows(widest * 1.08 ** step));
  let y = 0;
  for (const row of trials.sort((a, b) => a.size - b.size)[0].rows) {
    let x = -row.width / 2;
    for (const box of row.boxes) {
      box.part.nodes().shift({ x: x - box.x1, y: y - box.y1 + (row.height - box.h) / 2 });
      x += box.w + MARGIN;
    }
    y += row.height + MARGIN;
  }
}
