export type Language = "en" | "fr" | "es";
export type Status = "asserted" | "former" | "denied" | "planned" | "alleged";
export type Span = [start: number, end: number];

export interface LabelType {
  label: string;
  display: Partial<Record<Language, string>>;
  kind?: "person" | "organisation" | "place" | "term";
}

/** Offsets are code points. `head` and `tail` count from the start of the document. */
export interface Evidence {
  document: string;
  sentence: string;
  head: Span[];
  tail: Span[];
  head_in_sentence: Span[];
  tail_in_sentence: Span[];
  head_label: string;
  tail_label: string;
  score: number | null;
  date: string | null;
  page?: number;
  title?: string;
  url?: string;
  checked?: boolean;
  reprints?: string[];
}

/** As `relatum.graphs.page.page_data` writes it. Rows keep a large graph small. */
export interface GraphData {
  entityTypes: LabelType[];
  relationTypes: LabelType[];
  nodes: [name: string, type: number, aliases: string[], mentions: number, namesake: number][];
  edges: [
    source: number,
    target: number,
    type: number,
    status: Status,
    symmetric: number,
    score: number | null,
    articles: number,
    checked: number,
  ][];
  evidence?: Evidence[][];
}

export interface GraphNode {
  id: number;
  name: string;
  type: LabelType;
  aliases: string[];
  mentions: number;
  namesake: boolean;
  edges: GraphEdge[];
}

export interface GraphEdge {
  id: number;
  source: GraphNode;
  target: GraphNode;
  type: LabelType;
  label: string;
  status: Status;
  symmetric: boolean;
  score: number | null;
  articles: number;
  checked: boolean;
  rejected?: boolean;
}

/** What is drawn: `main` stands out, and `faint` is context. */
export interface Scene {
  nodes: GraphNode[];
  edges: GraphEdge[];
  main: GraphNode[];
  faint: GraphNode[];
  shape: "free" | "line";
  total: number;
}

export interface Options {
  language?: Language;
  /** Adds Confirm and Reject to each sentence. The explorer changes once the promise resolves. */
  onJudge?: (evidence: Evidence, edge: GraphEdge, accepted: boolean) => Promise<unknown>;
  /** Replaces `data.evidence`, for a host that loads it on demand. */
  evidenceOf?: (edge: number) => Evidence[];
  /** The host's own controls, shown at the end of the top bar. */
  controls?: HTMLElement[];
}

declare global {
  const cytoscape: typeof import("cytoscape");
}
