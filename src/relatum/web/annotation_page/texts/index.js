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

/** @param {Language} code */
export function setLanguage(code) {
  document.documentElement.lang = language = code;
  localStorage.setItem("relatum language", code);
}

/**
 * A text in the page's language. `{0}` stands for the first value, which also chooses between `singular|plural`.
 * @param {keyof typeof en} name @param {...(string | number)} values
 */
export function say(name, ...values) {
  const [one, other] = TEXTS[language][name].split("|");
  const text = other && new Intl.PluralRules(language).select(Number(values[0])) !== "one" ? other : one;
  return text.replace(/\{(\d)\}/g, (_, index) => values[index].toLocaleString(language));
}

/** @param {number} value */
export const decimal = (value) =>
  value.toLocaleString(language, { minimumFractionDigits: 2, maximumFractionDigits: 2 });
