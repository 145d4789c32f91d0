// @ts-check
/** @import { App } from "../app.js" */
/** @import { Card, Content, Part, Review, Reviewed } from "../types" */
import { action, button, div, element, fill, note, panel, span, table, tabs } from "../dom.js";
import { sentenceEditor } from "../editor.js";
import { pairQuestion } from "../pair.js";
import { withRemovals } from "../removals.js";
import { markedSentence, sameMention, summary } from "../sentence.js";
import { call, newToken, sentenceQuery } from "../server.js";
import { decimal, language, say } from "../texts/index.js";

/** @param {App} app @returns {Part} */
export function reviewView(app) {
  const [list, stage] = [div("results"), div("stage")];
  /** @type {"latest" | "doubted" | "disputed"} */
  let which = "latest";
  /** @type {Part | undefined} */
  let editing;
  let [loads, scrolled] = [0, 0];

  async function load(offset = 0) {
    const number = (loads += 1);
    await app.outbox.send();
    const query = new URLSearchParams({ which, offset: String(offset), containing: filter.value });
    /** @type {Review} */
    const review = await call(`review?${query}`);
    if (number !== loads) return;
    const next = offset + review.groups.length;
    const more = button("", () => (more.remove(), load(next)), say("showMore"));
    if (!offset)
      fill(
        list,
        which === "disputed" && agreement(review),
        note(review.total ? say(`${which}Help`) : say("nothingHere")),
      );
    list.append(...review.groups.map(entry), next < review.total ? more : "");
  }

  /** @param {Review} review */
  function agreement(review) {
    const rows = review.agreement.map(([one, other, f1, shared]) => [`${one} · ${other}`, decimal(f1), String(shared)]);
    return rows.length > 0 && panel(say("agreement"), table([say("annotators"), "F1", say("sharedQuestions")], rows));
  }

  /** The new answer has the last word on its question. @param {Card} card @param {Content} content */
  function settle(card, content) {
    for (const reply of withRemovals(card, { ...content, settles: true }))
      app.outbox.post("answers", { ...reply, token: newToken() });
    closeEditor();
    load();
  }

  /**
   * A sentence opens with all that is known of it by now. An audit must not show the model's guesses, and in a
   * dispute the choice is between the answers as they were given.
   * @param {Reviewed} item
   */
  async function edit({ again, reply }) {
    const { pair, audit } = again.asked;
    const isAsGiven = pair ? !sameMention(...pair) : audit || which === "disputed"; // a deleted name is paired with itself
    /** @type {Card[]} */
    const [card] = isAsGiven ? [again] : await call(`cards?${sentenceQuery(again.asked)}&whole=true`);
    if (!stage.isConnected) return;
    const answer = (/** @type {Content} */ content) => (content.skipped ? closeEditor() : settle(card, content));
    editing?.close?.();
    editing = card.asked.pair
      ? pairQuestion(app, card, { answer })
      : sentenceEditor(app, card, { answer, start: isAsGiven ? reply : undefined, cancel: closeEditor });
    [scrolled, browsing.hidden] = [scrollY, true];
    fill(
      stage,
      editing.root,
      div("last", action(say("Escape"), say("keepAsIs"), keep), ...summary(app, card, reply).slice(0, 1)),
    );
    editing.shown?.();

    function keep() {
      if (!card.asked.pair) app.drafts.delete(sentenceQuery(card.asked));
      closeEditor();
    }
  }

  function closeEditor() {
    if (!editing) return;
    editing.close?.();
    [editing, browsing.hidden] = [undefined, false];
    fill(stage);
    scrollTo(0, scrolled);
  }

  /** @param {Reviewed} item */
  function line(item) {
    const when = new Date(item.at).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
    const doubt = item.probability !== null && span("badge", say("modelGives", Math.round(100 * item.probability)));
    const withdraw = () => (app.outbox.post("undo", { token: item.reply.token }), load());
    const { card, reply } = item;
    const isOwnSentence = which === "disputed" && !card.asked.pair;
    return div(
      "answer",
      div(
        "body",
        isOwnSentence && element("p", { class: "quote" }, ...markedSentence(app, card, reply.entities ?? [])),
        ...summary(app, card, reply),
        note(`${item.annotator} · ${when}`, doubt, card.asked.audit && span("badge", say("auditShort"))),
      ),
      div(
        "row",
        which !== "latest" &&
          button("", () => settle(card, reply), say(which === "disputed" ? "thisIsRight" : "confirm")),
        button("", () => edit(item), say("change")),
        which === "latest" && button("quiet", withdraw, say("withdraw")),
      ),
    );
  }

  /** @param {Reviewed[]} group */
  function entry(group) {
    const { card, reply } = group[0];
    const mentions = card.asked.pair ?? (group.length > 1 ? [] : (reply.entities ?? []));
    return div(
      "entry stacked",
      element("p", { class: "quote" }, ...markedSentence(app, card, mentions)),
      ...group.map(line),
    );
  }

  const kinds = tabs(
    [
      ["latest", say("latest")],
      ["doubted", say("doubted")],
      ["disputed", say("disputed")],
    ],
    which,
    (chosen) => {
      which = chosen;
      fill(list, note(say("working")));
      load();
    },
  );
  let typing = 0;
  const [hint, input] = [say("reviewFilter"), () => (clearTimeout(typing), (typing = setTimeout(load, 200)))];
  const filter = element("input", { type: "search", maxlength: 200, placeholder: hint, "aria-label": hint, input });
  const browsing = div("", div("row spread", element("h1", {}, say("reviewTitle")), kinds), filter, list);
  return {
    root: div("column", browsing, stage),
    shown: load,
    close: () => editing?.close?.(),
    key(key, event) {
      if (editing?.key?.(key, event)) return true;
      if (key === "Escape") closeEditor();
      return key === "Escape";
    },
  };
}
