// @ts-check

/** The keys for types, by each type's shortcut number. The other letters are commands. */
const TYPE_KEYS = "1234567890BGHIJKOQTVWXYZ";

/** @type {Record<string, Exclude<import("./types").Status, "asserted">>} */
export const STATUS_KEYS = { F: "former", D: "denied", P: "planned", A: "alleged" };

/** @param {number | undefined} shortcut */
export const typeKey = (shortcut) => TYPE_KEYS[shortcut ?? -1] ?? "";

/**
 * The key's name, the same on AZERTY and QWERTY. Digits go by position, since AZERTY has them behind Shift, and
 * letters by what is printed on them.
 * @param {KeyboardEvent} event
 */
export function keyOf(event) {
  if (event.ctrlKey || event.metaKey) return event.key.toLowerCase() === "z" && !event.shiftKey ? "U" : "";
  if (event.altKey) return "";
  if (event.code.startsWith("Digit")) return event.code.slice(-1);
  if (event.key === " ") return "Space";
  return event.key.length === 1 ? event.key.toUpperCase() : event.key;
}
