// @ts-check
/** @import { App } from "../app.js" */
/** @import { Part } from "../types" */
/** @import { Evidence, GraphData, GraphEdge } from "../../../graphs/static/types" */
import { button, div, element, fill, message, note, span } from "../dom.js";
import { call, newToken } from "../server.js";
import { language, say } from "../texts/index.js";
import { explained } from "../texts/messages.js";

/** @type {Promise<unknown> | undefined} */
let library;

/** The drawing library is large, and only this view needs it. */
function loadExplorer() {
  library ??= new Promise((load) =>
    document.head.append(element("script", { src: "/graphs/static/cytoscape.min.js", load })),
  );
  return library.then(() => import("../../../graphs/static/explorer.js"));
}

/** @param {App} app @returns {Part} */
export function graphView(app) {
  const [root, controls] = [div("explorer", message("", say("working"))), div("row extraction")];
  /** @type {{destroy: () => void} | undefined} */
  let explorer;
  let [isClosed, wasRunning, shownControls] = [false, app.state.extraction.running, ""];

  /** @param {Evidence} evidence @param {GraphEdge} edge @param {boolean} accepted */
  function onJudge({ document, head, tail, head_label, tail_label }, { label, status }, accepted) {
    const verdict = { token: newToken(), document, label, status, head, head_label, tail, tail_label, accepted };
    app.outbox.post("verdicts", verdict);
    return app.outbox.send();
  }

  async function load() {
    root.ariaBusy = "true";
    await app.outbox.send();
    /** @type {Promise<GraphData | Error>} */
    const fetching = call("graph").catch((error) => error);
    const [data, { mountExplorer }] = await Promise.all([fetching, loadExplorer()]);
    if (isClosed) return;
    root.ariaBusy = "false";
    explorer?.destroy();
    explorer = undefined;
    if (data instanceof Error) return fill(root, message("", data.message || say("serverAway"), controls));
    if (!data.edges.length) return fill(root, message(say("noGraphTitle"), say("noGraphText"), controls));
    explorer = mountExplorer(root, data, { language, onJudge, controls: [controls] });
  }

  /** @param {boolean} run */
  async function extract(run) {
    await app.outbox.send();
    await call("extraction", { run });
    wasRunning = true;
    await app.refresh();
  }

  function update() {
    const { extraction, documents } = app.state;
    if (wasRunning && !extraction.running) load();
    wasRunning = extraction.running;
    if (shownControls === JSON.stringify([extraction, documents])) return;
    shownControls = JSON.stringify([extraction, documents]);
    fill(
      controls,
      extraction.failure && note(explained(extraction.failure)),
      span("note", say("documentsRead", extraction.running ? extraction.done : extraction.stored, documents)),
      extraction.running && element("progress", { value: extraction.done, max: documents }),
      extraction.running
        ? button("", () => extract(false), say("stop"))
        : button("primary", () => extract(true), say("extract")),
    );
  }

  return {
    root,
    shown: load,
    update,
    close() {
      isClosed = true;
      explorer?.destroy();
    },
  };
}
