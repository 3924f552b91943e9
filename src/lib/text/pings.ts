import type { Entity, RichText } from "./rich-text.ts";

/** How many people one answer may notify, so that nobody can have the bot call the whole group. */
export const MAX_PINGS = 10;

const USERNAME = /(?<![\w@])@[a-z]\w{2,31}(?!\w)/gi;
const INERT = new Set<Entity["type"]>(["code", "pre", "text_link", "mention"]);

/** Sets the `@usernames` past that number as code, which notifies nobody. */
export function withFewPings(content: RichText): RichText {
  const { text, entities } = content;
  if (!text.includes("@")) return content;
  const isInert = new Uint8Array(text.length);
  for (const { type, offset, length } of entities) if (INERT.has(type)) isInert.fill(1, offset, offset + length);
  const pinged = new Set(entities.flatMap((entity) => (entity.type === "mention" ? entity.user : [])));
  const muffled: Entity[] = [];
  for (const { 0: name, index: offset } of text.matchAll(USERNAME)) {
    if (isInert.subarray(offset, offset + name.length).includes(1)) continue;
    if (pinged.size < MAX_PINGS) pinged.add(name.toLowerCase());
    if (!pinged.has(name.toLowerCase())) muffled.push({ type: "code", offset, length: name.length });
  }
  return muffled.length ? { ...content, entities: [...entities, ...muffled] } : content;
}
