// What memory's summary call is asked besides, and which lines of its answer are believed.
import { type Chat, type HistoryEntry, type Host, oneLine } from "skald-bot/plugin";
import type { CitedLine, MemoryApi, SummaryReader } from "../memory/api.ts";
import { ALL_FIELDS, changeProfile, type Field, NOTE_CHARS, pickUp } from "./profile.ts";
import { addTerm, isIn, TERM_CHARS } from "./slang.ts";
import { isHeeded, isOn } from "./switch.ts";

const MAX_LINES = 12;
const INSTRUCTIONS = `Last, write up to ${MAX_LINES} lines on what the new messages plainly show, each of a few words taken from the message:
PROFILE <message id> <name, language, interests or avoid>: <what its sender wants to be called, writes in, likes, or asked not to be done to them>
SLANG <message id> <a word that this group uses in a sense of its own>: <its meaning>
A profile is of the message's own sender alone. Never note or infer health, politics, religion, sexuality, ethnicity, money or the like.`;

const SUBJECT_AND_VALUE = /^([^:：]+)[:：](.+)$/;
const WRAPPING = /^[\s*"'`“”「」<]+|[\s*"'`“”「」>]+$/g;
/** Such as "English" or "中文, English": too little to carry anything else. */
const LANGUAGES = /^[\p{L}\p{M} ,，、/()（）-]{2,30}$/u;

/** So that no member can have the model pin their words on another, by citing any message of the other's. */
function isBacked(memory: MemoryApi, field: Field, value: string, { text }: HistoryEntry): boolean {
  if (field === "language") return LANGUAGES.test(value);
  if (field === "name") return isIn(text, value);
  const [said, noted] = [new Set(memory.termsOf(text)), memory.termsOf(value)];
  return noted.length > 0 && noted.filter((term) => said.has(term)).length >= noted.length / 2;
}

async function learn(memory: MemoryApi, chat: Chat, { tag, text, source }: CitedLine): Promise<void> {
  const { id, date, sender, forwardedFrom } = source;
  const [, subject, value] = SUBJECT_AND_VALUE.exec(text)?.map((part) => oneLine(part).replace(WRAPPING, "")) ?? [];
  if (!subject || !value || value.length > NOTE_CHARS) return;
  if (sender.kind !== "user" || forwardedFrom !== undefined || !isHeeded(chat, sender.id)) return;
  // Asked under the lock that erasing takes too, so nothing is kept of what has gone meanwhile.
  const isStillSaid = async (): Promise<boolean> => (await chat.history.get([id]))[0]?.text === source.text;

  if (tag === "SLANG") {
    if (subject.length > TERM_CHARS || !isIn(source.text, subject)) return;
    // Its meaning would be a profile that somebody else wrote.
    if ((await memory.membersNamed(chat, subject)).length) return;
    return addTerm(chat, { term: subject, meaning: value, sourceId: id, memberId: sender.id, at: date }, isStillSaid);
  }
  const field = ALL_FIELDS.find((one) => one === subject.toLowerCase());
  if (!field || !isBacked(memory, field, value, source)) return;
  await changeProfile(chat, sender.id, async (profile) => {
    if (await isStillSaid()) pickUp(profile, { field, text: value, source: { id, date } });
  });
}

export function readerFor(host: Host, memory: MemoryApi): SummaryReader {
  return {
    tags: ["PROFILE", "SLANG"],
    instructions: (chat) => (isOn(chat) ? INSTRUCTIONS : undefined),
    async read(lines, chatId) {
      // A fresh handle, since a /muteme may have come during the call.
      const chat = await host.chat(chatId);
      if (isOn(chat)) for (const line of lines.slice(0, MAX_LINES)) await learn(memory, chat, line);
    },
  };
}
