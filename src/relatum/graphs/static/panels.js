// @ts-check
/** @import { Evidence, GraphEdge, GraphNode, LabelType, Scene } from "./types" */
/** @import { Context } from "./explorer.js" */
import { colourOf } from "./canvas.js";
import { button, element, pagedList } from "./dom.js";

/** @param {Context} context @param {LabelType} type */
const tint = (context, type) => `--rx-tint: var(${colourOf(type, context.network.entityTypes)})`;

/** The type's colour and shape, as on the canvas. @param {Context} context @param {LabelType} type */
export function swatch(context, type) {
  return element("span", { class: `rx-swatch rx-${type.kind}`, style: tint(context, type) });
}

/** @template Item @param {Context} context @param {Item[]} items @param {(item: Item) => Node} row */
const list = ({ words }, items, row, pageSize = 50) =>
  pagedList(items, row, (left) => words.say("more", left), pageSize);

/** @param {...(string | false | undefined | null)} parts */
const note = (...parts) => element("p", { class: "rx-note" }, parts.filter(Boolean).join(" · "));

/** @param {Context} context @param {ReturnType<Context["network"]["ranking"]>} ranking */
export function overviewPanel(context, { nodes, degrees, ties }) {
  const { words } = context;
  const row = (/** @type {GraphNode} */ node) =>
    button(
      "rx-row",
      () => context.go({ node }),
      swatch(context, node.type),
      element("span", { class: "rx-grow" }, node.name),
      element("small", {}, words.say("ties", degrees[node.id])),
    );
  return [
    element("h2", {}, `${words.say("names", nodes.length)}, ${words.say("ties", ties)}`),
    note(words.say(ties ? "welcome" : "noTies")),
    ties > 0 && element("h3", {}, words.say("bestConnected")),
    list(context, nodes, row, 25),
  ];
}

/** @param {Context} context @param {GraphNode} node */
export function nodePanel(context, node) {
  const { words } = context;
  const ties = context.network.ties(node);
  const name = JSON.stringify(node.name); // a JSON string is a TOML string too
  const rules = `[[merge]]\nnames = [${name}, "…"]\n\n[[split]]\nname = ${name}\ndocuments = ["…"]`;
  return [
    element("h2", {}, swatch(context, node.type), node.name),
    note(words.type(node.type), words.say("mentions", node.mentions)),
    node.aliases.length > 0 && note(`${words.say("aliases")}: ${node.aliases.join(" · ")}`),
    node.namesake &&
      element("p", { class: "rx-caution" }, element("b", {}, words.say("namesake")), words.say("namesakeWhy")),
    ties.length ? element("h3", {}, words.say("ties", ties.length)) : note(words.say("noTies")),
    list(context, ties, (edge) => tieRow(context, edge, node)),
    element(
      "details",
      {},
      element("summary", {}, words.say("correct")),
      note(words.say("correctHow")),
      element("pre", {}, rules),
    ),
  ];
}

/** @param {Context} context @param {Scene} path */
export function pathPanel(context, { main: [start, goal], edges }) {
  const { words } = context;
  const step = (/** @type {GraphEdge} */ edge) => {
    const quoted = quotation(context, edge, context.evidenceOf(edge)[0]);
    return element("div", {}, tieRow(context, edge), quoted);
  };
  return [
    element("h2", {}, `${start.name} → ${goal.name}`),
    note(edges.length || start === goal ? words.say("steps", edges.length) : words.say("noPath")),
    list(context, edges, step),
  ];
}

/** @param {Context} context @param {GraphEdge} edge */
export function edgePanel(context, edge) {
  const { words } = context;
  const end = (/** @type {GraphNode} */ node) => button("rx-name", () => context.go({ node }), node.name);
  const card = (/** @type {Evidence} */ evidence) =>
    element(
      "article",
      {},
      quotation(context, edge, evidence),
      citation(context, evidence),
      actions(context, edge, evidence),
    );
  const verdict = edge.rejected ? "rejected" : edge.checked ? "checked" : "unchecked";
  return [
    element("h2", {}, end(edge.source), " ", relation(context, edge), " ", end(edge.target)),
    note(words.say("articles", edge.articles), words.say(verdict)),
    list(context, context.evidenceOf(edge), card, 20),
  ];
}

