import { oneLine } from "./clip.ts";

/** A name, or other words of someone's, as Markdown that shows them as they are, on one line. */
export function asMarkdownText(text: string): string {
  return oneLine(text).replace(/[!-/:-@[-`{-~]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** A pointer is looked for before Markdown is read, so its bracket is kept out of the code. */
const POINTER_BRACKET = /\](?=\(\s*<?(?:msg|user):)/i;

function codeSpan(text: string): string {
  if (!text.trim()) return text;
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = "`".repeat(longestRun + 1);
  return `${fence} ${text} ${fence}`;
}

/** The same as code, in which a platform links no address or command and notifies no `@name`. */
export function asMarkdownCode(text: string): string {
  return oneLine(text).split(POINTER_BRACKET).map(codeSpan).join("&#93;") || "?";
}
