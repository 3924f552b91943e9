// /topic: a spell in which the bot joins in without scoring the talk first.
import { type Chat, clip, type GroupSetting, MINUTE, oneLine, z } from "skald-bot/plugin";
import type { Limits } from "./rules.ts";

const SUBJECT_CHARS = 200;

const spellSchema = z.object({ threadId: z.number(), until: z.number(), subject: z.string() });

export type Spell = z.output<typeof spellSchema>;

/** A setting, so that a message in a chat that never joins in costs no query. No page shows it. */
const spell: GroupSetting<Spell | undefined> = {
  key: "skald_topic",
  label: "/topic",
  schema: spellSchema.optional(),
  default: undefined,
};

/** The spell that is open anywhere in the chat. */
export function spellIn(chat: Chat): Spell | undefined {
  const stored = chat.setting(spell);
  return stored && stored.until > Date.now() ? stored : undefined;
}

/** The same, if it was opened in this one of a forum's topics. */
export function spellHere(chat: Chat): Spell | undefined {
  const open = spellIn(chat);
  return open?.threadId === chat.threadId ? open : undefined;
}

export function openSpell(chat: Chat, subject: string, limits: Limits): Promise<void> {
  return chat.changeSetting(spell, {
    threadId: chat.threadId,
    until: Date.now() + limits.FOCUS_TOPIC_MINUTES * MINUTE,
    subject: clip(oneLine(subject), SUBJECT_CHARS),
  });
}

export function closeSpell(chat: Chat): Promise<void> {
  return chat.changeSetting(spell, undefined);
}
