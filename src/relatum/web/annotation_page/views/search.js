// @ts-check
/** @import { App } from "../app.js" */
/** @import { Card, Hit, Part } from "../types" */
import { button, div, element, fill, note, span, tabs } from "../dom.js";
import { call, sentenceQuery } from "../server.js";
import { say } from "../texts/index.js";

const PAIRS_A_SENTENCE = 2; // when all the results are queued: the likeliest are what the search was for

/** Kept while other views are shown, so that one can come back for the next result. */
const last = { query: "", by: /** @type {"words" | "likeness"} */ ("words") };

/** Open this view on the sentences that are like an example. @param {string} example */
export function searchLike(example) {
  [last.query, last.by] = [example, "likeness"];
  location.hash = "search";
}

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {App} app @returns {Part} */
export function searchView(app) {
  const input = element("input", { type: "search", value: last.query, maxlength: 2000, "aria-label": say("search") });
  const [results, help] = [element("div", { class: "results", "aria-live": "polite" }), note()];
  let searches = 0;

  async function search() {
    const number = (searches += 1);
    last.query = input.value;
    help.textContent = say(last.by === "words" ? "wordsHelp" : "likenessHelp");
    if (!input.value.trim()) return fill(results);
    fill(results, note(say("working")));
    /** @type {Hit[]} */
    const hits = await call("search", last).finally(() => number === searches && fill(results));
    if (number !== searches) return;
    const open = hits.filter((hit) => !hit.answered);
    const all = open.length > 0 && button("primary", () => queueUp(open, PAIRS_A_SENTENCE), say("askAboutAll"));
    fill(results, div("row spread", span("note", say("sentenceCount", hits.length)), all), ...hits.map(row));
  }

  /** A sentence with no pair to ask about is opened whole. @param {Hit[]} hits @param {number} pairs */
  async function queueUp(hits, pairs) {
    const cards = await Promise.all(
      hits.map(async (hit) => {
        /** @type {Card[]} */
        const found = pairs ? await call(`cards?${sentenceQuery(hit)}&whole=false`) : [];
        return found.length ? found.slice(0, pairs) : call(`cards?${sentenceQuery(hit)}&whole=true`);
      }),
    );
    app.queue.undone = undefined;
    app.queue.putFirst(cards.flat());
    location.hash = "ask";
  }

  /** @param {Hit} hit */
  function row(hit) {
    const terms = last.by === "words" ? (folded(last.query).match(/[\p{L}\p{N}]+\*?/gu) ?? []) : [];
    /** @param {string} word */
    const isSought = (word) =>
      terms.some((term) => (term.endsWith("*") ? word.startsWith(term.slice(0, -1)) : word === term));
    const pieces = hit.text
      .split(/([\p{L}\p{N}\p{M}]+)/u)
      .map((piece) => (isSought(folded(piece)) ? element("b", {}, piece) : piece));
    return div(
      "entry",
      div(
        "body",
        element("p", { class: "quote" }, ...pieces),
        note(hit.name, hit.answered && span("badge", say("answered"))),
      ),
      div(
        "row",
        button("", () => queueUp([hit], Infinity), say("askAbout")),
        button("", () => queueUp([hit], 0), say("correct")),
      ),
    );
  }

  const ways = tabs(
    [
      ["words", say("byWords")],
      ["likeness", say("byLikeness")],
    ],
    last.by,
    (by) => {
      last.by = by;
      input.focus();
      search();
    },
  );
  /** @param {Event} event */
  const submit = (event) => (event.preventDefault(), search());
  const form = element(
    "form",
    { class: "row", submit },
    ways,
    input,
    element("button", { class: "primary" }, say("search")),
  );
  return {
    root: div("column", element("h1", {}, say("searchTitle")), form, help, results),
    shown: () => (input.focus(), search()),
  };
}
