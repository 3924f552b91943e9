// The few profiles and words that one turn is told of.
import { clip, oneLine, type Sender, type Turn } from "skald-bot/plugin";
import type { MemoryApi } from "../memory/api.ts";
import { contentsOf, profileOf } from "./profile.ts";
import { isIn, slangOf } from "./slang.ts";
import { isHeeded } from "./switch.ts";

const SHOWN = { profiles: 4, terms: 5, nameChars: 32 };
const HEADINGS = {
  people: "What these members said of themselves (name: what to call them; avoid: what not to do to them):",
  slang: "This group's slang:",
};

/** The asker, whom they quote, and whom they name. */
async function peopleIn({ chat, speaker, text, entryId }: Turn, memory: MemoryApi | undefined): Promise<Sender[]> {
  const [question] = entryId ? await chat.history.get([entryId]) : [];
  const all = [speaker, question?.quote?.sender ?? [], (await memory?.membersNamed(chat, text)) ?? []].flat();
  return all.filter(({ id }, at) => isHeeded(chat, id) && all.findIndex((other) => other.id === id) === at);
}

/** As JSON, so that no member's words can pass for another line. */
export async function contextOf(turn: Turn, memory: MemoryApi | undefined): Promise<string> {
  const { chat, text } = turn;
  const people: string[] = [];
  for (const { id, name } of await peopleIn(turn, memory)) {
    const contents = contentsOf(await profileOf(chat, id)).map(([field, texts]) => [field, texts.join("; ")]);
    const who = `id=${id} ${JSON.stringify(clip(oneLine(name), SHOWN.nameChars))}`;
    if (contents.length) people.push(`${who} ${JSON.stringify(Object.fromEntries(contents))}`);
  }
  const slang = (await slangOf(chat))
    .filter(({ term }) => isIn(text, term))
    .map(({ term, meaning }) => JSON.stringify({ [term]: meaning }));
  const section = (heading: string, lines: string[]): string[] => (lines.length ? [heading, ...lines] : []);
  return [
    ...section(HEADINGS.people, people.slice(0, SHOWN.profiles)),
    ...section(HEADINGS.slang, slang.slice(-SHOWN.terms)),
  ].join("\n");
}
