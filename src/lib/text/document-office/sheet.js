// A sheet as a table of the rows and columns that hold something, each under its own number or letter.
import { marked, tableRow } from "./lines.js";

/** @typedef {import("../document-job.ts").Extracted} Extracted */
/** @typedef {import("../document-job.ts").ParserJob} ParserJob */

/** For the notices of what was lost. */
const MARGIN_CHARS = 2000;
const CUT = "[the rest of this sheet is left out]";
export const MAX_COLUMNS = 16_384;

/** Columns count from 1. @type {(column: number) => string} */
function lettersOf(column) {
  return column > 0 ? lettersOf(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26)) : "";
}

export class Sheet {
  /** @type {Map<number, Map<number, string>>} */
  #rows = new Map();
  /** @type {Set<number>} */
  hiddenRows = new Set();
  /** @type {[from: number, to: number][]} */
  hiddenColumns = [];
  /** Text boxes and the like, which belong to no cell. @type {string[]} */
  asides = [];
  /** Rows were left out. */
  isCut = false;
  #chars = 0;

  constructor(/** @type {string} */ name, /** @type {boolean} */ isHidden, /** @type {ParserJob} */ job) {
    this.name = name;
    this.isHidden = isHidden;
    this.job = job;
  }

  /** Asked before each row that holds something. */
  takesRow() {
    this.isCut ||= this.#chars > this.job.maxChars || process.uptime() > this.job.readingSeconds;
    return !this.isCut;
  }

  /** Adds to what the cell holds. @type {(row: number, column: number, text: string) => void} */
  add(row, column, text) {
    if (!text.trim()) return;
    const cells = this.#rows.get(row) ?? new Map();
    this.#rows.set(row, cells.set(column, (cells.get(column) ?? "") + text));
    this.#chars += text.length + " | ".length;
  }

  *#lines() {
    const rows = [...this.#rows].sort(([a], [b]) => a - b);
    const columns = [...new Set(rows.flatMap(([, cells]) => [...cells.keys()]))].sort((a, b) => a - b);
    const isHidden = (/** @type {number} */ at) => this.hiddenColumns.some(([from, to]) => at >= from && at <= to);
    if (rows.length) yield tableRow(["Row", ...columns.map((column) => marked(lettersOf(column), isHidden(column)))]);
    for (const [row, cells] of rows) {
      yield tableRow([marked(`${row}`, this.hiddenRows.has(row)), ...columns.map((at) => cells.get(at) ?? "")]);
    }
    yield* this.asides.filter(Boolean);
  }

  /** Its lines, as far as they could ever be shown. */
  table() {
    let text = "";
    for (const line of this.#lines()) {
      text += `${line}\n`;
      if (text.length > this.job.maxChars) break;
    }
    return text;
  }
}

/** The greatest length to which the longer ones can be cut so that all fit. */
function fairLength(/** @type {number[]} */ lengths, /** @type {number} */ room) {
  let left = room;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = left / (lengths.length - index);
    if (length > share) return share;
    left -= length;
  }
  return room;
}

/** Takes each sheet once it is read, so that only one is held as cells. Long ones leave room for the others. */
export class Workbook {
  /** @type {{ heading: string, table: string, isCut: boolean }[]} */
  #sheets = [];

  constructor(/** @type {ParserJob} */ { maxChars }) {
    this.room = maxChars - MARGIN_CHARS;
  }

  add(/** @type {Sheet} */ sheet) {
    const heading = marked(`# Sheet ${this.#sheets.length + 1}: ${sheet.name}`, sheet.isHidden);
    this.#sheets.push({ heading, table: sheet.table(), isCut: sheet.isCut });
    this.room -= `${heading}\n${CUT}\n\n`.length;
  }

  /** @type {(lost: Iterable<import("../document-job.ts").FileLoss>) => Extracted} */
  extracted(lost) {
    const longest = fairLength(
      this.#sheets.map(({ table }) => table.length),
      this.room,
    );
    /** @type {number[]} */
    const pages = [];
    const texts = this.#sheets.map(({ heading, table, isCut }, index) => {
      if (!isCut && table.length <= longest) return `${heading}\n${table || "[no cells]\n"}`;
      pages.push(index + 1);
      return `${heading}\n${table.slice(0, table.lastIndexOf("\n", longest) + 1)}${CUT}\n`;
    });
    /** @type {Extracted["losses"]} */
    const losses = pages.length ? [{ kind: "cutSheets", pages }] : [];
    return { title: "", text: texts.join("\n"), losses: [...losses, ...[...lost].map((kind) => ({ kind }))] };
  }
}
