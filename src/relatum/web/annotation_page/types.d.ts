// What the server sends and takes. Offsets are code points from the start of the document, and types are ids.
import type { Language, Span, Status } from "../../graphs/static/types";

export type { Language, Span, Status };

export interface Mention {
  type: string;
  spans: Span[];
}

export interface Link {
  type: string;
  head: Mention;
  tail: Mention;
  status: Status;
  score?: number | null;
}

export interface Asked {
  document: number;
  sentence: Span;
  pair: [Mention, Mention] | null;
  entity_types: string[];
  relation_types: string[];
  audit: object | null;
}

export interface Card {
  key: string;
  asked: Asked;
  text: string;
  words: Span[];
  entities: Mention[];
  relations: Link[];
  judged?: Checked[];
}

/** A pair, or else a whole sentence, whose relations of these types people have settled. */
export interface Checked {
  pair?: [Mention, Mention] | null;
  relation_types?: string[];
}

/** An answer. With nothing in it, it says "none". */
export interface Content {
  entities?: Mention[];
  relations?: Link[];
  wrong?: Mention[];
  complete?: boolean;
  skipped?: boolean;
  settles?: boolean;
}

export interface EntityType {
  id: string;
  name: string;
  description: string;
  examples: string[];
  display: Partial<Record<Language, string>>;
}

export interface RelationType extends EntityType {
  head: string[];
  tail: string[];
  symmetric: boolean;
}

export interface Schema {
  version: string;
  entities: EntityType[];
  relations: RelationType[];
  shortcuts: Record<string, number>;
  names: Record<string, string>;
}

export interface State {
  project: string;
  name: string;
  annotator: string;
  linked: boolean;
  manages: boolean;
  documents: number;
  answers: number;
  schema: string;
  problem: string | null;
  training: {
    running: boolean;
    seconds: number | null;
    doing: string | null;
    failure: string | null;
    too_few: boolean;
    next_in: number | null;
    trained_on: number | null;
    contest: { held_out: number; without_joint: number; with_joint: number; joint_wins: boolean } | null;
  };
  extraction: { running: boolean; done: number; stored: number; failure: string | null };
  exports: Record<"graph" | "facts" | "labels", string[]>;
}

export interface Interval {
  value: number;
  low: number;
  high: number;
}

export interface Quality {
  precision: Interval | null;
  recall: Interval | null;
  examples: number;
}

export interface Report {
  answers: number;
  audits: number;
  overall: Quality;
  relations: Record<string, Quality>;
  whole_sentences: boolean;
  curve: [answers: number, f1: number][];
  advice: { verdict: "too-few" | "improving" | "levelling-off" | "exhausted" };
  learners: Record<string, string>;
}

export interface Hit {
  document: number;
  name: string;
  sentence: Span;
  text: string;
  answered: boolean;
}

export interface Reviewed {
  card: Card;
  again: Card;
  reply: Content & { token: string };
  annotator: string;
  at: string;
  probability: number | null;
}

export interface Review {
  groups: Reviewed[][];
  total: number;
  agreement: [one: string, other: string, f1: number, shared: number][];
}

/** A view, or a part of one. `key` says whether it used the key. */
export interface Part {
  root: HTMLElement;
  key?: (key: string, event: KeyboardEvent) => boolean;
  /** Called once it is on the page. */
  shown?: () => void;
  /** Called when the server's state has been read again. */
  update?: () => void;
  close?: () => void;
}
