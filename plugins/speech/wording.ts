// What of an answer can be said aloud.
import { type Chat, renderMarkdown } from "skald-bot/plugin";

const SHORT_CHARS = 500;
/** Code, a link, a mention, a table or a formula. */
const FOR_THE_EYE = /`|~~~|^( {4}|\t)|\]\(|[a-z]:\/\/|\bwww\.|\w\.[a-z]{2,}[/?]|@\w|\|.*\||\$\$|\\[a-z([]/im;

export function suitsTheEar(markdown: string): boolean {
  return markdown.length <= SHORT_CHARS && !FOR_THE_EYE.test(markdown);
}

/** Rendering drops markup, which can join a secret up again. */
export function spokenForm(markdown: string, chat: Chat): string {
  return chat.redact(renderMarkdown(chat.redact(markdown)).text).trim();
}
