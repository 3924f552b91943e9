// Markdown's words and marks as text with entities.
import type { Token } from "markdown-it";
import type { MarkedText, Structure } from "./blocks.ts";
import { formulaIn } from "./formulas.ts";
import { isWebAddress } from "./markdown-parser.ts";
import type { Entity, EntityStyle, Targets } from "./rich-text.ts";

const EMPHASIS: Record<string, EntityStyle> = {
  strong: { type: "bold" },
  em: { type: "italic" },
  s: { type: "strikethrough" },
};

interface Span {
  style: EntityStyle;
  /** Unknown until some text follows. */
  offset?: number;
}

export class Writer {
  text = "";
  readonly entities: Entity[] = [];
  readonly marks: NonNullable<MarkedText["marks"]> = [];
  /** For each mark that is open, whether it began a span. Marks may nest without bound. */
  readonly #opened: boolean[] = [];
  /** At most one of each type. */
  readonly #spans: Span[] = [];
  #owedNewlines = 0;

  constructor(readonly targets?: Targets) {}

  get nextOffset(): number {
    return this.text.length + this.#owedNewlines;
  }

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

  /** Says what the last `length` characters stand for. */
  mark(structure: Structure | undefined, length: number): void {
    if (structure && length > 0) this.marks.push({ ...structure, offset: this.text.length - length, length });
  }

  open(style: EntityStyle | undefined): void {
    // Telegram refuses a quote inside a quote, and no other style gains from doubling.
    const begins = style !== undefined && !this.#spans.some((span) => span.style.type === style.type);
    if (begins) this.#spans.push({ style });
    this.#opened.push(begins);
  }

  close(): void {
    const { style, offset } = (this.#opened.pop() && this.#spans.pop()) || {};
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

export function writeInline(out: Writer, tokens: Token[]): void {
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
    } else if (token.type === "formula") {
      const isAlone = [tokens[index - 1], tokens[index + 1]].every((next) => !next || next.type.endsWith("break"));
      out.write(token.content);
      out.mark(formulaIn(token.content, isAlone), token.content.length);
    } else if (token.type.endsWith("break")) out.write("\n");
    else out.write(token.content);
  });
}

function writeTitle(out: Writer, link: Token): void {
  const title = link.attrGet("title");
  if (title) out.write(` (${title})`);
}
