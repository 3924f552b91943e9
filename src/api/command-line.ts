import type { Message } from "./events.ts";

/** Reads `/name@bot arguments` at the start of a message. */
export function parseCommand(text: string, myUsername: string): Message["command"] {
  const [matched, name, target] = /^\/(\w{1,32})(?:@(\w+))?(?![\w/@])/.exec(text) ?? [];
  if (!matched || !name) return undefined;
  const addressee = !target ? "anyone" : target.toLowerCase() === myUsername.toLowerCase() ? "me" : "another_bot";
  return { name: name.toLowerCase(), args: text.slice(matched.length).trim(), addressee };
}
