// A member's message, with whom it calls and what it replies to.

import type { Destination } from "../../api/channel.ts";
import { parseCommand } from "../../api/command-line.ts";
import type { Message, Quoted, Sender } from "../../api/events.ts";
import { SECOND } from "../../lib/time.ts";
import type { Account } from "./account.ts";
import { contentOf } from "./content.ts";
import { type Entry, idOf, type Ledger } from "./ledger.ts";
import { field, nameOf, type Segment, type WireMessage } from "./wire.ts";

/** One chat, while its events are read. */
export interface Reading {
  account: Account;
  place: Destination;
  ledger: Ledger;
  /** Resolves once a send that is under way there is in the ledger. */
  sent(): Promise<void>;
}

/** The message that a reply or a recall names. Either may overtake the receipt for a message of ours. */
export async function entryNamed({ ledger, sent }: Reading, hash: string): Promise<Entry | undefined> {
  return (await ledger.latest(hash)) ?? sent().then(() => ledger.latest(hash));
}

async function senderOf({ account, place }: Reading, { user_id, sender }: WireMessage): Promise<Sender<string>> {
  const known = await account.person(place, user_id);
  return { ...known, name: nameOf(sender) || known.name };
}

/** Where the program has forgotten the message, the ledger knows whose it was, and the runtime has its words. */
async function quotedBy(reading: Reading, reply: Segment): Promise<Quoted<string> | undefined> {
  const { account, place } = reading;
  const hash = field(reply, "id");
  if (!/^-?\d+$/.test(hash)) return undefined;
  const [known, wire] = [await entryNamed(reading, hash), await account.message(place, hash)];
  const entry = known ?? (wire && { hash, time: wire.time, sender: wire.user_id });
  if (!entry) return undefined;
  const sender = wire ? await senderOf(reading, wire) : await account.person(place, entry.sender ?? account.me.id);
  const { text, attachments } = wire ? await contentOf(account, place, wire) : { text: "", attachments: [] };
  return { id: idOf(entry), sender, text, attachments, fromMe: sender.id === account.me.id, date: entry.time * SECOND };
}

/** Without the mentions of these people that stand before its first word. */
function withoutOpening(segments: Segment[], people: (string | undefined)[]): Segment[] {
  const isOpening = (segment: Segment): boolean =>
    segment.type === "at"
      ? people.includes(field(segment, "qq"))
      : segment.type === "reply" || (segment.type === "text" && !field(segment, "text").trim());
  const start = segments.findIndex((segment) => !isOpening(segment));
  return start < 0 ? [] : segments.slice(start);
}

function commandIn(text: string, myName: string): Message["command"] {
  return parseCommand(
    text.replace(/^[/／][\w０-９Ａ-Ｚａ-ｚ＿]+/, (name) => name.normalize("NFKC")),
    myName,
  );
}

/** Whether the name follows an `@` as plain text, which is what a copied mention becomes. */
function spellsOut(text: string, name: string): boolean {
  const pieces = text.replaceAll("＠", "@").split(`@${name}`);
  return pieces.slice(1).some((after, index) => !/^\w/.test(after) && !/\w$/.test(pieces[index] ?? ""));
}

/** Undefined if it holds nothing, as a recalled one in the history does. */
export async function readMessage(
  reading: Reading,
  wire: WireMessage,
  id: string,
): Promise<Message<string> | undefined> {
  const { account, place } = reading;
  const { me } = account;
  const reply = wire.message.find(({ type }) => type === "reply");
  const replyTo = reply && (await quotedBy(reading, reply));
  const isAtMe = (segment: Segment): boolean => segment.type === "at" && field(segment, "qq") === me.id;
  const callsMe = wire.message.some(isAtMe);

  // QQ opens a reply with a mention of its own accord, before a command or a menu's number too.
  const bare = withoutOpening(wire.message, [me.id, replyTo?.sender.id]).filter((segment) => !isAtMe(segment));
  const isCommand = bare[0]?.type === "text" && commandIn(field(bare[0], "text").trim(), me.name) !== undefined;
  const content = await contentOf(account, place, wire, isCommand ? bare : withoutOpening(wire.message, [me.id]));
  const command = isCommand ? commandIn(content.text, me.name) : undefined;
  if (!(content.text || content.attachments.length || callsMe)) return undefined;
  const typed = wire.message.filter(({ type }) => type === "text").map((segment) => field(segment, "text"));
  return {
    ...content,
    id,
    date: wire.time * SECOND,
    sender: await senderOf(reading, wire),
    text: content.text || (content.attachments.length ? "" : `@${me.name}`),
    mentionsMe: callsMe || typed.some((text) => spellsOut(text, me.name)),
    command: command && callsMe ? { ...command, addressee: "me" } : command,
    replyTo,
  };
}
