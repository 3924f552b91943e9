// Reads the titles and links of an RSS or Atom feed. The feed is a stranger's, so every step is bounded.
import { createHash } from "node:crypto";
import { clip, decodeText, oneLine, readBody, SECOND, withDeadline } from "skald-bot/plugin";

/** @import { Fetch } from "skald-bot/plugin" */
/** @typedef {{ id: string, title: string, link: string }} Entry */

export const MAX_ENTRIES = 500;
const MAX_BYTES = 2 * 2 ** 20;
const MAX_LINK_CHARS = 600;
const DEADLINE = 20 * SECOND;
const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " }));

/** @param {string} xml */
function unescaped(xml) {
  return xml.replace(/&(#x[\da-f]+|#\d+|\w+);/gi, (whole, name) => {
    const code = name.startsWith("#") ? Number(`0${name.slice(1)}`) : NaN;
    return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : (ENTITIES.get(name) ?? whole);
  });
}

/** With its CDATA sections escaped, every `<` of a document starts a tag. @param {string} xml */
function withoutCdata(xml) {
  return xml.replace(/<!\[CDATA\[(.*?)(?:\]\]>|$)/gs, (_, text) => text.replaceAll("<", "&lt;"));
}

/** @type {(xml: string, tag: string) => string} */
function textOf(xml, tag) {
  const [, attributes = "", text = ""] = new RegExp(`<${tag}(\\s[^<>]*)?>([^<]*)</`).exec(xml) ?? [];
  return oneLine(/type=.html/.test(attributes) ? unescaped(unescaped(text)) : unescaped(text));
}

/** RSS writes a link as text, and Atom as one of several tags. @param {string} xml */
function linkOf(xml) {
  const tag = xml.match(/<link\s[^<>]*>/g)?.find((link) => !/\srel=(?!.alternate)/.test(link)) ?? "";
  return textOf(xml, "link") || unescaped(/\shref=(["'])([^<]*?)\1/.exec(tag)?.[2] ?? "");
}

/** @type {(xml: string, feedUrl: string) => Entry} */
function entryOf(xml, feedUrl) {
  const [title, written] = [textOf(xml, "title"), linkOf(xml)];
  const url = URL.canParse(written, feedUrl) ? new URL(written, feedUrl).href : "";
  const link = /^https?:/.test(url) && url.length <= MAX_LINK_CHARS ? url : feedUrl;
  const identity = textOf(xml, "guid") || textOf(xml, "id") || written || title;
  const id = createHash("sha256").update(identity).digest("base64url").slice(0, 12);
  return { id, title: clip(title || link, 200), link };
}

/** Its entries in its own order, which is newest first. @type {(xml: string, feedUrl: string) => Entry[]} */
export function parseFeed(xml, feedUrl) {
  if (!/<(rss|feed|rdf:RDF)[\s>]/.test(xml)) throw new Error("it is not an RSS or Atom feed");
  const [, ...items] = withoutCdata(xml).split(/<(?:item|entry)[\s>]/, MAX_ENTRIES + 1);
  const entries = items.map((item) => entryOf(item, feedUrl));
  return [...new Map(entries.map((entry) => [entry.id, entry])).values()];
}

/** @type {(fetch: Fetch, url: string, signal: AbortSignal) => Promise<Entry[]>} */
export const readFeed = (fetch, url, signal) =>
  withDeadline(DEADLINE, signal, async (bounded) => {
    const response = await fetch(url, { signal: bounded });
    const bytes = await readBody(response, MAX_BYTES);
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    const declared = `${response.headers.get("content-type")} ${bytes.toString("latin1", 0, 100)}`;
    const encoding = /(?:charset|encoding)=["']?([\w-]+)/i.exec(declared)?.[1];
    return parseFeed(await decodeText(bytes, { name: "The feed", encoding }, { lenient: true }), url);
  });
