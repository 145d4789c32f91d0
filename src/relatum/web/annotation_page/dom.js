// @ts-check
import { element } from "../../graphs/static/dom.js";

export { button, element } from "../../graphs/static/dom.js";

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} className @param {...Child} children */
export const div = (className, ...children) => element("div", { class: className }, ...children);

/** @param {string} className @param {...Child} children */
export const span = (className, ...children) => element("span", { class: className }, ...children);

/** @param {...Child} children */
export const note = (...children) => element("p", { class: "note" }, ...children);

/** @param {string} key */
export const keycap = (key) => element("kbd", {}, key);

/** @param {Element} parent @param {...Child} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * A button that shows its key.
 * @param {string} key @param {string} label @param {() => unknown} click
 * @param {Record<string, string | boolean>} attributes
 */
export function action(key, label, click, attributes = {}) {
  return element("button", { type: "button", class: "action", click, ...attributes }, keycap(key), label);
}

/** @param {string} title @param {...Child} children */
export const panel = (title, ...children) =>
  element("section", { class: "panel" }, element("h2", {}, title), ...children);

/** @param {string} title @param {string} text @param {...Child} children */
export const message = (title, text, ...children) =>
  div("message", element("h2", {}, title), element("p", {}, text), ...children);

/**
 * Buttons of which one is pressed.
 * @template {string} Value
 * @param {[Value, string][]} choices @param {Value} chosen @param {(value: Value) => unknown} choose
 */
export function tabs(choices, chosen, choose) {
  const buttons = choices.map(([value, label]) => {
    const click = () => {
      buttons.forEach((other, index) => other.setAttribute("aria-pressed", String(choices[index][0] === value)));
      choose(value);
    };
    return element("button", { type: "button", "aria-pressed": String(value === chosen), click }, label);
  });
  return div("tabs", ...buttons);
}

/** @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const head = element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell))));
  return div("scrolls", element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)));
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...(Node | string)} children */
export function svg(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}
