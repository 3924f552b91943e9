// A message as blocks, for a platform that can draw tables and formulas.
import type { Entity, RichText } from "./rich-text.ts";

export interface Range {
  offset: number;
  length: number;
}

export type Span =
  | Entity
  | (Range & { type: "formula"; latex: string })
  /** An `@name` that may notify its owner. No other may. */
  | (Range & { type: "username"; name: string });

export interface Phrase {
  text: string;
  spans: Span[];
}

export type Alignment = "left" | "center" | "right";

export type Block =
  | { type: "paragraph"; content: Phrase }
  | { type: "heading"; level: number; content: Phrase }
  | { type: "code"; text: string; language?: string }
  | { type: "formula"; latex: string }
  | { type: "quote"; blocks: Block[] }
  /** The first row has the headings. Every row has a cell for each column, of which there are 20 at most. */
  | { type: "table"; columns: Alignment[]; rows: Phrase[][] }
  | { type: "rule" };

export interface TableHead {
  columns: Alignment[];
  cells: MarkedText[];
}

export type Structure =
  | { type: "formula"; latex: string; isDisplayed: boolean }
  | { type: "heading"; level: number }
  | { type: "row"; head: TableHead; cells: MarkedText[] }
  | { type: "rule" };

/** Plain text, and what stretches of it stand for. */
export interface MarkedText extends RichText {
  marks?: (Structure & Range)[];
}
