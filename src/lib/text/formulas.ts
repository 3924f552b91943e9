// Tells a formula from prices, variables and patterns that stand between the same signs.
import type { Structure } from "./blocks.ts";

const DELIMITED = /^(?:\$\$([^$]+)\$\$|\\\[(.+)\\\]|\$([^$]+)\$|\\\((.+)\\\))$/s;
const ENVIRONMENT =
  /^\\begin\{((?:align|aligned|equation|gather|gathered|cases|array|[pbvBV]?matrix)\*?)\}.*\\end\{\1\}$/s;
const LATEX = /\\[a-z]|[\^=]|_[{\d]/i;
/** Letters that formulas do not use, and words that name no function. */
const PROSE = /[^\P{L}a-zA-Z\p{sc=Greek}]|[，。、；]|(?<![a-z])[a-z]{3,}(?![a-z(])|\s[a-z]{2}\s+\d/u;
/** As in `$HOME/$(pwd)`, `$5-$ 9` and `$9 (US$)`. */
const UNFINISHED = /(?<![\^\\])[-+*/(:=~–]$|\([A-Z]{2}$/;

/** `source` has its delimiters. One that `isAlone` on its line is displayed, if they ask for that. */
export function formulaIn(source: string, isAlone: boolean): Structure | undefined {
  const written = source.trim();
  if (ENVIRONMENT.test(written)) return { type: "formula", latex: written, isDisplayed: true };
  const [, dollars, brackets, dollar, parentheses] = DELIMITED.exec(written) ?? [];
  const latex = (dollars ?? brackets ?? dollar ?? parentheses ?? "").trim();
  const isMeant = /[\p{L}\p{N}]/u.test(latex) && (/\\[a-z]/i.test(latex) || !UNFINISHED.test(latex));
  if (!isMeant || (!LATEX.test(latex) && PROSE.test(latex))) return undefined;
  return { type: "formula", latex, isDisplayed: isAlone && !dollar && !parentheses };
}
