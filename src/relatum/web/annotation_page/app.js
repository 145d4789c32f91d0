// @ts-check
// What every view shares.
/** @import { Draft } from "./draft.js" */
/** @import { Mention, Schema, State } from "./types" */
import { typeKey } from "./keys.js";
import { Outbox } from "./outbox.js";
import { Queue } from "./queue.js";
import { call, Refusal, sentenceQuery } from "./server.js";
import { language, say } from "./texts/index.js";
import { explained } from "./texts/messages.js";

export class App {
  /** @param {State} state @param {Schema} schema @param {() => void} changed */
  constructor(state, schema, changed) {
    this.state = state;
    this.schema = schema;
    this.changed = changed;
    /** @type {Refusal | null} */
    this.unreachable = null;
    /** @type {string[]} shown until they are dismissed */
    this.errors = [];
    /** @type {Map<string, Draft>} by sentence, the marks that are not saved yet; they outlive a change of view */
    this.drafts = new Map();
    /** @type {Schema | null} and so do edits of the types */
    this.unsavedTypes = null;
    this.outbox = new Outbox({ changed, refused: (reason) => this.complain(say("refused", reason)) });
    this.queue = new Queue(this.outbox);
  }

  /** Read the server's state again. */
  async refresh() {
    try {
      /** @type {State} */
      const state = await call("state");
      const isEdited = state.schema !== this.schema.version;
      if (isEdited) this.schema = await call("schema");
      if (state.documents < this.state.documents) this.drafts.clear();
      if (isEdited || state.documents < this.state.documents)
        this.queue.startAfresh((card) => this.drafts.has(sentenceQuery(card.asked)));
      const { failure } = state.training;
      const isNew = failure && failure !== this.state.training.failure;
      if (isNew) this.complain(say("trainingFailed", explained(failure)));
      [this.state, this.unreachable] = [state, null];
    } catch (error) {
      this.unreachable = error instanceof Refusal ? error : new Refusal("", 0);
    }
    this.changed();
  }

  /** @param {string} text */
  complain(text) {
    if (!this.errors.includes(text)) this.errors.push(text);
    this.changed();
  }

  /** @param {string} id */
  type(id) {
    return this.relation(id) ?? this.schema.entities.find((type) => type.id === id);
  }

  /** @param {string} id */
  relation(id) {
    return this.schema.relations.find((type) => type.id === id);
  }

  /** @param {string} id */
  name(id) {
    return this.type(id)?.display[language] || (this.schema.names[id] ?? id).replaceAll("_", " ");
  }

  /** @param {string} id */
  key(id) {
    return typeKey(this.schema.shortcuts[id]);
  }

  /** The class that colours an entity type. @param {string} id */
  tint(id) {
    return `tint-${(this.schema.shortcuts[id] ?? 7) % 8}`;
  }

  /** Whether the schema lets a relation run this way. @param {string} id @param {Mention} head @param {Mention} tail */
  allows(id, head, tail) {
    const type = this.relation(id);
    /** @param {string[]} names @param {Mention} mention */
    const fits = (names, mention) => !names.length || names.includes(this.schema.names[mention.type]);
    if (!type) return false;
    return (
      (fits(type.head, head) && fits(type.tail, tail)) ||
      (type.symmetric && fits(type.head, tail) && fits(type.tail, head))
    );
  }
}
