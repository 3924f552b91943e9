import type { Message } from "../api/events.ts";
import { hasPhrase } from "../lib/text/words.ts";

export const ANSWER_REASONS = ["private", "mention", "reply", "alias"] as const;
export type AnswerReason = (typeof ANSWER_REASONS)[number];
/** The reason of a message that was answered as part of the one before it. */
export const CONTINUATION = "continuation";
export type SilenceReason = "unaddressed" | "from_bot" | "other_command" | "muted" | "blocked" | "not_allowed";

export type Route =
  | { action: "answer"; reason: AnswerReason }
  | { action: "command"; name: string; args: string }
  /** Keep it as context, at no cost. */
  | { action: "store"; reason: SilenceReason }
  | { action: "drop"; reason: SilenceReason }
  /** It is meant for the bot, which says why it will not act. */
  | { action: "refuse"; reason: "not_allowed" | "unknown_command" };

export interface RouteFacts {
  isPrivate: boolean;
  allowed: boolean;
  muted: readonly number[];
  aliases: readonly string[];
  commands: { has(name: string): boolean };
}

/** A link, a bare domain or an e-mail address. */
const ADDRESS =
  /https?:\/\/[^\s，。！？、；）]+|(?<![\w@.-])[\w@-]{1,64}(\.[\w@-]{1,64}){0,8}\.[a-z]{2,10}\b(\/[^\s，。！？、；）]*)?/g;

function addressedBy(message: Message, { isPrivate, aliases }: RouteFacts): AnswerReason | undefined {
  if (isPrivate) return "private";
  // A forward's words were written elsewhere, by someone else.
  if (message.forwardedFrom !== undefined) return undefined;
  if (message.mentionsMe) return "mention";
  if (message.replyTo?.fromMe && !message.mentionsAnotherBot) return "reply";
  const ownWords = aliases.length ? message.text.replace(ADDRESS, " ").toLowerCase() : "";
  return aliases.some((alias) => hasPhrase(ownWords, alias.toLowerCase())) ? "alias" : undefined;
}

/** What to do with a message, and why. */
export function route(message: Message, facts: RouteFacts): Route {
  const { command, sender } = message;
  const keep = (reason: SilenceReason): Route =>
    facts.allowed ? { action: "store", reason } : { action: "drop", reason: "not_allowed" };
  // Two bots that answer each other never stop.
  if (sender.kind === "bot") return keep("from_bot");
  if (command && command.addressee !== "another_bot" && facts.commands.has(command.name)) {
    return { action: "command", name: command.name, args: command.args };
  }
  if (facts.muted.includes(sender.id)) return { action: "drop", reason: "muted" };
  if (command && !message.mentionsMe) {
    const forMe = command.addressee === "me" || facts.isPrivate;
    return forMe
      ? { action: "refuse", reason: facts.allowed ? "unknown_command" : "not_allowed" }
      : keep("other_command");
  }
  const reason = addressedBy(message, facts);
  if (!reason) return keep("unaddressed");
  return facts.allowed ? { action: "answer", reason } : { action: "refuse", reason: "not_allowed" };
}
