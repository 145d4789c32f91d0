// @ts-check
/** @import { App } from "../app.js" */
/** @import { Part } from "../types" */
import { button, div, element, fill, message, note, panel, span } from "../dom.js";
import { call, request } from "../server.js";
import { say } from "../texts/index.js";
import { explained } from "../texts/messages.js";
import { schemaEditor } from "./schema.js";

const [LARGEST_UPLOAD, MOST_FILES] = [250e6, 20_000];

/** @param {string} text from the server */
const notice = (text) => div("notice", explained(text));

/** @param {string} text from the server, on what an export's format could not hold */
const remark = (text) => div("notice", say("leftOut", text));

/** @param {App} app @returns {Part} */
export function setupView(app) {
  if (!app.state.manages) return { root: message(say("setupTitle"), say("managersOnly")) };
  const [documents, schema, next] = [documentsPart(app), schemaEditor(app), div("row next")];
  const steps = [
    element("a", { class: "primary", href: "#ask" }, say("startAnswering")),
    element("a", { href: "#graph" }, say("seeGraph")),
  ];
  fill(next, ...steps);
  return {
    root: div(
      "column",
      div("row spread", element("h1", {}, say("setupTitle")), next),
      panel(say("documents"), documents.root),
      panel(say("types"), schema.root),
      panel(say("export"), exportsPart(app)),
    ),
    update() {
      next.hidden = !app.state.documents || !app.schema.entities.length;
      documents.update?.();
      schema.update?.();
    },
  };
}

/** Every file under what was dropped, with its path. @param {FileSystemEntry} entry @returns {Promise<[File, string][]>} */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [[file, entry.fullPath]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found;
    found.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
}

/** @param {App} app @returns {Part} */
function documentsPart(app) {
  const [outcome, names, count] = [
    element("div", { role: "status" }),
    element("ul", { class: "names" }),
    element("summary", {}),
  ];
  const filter = element("input", {
    type: "search",
    placeholder: say("findDocument"),
    "aria-label": say("findDocument"),
    input: list,
  });
  const details = element("details", { toggle: list }, count, filter, names);
  /** @param {Iterable<File>} files @returns {[File, string][]} */
  const named = (files) => [...files].map((file) => [file, file.name]);
  /** @type {HTMLInputElement} */
  const picker = element("input", {
    type: "file",
    multiple: true,
    hidden: true,
    change: () => upload(named(picker.files ?? [])),
  });

  /** @param {[File, string][]} files */
  async function upload(files) {
    if (!files.length) return;
    const size = files.reduce((sum, [file]) => sum + file.size, 0);
    if (size > LARGEST_UPLOAD || files.length > MOST_FILES) return app.complain(say("tooLarge"));
    const form = new FormData();
    for (const [file, path] of files) form.append("files", file, path);
    fill(outcome, note(say("reading", files.length)), element("progress", {}));
    const { added, unreadable } = await call("documents", form).finally(() => (fill(outcome), (picker.value = "")));
    const remarks = [
      added.known && say("alreadyThere", added.known),
      added.same_id && say("sameId", added.same_id),
      added.labelled && say("cameLabelled", added.labelled),
      added.predicted && say("camePredicted", added.predicted),
      added.contradicted && say("contradicted", added.contradicted),
      added.untyped && say("untyped", added.untyped),
      added.new_types.length && say("newTypes", added.new_types.join(", ")),
    ];
    fill(outcome, element("p", {}, [`✓ ${say("added", added.new)}`, ...remarks.filter(Boolean)].join(" ")));
    outcome.append(...unreadable.map(notice));
    app.queue.startAfresh();
    await Promise.all([app.refresh(), list()]);
  }

  /** @param {DragEvent} event */
  async function drop({ dataTransfer }) {
    target.classList.remove("over");
    const entries = [...(dataTransfer?.items ?? [])].flatMap((item) => item.webkitGetAsEntry() ?? []);
    await upload(
      entries.length ? (await Promise.all(entries.map(filesUnder))).flat() : named(dataTransfer?.files ?? []),
    );
  }

  async function list() {
    if (!details.open) return;
    const query = filter.value;
    /** @type {string[]} */
    const found = await call(`documents?containing=${encodeURIComponent(query)}`);
    if (query !== filter.value) return;
    fill(
      names,
      ...found.map((name) =>
        element(
          "li",
          {},
          span("", name),
          button("quiet", () => erase(name), say("erase")),
        ),
      ),
    );
  }

  /** @param {string} name */
  async function erase(name) {
    if (!confirm(say("eraseConfirm", name))) return;
    await call("removal", { name });
    await Promise.all([app.refresh(), list()]);
  }

  /** @type {HTMLElement} */
  const target = element(
    "div",
    {
      class: "drop",
      drop,
      dragover: () => target.classList.add("over"),
      dragleave: () => target.classList.remove("over"),
    },
    element("b", {}, say("dropHere")),
    button("", () => picker.click(), say("chooseFiles")),
    note(say("fileKinds")),
    picker,
  );
  return {
    root: div("", target, outcome, details),
    update() {
      details.hidden = !app.state.documents;
      count.textContent = say("documentCount", app.state.documents);
    },
  };
}

/** @param {App} app */
function exportsPart(app) {
  const outcome = element("div", { role: "status" });

  /** @param {string} content @param {string} format */
  async function download(content, format) {
    fill(outcome, note(say("working")));
    await app.outbox.send();
    const response = await request(`export?content=${content}&format=${format}`).finally(() => fill(outcome));
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: response.headers.get("x-file-name") ?? "" }).click();
    URL.revokeObjectURL(href);
    fill(outcome, ...JSON.parse(response.headers.get("x-left-out") ?? "[]").map(remark));
  }

  const rows = /** @type {const} */ (["graph", "facts", "labels"]).map((content) => {
    const formats = app.state.exports[content].map((format) => element("option", {}, format));
    const select = element("select", { "aria-label": say(`${content} export`) }, ...formats);
    const text = div("body", element("b", {}, say(`${content} export`)), note(say(`${content} help`)));
    return div(
      "answer",
      text,
      div(
        "row",
        select,
        button("", () => download(content, select.value), say("download")),
      ),
    );
  });
  return div("", ...rows, outcome);
}
