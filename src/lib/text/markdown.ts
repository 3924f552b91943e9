import type { Token } from "markdown-it";
import { isWebAddress, MAX_NESTING, parser } from "./markdown-parser.ts";
import { type Entity, type EntityStyle, plainText, type RichText, withLinksSpelt } from "./rich-text.ts";

/** Padding every row to one long cell would turn a small table into many messages. */
const MAX_COLUMN_WIDTH = 40;
/** Each line of a cell is padded across the whole row. */
const MAX_CELL_LINES = 8;

/** Most answers in a chat are one line with no markup. */
const PLAIN_LINE = /^\p{L}[^\p{Cc}*_~`[<&\\]*(?<!\s)$/u;

const EMPHASIS: Record<string, EntityStyle> = {
  strong: { type: "bold" },
  em: { type: "italic" },
  s: { type: "strikethrough" },
};

/** What the addresses other than the web's lead to. */
export type Targets = ReadonlyMap<string, EntityStyle>;

interface Span {
  style: EntityStyle;
  /** Unknown until some text follows. */
  offset?: number;
}

class Writer {
  text = "";
  readonly entities: Entity[] = [];
  /** For each mark that is open, whether it began a span. Marks may nest without bound. */
  readonly #marks: boolean[] = [];
  /** At most one of each type. */
  readonly #spans: Span[] = [];
  #owedNewlines = 0;

  constructor(readonly targets?: Targets) {}

  /** Asks for line breaks before the next text, if any follows. */
  separate(newlines: number): void {
    if (this.text) this.#owedNewlines = Math.max(this.#owedNewlines, newlines);
  }

  write(text: string, style?: EntityStyle): void {
    if (!text) return;
    this.text += "\n".repeat(this.#owedNewlines);
    this.#owedNewlines = 0;
    this.open(style);
    for (const span of this.#spans) span.offset ??= this.text.length;
    this.text += text;
    this.close();
  }

  open(style: EntityStyle | undefined): void {
    // Telegram refuses a quote inside a quote, and no other style gains from doubling.
    const begins = style !== undefined && !this.#spans.some((span) => span.style.type === style.type);
    if (begins) this.#spans.push({ style });
    this.#marks.push(begins);
  }

  close(): void {
    const { style, offset } = (this.#marks.pop() && this.#spans.pop()) || {};
    if (style && offset !== undefined) this.entities.push({ ...style, offset, length: this.text.length - offset });
  }
}

function linkTo(url: unknown): EntityStyle | undefined {
  return typeof url === "string" && isWebAddress(url) ? { type: "text_link", url } : undefined;
}

/** Whether the mark that opens at `index` belongs to arithmetic, a name or an address, and so is no emphasis. */
function isLiteralMark(tokens: Token[], index: number): boolean {
  const before = tokens[index - 1]?.content.at(-1) ?? "";
  const inside = tokens[index + 1]?.content ?? "";
  const markup = tokens[index]?.markup ?? "";
  // __init__ and example.com/_next_/
  if (markup.startsWith("_")) return /[/.=?&#-]/.test(before) || (markup === "__" && /^[a-z\d_]+$/.test(inside));
  // src/**/a and *.txt
  if (markup.startsWith("*") && ((before === "/" && /^[/.]/.test(inside)) || (markup === "*" && /^\.\w/.test(inside))))
    return true;
  // 2*3*4 and x**2 + y**2
  return /[a-z\d)]/i.test(before) && /^[a-z\d]/i.test(inside);
}

function writeInline(out: Writer, tokens: Token[]): void {
  const literalMarks: boolean[] = [];
  let link: { token: Token; start: number } | undefined;
  tokens.forEach((token, index) => {
    const emphasis = EMPHASIS[token.tag];
    if (emphasis) {
      if (token.nesting > 0) literalMarks.push(isLiteralMark(tokens, index));
      const literal = token.nesting > 0 ? literalMarks.at(-1) : literalMarks.pop();
      if (literal) out.write(token.markup);
      else if (token.nesting > 0) out.open(emphasis);
      else out.close();
    } else if (token.type === "link_open") {
      link = { token, start: out.text.length };
      const href = String(token.attrGet("href"));
      out.open(linkTo(href) ?? out.targets?.get(href));
    } else if (token.type === "link_close" && link) {
      if (out.text.length === link.start) out.write(String(link.token.attrGet("href")));
      out.close();
      writeTitle(out, link.token);
      link = undefined;
    } else if (token.type === "image") {
      out.write(token.content || String(token.attrGet("src")), linkTo(token.attrGet("src")));
      writeTitle(out, token);
    } else if (token.type === "code_inline") {
      // Telegram lets no link hold code, and the link matters more.
      out.write(token.content, link ? undefined : { type: "code" });
    } else if (token.type.endsWith("break")) out.write("\n");
    else out.write(token.content);
  });
}

function writeTitle(out: Writer, link: Token): void {
  const title = link.attrGet("title");
  if (title) out.write(` (${title})`);
}

function columnsOf(text: string): number {
  return [...text].length + (text.match(/[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uff01-\uff60]/g)?.length ?? 0);
}

/** A table as aligned text, read from its source because the parser drops cells that have no heading. */
function alignTable(lines: string[]): string {
  const rows = lines.toSpliced(1, 1).map((line) =>
    line
      .replace(/^[\s>]*(?:(?:[-+*]|\d+[.)])\s+(?=\|))?\|?|(?<!\\)\|\s*$/g, "")
      .split(/(?<!\\)\|/)
      .map(cellLines),
  );
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) {
      for (const line of cell) widths[column] = Math.max(widths[column] ?? 0, columnsOf(line));
    }
  }
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, Math.min(widths[column] ?? 0, MAX_COLUMN_WIDTH) - columnsOf(cell)));
  return rows
    .flatMap(linesOfRow)
    .map((line) => line.map(pad).join(" | ").trimEnd())
    .join("\n");
}

/** A row is as high as its highest cell. */
function linesOfRow(cells: string[][]): string[][] {
  const height = cells.reduce((most, cell) => Math.max(most, cell.length), 1);
  return Array.from({ length: height }, (_, line) => cells.map((cell) => cell[line] ?? ""));
}

/** `<br>` is the only way to break a line in a cell. */
function cellLines(source: string): string[] {
  const out = new Writer();
  const tokens = parser.parseInline(source.trim().replaceAll("\\|", "|"), {})[0]?.children ?? [];
  for (const token of tokens) if (token.type === "text") token.content = token.content.replace(/<br ?\/?>/gi, "\n");
  writeInline(out, tokens);
  const lines = withLinksSpelt(out, " ")
    .split("\n")
    .map((line) => line.trim());
  const overflow = lines.splice(MAX_CELL_LINES - 1);
  return overflow.length ? [...lines, overflow.join(" / ")] : lines;
}

function writeBlocks(out: Writer, tokens: Token[], lines: string[]): void {
  let listDepth = 0;
  let inTable = false;
  let afterMarker = false;
  const startBlock = (): void => {
    if (!afterMarker) out.separate(listDepth ? 1 : 2);
    afterMarker = false;
  };
  for (const token of tokens) {
    if (inTable) inTable = token.type !== "table_close";
    else if (token.type === "inline") {
      startBlock();
      writeInline(out, token.children ?? []);
    } else if (token.type === "table_open") {
      inTable = true;
      startBlock();
      out.write(alignTable(lines.slice(...(token.map ?? [0, 0]))), { type: "pre" });
    } else if (token.type === "fence" || token.type === "code_block") {
      out.separate(listDepth ? 1 : 2);
      afterMarker = false;
      const info = token.info.trim();
      const language = token.content && /^[\w#+.-]+$/.test(info) ? info : undefined;
      const code = language || !info ? token.content : `${info}\n${token.content}`;
      out.write(code.replace(/\n$/, ""), { type: "pre", ...(language && { language }) });
    } else if (token.type === "list_item_open") {
      out.separate(1);
      out.write(`${"  ".repeat(listDepth - 1)}${token.info ? token.info + token.markup : "•"} `);
      afterMarker = true;
    } else if (token.type === "hr") {
      startBlock();
      out.write("———");
    } else if (token.type.includes("_list_")) {
      afterMarker = false;
      if (!listDepth) out.separate(2);
      listDepth += token.nesting;
    } else if (/^(heading|blockquote)_/.test(token.type)) {
      if (token.nesting > 0) out.open({ type: token.tag === "blockquote" ? "blockquote" : "bold" });
      else out.close();
    }
  }
}

/** Markdown as text and entities. Where rendering would lose words, the source is shown as it is. */
export function renderMarkdown(markdown: string, targets?: Targets): RichText {
  if (PLAIN_LINE.test(markdown)) return plainText(markdown);
  const tokens = parser.parse(markdown, {});
  if (tokens.some((token) => token.level >= MAX_NESTING - 1)) return plainText(markdown);
  const out = new Writer(targets);
  writeBlocks(out, tokens, markdown.split(/\r\n?|\n/));
  return out.text.trim() ? { text: out.text, entities: out.entities } : plainText(markdown);
}
