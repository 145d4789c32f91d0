// @ts-check
/** @import { Language } from "../types" */
import { en } from "./en.js";
import { es } from "./es.js";
import { fr } from "./fr.js";

export const LANGUAGES = { en: "English", fr: "Français", es: "Español" };
const TEXTS = { en, fr, es };

const wanted = [localStorage.getItem("relatum language") ?? "", ...navigator.languages].map((code) => code.slice(0, 2));
export let language = /** @type {Language} */ (wanted.find((code) => code in TEXTS) ?? "en");
document.documentElement.lang = language;

// Making these takes many milliseconds, which must not fall on a key press.
const formatsOf = (/** @type {Language} */ code) => ({
  plurals: new Intl.PluralRules(code),
  numbers: new Intl.NumberFormat(code),
});
let formats = formatsOf(language);

/** @param {Language} code */
export function setLanguage(code) {
  document.documentElement.lang = language = code;
  formats = formatsOf(code);
  localStorage.setItem("relatum language", code);
}

/**
 * A text in the page's language. `{0}` stands for the first value, which also chooses between `singular|plural`.
 * @param {keyof typeof en} name @param {...(string | number)} values
 */
export function say(name, ...values) {
  const [one, other] = TEXTS[language][name].split("|");
  const text = other && formats.plurals.select(Number(values[0])) !== "one" ? other : one;
  const shown = values.map((value) => (typeof value === "number" ? formats.numbers.format(value) : value));
  return text.replace(/\{(\d)\}/g, (_, index) => shown[index]);
}

/** @param {number} value */
export const decimal = (value) =>
  value.toLocaleString(language, { minimumFractionDigits: 2, maximumFractionDigits: 2 });
