// OpenDocument's sheets, streamed. A row or a cell can stand for a million like it, and empty ones are only counted.
import { aside } from "./lines.js";
import { commentIn, hidingStyles, wordsIn } from "./odf.js";
import { MAX_COLUMNS, Sheet, Workbook } from "./sheet.js";
import { clockTime, isoMoment, withExact } from "./values.js";
import { within } from "./xml.js";

/** @typedef {import("./xml.js").Element} Element */

/** @type {(element: Element, what: "rows" | "columns") => number} */
const repeats = ({ attributes }, what) => Math.max(1, Number(attributes[`table:number-${what}-repeated`]) || 1);

/** @type {(element: Element) => boolean} */
const isHidden = ({ attributes }) => (attributes["table:visibility"] ?? "visible") !== "visible";

/** @type {(parent: Element) => Element[]} */
const childrenOf = ({ children }) => children.filter((child) => typeof child !== "string");

/** @type {(duration: string) => number} */
function daysIn(duration) {
  const [, minus, days = 0, hours = 0, minutes = 0, seconds = 0] =
    /^(-)?P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?/.exec(duration) ?? [];
  return (minus ? -1 : 1) * (Number(days) + (Number(hours) + (Number(minutes) + Number(seconds) / 60) / 60) / 24);
}

/** @type {(cell: Element, shown: string) => string} */
function valueIn({ attributes }, shown) {
  const { "office:value-type": type, "office:value": value } = attributes;
  if (type === "date") return isoMoment(attributes["office:date-value"] ?? shown);
  if (type === "time") return clockTime(daysIn(attributes["office:time-value"] ?? ""));
  if (type === "string" || !value) return shown || (attributes["office:string-value"] ?? "");
  return /^(TRUE|FALSE)$/.test(shown) ? shown : withExact(shown, Number(value), type === "percentage");
}

/** @type {import("./index.js").Reader} */
export async function readOds(archive, main, job) {
  /** @type {Set<string | undefined>} */
  const hiding = new Set();
  /** @type {Set<import("../document-job.ts").FileLoss>} */
  const lost = new Set();
  const workbook = new Workbook(job);
  /** @type {Sheet | undefined} */
  let sheet;
  let [row, columns] = [1, 0];

  /** @type {(shapes: Element[]) => void} */
  const addShapes = (shapes) => {
    for (const shape of shapes) sheet?.asides.push(aside("text box", within(shape, "p").map(wordsIn).join("")));
  };

  /** @type {(cell: Element) => string} */
  const cellText = (cell) => {
    const parts = childrenOf(cell);
    const shown = parts.filter(({ name }) => name === "p").map(wordsIn);
    const notes = parts.filter(({ name }) => name === "annotation").map(commentIn);
    addShapes(parts.filter(({ name }) => name !== "p" && name !== "annotation"));
    const formula = shown.length || cell.attributes["office:value-type"] ? "" : cell.attributes["table:formula"];
    if (formula) lost.add("uncomputed");
    return (formula?.replace(/^\w+:/, "") || valueIn(cell, shown.join("").trim())) + notes.join("");
  };

  /** @type {import("./xml.js").Visitors} */
  const visitors = {
    style: hidingStyles(hiding),
    "<table"({ attributes }) {
      if (sheet) workbook.add(sheet);
      sheet = new Sheet(attributes["table:name"] ?? "", hiding.has(attributes["table:style-name"]), job);
      [row, columns] = [1, 0];
    },
    // Holds copies of other files' tables.
    "dde-links"() {},
    shapes: (shapes) => addShapes(childrenOf(shapes)),
    "table-column"(column) {
      if (isHidden(column)) sheet?.hiddenColumns.push([columns + 1, columns + repeats(column, "columns")]);
      columns += repeats(column, "columns");
    },
    "table-row"(element) {
      if (sheet?.isCut) return;
      /** @type {[column: number, text: string][]} */
      const filled = [];
      let column = 1;
      for (const cell of childrenOf(element)) {
        const [text, next] = [cellText(cell), column + repeats(cell, "columns")];
        for (; text && column < next && column <= MAX_COLUMNS; column++) filled.push([column, text]);
        column = next;
      }
      const next = row + repeats(element, "rows");
      for (; filled.length && row < next && sheet?.takesRow(); row++) {
        if (isHidden(element)) sheet.hiddenRows.add(row);
        for (const [at, text] of filled) sheet.add(row, at, text);
      }
      row = next;
    },
  };
  const isLate = () => process.uptime() > job.readingSeconds;
  await archive.scan(main, visitors, isLate);
  if (isLate()) lost.add("tooSlow");
  if (sheet) workbook.add(sheet);
  return workbook.extracted(lost);
}
