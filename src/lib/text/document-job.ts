// What passes between the bot and the parser's process.

export interface ParserJob {
  format: "pdf" | "html" | "office";
  maxChars: number;
  maxMegabytes: number;
  maxUnpackedMegabytes: number;
  maxSeconds: number;
  /** After this, a PDF's other pages and a workbook's other rows are left out. */
  readingSeconds: number;
}

export type PageLoss = "textless" | "sparse" | "damaged" | "garbled" | "unread" | "cutSheets";
export type FileLoss =
  | "pictures"
  | "recordings"
  | "charts"
  | "trackedChanges"
  | "uncomputed"
  | "damagedParts"
  | "tooSlow"
  | "attachments"
  | "dynamicForm"
  | "badBytes"
  | "tooLong";

/** What a document holds that its text does not. Pages and sheets count from 1, and are in order. */
export type Loss = { kind: PageLoss; pages: number[] } | { kind: FileLoss };

export interface Extracted {
  title: string;
  text: string;
  losses: Loss[];
}

export type ParserResult = Extracted | { error: string };
