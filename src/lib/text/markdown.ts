import type { Token } from "markdown-it";
import type { MarkedText } from "./blocks.ts";
import { formulaIn } from "./formulas.ts";
import { Writer, writeInline } from "./markdown-inline.ts";
import { MAX_NESTING, parser } from "./markdown-parser.ts";
import { writeTable } from "./markdown-table.ts";
import { plainText, type RichText, type Targets } from "./rich-text.ts";

export type { Targets };

/** Most answers in a chat are one line with no markup. */
const PLAIN_LINE = /^\p{L}[^\p{Cc}*_~`$[<&\\]*(?<!\s)$/u;

const RULE = "———";

function writeCode(out: Writer, token: Token): void {
  const info = token.info.trim();
  const language = token.content && /^[\w#+.-]+$/.test(info) ? info : undefined;
  const code = (language || !info ? token.content : `${info}\n${token.content}`).replace(/\n$/, "");
  out.write(code, { type: "pre", ...(language && { language }) });
  if (token.type === "formula_block") out.mark(formulaIn(code, true), code.length);
  else if (language === "math") out.mark(formulaIn(`$$${code}$$`, true), code.length);
}

function writeBlocks(out: Writer, tokens: Token[], lines: string[]): void {
  let listDepth = 0;
  let inTable = false;
  let afterMarker = false;
  const startBlock = (): void => {
    if (!afterMarker) out.separate(listDepth ? 1 : 2);
    afterMarker = false;
  };
  for (const [index, token] of tokens.entries()) {
    if (inTable) inTable = token.type !== "table_close";
    else if (token.type === "inline") {
      startBlock();
      const start = out.nextOffset;
      writeInline(out, token.children ?? []);
      const level = Number(/^h(\d)$/.exec(tokens[index - 1]?.tag ?? "")?.[1]);
      if (level) out.mark({ type: "heading", level }, out.text.length - start);
    } else if (token.type === "table_open") {
      inTable = true;
      startBlock();
      writeTable(out, lines.slice(...(token.map ?? [0, 0])));
    } else if (token.type === "fence" || token.type === "code_block" || token.type === "formula_block") {
      out.separate(listDepth ? 1 : 2);
      afterMarker = false;
      writeCode(out, token);
    } else if (token.type === "list_item_open") {
      out.separate(1);
      out.write(`${"  ".repeat(listDepth - 1)}${token.info ? token.info + token.markup : "•"} `);
      afterMarker = true;
    } else if (token.type === "hr") {
      startBlock();
      out.write(RULE);
      out.mark({ type: "rule" }, RULE.length);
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
export function renderMarked(markdown: string, targets?: Targets): MarkedText {
  if (PLAIN_LINE.test(markdown)) return plainText(markdown);
  const tokens = parser.parse(markdown, {});
  if (tokens.some((token) => token.level >= MAX_NESTING - 1)) return plainText(markdown);
  const out = new Writer(targets);
  writeBlocks(out, tokens, markdown.split(/\r\n?|\n/));
  return out.text.trim() ? { text: out.text, entities: out.entities, marks: out.marks } : plainText(markdown);
}

/** The same, without the marks from which blocks are cut. */
export function renderMarkdown(markdown: string, targets?: Targets): RichText {
  const { text, entities } = renderMarked(markdown, targets);
  return { text, entities };
}
