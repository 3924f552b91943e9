// What passes between the bot and the parser's process.

export interface ParserJob {
  format: "pdf" | "html";
  maxChars: number;
  maxMegabytes: number;
  maxSeconds: number;
  /** After this, a PDF's other pages are left out. */
  readingSeconds: number;
}

export type PageLoss = "textless" | "sparse" | "damaged" | "garbled" | "unread";
export type FileLoss = "pictures" | "attachments" | "dynamicForm" | "badBytes" | "tooLong";

/** What a document holds that its text does not. Pages count from 1, and are in order. */
export type Loss = { kind: PageLoss; pages: number[] } | { kind: FileLoss };

export interface Extracted {
  title: string;
  text: string;
  losses: Loss[];
}

export type ParserResult = Extracted | { error: string };
