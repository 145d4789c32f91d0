// @ts-check
// Starts the explorer in graph.html, from the data that the file carries.
/** @import { Evidence } from "./types" */
import { button, element } from "./dom.js";
import { mountExplorer } from "./explorer.js";
import { LANGUAGES, Words } from "./words.js";

/** @param {string} id */
const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "");

const root = /** @type {HTMLElement} */ (document.getElementById("explorer"));
const chunkSize = Number(root.dataset.chunk);
/** @type {Evidence[][][]} */
const chunks = [];

/** @param {number} edge */
function evidenceOf(edge) {
  const number = Math.floor(edge / chunkSize);
  chunks[number] ??= embedded(`evidence-${number}`);
  return chunks[number][edge % chunkSize];
}

const choices = ["English", "Français", "Español"].map((name) => element("option", {}, name));
const languageChoice = element("select", { class: "rx-button" }, ...choices);
languageChoice.selectedIndex = Math.max(
  LANGUAGES.findIndex((code) => navigator.language.startsWith(code)),
  0,
);

const themeSwitch = button(
  "rx-button",
  () => {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
  },
  "◐",
);

/** The language chosen, after putting the page's own words into it. */
function adoptLanguage() {
  const words = new Words(LANGUAGES[languageChoice.selectedIndex]);
  document.documentElement.lang = words.language;
  languageChoice.ariaLabel = words.say("language");
  themeSwitch.ariaLabel = themeSwitch.title = words.say("theme");
  return words.language;
}

const controls = [languageChoice, themeSwitch];
const explorer = mountExplorer(root, embedded("outline"), { language: adoptLanguage(), evidenceOf, controls });
languageChoice.addEventListener("change", () => explorer.setLanguage(adoptLanguage()));
