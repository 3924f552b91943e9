import type { MarkedText, Range } from "./blocks.ts";
import type { Entity, RichText } from "./rich-text.ts";

/** How many people one answer may notify, so that nobody can have the bot call the whole group. */
export const MAX_PINGS = 10;

const USERNAME = /(?<![\w@])@[a-z]\w{2,31}(?!\w)/gi;
const INERT = new Set<Entity["type"]>(["code", "pre", "text_link", "mention"]);

/** The `@usernames` that would notify someone. */
export function usernamesIn({ text, entities }: RichText): (Range & { name: string })[] {
  if (!text.includes("@")) return [];
  const isInert = new Uint8Array(text.length);
  for (const { type, offset, length } of entities) if (INERT.has(type)) isInert.fill(1, offset, offset + length);
  return [...text.matchAll(USERNAME)]
    .map(({ 0: name, index: offset }) => ({ name, offset, length: name.length }))
    .filter(({ offset, length }) => !isInert.subarray(offset, offset + length).includes(1));
}

/** Sets the `@usernames` past that number as code, which notifies nobody. */
export function withFewPings(content: MarkedText): MarkedText {
  const { entities, marks = [] } = content;
  const usernames = usernamesIn(content);
  if (!usernames.length) return content;
  const inCells = marks.flatMap((mark) => (mark.type === "row" ? mark.cells.flatMap((cell) => cell.entities) : []));
  const pinged = new Set([...entities, ...inCells].flatMap((entity) => (entity.type === "mention" ? entity.user : [])));
  const muffled: Entity[] = [];
  for (const { name, offset, length } of usernames) {
    if (pinged.size < MAX_PINGS) pinged.add(name.toLowerCase());
    if (!pinged.has(name.toLowerCase())) muffled.push({ type: "code", offset, length });
  }
  return muffled.length ? { ...content, entities: [...entities, ...muffled] } : content;
}
