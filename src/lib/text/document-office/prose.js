// Texts, slides and books are read by anydoc. Its model is written out here with no escapes and no emphasis, which
// would break up the words that a search or the redactor looks for.
import { existsSync, readFileSync } from "node:fs";
import { brotliDecompressSync } from "node:zlib";
import { initSync, toDocument } from "@firecrawl/anydoc-wasm";
import { aside, tableRow } from "./lines.js";

/** @typedef {import("@firecrawl/anydoc-wasm").Block} Block */
/** @typedef {import("@firecrawl/anydoc-wasm").Inline} Inline */
/** @typedef {import("@firecrawl/anydoc-wasm").List} List */

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

/** @type {(number: number) => string} */
function roman(number) {
  const [letters, worth] = ROMAN.find(([, each]) => each <= number) ?? [];
  return worth ? letters + roman(number - worth) : "";
}

/** @type {(kind: List["marker"], number: number) => string} */
function markerOf(kind, number) {
  if (kind === "bullet") return "-";
  if (kind === "decimal" || number < 1 || number > (kind.endsWith("Roman") ? 3999 : 26)) return `${number}.`;
  const letters = kind.endsWith("Roman") ? roman(number) : String.fromCharCode(96 + number);
  return `${kind.startsWith("upper") ? letters.toUpperCase() : letters}.`;
}

class Writer {
  constructor(/** @type {import("@firecrawl/anydoc-wasm").Note[]} */ notes) {
    this.noteNumbers = new Map(notes.map(({ id }, index) => [id, index + 1]));
  }

  /** @type {(inline: Inline) => string} */
  #inline({ kind, text = "", style, content, target, alt = "", noteId = "", checked }) {
    if (kind === "lineBreak") return "\n";
    if (kind === "math") return `$${text}$`;
    if (kind === "checkbox") return checked ? "☑" : "☐";
    if (kind === "image") return aside("picture", alt);
    if (kind === "noteRef") return `[^${this.noteNumbers.get(noteId)}]`;
    if (kind !== "link") return style?.strike && text.trim() ? `~~${text}~~` : text;
    const words = this.#inlines(content);
    return target?.kind === "external" && target.value !== words ? `${words} (${target.value})` : words;
  }

  /** @type {(inlines?: Inline[]) => string} */
  #inlines(inlines = []) {
    return inlines.map((inline) => this.#inline(inline)).join("");
  }

  /** @type {(list: List) => string} */
  #list({ marker, start, items }) {
    const lines = items.map(({ blocks, markerLabel }, index) => {
      const text = this.blocks(blocks, "\n").replaceAll("\n", "\n  ");
      // An item that only wraps a deeper list shows no marker.
      return blocks[0]?.kind === "list" ? `  ${text}` : `${markerLabel ?? markerOf(marker, start + index)} ${text}`;
    });
    return lines.join("\n");
  }

  /** @type {(table: import("@firecrawl/anydoc-wasm").Table) => string} */
  #table({ grid }) {
    const width = grid.reduce((widest, { length }) => Math.max(widest, length), 0);
    const rows = grid.map((row) =>
      Array.from({ length: width }, (_, at) => this.blocks(row[at]?.cell?.blocks ?? [], "\n")),
    );
    return rows.map((row) => (width === 1 ? row[0] : tableRow(row))).join("\n");
  }

  /** @type {(block: Block) => string} */
  #block({ kind, level = 1, content, list, table, blocks = [], text = "" }) {
    if (list) return this.#list(list);
    if (table) return this.#table(table);
    if (kind === "blockQuote") return this.blocks(blocks, "\n").replace(/^(?=.)/gm, "> ");
    if (kind === "math") return `$$${text}$$`;
    const words = text || this.#inlines(content).trim();
    return kind === "heading" && words ? `${"#".repeat(level)} ${words}` : words;
  }

  /** @type {(blocks: Block[], between: string) => string} */
  blocks(blocks, between) {
    const texts = blocks.map((block) => this.#block(block));
    return texts.filter((text) => text.trim()).join(between);
  }
}

/** The build keeps it compressed, at a third of its size. */
function anydocModule() {
  const built = new URL("anydoc/anydoc.wasm.br", import.meta.url);
  if (existsSync(built)) return brotliDecompressSync(readFileSync(built));
  return readFileSync(new URL("anydoc_wasm_bg.wasm", import.meta.resolve("@firecrawl/anydoc-wasm")));
}

/** @type {(zip: Uint8Array, format: import("@firecrawl/anydoc-wasm").Format) => string} */
export function proseText(zip, format) {
  initSync({ module: anydocModule() });
  const { blocks, notes } = toDocument(zip, format);
  const writer = new Writer(notes);
  const noted = notes.map((note, index) => `[^${index + 1}]: ${writer.blocks(note.blocks, "\n")}`);
  return [writer.blocks(blocks, "\n\n"), ...noted].join("\n\n");
}