/** @param {Context} context @param {GraphEdge} edge */
function relation({ words }, edge) {
  const status =
    edge.status !== "asserted" && element("span", { class: `rx-badge rx-${edge.status}` }, words.say(edge.status));
  return element("span", { class: "rx-relation" }, words.type(edge.type), status && " ", status);
}

/** @param {Context} context @param {GraphEdge} edge @param {GraphNode} [known] the end that needs no emphasis */
function tieRow(context, edge, known) {
  const end = (/** @type {GraphNode} */ node) => element(node === known ? "span" : "b", {}, node.name);
  return button(
    "rx-row",
    () => context.read(edge),
    element("span", { class: "rx-grow" }, end(edge.source), " ", relation(context, edge), " ", end(edge.target)),
    element("small", {}, (edge.checked ? "✓ " : "") + context.words.say("articles", edge.articles)),
  );
}

/** The sentence with both names marked, even where one lies inside the other.
 * @param {Context} context @param {GraphEdge} edge @param {Evidence} evidence */
function quotation(context, edge, evidence) {
  const letters = [...evidence.sentence]; // offsets count code points
  const marks = [
    ...evidence.head_in_sentence.map(([start, end]) => ({ start, end, type: edge.source.type })),
    ...evidence.tail_in_sentence.map(([start, end]) => ({ start, end, type: edge.target.type })),
  ].sort((a, b) => a.end - a.start - (b.end - b.start));
  const cuts = [...new Set([0, letters.length, ...marks.flatMap(({ start, end }) => [start, end])])].sort(
    (a, b) => a - b,
  );
  const pieces = cuts.slice(1).map((end, number) => {
    const text = letters.slice(cuts[number], end).join("");
    const mark = marks.find((mark) => mark.start < end && end <= mark.end);
    return mark ? element("mark", { style: tint(context, mark.type) }, text) : text;
  });
  return element("blockquote", {}, ...pieces);
}

/** @param {Context} context @param {Evidence} evidence */
function citation({ words }, { document, title, url, date, page, score, reprints }) {
  const line = note(
    title && document,
    date && words.date(date),
    page !== undefined && words.say("page", page),
    score !== null && words.say("score", words.scores.format(score)),
  );
  const source = url?.match(/^https?:\/\//i)
    ? element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, title ?? document)
    : (title ?? document);
  const others =
    reprints &&
    element("details", {}, element("summary", {}, words.say("reprints", reprints.length)), note(reprints.join(" · ")));
  return element("div", {}, element("cite", {}, source), line, others);
}

/** @param {Context} context @param {GraphEdge} edge @param {Evidence} evidence */
function actions(context, edge, evidence) {
  const { words, judge } = context;
  const isRejected = context.rejected.has(evidence);
  const state = element("span", { class: "rx-grow", role: "status" });
  state.textContent = isRejected ? words.say("rejected") : evidence.checked ? words.say("checked") : "";
  const copy = button(
    "rx-link",
    async () => {
      const source = [evidence.title ?? evidence.document, evidence.date, evidence.url].filter(Boolean).join(", ");
      await navigator.clipboard.writeText(`“${evidence.sentence}” (${source})`);
      copy.textContent = words.say("copied");
    },
    words.say("copy"),
  );
  const verdict = (/** @type {boolean} */ accepted) => {
    const save = () =>
      judge?.(edge, evidence, accepted).catch(
        (error) => (state.textContent = words.say("notSaved", String(error.message))),
      );
    const made = button("rx-button", save, words.say(accepted ? "confirm" : "reject"));
    made.disabled = accepted ? !!evidence.checked : isRejected;
    return made;
  };
  const verdicts = judge ? [verdict(true), verdict(false)] : [];
  return element("div", { class: "rx-actions" }, ...verdicts, state, isSecureContext && copy);
}
