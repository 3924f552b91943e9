// An answer as the few messages that a person would send.

/** More would bury the chat, and use up its rate. */
export const MAX_PARTS = 4;
/** Past this it is no chat any more, but something to read. */
const LONGEST_CASUAL = 1200;
/** Personas that were written for Openmim ask for its marker. */
const BREAK = /\[MSG\]|\n[^\S\n]*\n/;
/** Between messages it would be one of its own. */
const RULE = /^([-*_])\1{2,}$/;
/** A break inside these would change what they mean. */
const STRUCTURE = /```|~~~|\$\$|^[ \t]*(?:\||\d+[.)] )|^ {4}|^\[[^\]\n]+\]: /m;

/** Nothing is dropped: what is past the last part joins it. */
export function partsOf(answer: string): string[] {
  if (answer.length > LONGEST_CASUAL || STRUCTURE.test(answer)) return [answer.replaceAll("[MSG]", "\n\n")];
  const parts = answer
    .split(BREAK)
    .map((part) => part.trim())
    .filter((part) => part && !RULE.test(part));
  if (parts.length <= MAX_PARTS) return parts.length ? parts : [answer];
  return [...parts.slice(0, MAX_PARTS - 1), parts.slice(MAX_PARTS - 1).join("\n")];
}
