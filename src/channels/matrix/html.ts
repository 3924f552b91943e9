// Rich text as the content of an event.

import { clip } from "../../lib/text/clip.ts";
import type { Entity, RichText } from "../../lib/text/rich-text.ts";
import { plainText, withLinksSpelt } from "../../lib/text/rich-text.ts";
import type { Content } from "./wire.ts";

/** This many Chinese characters fit twice, as plain text and as HTML, with room for the tags. */
export const TEXT_CHARS = 6000;
/** An event has 65,536 bytes. Encryption adds a third, and the rest is for ids, signatures and an edit's summary. */
const TEXT_BYTES = 42_000;
const SUMMARY_CHARS = 200;
const MAX_MENTIONS = 10;

const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const TAGS = { bold: "strong", italic: "em", strikethrough: "del", code: "code", blockquote: "blockquote" };
/** Blocks go outside of all else. */
const OUTERMOST: Entity["type"][] = ["pre", "blockquote"];

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (sign) => ESCAPES[sign] ?? sign);
}

export function linkTo(...ids: string[]): string {
  return `https://matrix.to/#/${ids.map(encodeURIComponent).join("/")}`;
}

function tagsOf(entity: Entity): [open: string, close: string] {
  if (entity.type === "mention") return [`<a href="${linkTo(entity.user)}">`, "</a>"];
  if (entity.type === "text_link") return [`<a href="${escaped(entity.url)}">`, "</a>"];
  if (entity.type !== "pre") return [`<${TAGS[entity.type]}>`, `</${TAGS[entity.type]}>`];
  return [`<pre><code${entity.language ? ` class="language-${escaped(entity.language)}"` : ""}>`, "</code></pre>"];
}

export function htmlOf({ text, entities }: RichText): string {
  const rank = ({ type }: Entity): number => OUTERMOST.indexOf(type);
  const sorted = entities.toSorted((a, b) => rank(b) - rank(a) || a.offset - b.offset || b.length - a.length);
  const edgesOf = (some: Entity[]): number[] => some.flatMap(({ offset, length }) => [offset, offset + length]);
  const cuts = [...new Set([0, text.length, ...edgesOf(entities)])].sort((a, b) => a - b);
  const blockEdges = new Set(edgesOf(entities.filter((entity) => rank(entity) >= 0)));
  let html = "";
  let open: Entity[] = [];
  for (const [index, start] of cuts.entries()) {
    const wanted = sorted.filter(({ offset, length }) => offset <= start && start < offset + length);
    // Styles may overlap, but tags must nest.
    let kept = 0;
    while (kept < open.length && open[kept] === wanted[kept]) kept++;
    for (const entity of open.slice(kept).reverse()) html += tagsOf(entity)[1];
    for (const entity of wanted.slice(kept)) html += tagsOf(entity)[0];
    open = wanted;
    const run = text.slice(start, cuts[index + 1] ?? start);
    if (open.some(({ type }) => type === "pre")) html += escaped(run);
    else {
      // A block breaks the line by itself.
      const breaks = (at: number): boolean => !blockEdges.has(start + at) && !blockEdges.has(start + at + 1);
      html += run.replace(/\n( *)|[&<>"]/g, (sign, indent: string | undefined, at: number) =>
        indent === undefined ? escaped(sign) : (breaks(at) ? "<br>" : "\n") + "\u00a0".repeat(indent.length),
      );
    }
  }
  return html;
}

function mentionsOf(users: string[]): Content {
  return { "m.mentions": users.length ? { user_ids: users } : {} };
}

function mentionedIn({ entities }: RichText): string[] {
  return [...new Set(entities.flatMap((entity) => (entity.type === "mention" ? entity.user : [])))].slice(
    0,
    MAX_MENTIONS,
  );
}

function formatted(content: RichText): Content {
  const html = content.entities.length > 0 && { format: "org.matrix.custom.html", formatted_body: htmlOf(content) };
  return { msgtype: "m.text", body: withLinksSpelt(content), ...html, ...mentionsOf(mentionedIn(content)) };
}

/** Its bytes, as the same share of `TEXT_CHARS`. */
export function lengthOf(content: RichText): number {
  return (Buffer.byteLength(JSON.stringify(formatted(content))) / TEXT_BYTES) * TEXT_CHARS;
}

/** Formatting gives way where no cut could make it fit, as with a link to a huge address. */
export function textContent(content: RichText): Content {
  return formatted(lengthOf(content) <= TEXT_CHARS ? content : plainText(content.text));
}

/** It notifies only those whom the message has not named before. */
export function editContent(messageId: string, content: RichText, namedBefore: string[]): Content {
  return {
    msgtype: "m.text",
    // Only for clients that cannot show an edit.
    body: `* ${clip(content.text, SUMMARY_CHARS)}`,
    ...mentionsOf(mentionedIn(content).filter((user) => !namedBefore.includes(user))),
    "m.new_content": textContent(content),
    "m.relates_to": { rel_type: "m.replace", event_id: messageId },
  };
}
