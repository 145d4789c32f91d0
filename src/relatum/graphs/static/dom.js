// @ts-check

/**
 * Make an element. Strings become text nodes, so users' text can never become markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | ((event: any) => unknown)>} attributes functions are listeners
 * @param {...(Node | string | false | null | undefined)} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== false) made.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) made.append(child);
  return made;
}

/** @param {string} className @param {() => unknown} click @param {...(Node | string | false)} children */
export function button(className, click, ...children) {
  return element("button", { type: "button", class: className, click }, ...children);
}

/**
 * A list that shows its items a page at a time.
 * @template Item
 * @param {Item[]} items @param {(item: Item) => Node} row @param {(left: number) => string} moreText
 */
export function pagedList(items, row, moreText, pageSize = 50) {
  const list = element("ul", { class: "rx-list" });
  const more = button("rx-button", showPage);
  function showPage() {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + pageSize).map((item) => element("li", {}, row(item))));
    more.hidden = list.children.length === items.length;
    more.textContent = moreText(items.length - list.children.length);
  }
  showPage();
  return element("div", {}, list, more);
}
