// Formatted text as Discord's Markdown. Whatever no entity marks stays text.

import type { Entity, RichText } from "../../lib/text/rich-text.ts";

/** A zero-width space, which keeps two signs from being read as one. */
const APART = "\u200b";
const MARKS = { bold: "**", italic: "*", strikethrough: "~~" };
/** Of two over the same words, the first goes outside. */
const NESTING: Entity["type"][] = ["blockquote", "bold", "italic", "strikethrough", "text_link"];

/** Discord links an address as it stands, with any backslash in it. */
const ADDRESS = /https?:\/\/[^\s<>，。！？、；：（）「」“”]+/;
const SIGNS = [
  /[\\*`~_]/,
  /\|(?=\|)|(?<=\|)\|/,
  // A mention, an emoji, a time or an address in angle brackets; a masked link; an emoji by its name.
  /<(?=[@#]|[^\s<>]*[:@])|(?<=\])\(|:(?=[a-z]\w*:)/,
  // A heading, small print or a quote.
  /(?=[#>-])(?<=^ *(?:- )?)(?:#(?=#{0,2} )|-(?=# )|>)/,
  // Discord numbers a list anew from its first item.
  /\.(?= )(?<=^ *(?<before>\d+)\. .*\n+ *(?<number>\d+)\.)/,
];
const SPECIAL = new RegExp([ADDRESS, ...SIGNS].map(({ source }) => source).join("|"), "gm");

/** By their places, the characters that cannot be written as they are. */
function escapesIn({ text, entities }: RichText): Map<number, string> {
  const escapes = new Map<number, string>();
  // In snake_case they mean nothing, unless another could end the italics.
  const hasLooseUnderscore = /_(?![a-z\d])/i.test(text);
  for (const { 0: found, index, groups: { before, number } = {} } of text.matchAll(SPECIAL)) {
    if (found.length > 1) {
      // Without angle brackets, Discord takes all up to the next space for a part of the address.
      const edges = entities.flatMap(({ offset, length }) => [offset, offset + length]).filter((edge) => edge > index);
      const end = Math.min(index + found.length, ...edges);
      if (text[end]?.trim()) escapes.set(index, `<${text[index]}`).set(end - 1, `${text[end - 1]}>`);
    } else if (found === "_" ? hasLooseUnderscore : Number(number) !== Number(before) + 1)
      escapes.set(index, `\\${found}`);
  }
  return escapes;
}

function joined(before: string, after: string): string {
  const touches = /[*`~]/.test(after[0] ?? "") && before.at(-1) === after[0];
  return before + (touches ? APART : "") + after;
}

/** Discord takes no mark that has a space on its inner side. */
function around(inner: string, mark: (words: string) => string): string {
  const words = inner.trim();
  return words ? inner.replace(words, () => mark(words)) : inner;
}

function verbatim(entity: Entity, raw: string): string | undefined {
  if (entity.type === "mention") return `<@${entity.user}>`;
  if (entity.type === "text_link" && entity.url === raw) return `<${raw}>`;
  if (entity.type === "pre") {
    const language = /^[\w+#.-]{1,20}$/.test(entity.language ?? "") ? entity.language : "";
    return `\`\`\`${language}\n${raw.replace(/`(?=``)/g, `\`${APART}`).replace(/\n$/, "")}\n\`\`\``;
  }
  if (entity.type !== "code") return undefined;
  return around(raw, (code) =>
    code.includes("`") ? `\`\` ${code.replace(/`(?=`)/g, `\`${APART}`)} \`\`` : `\`${code}\``,
  );
}

function linked(label: string, url: string): string {
  const address = url.replace(/[\s()<>\\]/g, (sign) => ({ "(": "%28", ")": "%29" })[sign] ?? encodeURIComponent(sign));
  // Discord masks only web addresses, and none behind words that look like one.
  const canMask = /^https?:\/\//.test(url) && !/:\/\/|[[\]\n]/.test(label);
  return canMask ? `[${label}](${address})` : `${label} (<${address}>)`;
}

function styled(entity: Entity, inner: string): string {
  if (entity.type === "text_link") return around(inner, (label) => linked(label, entity.url));
  if (entity.type === "blockquote") return inner.replace(/(?<=^|\n)(?!$)/g, "> ");
  const mark = MARKS[entity.type as keyof typeof MARKS];
  return around(inner, (words) => mark + words + mark);
}

function depthOf({ type }: Entity): number {
  return NESTING.includes(type) ? NESTING.indexOf(type) : NESTING.length;
}

export function markdownOf(content: RichText): string {
  const { text, entities } = content;
  const escapes = escapesIn(content);
  const waiting = entities.toSorted((a, b) => a.offset - b.offset || b.length - a.length || depthOf(a) - depthOf(b));
  let at = 0;

  function plainUpTo(end: number): string {
    let plain = "";
    for (; at < end; at++) plain += escapes.get(at) ?? text[at];
    return plain;
  }

  /** An entity that reaches past the one that it starts in ends with that. */
  function writeUpTo(end: number, open: Entity["type"][]): string {
    let written = "";
    while (waiting[0] && waiting[0].offset < end) {
      const entity = waiting.shift() as Entity;
      const stop = Math.min(end, entity.offset + entity.length);
      if (stop <= at || open.includes(entity.type)) continue;
      written += plainUpTo(entity.offset);
      const literal = verbatim(entity, text.slice(at, stop));
      written = joined(written, literal ?? styled(entity, writeUpTo(stop, [...open, entity.type])));
      at = stop;
    }
    return written + plainUpTo(end);
  }

  return writeUpTo(text.length, []);
}
