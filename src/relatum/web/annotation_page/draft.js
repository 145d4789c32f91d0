// @ts-check
// A sentence's entities and relations while they are being corrected. It knows nothing of the page.
/** @import { Card, Checked, Content, Link, Mention, Span } from "./types" */
import { cutter, sameMention } from "./sentence.js";

/** @param {Checked} checked @param {Link} link */
const covers = ({ pair, relation_types }, { type, head, tail }) =>
  relation_types?.includes(type) && (pair ?? []).every((end) => sameMention(end, head) || sameMention(end, tail));

/** What people have said there: only guesses have scores. @param {Card} card @param {Checked} checked */
const said = (card, checked) => card.relations.filter((link) => link.score == null && covers(checked, link));

/** @param {Card} card @param {Checked} checked */
const verdict = (card, checked) => JSON.stringify([checked, said(card, checked)]);

export class Draft {
  /** @param {Card} card @param {Content} start */
  constructor(card, start) {
    this.card = card;
    /** @type {Mention[]} */
    this.entities = (start.entities ?? []).map(({ type, spans }) => ({ type, spans }));
    /** @param {Mention} end */
    const own = (end) => this.entities.find((entity) => sameMention(entity, end)) ?? end;
    /** @type {Link[]} ends are the very objects of `entities`, so they follow a resized or retyped one */
    this.relations = (start.relations ?? []).map(({ type, head, tail, status }) => ({
      type,
      head: own(head),
      tail: own(tail),
      status,
    }));
    /** @type {Pick<Draft, "entities" | "relations">[]} */
    this.past = [];
    this.tidy();
  }

  get content() {
    return structuredClone({ entities: this.entities, relations: this.relations });
  }

  /** Make one change that can be undone. @param {() => unknown} edit */
  change(edit) {
    this.past.push(this.content);
    edit();
    this.tidy();
  }

  /** Take in the answers given since these marks were begun, or saving would take them back. @param {Card} card */
  follow(card) {
    const earlier = (this.card.judged ?? []).map((checked) => verdict(this.card, checked));
    const news = (card.judged ?? []).filter((checked) => !earlier.includes(verdict(card, checked)));
    if (!news.length) return this;
    this.card = card;
    this.change(() => {
      this.relations = this.relations.filter((link) => !news.some((checked) => covers(checked, link)));
      for (const { type, head, tail, status } of structuredClone(news.flatMap((checked) => said(card, checked)))) {
        this.entities.push(head, tail);
        this.relations.push({ type, head, tail, status });
      }
    });
    return this;
  }

  undo() {
    const earlier = this.past.pop();
    return Boolean(earlier && Object.assign(this, earlier));
  }

  /** @param {Mention} entity @returns {Mention} */
  addEntity(entity) {
    this.change(() => this.entities.push(entity));
    return this.same(entity);
  }

  /** @param {Mention | Link} item */
  remove(item) {
    this.change(() => {
      this.entities = this.entities.filter((entity) => entity !== item);
      this.relations = this.relations.filter((link) => ![link, link.head, link.tail].includes(item));
    });
  }

  /** The entity that stands for this one, since an edit can make two alike. @param {Mention} entity */
  same(entity) {
    return this.entities.find((other) => sameMention(other, entity)) ?? entity;
  }

  /** The first and last word that a span touches. @param {Span} span @returns {Span} */
  wordRange([start, end]) {
    const { words } = this.card;
    const first = Math.max(
      0,
      words.findIndex((word) => word[1] > start),
    );
    return [
      first,
      Math.max(
        first,
        words.findLastIndex((word) => word[0] < end),
      ),
    ];
  }

  /** Sorted spans for ranges of words, joined where only white space parts them. @param {Span[]} ranges */
  spansOf(ranges) {
    const { words } = this.card;
    return this.joined(ranges.map((ends) => [words[Math.min(...ends)][0], words[Math.max(...ends)][1]]));
  }

  /** Put an entity's start (0) or end (1) on a word, unless that would empty a piece. @param {Mention} entity @param {0 | 1} side @param {number} index */
  resize(entity, side, index) {
    const spans = structuredClone(entity.spans);
    const [piece, word] = [spans[side ? spans.length - 1 : 0], this.card.words[index]];
    if (!word) return;
    piece[side] = word[side];
    if (piece[0] < piece[1]) this.change(() => (entity.spans = this.joined(spans)));
  }

  /** The words that an entity starts and ends on. @param {Mention} entity */
  extent({ spans }) {
    return this.wordRange([spans[0][0], spans[spans.length - 1][1]]);
  }

  /** @param {Span[]} spans */
  joined(spans) {
    const cut = cutter(this.card);
    /** @type {Span[]} */
    const result = [];
    for (const [start, end] of spans.toSorted((one, other) => one[0] - other[0])) {
      const last = result.at(-1);
      if (last && (start <= last[1] || !cut([last[1], start]).trim())) last[1] = Math.max(last[1], end);
      else result.push([start, end]);
    }
    return result;
  }

  /** Merge what has become alike, and keep entities in text order, the longer first. */
  tidy() {
    for (const link of this.relations) [link.head, link.tail] = [this.same(link.head), this.same(link.tail)];
    this.entities = this.entities.filter((entity) => this.same(entity) === entity);
    this.entities.sort((one, other) => one.spans[0][0] - other.spans[0][0] || other.spans[0][1] - one.spans[0][1]);
    /** @param {Link} link */
    const first = (link) =>
      this.relations.find((o) => o.type === link.type && o.head === link.head && o.tail === link.tail);
    this.relations = this.relations.filter((link) => first(link) === link);
  }
}
