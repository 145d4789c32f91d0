// @ts-check
// The next questions are fetched ahead, so that a key never waits for the server.
/** @import { Asked, Card, Content } from "./types" */
/** @import { Outbox } from "./outbox.js" */
import { withRemovals } from "./removals.js";
import { afterPaint, call, newToken, pause, request } from "./server.js";

const IN_HAND = 3; // more would be chosen before the answers that should guide them
const RETRY_MS = 700;

/** @param {Asked} one @param {Asked} other */
export const sameSentence = (one, other) =>
  one.document === other.document && String(one.sentence) === String(other.sentence);

export class Queue {
  /** @param {Outbox} outbox */
  constructor(outbox) {
    this.outbox = outbox;
    /** @type {Card[]} */
    this.cards = [];
    /** @type {{card: Card, content: Content, tokens: string[]}[]} */
    this.history = [];
    /** @type {"ready" | "preparing" | "done" | "empty"} why there is no card, if there is none */
    this.state = "preparing";
    /** @type {Content | undefined} the answer that was just undone, to start again from */
    this.undone = undefined;
    this.filling = false;
    this.edition = 0;
    this.changed = () => {};
  }

  /** @param {Card} card @param {Content} content */
  answer(card, content) {
    const replies = withRemovals(card, content).map((reply) => ({ ...reply, token: newToken() }));
    this.history.push({ card, content, tokens: replies.map((reply) => reply.token) });
    this.undone = undefined;
    this.cards = this.cards.filter((other) => other.key !== card.key);
    for (const reply of replies) this.outbox.post("answers", reply);
    // An answer on a whole sentence, or on a wrong name in it, makes its other questions stale.
    if (!card.asked.pair || content.wrong?.length) this.giveBack((other) => sameSentence(other.asked, card.asked));
    this.changed();
    this.fill();
  }

  undo() {
    const last = this.history.pop();
    if (!last) return;
    for (const token of last.tokens) this.outbox.post("undo", { token });
    this.undone = last.content;
    this.putFirst([last.card]);
  }

  /** @param {Card[]} cards */
  putFirst(cards) {
    this.cards = [...cards, ...this.cards.filter((other) => !cards.some((card) => card.key === other.key))];
    this.changed();
  }

  /** @param {(card: Card) => boolean} isStale */
  giveBack(isStale) {
    const keys = this.cards.filter(isStale).map((card) => card.key);
    this.cards = this.cards.filter((card) => !keys.includes(card.key));
    if (keys.length) this.outbox.post("release", { keys });
  }

  /** After a change to the documents, the types or who is answering. @param {(card: Card) => boolean} isKept */
  startAfresh(isKept = () => false) {
    this.giveBack((card) => !isKept(card));
    this.edition += 1;
    this.state = "preparing";
    this.changed();
  }

  async fill() {
    if (this.filling) return;
    this.filling = true;
    if (this.cards.length) await afterPaint();
    while (this.cards.length < IN_HAND) {
      if (!this.cards.length) await this.outbox.send(); // "done" is only true once the server has every answer
      const [edition, before] = [this.edition, this.history.length - this.outbox.letters.size];
      /** @type {{cards: Card[], state: Queue["state"]} | null} */
      const offer = await call("questions", { count: Math.max(1, IN_HAND - this.cards.length) }).catch(() => null);
      if (!offer) {
        await pause(RETRY_MS);
        continue;
      }
      const recent = this.history.slice(Math.max(0, before)).map((entry) => entry.card);
      /** @param {Card} card */
      const isAnswered = (card) =>
        recent.some((other) => other.key === card.key || (!other.asked.pair && sameSentence(other.asked, card.asked)));
      const isNew = (/** @type {Card} */ card) => !this.cards.some((other) => other.key === card.key);
      const stale = offer.cards.filter((card) => isNew(card) && (edition !== this.edition || isAnswered(card)));
      if (stale.length) this.outbox.post("release", { keys: stale.map((card) => card.key) });
      this.cards.push(...offer.cards.filter((card) => isNew(card) && !stale.includes(card)));
      const isCurrent = edition === this.edition && before === this.history.length;
      this.state = isCurrent ? offer.state : "preparing";
      this.changed();
      if (offer.state === "preparing") await pause(RETRY_MS / 2);
      else if (offer.state !== "ready" && (isCurrent || this.cards.length)) break;
    }
    this.filling = false;
  }

  /** As the tab closes. */
  leave() {
    request("release", {}, { keepalive: true }).catch(() => {});
  }
}
