// @ts-check
// Showing a sentence and what is said about it. JavaScript counts UTF-16 units, so text is cut by code point here.
/** @import { App } from "./app.js" */
/** @import { Card, Content, Link, Mention, Span } from "./types" */
import { div, element, fill, note, span } from "./dom.js";
import { call, sentenceQuery } from "./server.js";
import { say } from "./texts/index.js";

/** @param {Mention} one @param {Mention} other */
export const sameMention = (one, other) => one.type === other.type && String(one.spans) === String(other.spans);

/** @param {Card} card @returns {(span: Span) => string} */
export function cutter(card) {
  const [characters, [shift]] = [[...card.text], card.asked.sentence];
  return ([start, end]) => characters.slice(start - shift, end - shift).join("");
}

/** @param {Card} card @param {Mention} mention */
export const wordsOf = (card, mention) => mention.spans.map(cutter(card)).join(" … ");

/** @param {Card} card @returns {Mention[]} */
export const pairInTextOrder = (card) =>
  (card.asked.pair ?? []).toSorted(({ spans: [one] }, { spans: [other] }) => one[0] - other[0] || one[1] - other[1]);

/** The class that tells a pair's two names apart, by line style as well as colour. @param {Card} card @param {Mention} mention */
function sideOf(card, mention) {
  const side = pairInTextOrder(card).findIndex((end) => sameMention(end, mention));
  return side < 0 ? "" : `side-${side}`;
}

/**
 * The sentence with its mentions marked. They may nest, overlap or come in pieces.
 * @param {App} app @param {Card} card @param {Mention[]} mentions
 */
export function markedSentence(app, card, mentions) {
  const cut = cutter(card);
  const edges = [...new Set([...card.asked.sentence, ...mentions.flatMap(({ spans }) => spans.flat())])].sort(
    (a, b) => a - b,
  );
  /** @param {Mention} mention */
  const extent = ({ spans }) => spans[spans.length - 1][1] - spans[0][0];
  const innermostFirst = mentions.toSorted((one, other) => extent(one) - extent(other));
  return edges.slice(1).map((end, index) => {
    const start = edges[index];
    /** @type {Node | string} */
    let piece = cut([start, end]);
    for (const mention of innermostFirst.filter(({ spans }) =>
      spans.some(([from, to]) => from <= start && end <= to),
    )) {
      const tag = mention.spans[mention.spans.length - 1][1] === end && app.name(mention.type);
      piece = element("mark", { class: sideOf(card, mention) || app.tint(mention.type), "data-tag": tag }, piece);
    }
    return piece;
  });
}

/** "Claire Morel — dirige → Aquitel". @param {App} app @param {Card} card @param {Link} link */
export function statement(app, card, link) {
  const isSymmetric = app.relation(link.type)?.symmetric;
  return span(
    "said",
    span(`name ${sideOf(card, link.head)}`, wordsOf(card, link.head)),
    span("arrow", isSymmetric ? " ← " : " — "),
    span("relation", app.name(link.type)),
    span("arrow", " → "),
    span(`name ${sideOf(card, link.tail)}`, wordsOf(card, link.tail)),
    link.status !== "asserted" && span("badge", say(link.status)),
  );
}

/** An answer in words. @param {App} app @param {Card} card @param {Content} content */
export function summary(app, card, content) {
  const relations = (content.relations ?? []).map((link) => statement(app, card, link));
  if (content.skipped) return [span("said", say("skipped"))];
  if (content.wrong?.length) {
    return [span("said", say("wrongNames", content.wrong.map((mention) => wordsOf(card, mention)).join(", ")))];
  }
  if (card.asked.pair) return relations.length ? relations : [span("said", say("none"))];
  const kind = say(content.complete === false ? "partlyDone" : "wholeSentence");
  return [span("said", `${kind} · ${say("entityCount", content.entities?.length ?? 0)}`), ...relations];
}

/** The rest of the article, fetched when it is first opened. @param {Card} card */
export function articleBox(card) {
  const root = element("div", { class: "article", hidden: true, tabindex: 0 });
  async function toggle() {
    root.hidden = !root.hidden;
    if (root.hidden || root.childElementCount) return;
    const article = await call(`article?${sentenceQuery(card.asked)}`);
    const here = element("mark", {}, card.text);
    fill(
      root,
      note(article.title ?? article.name),
      div("text", article.before, here, article.after),
      article.shortened && note(say("shortened")),
    );
    root.scrollTop = here.offsetTop - root.clientHeight / 3;
  }
  return { root, toggle };
}
