// Excel's sheets, streamed. Readers that build the whole grid run out of memory on a long sheet or a far cell.
import { aside, comment } from "./lines.js";
import { relationsOf, targetsOf, wordsIn } from "./ooxml.js";
import { Sheet, Workbook } from "./sheet.js";
import { formatter, isoMoment, numberedFormat } from "./values.js";
import { elementsIn, prefixed, textIn, within } from "./xml.js";

/** @typedef {import("./archive.js").Archive} Archive */
/** @typedef {import("./xml.js").Element} Element */
/** @typedef {{ strings: string[], formats: ((value: number) => string)[], lost: Set<import("../document-job.ts").FileLoss> }} Book */

const isTrue = (/** @type {string | undefined} */ flag) => flag === "1" || flag === "true";

/** Excel writes a carriage return as `_x000D_`. @type {(text: string) => string} */
const unescaped = (text) =>
  text.replace(/_x([\da-f]{4})_/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));

/** @type {(reference?: string) => [row: number, column: number]} */
function placeOf(reference = "") {
  const [, letters = "", row = 0] = /^([A-Z]{1,3})(\d+)/.exec(reference.toUpperCase()) ?? [];
  return [Number(row), [...letters].reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0)];
}

/** By the number of a cell's style. @type {(styles: string, isFrom1904: boolean) => Book["formats"]} */
function formatsIn(styles, isFrom1904) {
  const listed = (/** @type {string} */ list, /** @type {string} */ name) =>
    elementsIn(styles, list).flatMap((parent) => within(parent, name).map(({ attributes }) => attributes));
  const own = new Map(listed("numFmts", "numFmt").map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  return listed("cellXfs", "xf").map(({ numFmtId }) =>
    formatter(own.get(numFmtId) || numberedFormat(Number(numFmtId)), isFrom1904),
  );
}

/** @type {(cell: Element, book: Book) => string} */
function cellText(cell, { strings, formats, lost }) {
  const { t: type = "n", s: style = 0 } = cell.attributes;
  const value = textIn(within(cell, "v")[0]);
  if (type === "inlineStr") return unescaped(wordsIn(cell) || value);
  const [formula] = value || type === "str" ? [] : within(cell, "f");
  if (formula) lost.add("uncomputed");
  if (!value) return formula ? `=${textIn(formula) || "…"}` : "";
  if (type === "s") return strings[Number(value)] ?? "\ufffd";
  if (type === "b") return isTrue(value) ? "TRUE" : "FALSE";
  if (type === "d") return isoMoment(value);
  // Programs other than Excel write long identifiers as numbers, with more digits than a number holds.
  if (type !== "n" || /^\d{16,}$/.test(value) || !Number.isFinite(Number(value))) return unescaped(value);
  return formats[Number(style)]?.(Number(value)) ?? value;
}

/** @type {(archive: Archive, part: string, sheet: Sheet, book: Book) => Promise<void>} */
async function readSheet(archive, part, sheet, book) {
  const relations = await relationsOf(archive, part);
  const addresses = new Map(relations.map(({ id, target }) => [id, target]));
  let row = 0;
  /** @type {import("./xml.js").Visitors} */
  const visitors = {
    col({ attributes: { min, max, hidden } }) {
      if (isTrue(hidden)) sheet.hiddenColumns.push([Number(min), Number(max)]);
    },
    row(element) {
      row = Number(element.attributes.r) || row + 1;
      let column = 0;
      const cells = within(element, "c");
      if (!cells.some(({ children }) => children.length) || !sheet.takesRow()) return;
      if (isTrue(element.attributes.hidden)) sheet.hiddenRows.add(row);
      for (const cell of cells) {
        column = placeOf(cell.attributes.r)[1] || column + 1;
        sheet.add(row, column, cellText(cell, book));
      }
    },
    hyperlink(link) {
      const address = addresses.get(prefixed(link, "id"));
      if (address) sheet.add(...placeOf(link.attributes.ref), ` (${address})`);
    },
  };
  await archive.scan(part, visitors, () => sheet.isCut);

  // A thread is kept as an old-style comment too, behind a long notice.
  /** @type {Set<string | undefined>} */
  const threaded = new Set();
  for (const notes of [...targetsOf(relations, "threadedComment"), ...targetsOf(relations, "comments")]) {
    await archive.scan(notes, {
      threadedComment(note) {
        threaded.add(note.attributes.ref);
        sheet.add(...placeOf(note.attributes.ref), comment("", textIn(within(note, "text")[0])));
      },
      comment(note) {
        if (!threaded.has(note.attributes.ref)) sheet.add(...placeOf(note.attributes.ref), comment("", wordsIn(note)));
      },
    });
  }
  for (const drawing of targetsOf(relations, "drawing")) {
    await archive.scan(drawing, { txBody: (box) => void sheet.asides.push(aside("text box", wordsIn(box))) });
  }
}

/** @type {import("./index.js").Reader} */
export async function readXlsx(archive, main, job) {
  const [xml, relations] = [await archive.text(main), await relationsOf(archive, main)];
  const isFrom1904 = elementsIn(xml, "workbookPr").some(({ attributes }) => isTrue(attributes.date1904));
  const styles = await archive.text(targetsOf(relations, "styles")[0] ?? "");
  /** @type {Book} */
  const book = { strings: [], formats: formatsIn(styles, isFrom1904), lost: new Set() };
  await archive.scan(targetsOf(relations, "sharedStrings")[0] ?? "", {
    si: (string) => void book.strings.push(unescaped(wordsIn(string))),
  });
  if (archive.names.some((name) => /\/(charts|diagrams)\//.test(name))) book.lost.add("charts");

  const workbook = new Workbook(job);
  for (const entry of elementsIn(xml, "sheet")) {
    const { name = "", state = "visible" } = entry.attributes;
    const sheet = new Sheet(unescaped(name), state !== "visible", job);
    const part = relations.find(({ id }) => id === prefixed(entry, "id"))?.target ?? "";
    if (archive.has(part)) await readSheet(archive, part, sheet, book);
    else book.lost.add("damagedParts");
    workbook.add(sheet);
  }
  return workbook.extracted(book.lost);
}
