// @ts-check
/** @import { GraphEdge, GraphNode, LabelType, Scene } from "./types" */
/** @import { Words } from "./words.js" */
import { arrange } from "./layout.js";

const SHAPES = { person: "ellipse", organisation: "round-rectangle", place: "round-diamond", term: "round-hexagon" };
const OTHER_COLOURS = 5;
const LABELLED_EDGES = 50; // in a busier scene, a line is named only under the pointer
const LONGEST_NAME = 48;

/** The name of the CSS variable that colours a type. @param {LabelType} type @param {LabelType[]} types */
export function colourOf(type, types) {
  const others = types.filter((other) => other.kind === "term");
  return type.kind === "term" ? `--rx-other-${others.indexOf(type) % OTHER_COLOURS}` : `--rx-${type.kind}`;
}

/** Draws scenes with Cytoscape. */
export class Canvas {
  /**
   * @param {HTMLElement} container @param {LabelType[]} types
   * @param {{node: (id: number) => void, edge: (id: number) => void}} on what to do on a click
   */
  constructor(container, types, on) {
    this.container = container;
    this.types = types;
    this.cy = cytoscape({ container, minZoom: 0.15, maxZoom: 3, autounselectify: true, boxSelectionEnabled: false });
    this.cy.on("tap", "node", ({ target }) => on.node(target.data("number")));
    this.cy.on("tap", "edge", ({ target }) => on.edge(target.data("number")));
    this.cy.on("mouseover mouseout", "node, edge", ({ target, type }) => {
      const lit = target.isNode() ? target.union(target.connectedEdges()) : target;
      lit.toggleClass("hover", type === "mouseover");
      container.style.cursor = type === "mouseover" ? "pointer" : "";
    });
    this.resizes = new ResizeObserver(() => this.fit());
    this.resizes.observe(container);
    this.restyle();
  }

  /** @param {Scene} scene @param {Words} words */
  draw(scene, words) {
    const { cy } = this;
    const nodeData = (/** @type {GraphNode} */ node) => ({
      data: {
        id: `n${node.id}`,
        number: node.id,
        name: shortened(node.name) + (node.namesake ? " (?)" : ""),
        type: this.types.indexOf(node.type),
        size: Math.min(14 + 5 * Math.log2(1 + node.edges.length), 44),
      },
      classes: scene.main.includes(node) ? "main" : scene.faint.includes(node) ? "faint" : "",
    });
    const edgeData = (/** @type {GraphEdge} */ edge) => ({
      data: {
        id: `e${edge.id}`,
        number: edge.id,
        source: `n${edge.source.id}`,
        target: `n${edge.target.id}`,
        name: (edge.checked ? "✓ " : "") + shortened(words.relation(edge)),
        width: Math.min(1.4 + 0.7 * Math.log2(edge.articles), 5),
      },
      classes: [
        edge.status,
        edge.symmetric ? "" : "directed",
        scene.edges.length <= LABELLED_EDGES ? "named" : "",
        scene.faint.includes(edge.source) || scene.faint.includes(edge.target) ? "faint" : "",
      ].join(" "),
    });
    cy.elements().remove();
    cy.add([...scene.nodes.map(nodeData), ...scene.edges.map(edgeData)]);
    arrange(cy, scene);
    this.fit();
  }

  /** @param {GraphEdge | undefined} edge */
  highlight(edge) {
    this.cy.edges().removeClass("chosen");
    if (edge) this.cy.getElementById(`e${edge.id}`).addClass("chosen");
  }

  fit() {
    this.cy.resize().fit(undefined, 24);
    if (this.cy.zoom() > 1.2) this.cy.zoom(1.2).center();
  }

  picture() {
    return this.cy.png({ full: true, scale: 2, bg: this.#colour("--rx-paper") });
  }

  /** A canvas cannot read CSS variables, so this runs again when the theme changes. */
  restyle() {
    const [paper, ink, muted, line, accent, warning] = ["paper", "ink", "muted", "line", "accent", "warning"].map(
      (name) => this.#colour(`--rx-${name}`),
    );
    const text = { "font-family": "system-ui, sans-serif", "text-outline-color": paper, "text-outline-width": 2.5 };
    const coloured = (/** @type {string} */ colour) => ({ "line-color": colour, "target-arrow-color": colour });
    /** @type {Record<string, object>} */
    const styles = {
      node: {
        ...text,
        ...{ width: "data(size)", height: "data(size)", "border-width": 2, "border-color": paper },
        ...{ label: "data(name)", color: ink, "font-size": 15, "text-valign": "bottom", "text-margin-y": 3 },
        ...{ "text-wrap": "wrap", "line-height": 1.2, "text-max-width": 130, "text-events": "yes" },
      },
      edge: {
        ...text,
        ...coloured(line),
        ...{ width: "data(width)", "curve-style": "bezier", "control-point-step-size": 44 },
        ...{ color: muted, "font-size": 12, "text-rotation": "autorotate", "text-events": "yes" },
        ...{ "text-background-color": paper, "text-background-opacity": 1, "text-background-padding": 1 },
      },
      ".directed": { "target-arrow-shape": "triangle" },
      ".former, .planned, .alleged": { "line-style": "dashed" },
      ".denied": { ...coloured(warning), color: warning, "line-style": "dotted" },
      "node.main": { "font-size": 17, "font-weight": "bold", "outline-width": 2, "outline-color": ink },
      "node.above": { "text-valign": "top", "text-margin-y": -3 },
      "node.faint": { "background-opacity": 0.45, color: muted },
      "edge.faint": { "line-opacity": 0.5 },
      "edge.named, edge.hover, edge.chosen": { label: "data(name)" },
      "edge.hover, edge.chosen": { ...coloured(accent), color: accent, "line-opacity": 1, "z-index": 1 },
      "edge.chosen": { width: 4, "font-weight": "bold", "font-size": 13 },
    };
    for (const [number, type] of this.types.entries()) {
      const colour = this.#colour(colourOf(type, this.types));
      styles[`node[type = ${number}]`] = { shape: SHAPES[type.kind ?? "term"], "background-color": colour };
    }
    this.cy.style(Object.entries(styles).map(([selector, style]) => ({ selector, style })));
  }

  destroy() {
    this.resizes.disconnect();
    this.cy.destroy();
  }

  /** @param {string} variable */
  #colour(variable) {
    this.container.style.color = `var(${variable})`; // so that the browser resolves light-dark()
    return getComputedStyle(this.container).color;
  }
}

/** @param {string} text */
function shortened(text) {
  const letters = [...text.slice(0, 4 * LONGEST_NAME)];
  return letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…` : text;
}
