import { parseCommand } from "../../api/command-line.ts";
import type { Message } from "../../api/events.ts";
import { blocksOf, nodesIn } from "./rich-message.ts";
import type { WireContent } from "./update-schema.ts";

export interface Me {
  id: number;
  /** A bot may have several. The first is its main one. */
  usernames: string[];
}

/** Telegram marks no mention that touches a letter of any script, as in `请问@bot几点`, so the text is searched too. */
const HANDLE = /https?:\/\/[!-~]+|(?<![\w/])[@＠](\w{3,32})(?!\w|\.[a-z]{2,}\b)/gi;
/** A name in one of these is quoted, not called. */
const LITERAL = ["code", "pre", "url", "email"];

function handlesIn(content: WireContent): string[] {
  const text =
    content.text ?? content.caption ?? blocksOf(content.rich_message?.blocks).replace(/```.*?```|`.*?`/gs, "");
  if (!/[@＠]/.test(text)) return [];
  const entities = content.entities ?? content.caption_entities ?? [];
  const isLiteral = (at: number): boolean =>
    entities.some(({ type, offset, length }) => LITERAL.includes(type) && offset <= at && at < offset + length);
  const marked = entities.flatMap(({ type, offset, length }) =>
    // A command that opens the message is for the bot that it names, and is read as a command.
    type === "mention" || (type === "bot_command" && offset > 0)
      ? (text.slice(offset, offset + length).split("@")[1] ?? [])
      : [],
  );
  const found = [...text.matchAll(HANDLE)].flatMap(({ 1: handle, index }) =>
    handle && !isLiteral(index) ? handle : [],
  );
  return [...marked, ...found].map((handle) => handle.toLowerCase());
}

/** People without a username are named by their id, and so can a bot be. */
function usersIn({ entities, caption_entities, rich_message }: WireContent): { id?: unknown; is_bot?: unknown }[] {
  const spans = rich_message ? [...nodesIn(rich_message)] : (entities ?? caption_entities ?? []);
  return spans.flatMap(({ user, url }) => {
    const linked = /^tg:\/\/user\?id=(\d+)/.exec(String(url))?.[1];
    return linked ? { id: Number(linked) } : (user ?? []);
  });
}

export function mentionsIn(content: WireContent, me: Me): Pick<Message, "mentionsMe" | "mentionsAnotherBot"> {
  const [handles, users] = [handlesIn(content), usersIn(content)];
  const isMine = (handle: string): boolean => me.usernames.some((name) => name.toLowerCase() === handle);
  if (handles.some(isMine) || users.some(({ id }) => id === me.id)) return { mentionsMe: true };
  // Every bot's username ends so.
  const namesBot = handles.some((handle) => handle.endsWith("bot")) || users.some(({ is_bot }) => is_bot === true);
  return namesBot ? { mentionsMe: false, mentionsAnotherBot: true } : { mentionsMe: false };
}

export function commandIn(content: WireContent, text: string, me: Me): Message["command"] {
  const opening = (content.entities ?? content.caption_entities)?.filter(({ offset }) => offset === 0) ?? [];
  // Nor is a command marked that touches such a letter, as in `/remind明天`.
  const isCommand = opening.length
    ? opening.some(({ type }) => type === "bot_command")
    : /^\/\w+(@\w+)?(?!\w)\p{L}/u.test(text);
  const readings = isCommand ? me.usernames.map((name) => parseCommand(text, name)) : [];
  return readings.find((command) => command?.addressee === "me") ?? readings[0];
}
