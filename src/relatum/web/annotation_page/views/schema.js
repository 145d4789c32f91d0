// @ts-check
/** @import { App } from "../app.js" */
/** @import { EntityType, Language, Part, RelationType, Schema } from "../types" */
import { button, div, element, fill, keycap, note, span } from "../dom.js";
import { call } from "../server.js";
import { language, LANGUAGES, say } from "../texts/index.js";

/** @param {App} app @returns {Part} */
export function schemaEditor(app) {
  const [lists, footer] = [div(""), div("row saving")];
  let schema = app.unsavedTypes ?? structuredClone(app.schema);
  /** @type {EntityType | undefined} */
  let opened;

  function edited() {
    app.unsavedTypes = schema;
    drawFooter();
  }

  function reset() {
    [app.unsavedTypes, opened, schema] = [null, undefined, structuredClone(app.schema)];
    draw();
  }

  async function save() {
    await call("schema", { version: schema.version, entities: schema.entities, relations: schema.relations });
    app.errors = [];
    await app.refresh();
    reset();
  }

  /** @param {string} name */
  async function startFrom(name) {
    Object.assign(schema, (await call("schemas"))[name]);
    await save();
  }

  /** @param {string} label @param {string} value @param {(value: string) => unknown} set @param {"input" | "textarea"} tag */
  function field(label, value, set, tag = "input") {
    /** @type {HTMLInputElement | HTMLTextAreaElement} */
    const input = element(tag, { input: () => (set(input.value), edited()) });
    input.value = value;
    return element("label", { class: "field" }, span("note", label), input);
  }

  /** @param {string} label @param {boolean} checked @param {(checked: boolean) => unknown} set */
  function checkbox(label, checked, set) {
    /** @type {HTMLInputElement} */
    const input = element("input", { type: "checkbox", checked, change: () => (set(input.checked), edited()) });
    return element("label", { class: "check" }, input, label);
  }

  /** @param {RelationType} type @param {"head" | "tail"} side */
  function argumentBoxes(type, side) {
    const boxes = schema.entities.map(({ name, display }) =>
      checkbox(display[language] || name, type[side].includes(name), (checked) => {
        type[side] = checked ? [...type[side], name] : type[side].filter((other) => other !== name);
      }),
    );
    return element("fieldset", {}, element("legend", { class: "note" }, say(side)), ...boxes);
  }

  /** Relations name their argument types, so they follow a renamed one. @param {EntityType} type @param {string} name */
  function rename(type, name) {
    const isOnlyOne =
      schema.entities.includes(type) && schema.entities.filter((other) => other.name === type.name).length === 1;
    for (const relation of isOnlyOne ? schema.relations : []) {
      for (const side of /** @type {const} */ (["head", "tail"])) {
        relation[side] = relation[side].map((other) => (other === type.name ? name : other));
      }
    }
    type.name = name;
  }

  /** @param {EntityType} type */
  function remove(type) {
    const isEntity = schema.entities.includes(type);
    const needing = schema.relations.filter(
      ({ head, tail }) => isEntity && [head, tail].some((names) => names.length === 1 && names[0] === type.name),
    );
    if (needing.length) return app.complain(say("typeInUse", type.name, needing.map(({ name }) => name).join(", ")));
    for (const relation of isEntity ? schema.relations : []) {
      [relation.head, relation.tail] = [relation.head, relation.tail].map((names) =>
        names.filter((name) => name !== type.name),
      );
    }
    schema.entities = schema.entities.filter((other) => other !== type);
    schema.relations = schema.relations.filter((other) => other !== type);
    edited();
    draw();
  }

  /** @param {EntityType | RelationType} type */
  function form(type) {
    const names = Object.entries(LANGUAGES).map(([code, name]) => {
      const key = /** @type {Language} */ (code);
      return field(say("shownIn", name), type.display[key] ?? "", (value) => (type.display[key] = value));
    });
    const name = field(say("typeName"), type.name, () => {});
    name.addEventListener("change", ({ target }) =>
      rename(type, /** @type {HTMLInputElement} */ (target).value.trim()),
    );
    return div(
      "form",
      div("fields", name, ...names),
      field(say("description"), type.description, (value) => (type.description = value)),
      field(say("examplesField"), type.examples.join("\n"), (value) => (type.examples = value.split("\n")), "textarea"),
      "head" in type && div("fields", argumentBoxes(type, "head"), argumentBoxes(type, "tail")),
      div(
        "row spread",
        "head" in type ? checkbox(say("symmetric"), type.symmetric, (checked) => (type.symmetric = checked)) : span(""),
        button("quiet", () => remove(type), say("removeType")),
      ),
    );
  }

  /** @param {EntityType | RelationType} type */
  function row(type) {
    const toggle = () => {
      opened = opened === type ? undefined : type;
      draw();
      /** @type {HTMLElement | null} */ (lists.querySelector(".form input"))?.focus();
    };
    const title = span(
      "head" in type ? "title" : `title swatch ${app.tint(type.id)}`,
      type.display[language] || type.name || say("newType"),
    );
    const attributes = { type: "button", "aria-expanded": String(opened === type), click: toggle };
    return div(
      "type",
      element("button", attributes, keycap(app.key(type.id) || "·"), title, span("hint", type.description)),
      opened === type && form(type),
    );
  }

  /** @param {"entities" | "relations"} section */
  function add(section) {
    const blank = { id: "", name: "", description: "", examples: [], display: {} };
    if (section === "entities") schema.entities.push((opened = blank));
    else
      schema.relations.push(
        /** @type {RelationType} */ (opened = { ...blank, ...{ head: [], tail: [], symmetric: false } }),
      );
    edited();
    draw();
    /** @type {HTMLElement | null} */ (lists.querySelector(".form input"))?.focus();
  }

  function draw() {
    const presets = /** @type {const} */ (["newsroom", "health"]).map((name) =>
      button("", () => startFrom(name), say(name)),
    );
    const sections = /** @type {const} */ (["entities", "relations"]).flatMap((section) => [
      div(
        "row spread",
        element("h3", {}, say(section)),
        button("quiet", () => add(section), `+ ${say(`add ${section}`)}`),
      ),
      ...schema[section].map(row),
    ]);
    fill(
      lists,
      !schema.entities.length && !schema.relations.length && div("row", span("", say("startFrom")), ...presets),
      ...sections,
    );
    drawFooter();
  }

  function drawFooter() {
    if (footer.classList.contains("pending") && app.unsavedTypes) return;
    footer.classList.toggle("pending", Boolean(app.unsavedTypes));
    fill(
      footer,
      app.unsavedTypes && button("primary", save, say("saveTypes")),
      app.unsavedTypes && button("", reset, say("cancel")),
      note(say("typesHelp")),
    );
  }

  draw();
  return {
    root: div("schema", lists, footer),
    update: () => !app.unsavedTypes && schema.version !== app.schema.version && reset(),
  };
}
