// @ts-check
// One pair question: the sentence, the statements to choose from, and the other answers.
/** @import { App } from "./app.js" */
/** @import { Card, Content, Link, Part, Status } from "./types" */
import { action, div, element, fill, keycap, note, span } from "./dom.js";
import { STATUS_KEYS } from "./keys.js";
import { articleBox, markedSentence, pairInTextOrder, sameMention, statement, wordsOf } from "./sentence.js";
import { say } from "./texts/index.js";

/**
 * @param {App} app @param {Card} card
 * @param {{answer: (content: Content) => void, correct?: () => void}} host
 * @returns {Part}
 */
export function pairQuestion(app, card, host) {
  const pair = pairInTextOrder(card);
  const types = [...new Set(card.relations.map((link) => link.type))].filter((type) => app.relation(type));
  const ways = types.map((type) => card.relations.filter((link) => link.type === type));
  const canReverse = ways.some((links) => links.length > 1);
  const [choices, commands, article] = [div("choices"), div("commands"), articleBox(card)];
  let [reversed, askingWhich] = [false, false];
  /** @type {Status} */
  let status = "asserted";
  /** @type {Link[] | null} the statements picked so far, when there are to be several */
  let several = null;

  /** @param {Link[]} links */
  const offered = (links) => ({ ...links[reversed ? links.length - 1 : 0], status });
  /** @param {Link} link */
  const picked = (link) => several?.find((other) => other.type === link.type && sameMention(other.head, link.head));

  /** @param {Link} link */
  function choose({ score, ...link }) {
    if (!several) return host.answer({ relations: [link] });
    const earlier = picked(link);
    several = earlier ? several.filter((other) => other !== earlier) : [...several, link];
    status = "asserted";
    draw();
  }

  /** @param {Link} link */
  function row(link) {
    const [key, description] = [app.key(link.type), app.relation(link.type)?.description ?? ""];
    const pressed = several ? String(Boolean(picked(link))) : false;
    return element(
      "button",
      {
        type: "button",
        class: "statement",
        "data-key": key,
        "aria-pressed": pressed,
        title: description,
        click: () => choose(link),
      },
      keycap(key || "·"),
      statement(app, card, picked(link) ?? link),
      span("hint", description),
      link.score != null && element("meter", { value: link.score, "aria-label": say("likelihood") }),
    );
  }

  /** @param {() => unknown} change */
  const redraws = (change) => () => {
    change();
    draw();
  };

  /** Every key but the relations', with its label, and whether it is pressed. @returns {[string, string, () => unknown, boolean?][]} */
  function available() {
    if (askingWhich) {
      return [
        ["1", wordsOf(card, pair[0]), () => host.answer({ wrong: [pair[0]] })],
        ["2", wordsOf(card, pair[1]), () => host.answer({ wrong: [pair[1]] })],
        ["3", say("both"), () => host.answer({ wrong: pair })],
        ["Escape", say("cancel"), redraws(() => (askingWhich = false))],
      ];
    }
    /** @type {ReturnType<typeof available>} */
    const all = Object.entries(STATUS_KEYS).map(([key, value]) => [
      key,
      say(value),
      redraws(() => (status = status === value ? "asserted" : value)),
      status === value,
    ]);
    if (canReverse) all.unshift(["R", say("reverse"), redraws(() => (reversed = !reversed)), reversed]);
    all.push(["M", say("several"), redraws(() => (several = several ? null : [])), Boolean(several)]);
    if (several) all.push(["Enter", say("savePicked"), () => several?.length && host.answer({ relations: several })]);
    all.push(["E", say("wrongEntity"), redraws(() => (askingWhich = true))]);
    if (host.correct) all.push(["C", say("correctSentence"), host.correct]);
    all.push(["S", say("skip"), () => host.answer({ skipped: true })], ["Space", say("article"), article.toggle]);
    return all;
  }

  function draw() {
    const hadFocus = [...root.querySelectorAll("button")].indexOf(/** @type {any} */ (document.activeElement));
    const none = { type: "button", class: "statement none", "data-key": "N", click: () => host.answer({}) };
    if (askingWhich) fill(choices, element("h2", {}, say("whichIsWrong")), note(say("wrongEntityHelp")));
    else fill(choices, ...ways.map(offered).map(row), element("button", none, keycap("N"), span("said", say("none"))));
    const buttons = available().map(([key, label, run, pressed]) => {
      const cap = key === "Space" || key === "Enter" || key === "Escape" ? say(key) : key;
      return action(cap, label, run, { "aria-pressed": pressed === undefined ? false : String(pressed) });
    });
    const kept = buttons.findIndex((button) => !button.hasAttribute("aria-pressed"));
    const before = buttons.splice(0, kept);
    fill(commands, before.length > 0 && div("row", span("note", say("pressFirst")), ...before), div("row", ...buttons));
    root.querySelectorAll("button")[hadFocus]?.focus();
  }

  /** @param {number} step */
  function moveFocus(step) {
    const rows = [...choices.querySelectorAll("button")];
    const at = rows.indexOf(/** @type {any} */ (document.activeElement));
    rows.at((at < 0 ? Math.min(step, 0) : at + step) % rows.length)?.focus();
  }

  const root = div(
    "question pair",
    div("prompt", element("h1", {}, say("pairPrompt")), card.asked.audit && span("badge", say("audit"))),
    element("p", { class: `sentence ${card.words.length > 60 ? "long" : ""}` }, ...markedSentence(app, card, pair)),
    article.root,
    choices,
    commands,
  );
  root.dataset.key = card.key;
  draw();

  return {
    root,
    key(key) {
      const command = available().find(([known]) => known === key);
      const links = askingWhich ? undefined : ways.find(([link]) => app.key(link.type) === key);
      if (command) command[2]();
      else if (links) choose(offered(links));
      else if (key === "N" && !askingWhich) host.answer({});
      else if (key === "ArrowDown" || key === "ArrowUp") moveFocus(key === "ArrowDown" ? 1 : -1);
      else return false;
      return true;
    },
  };
}
