// @ts-check
/** @import { GraphData, GraphEdge, GraphNode, LabelType, Scene } from "./types" */

const MOST_EDGES_PER_NODE = 2; // drawn on average; a dense corner of a large graph would be a blot
const SMALL_SCENE = 24; // below this many nodes, the neighbours' neighbours are drawn too

/** @param {string} text */
const plain = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[-'’.\s]+/g, " ");

/** @param {GraphEdge} edge @param {GraphNode} node */
export const otherEnd = (edge, node) => (edge.source === node ? edge.target : edge.source);

/** Best attested first. @param {GraphEdge} a @param {GraphEdge} b */
const byStrength = (a, b) => +b.checked - +a.checked || b.articles - a.articles || (b.score ?? 1) - (a.score ?? 1);

/** The whole graph, its filters, and the small parts of it that are drawn. It knows nothing of the page. */
export class Network {
  /** @param {GraphData} data */
  constructor(data) {
    this.entityTypes = data.entityTypes;
    this.relationTypes = data.relationTypes;
    /** @type {GraphNode[]} */
    this.nodes = data.nodes.map(([name, type, aliases, mentions, namesake], id) => {
      return { id, name, type: data.entityTypes[type], aliases, mentions, namesake: !!namesake, edges: [] };
    });
    /** @type {GraphEdge[]} */
    this.edges = data.edges.map(([from, to, kind, status, symmetric, score, articles, checked], id) => {
      const [source, target, type] = [this.nodes[from], this.nodes[to], data.relationTypes[kind]];
      const { label } = type;
      return { id, source, target, type, label, status, symmetric: !!symmetric, score, articles, checked: !!checked };
    });
    for (const edge of this.edges) {
      edge.source.edges.push(edge);
      if (edge.target !== edge.source) edge.target.edges.push(edge);
    }
    /** @type {Set<LabelType | string>} relation types and statuses that are switched off */
    this.hidden = new Set();
    this.minScore = 0;
    /** @type {string[] | undefined} */
    this.searchable = undefined;
  }

  /** @param {GraphEdge} edge */
  shows = (edge) =>
    !edge.rejected &&
    (edge.checked || (edge.score ?? 1) >= this.minScore) &&
    !this.hidden.has(edge.type) &&
    !this.hidden.has(edge.status);

  /** @param {GraphNode} node */
  ties(node) {
    return node.edges.filter(this.shows).sort(byStrength);
  }

  /** The nodes that have ties, each with their number, most first. */
  ranking() {
    const degrees = new Uint32Array(this.nodes.length);
    let ties = 0;
    for (const edge of this.edges) {
      if (!this.shows(edge)) continue;
      ties++;
      degrees[edge.source.id]++;
      if (edge.target !== edge.source) degrees[edge.target.id]++;
    }
    const nodes = this.nodes.filter((node) => degrees[node.id]).sort((a, b) => degrees[b.id] - degrees[a.id]);
    return { nodes, degrees, ties };
  }

  /** Names and aliases that hold every word typed, whatever the case and accents. @param {string} query */
  search(query, limit = 8) {
    this.searchable ??= this.nodes.map((node) => `| ${plain([node.name, ...node.aliases].join(" | "))} |`);
    const texts = this.searchable;
    const whole = plain(query).trim();
    if (!whole) return [];
    const words = whole.split(" ");
    return this.nodes
      .filter((node) => words.every((word) => texts[node.id].includes(word)))
      .map((node) => {
        const startsWord = texts[node.id].includes(` ${words[0]}`);
        return { node, rank: +texts[node.id].includes(`| ${whole} |`) + +startsWord + (node.edges.length ? 2 : 0) };
      })
      .sort((a, b) => b.rank - a.rank || b.node.edges.length - a.node.edges.length)
      .slice(0, limit)
      .map(({ node }) => node);
  }

  /** The best connected names, each with a few neighbours. @param {GraphNode[]} ranked @param {number} limit */
  overview(ranked, limit) {
    const chosen = new Set(ranked.length <= limit ? ranked : []);
    for (const node of ranked) {
      if (chosen.size >= Math.min(limit, ranked.length)) break;
      chosen.add(node);
      for (const edge of this.ties(node).slice(0, 5)) chosen.add(otherEnd(edge, node));
    }
    return this.#scene([...chosen], [], [], "free", ranked.length);
  }

  /** @param {GraphNode} centre @param {number} limit */
  around(centre, limit) {
    const neighbours = [...new Set([centre, ...this.ties(centre).map((edge) => otherEnd(edge, centre))])];
    const near = neighbours.slice(0, limit);
    const chosen = new Set(near);
    for (const node of near.slice(1)) {
      if (chosen.size >= SMALL_SCENE) break;
      for (const edge of this.ties(node).slice(0, 4)) chosen.add(otherEnd(edge, node));
    }
    const faint = [...chosen].slice(near.length);
    return this.#scene([...chosen], [centre], faint, "free", neighbours.length);
  }

  /**
   * A shortest path, whatever the direction of its edges. One made of stated facts comes before any other.
   * @param {GraphNode} start @param {GraphNode} goal
   */
  path(start, goal) {
    const stated = (/** @type {GraphEdge} */ edge) => edge.status === "asserted" && this.shows(edge);
    const edges = shortestPath(start, goal, stated) ?? shortestPath(start, goal, this.shows) ?? [];
    const nodes = [start];
    for (const edge of edges) nodes.push(otherEnd(edge, nodes[nodes.length - 1]));
    if (!nodes.includes(goal)) nodes.push(goal);
    return /** @type {Scene} */ ({ nodes, edges, main: [start, goal], faint: [], shape: "line", total: nodes.length });
  }

  /**
   * @param {GraphNode[]} nodes @param {GraphNode[]} main @param {GraphNode[]} faint
   * @param {Scene["shape"]} shape @param {number} total how many nodes there would be with no limit
   * @returns {Scene}
   */
  #scene(nodes, main, faint, shape, total) {
    const inside = new Set(nodes);
    const among = nodes.flatMap((node) => node.edges.filter((edge) => edge.source === node && inside.has(edge.target)));
    const touchesMain = (/** @type {GraphEdge} */ edge) => +(main.includes(edge.source) || main.includes(edge.target));
    const ranked = among.filter(this.shows).sort((a, b) => touchesMain(b) - touchesMain(a) || byStrength(a, b));
    // Beyond the budget, an edge is still drawn if a node would otherwise hang alone.
    const budget = Math.max(MOST_EDGES_PER_NODE * nodes.length, 60);
    const reached = new Set();
    const edges = ranked.filter((edge, position) => {
      const isNeeded = position < budget || !reached.has(edge.source) || !reached.has(edge.target);
      reached.add(edge.source).add(edge.target);
      return isNeeded;
    });
    return { nodes, edges, main, faint, shape, total };
  }
}

/** Breadth first. @param {GraphNode} start @param {GraphNode} goal @param {(edge: GraphEdge) => boolean} allowed */
function shortestPath(start, goal, allowed) {
  /** @type {Map<GraphNode, GraphEdge | null>} the map is its own queue */
  const reachedBy = new Map([[goal, null]]);
  for (const node of reachedBy.keys()) {
    if (reachedBy.has(start)) break;
    for (const edge of node.edges) {
      const next = otherEnd(edge, node);
      if (!reachedBy.has(next) && allowed(edge)) reachedBy.set(next, edge);
    }
  }
  if (!reachedBy.has(start)) return null;
  const edges = [];
  for (let node = start, edge; (edge = reachedBy.get(node)); node = otherEnd(edge, node)) edges.push(edge);
  return edges;
}
