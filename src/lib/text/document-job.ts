// What passes between the bot and the parser's process.

export interface ParserJob {
  format: "pdf" | "html";
  maxChars: number;
  maxMegabytes: number;
  maxSeconds: number;
}

export interface ParsedDocument {
  /** A page's title, or else the name. */
  title: string;
  text: string;
}

export type ParserResult = ParsedDocument | { error: string };
