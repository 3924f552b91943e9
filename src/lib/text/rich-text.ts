export type EntityStyle =
  | { type: "bold" | "italic" | "strikethrough" | "code" | "blockquote" }
  | { type: "pre"; language?: string }
  | { type: "text_link"; url: string };

/** A style over a range of UTF-16 units. */
export type Entity = EntityStyle & { offset: number; length: number };

/** Text with its formatting beside it, so that nothing ever needs escaping. */
export interface RichText {
  text: string;
  entities: Entity[];
}

export function plainText(text: string): RichText {
  return { text, entities: [] };
}

/** The bare text, followed by the addresses of its links, for where they cannot be pressed. */
export function withLinksSpelt({ text, entities }: RichText, separator = "\n"): string {
  const urls = entities.flatMap((entity) => ("url" in entity && !text.includes(entity.url) ? [entity.url] : []));
  return [text, ...urls].join(separator);
}

export const MESSAGE_LENGTH = 4096;
/** Telegram ignores formatting past about this many entities. */
const MESSAGE_ENTITIES = 100;
const BREAKS = ["\n\n", "\n", " "];

/** Where to end a part that starts at `start` and may reach `limit`: a paragraph, a line, a space or a grapheme. */
function cutPoint(text: string, start: number, limit: number): number {
  const window = text.slice(start, limit);
  for (const separator of BREAKS) {
    const at = window.lastIndexOf(separator);
    if (at >= window.length / 2) return start + at + separator.length;
  }
  const straddling = new Intl.Segmenter().segment(text.slice(start, limit + 2)).containing(window.length);
  if (straddling?.index) return start + straddling.index;
  // One grapheme fills the whole part, so only a surrogate pair can be kept together.
  return /[\ud800-\udbff]$/.test(window) && window.length > 1 ? limit - 1 : limit;
}

/** Splits text into messages. Formatting carries across parts; only a part that is all white space is left out. */
export function splitRichText({ text, entities }: RichText, maxLength: number = MESSAGE_LENGTH): RichText[] {
  const parts: RichText[] = [];
  let ahead = entities.toSorted((a, b) => a.offset - b.offset);
  for (let start = 0; start < text.length; ) {
    const firstTooMany = ahead[MESSAGE_ENTITIES]?.offset ?? Infinity;
    const limit = Math.min(start + maxLength, firstTooMany > start ? firstTooMany : Infinity);
    const end = limit >= text.length ? text.length : cutPoint(text, start, limit);
    const inside = ahead
      .filter(({ offset }) => offset < end)
      .map((entity) => {
        const from = Math.max(entity.offset, start);
        return { ...entity, offset: from - start, length: Math.min(entity.offset + entity.length, end) - from };
      });
    const part = text.slice(start, end);
    if (part.trim()) parts.push({ text: part, entities: inside });
    ahead = ahead.filter(({ offset, length }) => offset + length > end);
    start = end;
  }
  return parts;
}
