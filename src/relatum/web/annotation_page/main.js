// @ts-check
// The frame: the bar, the notices, which view is shown, and where keys go.
/** @import { Language, Part } from "./types" */
import { App } from "./app.js";
import { button, div, element, fill, message, span } from "./dom.js";
import { keyOf } from "./keys.js";
import { call, caller, pause, Refusal } from "./server.js";
import { language, LANGUAGES, say, setLanguage } from "./texts/index.js";
import { explained } from "./texts/messages.js";
import { askView } from "./views/ask.js";
import { correctView } from "./views/correct.js";
import { graphView } from "./views/graph.js";
import { progressView } from "./views/progress.js";
import { reviewView } from "./views/review.js";
import { searchView } from "./views/search.js";
import { setupView } from "./views/setup.js";

const VIEWS = {
  ask: askView,
  correct: correctView,
  search: searchView,
  review: reviewView,
  progress: progressView,
  graph: graphView,
  setup: setupView,
};
const NAMES = /** @type {(keyof typeof VIEWS)[]} */ (Object.keys(VIEWS));
const POLL_MS = 2000;

const [bar, notices, main] = ["bar", "notices", "view"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
const [saved, trainingMark] = [element("span", { id: "saved" }), span("note")];
const theme = localStorage.getItem("relatum theme");
if (theme) document.documentElement.dataset.theme = theme;

/** @type {Part | undefined} */
let view;
let shownNotices = "";
const app = await connect();

async function connect() {
  for (;;) {
    try {
      const [state, schema] = await Promise.all([call("state"), call("schema")]);
      caller.project = state.project;
      return new App(state, schema, drawState);
    } catch (error) {
      fill(main, message(say("cannotOpen"), reasonOf(error)));
      await pause(POLL_MS);
    }
  }
}

/** @param {unknown} error */
function reasonOf(error) {
  return (error instanceof Error && error.message) || say("serverAway");
}

function show() {
  const isNew = !app.state.documents || !app.schema.entities.length;
  const name = NAMES.find((known) => `#${known}` === location.hash) ?? (isNew ? "setup" : "ask");
  view?.close?.();
  drawBar(name);
  view = VIEWS[name](app);
  main.className = name;
  fill(main, view.root);
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  view.shown?.();
  document.title = `${say(name)} · ${app.state.name} · relatum`;
  drawState();
}

/** @param {keyof typeof VIEWS} current */
function drawBar(current) {
  const links = NAMES.map((name) =>
    element("a", { href: `#${name}`, "aria-current": name === current && "page" }, say(name)),
  );
  const who = element("input", {
    id: "annotator",
    value: app.state.annotator,
    maxlength: 60,
    readonly: app.state.linked,
    "aria-label": say("yourName"),
    title: say("yourName"),
    change() {
      caller.annotator = who.value.trim();
      localStorage.setItem("relatum annotator", caller.annotator);
      main.focus();
      app.queue.startAfresh();
      app.refresh();
    },
  });
  const options = Object.entries(LANGUAGES).map(([code, name]) =>
    element("option", { value: code, selected: code === language }, name),
  );
  const changeLanguage = () => {
    setLanguage(/** @type {Language} */ (languages.value));
    show();
  };
  const languages = element(
    "select",
    { id: "language", "aria-label": say("language"), change: changeLanguage },
    ...options,
  );
  const themeButton = element(
    "button",
    { type: "button", "aria-label": say("theme"), title: say("theme"), click: switchTheme },
    "◐",
  );
  fill(
    bar,
    span("brand", element("img", { src: "/web/annotation_page/icon.svg", alt: "relatum" }), span("", app.state.name)),
    element("nav", {}, ...links),
    div("tools", trainingMark, saved, who, languages, themeButton),
  );
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("relatum theme", (dataset.theme = isDark ? "light" : "dark"));
  main.focus({ preventScroll: true });
}

function drawState() {
  const { outbox, state } = app;
  const waiting = [...outbox.letters.values()].filter((letter) => letter.path !== "release").length;
  const obstacle = outbox.obstacle ?? app.unreachable;
  saved.dataset.state = !waiting ? "saved" : obstacle ? "kept" : "saving";
  saved.textContent = !waiting
    ? `✓ ${say("saved")}`
    : obstacle
      ? `! ${say("notSaved", waiting)}`
      : `… ${say("saving")}`;
  trainingMark.textContent = state.training.running ? `↻ ${say("trainingMark")}` : "";
  const lasting = [
    obstacle && reasonOf(obstacle) + (waiting ? ` ${say("answersKept", waiting)}` : ""),
    state.problem && explained(state.problem),
    app.unsavedTypes && main.className !== "setup" && say("typesNotSaved"),
  ].flatMap((text) => text || []);
  if (shownNotices !== String([lasting, app.errors])) {
    shownNotices = String([lasting, app.errors]);
    /** @param {string} text */
    const dismiss = (text) => () => {
      app.errors = app.errors.filter((other) => other !== text);
      drawState();
    };
    fill(
      notices,
      ...lasting.map((text) => div("notice", text)),
      ...app.errors.map((text) => div("notice", text, button("", dismiss(text), say("dismiss")))),
    );
  }
  view?.update?.();
}

addEventListener("keydown", (event) => {
  const focused = /** @type {HTMLElement} */ (event.target);
  // A control that was just hidden keeps the focus until the next frame.
  const target = focused.closest("[hidden]") ? main : focused;
  const key = keyOf(event);
  if (!key || target.matches("input, textarea, select")) return;
  // Enter and Space belong to a control that was reached by keyboard, but not to one that was merely clicked.
  if (["Enter", "Space"].includes(key) && target.matches(":is(a, summary, button:not(.drawn)):focus-visible")) return;
  // A key that is held down must not answer a run of questions.
  if (event.repeat && !key.startsWith("Arrow")) return key === "Space" ? event.preventDefault() : undefined;
  if (view?.key?.(key, event)) event.preventDefault();
});
addEventListener("mousedown", (event) => {
  if (/** @type {Element} */ (event.target).closest?.(".action, .statement")) event.preventDefault();
});
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  if (event.reason.status) app.complain(event.reason.message);
  else app.refresh();
});
addEventListener("beforeunload", (event) => {
  if (app.outbox.obstacle || app.drafts.size || app.unsavedTypes) event.preventDefault();
});
addEventListener("pagehide", () => app.queue.leave());
addEventListener("hashchange", show);
// Or a file dropped beside the target would replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());

show();
app.outbox.send();
(async () => {
  for (;;) {
    await pause(app.state.extraction.running ? POLL_MS / 4 : POLL_MS);
    app.outbox.adopt();
    await app.refresh();
  }
})();
