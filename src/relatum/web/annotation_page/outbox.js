// @ts-check
// Answers wait in the browser's storage until the server has stored them, so they outlive a lost server and a
// closed tab. Each carries a token, by which the server stores it once however often it is sent.
import { afterPaint, caller, newToken, pause, Refusal, request } from "./server.js";

const RETRY_MS = 700;
const PATIENCE_MS = 20_000;
const ABANDONED_MS = 5000;
const NEVER_ACCEPTED = [413, 422];

/** @typedef {{path: string, body: object, annotator: string}} Letter */

export class Outbox {
  /** @param {{changed: () => void, refused: (reason: string) => void}} listeners */
  constructor(listeners) {
    this.listeners = listeners;
    this.prefix = `relatum outbox ${caller.project} `;
    /** @type {Map<string, Letter>} */
    this.letters = new Map(this.kept(Infinity));
    /** @type {Refusal | null} why the oldest letter is still here */
    this.obstacle = null;
    this.clock = 0;
    this.sending = Promise.resolve();
  }

  /** The stored letters that were posted before a time. @param {number} time @returns {[string, Letter][]} */
  kept(time) {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    const old = keys.filter((key) => parseInt(key.slice(this.prefix.length)) < time);
    return old.sort().map((key) => [key, JSON.parse(localStorage[key])]);
  }

  /** Send what a closed tab left behind. */
  adopt() {
    if (this.letters.size) return;
    for (const [key, letter] of this.kept(Date.now() - ABANDONED_MS)) this.letters.set(key, letter);
    if (this.letters.size) this.send();
  }

  /** @param {string} path @param {object} body */
  post(path, body) {
    this.clock = Math.max(Date.now(), this.clock + 1);
    const [key, letter] = [`${this.prefix}${this.clock} ${newToken()}`, { path, body, annotator: caller.annotator }];
    this.letters.set(key, letter);
    this.send();
    this.listeners.changed();
    localStorage.setItem(key, JSON.stringify(letter));
  }

  /** Resolves once every letter so far is stored or refused. */
  send() {
    return (this.sending = this.sending.then(async () => {
      if (this.letters.size) await afterPaint();
      for (const [key, letter] of this.letters) {
        while (!(await this.deliver(letter))) await pause(RETRY_MS);
        this.letters.delete(key);
        localStorage.removeItem(key);
        this.listeners.changed();
      }
    }));
  }

  /** @param {Letter} letter */
  async deliver({ path, body, annotator }) {
    try {
      await request(path, body, { annotator, signal: AbortSignal.timeout(PATIENCE_MS) });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!NEVER_ACCEPTED.includes(error.status)) {
        this.obstacle = error;
        this.listeners.changed();
        return false;
      }
      this.listeners.refused(error.message);
    }
    this.obstacle = null;
    return true;
  }
}
