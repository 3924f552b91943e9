import type { HistoryEntry } from "skald-bot/plugin";

const TO_THE_BOT = ["mention", "reply", "alias", "private"];

export const isToTheBot = ({ reason = "" }: HistoryEntry): boolean => TO_THE_BOT.includes(reason);

/** Earlier questions to the bot, and its answers, match well and mostly repeat what others said. A deleted message says nothing. */
export function isEcho(entry: HistoryEntry): boolean {
  if (entry.deleted) return true;
  return entry.role === "assistant" || (isToTheBot(entry) && /[?？]$/.test(entry.text.trimEnd()));
}
