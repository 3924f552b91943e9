// A table as aligned text, each row marked with its cells.
import type { Alignment, MarkedText } from "./blocks.ts";
import { Writer, writeInline } from "./markdown-inline.ts";
import { parser } from "./markdown-parser.ts";
import { type Targets, withLinksSpelt } from "./rich-text.ts";

/** Padding every row to one long cell would turn a small table into many messages. */
const MAX_COLUMN_WIDTH = 40;
/** A wider table is not drawn, but stays aligned text. */
const MAX_DRAWN_COLUMNS = 20;
/** Each line of a cell is padded across the whole row. */
const MAX_CELL_LINES = 8;

function columnsOf(text: string): number {
  return [...text].length + (text.match(/[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uff01-\uff60]/g)?.length ?? 0);
}

function sourcesOfCells(line: string): string[] {
  return line.replace(/^[\s>]*(?:(?:[-+*]|\d+[.)])\s+(?=\|))?\|?|(?<!\\)\|\s*$/g, "").split(/(?<!\\)\|/);
}

/** `<br>` is the only way to break a line in a cell. */
function cellOf(source: string, targets: Targets | undefined): MarkedText {
  const out = new Writer(targets);
  const tokens = parser.parseInline(source.trim().replaceAll("\\|", "|"), {})[0]?.children ?? [];
  for (const token of tokens) if (token.type === "text") token.content = token.content.replace(/<br ?\/?>/gi, "\n");
  writeInline(out, tokens);
  return out;
}

function linesOfCell(cell: MarkedText): string[] {
  const lines = withLinksSpelt(cell, " ")
    .split("\n")
    .map((line) => line.trim());
  const overflow = lines.splice(MAX_CELL_LINES - 1);
  return overflow.length ? [...lines, overflow.join(" / ")] : lines;
}

/** A row is as high as its highest cell. */
function linesOfRow(cells: string[][]): string[][] {
  const height = cells.reduce((most, cell) => Math.max(most, cell.length), 1);
  return Array.from({ length: height }, (_, line) => cells.map((cell) => cell[line] ?? ""));
}

function alignmentOf(dashes = ""): Alignment {
  if (!dashes.trim().endsWith(":")) return "left";
  return dashes.trim().startsWith(":") ? "center" : "right";
}

/** It is read from its source, because the parser drops cells that have no heading. */
export function writeTable(out: Writer, lines: string[]): void {
  const rows = lines.toSpliced(1, 1).map((line) => sourcesOfCells(line).map((cell) => cellOf(cell, out.targets)));
  const shown = rows.map((row) => row.map(linesOfCell));
  const widths: number[] = [];
  for (const row of shown) {
    for (const [column, cell] of row.entries()) {
      for (const line of cell) widths[column] = Math.max(widths[column] ?? 0, columnsOf(line));
    }
  }
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, Math.min(widths[column] ?? 0, MAX_COLUMN_WIDTH) - columnsOf(cell)));
  const dashes = sourcesOfCells(lines[1] ?? "");
  const head = { columns: widths.map((_, column) => alignmentOf(dashes[column])), cells: rows[0] ?? [] };

  out.open({ type: "pre" });
  for (const [index, cells] of rows.entries()) {
    const text = linesOfRow(shown[index] ?? [])
      .map((line) => line.map(pad).join(" | ").trimEnd())
      .join("\n");
    out.write(index ? `\n${text}` : text);
    if (widths.length <= MAX_DRAWN_COLUMNS) out.mark({ type: "row", head, cells }, text.length);
  }
  out.close();
}
