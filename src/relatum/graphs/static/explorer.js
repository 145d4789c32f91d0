// @ts-check
/** @import { Evidence, GraphData, GraphEdge, GraphNode, Language, Options } from "./types" */
import { Canvas } from "./canvas.js";
import { filters, pathFinder, searchBox } from "./controls.js";
import { button, element } from "./dom.js";
import { Network } from "./network.js";
import { edgePanel, nodePanel, overviewPanel, pathPanel, swatch } from "./panels.js";
import { Words } from "./words.js";

/**
 * Nothing is the overview, `node` its neighbourhood, and with `goal` the path to it. `edge` is being read.
 * @typedef {{node?: GraphNode, goal?: GraphNode, edge?: GraphEdge}} View
 */

/**
 * What panels and controls may use.
 * @typedef {object} Context
 * @property {Network} network
 * @property {Words} words
 * @property {Set<Evidence>} rejected
 * @property {(view: View) => void} go
 * @property {(edge: GraphEdge) => void} read
 * @property {(edge: GraphEdge) => Evidence[]} evidenceOf
 * @property {(edge: GraphEdge, evidence: Evidence, accepted: boolean) => Promise<void>} [judge]
 */

const FIRST_DRAWN = 40;
const MOST_DRAWN = 320;

/**
 * Show a graph in `root`, which it fills. The page must have loaded cytoscape.min.js and explorer.css.
 * @param {HTMLElement} root @param {GraphData} data @param {Options} options
 */
export function mountExplorer(root, data, options = {}) {
  const network = new Network(data);
  const [bar, side] = [element("header", { class: "rx-bar" }), element("aside", { class: "rx-side" })];
  const [drawing, tools] = [element("div", { class: "rx-drawing" }), element("div", { class: "rx-tools" })];
  const panel = element("div", { class: "rx-panel", tabindex: -1 });
  const stage = element("div", { class: "rx-stage" }, drawing, tools);
  const frame = element("div", { class: "rx" }, element("div", { class: "rx-grid" }, bar, side, stage, panel));
  root.replaceChildren(frame);

  /** @type {View[]} */
  const history = [];
  /** @type {View} */
  let view = {};
  let limit = FIRST_DRAWN;
  let ranking = network.ranking();

  /** @type {Context} */
  const context = {
    network,
    words: new Words(options.language ?? "en"),
    rejected: new Set(),
    go(next) {
      history.push(view);
      show(next);
    },
    read: (edge) => context.go({ ...view, edge }),
    evidenceOf: (edge) => options.evidenceOf?.(edge.id) ?? data.evidence?.[edge.id] ?? [],
    judge: options.onJudge && judge,
  };
  const canvas = new Canvas(drawing, network.entityTypes, {
    node: (id) => context.go({ node: network.nodes[id] }),
    edge: (id) => context.read(network.edges[id]),
  });

  /** @param {GraphEdge} edge @param {Evidence} evidence @param {boolean} accepted */
  async function judge(edge, evidence, accepted) {
    await options.onJudge?.(evidence, edge, accepted);
    evidence.checked = accepted;
    context.rejected[accepted ? "delete" : "add"](evidence);
    edge.checked = context.evidenceOf(edge).some((item) => item.checked);
    edge.rejected = context.evidenceOf(edge).every((item) => context.rejected.has(item));
    refilter();
  }

  /** @param {View} next */
  function show(next) {
    const isSameScene = next.node === view.node && next.goal === view.goal;
    view = next;
    if (!isSameScene) {
      limit = FIRST_DRAWN;
      drawScene();
    }
    drawPanel();
    panel.scrollTop = 0;
  }

  function refilter() {
    ranking = network.ranking();
    drawScene();
    drawPanel();
  }

  function drawScene() {
    const { words } = context;
    const { node, goal } = view;
    const scene = node
      ? goal
        ? network.path(node, goal)
        : network.around(node, limit)
      : network.overview(ranking.nodes, limit);
    canvas.draw(scene, words);
    const drawMore = () => {
      limit *= 2;
      drawScene();
    };
    const savePicture = () => element("a", { href: canvas.picture(), download: "graph.png" }).click();
    const isPart = scene.total > scene.nodes.length;
    const share = `${words.numbers.format(scene.nodes.length)} / ${words.numbers.format(scene.total)}`;
    const types = network.entityTypes.filter((type) => scene.nodes.some((node) => node.type === type));
    tools.replaceChildren(
      ...types.map((type) => element("span", {}, swatch(context, type), words.type(type))),
      element("span", { class: "rx-grow" }),
      isPart ? element("span", {}, words.say("drawn", share)) : "",
      isPart && limit < MOST_DRAWN ? button("rx-button", drawMore, words.say("drawMore")) : "",
      button("rx-button", () => canvas.fit(), words.say("fit")),
      button("rx-button", savePicture, words.say("picture")),
    );
    canvas.highlight(view.edge);
  }

  function drawPanel() {
    const { node, goal, edge } = view;
    const hadFocus = panel.contains(document.activeElement);
    const back = history.length > 0 && button("rx-link", () => show(history.pop() ?? {}), context.words.say("back"));
    const parts = edge
      ? edgePanel(context, edge)
      : node && goal
        ? pathPanel(context, network.path(node, goal))
        : node
          ? nodePanel(context, node)
          : overviewPanel(context, ranking);
    panel.replaceChildren(element("div", {}, back, ...parts));
    if (hadFocus) panel.focus({ preventScroll: true });
    canvas.highlight(edge);
  }

  function drawAll() {
    const { words } = context;
    frame.lang = words.language;
    bar.replaceChildren(
      button("rx-button", () => context.go({}), words.say("overview")),
      searchBox(context, words.say("search"), (node) => context.go({ node })),
      element("span", { class: "rx-grow" }),
      ...(options.controls ?? []),
    );
    side.replaceChildren(pathFinder(context), ...filters(context, refilter));
    drawScene();
    drawPanel();
  }

  const restyle = () => canvas.restyle();
  const [systemTheme, pageTheme] = [matchMedia("(prefers-color-scheme: dark)"), new MutationObserver(restyle)];
  systemTheme.addEventListener("change", restyle);
  pageTheme.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  drawAll();

  return {
    /** @param {Language} language */
    setLanguage(language) {
      context.words = new Words(language);
      drawAll();
    },
    destroy() {
      systemTheme.removeEventListener("change", restyle);
      pageTheme.disconnect();
      canvas.destroy();
      frame.remove();
    },
  };
}
