// markdown-it, set up for chat messages and held to work that grows no faster than its input.
import markdownIt, { type MarkdownIt, type StateBlock } from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import { verbatim } from "./markdown-verbatim.ts";

export const MAX_NESTING = 40;
/** How far into a quote a line without ">" still continues it. */
const LAZY_QUOTE_LINES = 20;
/** A cell that is written out takes a character at least, and three tokens. */
const TOKENS_PER_CHAR = 4;
const SPARE_TOKENS = 10_000;
/** The host is bounded, since the time to encode one grows with the square of its length. */
const WEB_ADDRESS = /^https?:\/\/([^/?#]{1,1000})(?:[/?#]|$)/i;
const POINTER = /^(tg:\/\/user\?id=\d+|(msg|user):.*)$/i;

/** Telegram refuses a whole message for one link whose host has no dot. */
export function isWebAddress(url: string): boolean {
  const host = WEB_ADDRESS.exec(url)?.[1]?.split("@").at(-1) ?? "";
  return /[^.]\.[^.:]/.test(host) && URL.canParse(url);
}

/**
 * Ends a quote or a table before `line`, where the parser would do far more work than the text is long. Each quote
 * looks ahead through all the unmarked lines and quotes after it, and each short row is filled up with empty cells.
 */
function endsRunaway(state: StateBlock, line: number, _end: number, isLookahead: boolean): boolean {
  if (!isLookahead) return false;
  if (state.parentType === "blockquote") return line - state.line > LAZY_QUOTE_LINES;
  return state.tokens.length > TOKENS_PER_CHAR * state.src.length + SPARE_TOKENS;
}

export const parser: MarkdownIt = markdownIt({ html: false, maxNesting: MAX_NESTING }).use(cjkFriendly).use(verbatim);
// Link definitions would vanish from the text.
parser.disable("reference");
// Tables ask the same rules as quotes where they end.
parser.block.ruler.before("paragraph", "runaway", endsRunaway, { alt: ["blockquote"] });
// A refused link stays in the text as it was written. Of a pointer that leads nowhere, the words stand alone.
parser.validateLink = (url) => isWebAddress(url) || POINTER.test(url);
