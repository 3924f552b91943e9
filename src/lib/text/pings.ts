import type { MarkedText, Range } from "./blocks.ts";
import type { Entity, RichText } from "./rich-text.ts";

/** How many people one answer may notify, so that nobody can have the bot call the whole group. */
export const MAX_PINGS = 10;

const USERNAME = /(?<![\w@])@[a-z]\w{2,31}(?!\w)/gi;
const STYLED = new Set<Entity["type"]>(["code", "pre", "text_link", "mention"]);

/** A username, or a run that a platform may take for an address. */
const LIVE = new RegExp(String.raw`(?<![!-~])[!-~]*?(?:\w\.[a-z]{2}|://)[!-~]*|${USERNAME.source}`, "gi");

function unstyledMatches({ text, entities }: RichText, pattern: RegExp): (Range & { name: string })[] {
  const isStyled = new Uint8Array(text.length);
  for (const { type, offset, length } of entities) if (STYLED.has(type)) isStyled.fill(1, offset, offset + length);
  return [...text.matchAll(pattern)]
    .map(({ 0: name, index: offset }) => ({ name, offset, length: name.length }))
    .filter(({ offset, length }) => !isStyled.subarray(offset, offset + length).includes(1));
}

/** The `@usernames` that would notify someone. */
export function usernamesIn(content: RichText): (Range & { name: string })[] {
  return content.text.includes("@") ? unstyledMatches(content, USERNAME) : [];
}

/** Sets every `@username` and address as code. */
export function inert(content: MarkedText): MarkedText {
  const muffled = unstyledMatches(content, LIVE).map(
    ({ offset, length }): Entity => ({ type: "code", offset, length }),
  );
  return { ...content, entities: [...content.entities, ...muffled] };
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
