// @ts-check
/** @import { GraphNode, LabelType, Status } from "./types" */
/** @import { Context } from "./explorer.js" */
import { button, element } from "./dom.js";
import { swatch } from "./panels.js";

let searchBoxes = 0;

/**
 * A box that suggests names as one types, by mouse or keyboard.
 * @param {Context} context @param {string} label @param {(node: GraphNode) => void} onChoose
 */
export function searchBox(context, label, onChoose) {
  const id = `rx-options-${searchBoxes++}`;
  const list = element("ul", { id, class: "rx-options", role: "listbox", "aria-label": label, hidden: true });
  const input = element("input", {
    ...{ type: "search", placeholder: label, autocomplete: "off", spellcheck: "false" },
    ...{ role: "combobox", "aria-label": label, "aria-controls": id, "aria-expanded": "false" },
  });
  /** @type {GraphNode[]} */
  let found = [];
  let active = 0;

  /** @param {boolean} isOpen */
  function show(isOpen) {
    list.hidden = !isOpen;
    input.ariaExpanded = String(isOpen);
    input.setAttribute("aria-activedescendant", isOpen ? `${id}-${active}` : "");
    const options = found.map((node, number) =>
      element(
        "li",
        {
          id: `${id}-${number}`,
          role: "option",
          "aria-selected": String(number === active),
          click: () => choose(node),
        },
        swatch(context, node.type),
        element("span", { class: "rx-grow" }, node.name),
        element("small", {}, context.words.say("ties", node.edges.length)),
      ),
    );
    list.replaceChildren(...(options.length ? options : [element("li", {}, context.words.say("noMatch"))]));
  }

  /** @param {GraphNode} node */
  function choose(node) {
    input.value = node.name;
    show(false);
    onChoose(node);
  }

  input.addEventListener("input", () => {
    [found, active] = [context.network.search(input.value), 0];
    show(input.value.trim() !== "");
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    if (event.key === "Enter" && found.length) choose(found[active]);
    if (event.key === "Escape") show(false);
    if (step !== undefined && found.length) {
      event.preventDefault();
      active = (active + step) % found.length;
      show(true);
    }
  });
  input.addEventListener("focus", () => input.select());
  input.addEventListener("blur", () => show(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would hide it before the click
  return element("div", { class: "rx-search" }, input, list);
}

/** @param {Context} context */
export function pathFinder(context) {
  const { words } = context;
  /** @type {(GraphNode | undefined)[]} */
  const ends = [];
  const boxes = [words.say("from"), words.say("to")].map((label, end) =>
    searchBox(context, label, (node) => {
      ends[end] = node;
      if (ends[0] && ends[1]) context.go({ node: ends[0], goal: ends[1] });
    }),
  );
  return element("section", {}, element("h3", {}, words.say("path")), ...boxes);
}

/** Relation types, statuses and the lowest score. @param {Context} context @param {() => void} onChange */
export function filters(context, onChange) {
  const { network, words } = context;
  /** @type {Map<LabelType | Status, number>} */
  const counts = new Map();
  for (const { type, status } of network.edges) {
    counts.set(type, (counts.get(type) ?? 0) + 1).set(status, (counts.get(status) ?? 0) + 1);
  }
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).map(([key]) => key);
  const types = commonest.filter((key) => typeof key !== "string");
  const statuses = commonest.filter((key) => typeof key === "string");
  /** @type {Map<LabelType | Status, HTMLInputElement>} */
  const boxes = new Map();

  /** @param {(LabelType | Status)[]} keys @param {(key: LabelType | Status) => boolean} isOn */
  function switchTo(keys, isOn) {
    for (const key of keys) network.hidden[isOn(key) ? "delete" : "add"](key);
    for (const [key, box] of boxes) box.checked = !network.hidden.has(key);
    onChange();
  }

  /** @param {LabelType | Status} key */
  function row(key) {
    const box = element("input", { type: "checkbox", checked: !network.hidden.has(key) });
    box.addEventListener("change", () => switchTo([key], () => box.checked));
    boxes.set(key, box);
    const isStatus = typeof key === "string";
    return element(
      "div",
      { class: "rx-filter" },
      element("label", { class: "rx-grow" }, box, isStatus ? words.say(key) : words.type(key)),
      isStatus
        ? element("span", { class: `rx-stroke rx-${key}` })
        : button("rx-link rx-only", () => switchTo(types, (type) => type === key), words.say("only")),
      element("small", {}, words.numbers.format(counts.get(key) ?? 0)),
    );
  }

  const shown = element("output", {}, words.scores.format(network.minScore));
  const slider = element("input", { type: "range", min: 0, max: 1, step: 0.01, "aria-label": words.say("minScore") });
  slider.valueAsNumber = network.minScore;
  slider.addEventListener("input", () => (shown.value = words.scores.format(slider.valueAsNumber)));
  slider.addEventListener("change", () => {
    network.minScore = slider.valueAsNumber;
    onChange();
  });
  const all = button("rx-link", () => switchTo(types, () => true), words.say("all"));
  return [
    element("section", {}, element("h3", {}, words.say("relations"), all), ...types.map(row)),
    element("section", {}, element("h3", {}, words.say("status")), ...statuses.map(row)),
    element("section", {}, element("h3", {}, words.say("minScore"), shown), slider),
  ];
}
