export type EntityStyle =
  | { type: "bold" | "italic" | "strikethrough" | "code" | "blockquote" }
  | { type: "pre"; language?: string }
  | { type: "text_link"; url: string }
  /** It notifies a member, who is named by the platform's own id. */
  | { type: "mention"; user: string };

/** A style over a range of UTF-16 units. */
/** What the addresses other than the web's lead to. */
export type Targets = ReadonlyMap<string, EntityStyle>;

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
  // Gathered once, since searching the text for each link would be quadratic.
  const spelt = new Set(text.match(/https?:\/\/[!-~]*[\w/]/gi));
  const urls = entities.flatMap((entity) =>
    "url" in entity && !spelt.has(entity.url) && !text.startsWith(entity.url, entity.offset) ? [entity.url] : [],
  );
  return [text, ...urls].join(separator);
}

export const MESSAGE_LENGTH = 4096;
/** Telegram ignores formatting past about this many entities. */
const MESSAGE_ENTITIES = 100;
/** A part is not cut down to less than this for its markup's sake. */
const SHORTEST_PART = 40;
const BREAKS = ["\n\n", "\n", " "];

/** Made when first needed: it loads Unicode's tables. */
let graphemes: Intl.Segmenter | undefined;

/** Where to end a part that starts at `start` and may reach `limit`: a paragraph, a line, a space or a grapheme. */
function cutPoint(text: string, start: number, limit: number): number {
  const window = text.slice(start, limit);
  for (const separator of BREAKS) {
    const at = window.lastIndexOf(separator);
    if (at >= window.length / 2) return start + at + separator.length;
  }
  graphemes ??= new Intl.Segmenter();
  const straddling = graphemes.segment(text.slice(start, limit + 2)).containing(window.length);
  if (straddling?.index) return start + straddling.index;
  // One grapheme fills the whole part, so only a surrogate pair can be kept together.
  return /[\ud800-\udbff]$/.test(window) && window.length > 1 ? limit - 1 : limit;
}

function within(entity: Entity, start: number, end: number): Entity {
  const from = Math.max(entity.offset, start);
  return { ...entity, offset: from - start, length: Math.min(entity.offset + entity.length, end) - from };
}

/**
 * Splits text into messages. Formatting carries across parts; only a part that is all white space is left out.
 * A part has more than `maxEntities` only if they all cover its first character. It is too long by `lengthOf`
 * only if a few words are, such as a link with a huge address.
 */
export function splitRichText(
  { text, entities }: RichText,
  maxLength: number = MESSAGE_LENGTH,
  maxEntities: number = MESSAGE_ENTITIES,
  lengthOf?: (part: RichText) => number,
): RichText[] {
  const parts: RichText[] = [];
  const sorted = entities.toSorted((a, b) => a.offset - b.offset);
  let next = 0;
  let inside: Entity[] = [];
  const takeBefore = (offset: number): void => {
    for (let entity = sorted[next]; entity && entity.offset < offset; entity = sorted[++next]) inside.push(entity);
  };
  for (let start = 0; start < text.length; ) {
    takeBefore(start + 1);
    const firstTooMany = sorted[next + Math.max(0, maxEntities - inside.length)];
    const limit = Math.min(start + maxLength, firstTooMany?.offset ?? Infinity);
    let end = limit >= text.length ? text.length : cutPoint(text, start, limit);
    takeBefore(end);
    const partTo = (stop: number): RichText => ({
      text: text.slice(start, stop),
      entities: inside.filter(({ offset }) => offset < stop).map((entity) => within(entity, start, stop)),
    });
    while (lengthOf && end - start > SHORTEST_PART && lengthOf(partTo(end)) > maxLength)
      end = cutPoint(text, start, start + Math.floor((end - start) * 0.9));
    for (; (inside.at(-1)?.offset ?? -1) >= end; next--) inside.pop();
    if (text.slice(start, end).trim()) parts.push(partTo(end));
    inside = inside.filter(({ offset, length }) => offset + length > end);
    start = end;
  }
  return parts;
}
