// Rules for markdown-it that keep what only looks like markup: paths, patterns and LaTeX.
import type { MarkdownIt, StateBlock, StateInline } from "markdown-it";

/** Each stops at the next opening mark, so that marks which never close cost no more than the text is long. */
const FORMULA = new RegExp(
  [
    /\\\((?:(?!\\\()[^`])+?\\\)/,
    // \[1\] is only a pair of escaped brackets.
    /\\\[(?=[^\]\\`^_=+*<{[]*(?:[\^_=+*<{[]|\\[^\][]))(?:(?!\\\[)[^`])+?\\\]/,
    /\$\$[^$`]+\$\$/,
    // Prices and variables have a letter or a digit on the outer side of a dollar sign.
    /(?<![\w$])\$(?!\s)[^$`\n]+(?<![\s\\])\$(?!\w)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "y",
);
const DISPLAY_OPENING = /^(?:\\\[|\$\$|\\begin\{)/;
const DISPLAY_CLOSING = /\\\]|\$\$|\\end\{/;
const MAX_DISPLAY_LINES = 40;

/** A backslash that a writer would put to keep a character from being markup. */
const ESCAPE = /\\(?:[`~#>|[\]$]|\*(?!\.\w)|_(?!\())|(?<=^\d{1,9})\\[.)]|^\\[-+=]|(?<=^|[.,:;!?*])\\$/g;
/** A drive's path may hold spaces, so it is taken to run to the end of its line. */
const PATH_OR_WORD = /[^\s\\]*(?<![a-z])[a-z]:\\.*|\S+/gi;
/** The marks of emphasis that follow go with it, but for a `**` that may close bold text. */
const LITERAL_BACKSLASH = /\\(?:_+|\*(?!\*))?/y;

const literalBackslashes = new WeakMap<StateInline, Set<number>>();

/** A word with one backslash that escapes nothing is a path or a pattern, and all its backslashes are its own. */
function findLiteralBackslashes(source: string): Set<number> {
  const places = new Set<number>();
  for (const { 0: word, index } of source.matchAll(PATH_OR_WORD)) {
    if (!/(?<![a-z])[a-z]:\\/i.test(word) && !word.replace(ESCAPE, "").includes("\\")) continue;
    for (const backslash of word.matchAll(/\\/g)) places.add(index + backslash.index);
  }
  return places;
}

function take(state: StateInline, sticky: RegExp, type: "text" | "formula", isLookahead: boolean): boolean {
  sticky.lastIndex = state.pos;
  const text = sticky.exec(state.src)?.[0];
  if (!text || state.pos + text.length > state.posMax) return false;
  if (!isLookahead && type === "text") state.pending += text;
  else if (!isLookahead) state.push(type, "", 0).content = text;
  state.pos += text.length;
  return true;
}

function inlineVerbatim(state: StateInline, isLookahead: boolean): boolean {
  if (take(state, FORMULA, "formula", isLookahead)) return true;
  if (state.src[state.pos] !== "\\") return false;
  const literal = literalBackslashes.get(state) ?? findLiteralBackslashes(state.src);
  literalBackslashes.set(state, literal);
  return literal.has(state.pos) && take(state, LITERAL_BACKSLASH, "text", isLookahead);
}

/** A formula over several lines is set as code, or a line of it that starts with "-" or "=" would be read as markup. */
function displayFormula(state: StateBlock, start: number, end: number, isLookahead: boolean): boolean {
  const textOf = (line: number): string =>
    state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]);
  if (!DISPLAY_OPENING.test(textOf(start)) || DISPLAY_CLOSING.test(textOf(start).slice(2))) return false;
  const closing = textOf(start).startsWith("$$") ? "$$" : textOf(start).startsWith("\\[") ? "\\]" : "\\end{";
  for (let line = start + 1; line < Math.min(end, start + MAX_DISPLAY_LINES); line++) {
    if (!state.isEmpty(line) && (state.sCount[line] ?? 0) < state.blkIndent) return false;
    if (!textOf(line).includes(closing)) continue;
    if (isLookahead) return true;
    state.push("formula_block", "code", 0).content = state.getLines(start, line + 1, state.blkIndent, false);
    state.line = line + 1;
    return true;
  }
  return false;
}

export function verbatim(parser: MarkdownIt): void {
  parser.inline.ruler.before("escape", "verbatim", inlineVerbatim);
  parser.block.ruler.before("table", "formula", displayFormula, { alt: ["paragraph"] });
}
