import { oneLine } from "./clip.ts";

/** A name, or other words of someone's, as Markdown that shows them as they are, on one line. */
export function asMarkdownText(text: string): string {
  return oneLine(text).replace(/[!-/:-@[-`{-~]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** The same as code, in which a platform links no address and notifies no `@name`. */
export function asMarkdownCode(text: string): string {
  return `\`${oneLine(text).replaceAll("`", "'").trim() || "?"}\``;
}
