// @ts-check
/** @import { App } from "../app.js" */
/** @import { Card, Content, Part } from "../types" */
import { action, div, element, fill, message, span } from "../dom.js";
import { sentenceEditor } from "../editor.js";
import { pairQuestion } from "../pair.js";
import { sameSentence } from "../queue.js";
import { summary } from "../sentence.js";
import { afterPaint, call, sentenceQuery } from "../server.js";
import { say } from "../texts/index.js";

/**
 * The queue's questions, one at a time. With `wholeSentences`, each is opened for correction.
 * @param {App} app @returns {Part}
 */
export function askView(app, wholeSentences = false) {
  const { queue } = app;
  const [stage, last] = [div("stage"), element("div", { class: "last", "aria-live": "polite" })];
  /** @type {Part | undefined} */
  let part;
  /** @type {Card | string | undefined} the card, or the reason why there is none */
  let current;
  let polled = app.state;
  /** @type {WeakMap<Card, Promise<Card[] | undefined>>} the next question's sentence, so that Enter does not wait */
  const ahead = new WeakMap();
  const wholeSentence = (/** @type {Card} */ card) => call(`cards?${sentenceQuery(card.asked)}&whole=true`);

  /** @param {Part} next */
  function put(next) {
    part?.close?.();
    part = next;
    fill(stage, next.root);
    next.shown?.();
    scrollTo(0, 0);
  }

  /** @param {Card} card */
  function ask(card) {
    const answer = (/** @type {Content} */ content) => queue.answer(card, content);
    // Correcting would show the model's guess, which an audit must not.
    const correct = card.asked.audit ? undefined : () => open(card);
    const start = queue.undone?.entities && queue.undone;
    if (!card.asked.pair) put(sentenceEditor(app, card, { answer, start }));
    else if (correct && (wholeSentences || app.drafts.has(sentenceQuery(card.asked)))) correct();
    else put(pairQuestion(app, card, { answer, correct }));
  }

  /** @param {Card} card */
  async function open(card) {
    put({ root: div("question") });
    try {
      const [whole] = (await ahead.get(card)) ?? (await wholeSentence(card));
      const answer = (/** @type {Content} */ content) => queue.answer(content.skipped ? card : whole, content);
      if (current === card)
        put(sentenceEditor(app, whole, { answer, cancel: wholeSentences ? undefined : () => ask(card) }));
    } catch (error) {
      if (current === card) put(pairQuestion(app, card, { answer: (content) => queue.answer(card, content) }));
      throw error;
    }
  }

  function nothingToAsk() {
    if (queue.state === "empty")
      return message(say("emptyTitle"), say("emptyText"), element("a", { href: "#setup" }, say("setup")));
    if (queue.state === "done")
      return message(say("doneTitle"), say("doneText"), element("a", { href: "#progress" }, say("progress")));
    return div("waiting", message(say("preparingTitle"), say("preparingText")));
  }

  function draw() {
    const next = queue.cards[0] ?? queue.state;
    if (next !== current) {
      current = next;
      if (typeof next === "string") put({ root: nothingToAsk() });
      else ask(next);
    }
    const [now, ...later] = wholeSentences ? queue.cards : [];
    const following = later.find((card) => card.asked.pair && !sameSentence(card.asked, now.asked));
    if (following && !ahead.has(following)) {
      const fetching = afterPaint().then(() => wholeSentence(following));
      ahead.set(
        following,
        fetching.catch(() => undefined),
      );
    }
    const previous = queue.history.at(-1);
    if (!previous) return fill(last);
    const [first, ...more] = summary(app, previous.card, previous.content);
    const count = span("note", say("answeredNow", queue.history.length));
    fill(
      last,
      action("U", say("undo"), () => queue.undo()),
      first,
      more.length > 0 && span("note", `+ ${say("relationCount", more.length)}`),
      count,
    );
  }

  return {
    root: div("column", stage, last),
    shown() {
      queue.changed = draw;
      draw();
      queue.fill();
    },
    update() {
      // Only the poll may ask again after "done", or each answer from the server would start another call.
      if (app.state !== polled) queue.fill();
      polled = app.state;
    },
    close() {
      [queue.changed, current] = [() => {}, undefined];
      part?.close?.();
    },
    key(key, event) {
      if (part?.key?.(key, event)) return true;
      if (key === "U") queue.undo();
      return key === "U";
    },
  };
}
