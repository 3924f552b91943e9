// A message on Discord, as one that the runtime can read.

import { parseCommand } from "../../api/command-line.ts";
import type { Message, Quoted, Sender } from "../../api/events.ts";
import { SECOND } from "../../lib/time.ts";
import type { Client } from "./client.ts";
import { attachmentsOf, contentOf } from "./files.ts";
import { unlessRefused } from "./rest.ts";
import type { WireContent, WireGuild, WireMessage, WirePost, WireUser } from "./wire.ts";
import { messageSchema, timeOf } from "./wire.ts";

const REPLY = 19;
/** The others are Discord's own notices. */
const SPOKEN = [0, REPLY, 20, 23];
const CHANNELS_LOOKED_UP = 10;

/** Code, an escaped sign or a tag. In the first two a tag is quoted, and calls nobody. */
const TAG = /```[\s\S]*?```|``.+?``|`[^`]+`|\\<|<(?<sign>@[!&]?|#|a?:\w+:|\/[^:<>]+:|t:)(?<id>\d{1,20})(?::\w)?>/g;

/** Where a message was read. */
export interface Setting {
  client: Client;
  guild: WireGuild | undefined;
  signal: AbortSignal;
}

export function senderOf(
  { id, username, global_name, bot }: WireUser,
  member?: { nick?: string | null },
): Sender<string> {
  return { id, name: member?.nick ?? global_name ?? username, kind: bot ? "bot" : "user", username };
}

function authorOf({ author, member, webhook_id }: WirePost): Sender<string> {
  return senderOf({ ...author, bot: author.bot || webhook_id !== undefined }, member);
}

function tagsIn(text: string): { sign: string; id: string; index: number; length: number }[] {
  return [...text.matchAll(TAG)].flatMap(({ 0: { length }, index, groups: { sign, id } = {} }) =>
    sign && id ? { sign, id, index, length } : [],
  );
}

/** The picker often gives a bot's own role in place of the bot. */
function calledBy({ sign, id }: { sign: string; id: string }, guild: WireGuild | undefined): string | undefined {
  if (sign === "@&") return guild?.roles.find((role) => role.id === id)?.tags?.bot_id;
  return sign.startsWith("@") ? id : undefined;
}

/** Another server's channels stay nameless, since its members alone may know them. */
async function channelNamesIn(text: string, { client, guild, signal }: Setting): Promise<Map<string, string>> {
  const ids = new Set(tagsIn(text).flatMap(({ sign, id }) => (sign === "#" && guild ? id : [])));
  const lookUp = async (id: string): Promise<[string, string][]> => {
    const channel = await client.places.channel(id, signal).catch(() => undefined);
    return channel?.name && channel.guild_id === guild?.id ? [[id, channel.name]] : [];
  };
  return new Map((await Promise.all([...ids].slice(0, CHANNELS_LOOKED_UP).map(lookUp))).flat());
}

export async function readable(text: string, mentions: WireContent["mentions"], setting: Setting): Promise<string> {
  const {
    client: { me },
    guild,
  } = setting;
  const channels = await channelNamesIn(text, setting);
  return text.replace(TAG, (whole, sign: string | undefined, id: string) => {
    if (!sign) return whole;
    if (calledBy({ sign, id }, guild) === me.id) return `@${me.username}`;
    if (sign === "#") return `#${channels.get(id) ?? "channel"}`;
    if (sign === "@&") return `@${guild?.roles.find((role) => role.id === id)?.name ?? "role"}`;
    if (sign === "t:") return new Date(Number(id) * SECOND).toJSON() ?? whole;
    if (sign.startsWith("/")) return sign.slice(0, -1);
    if (sign.endsWith(":")) return sign.replace(/^a/, "");
    const user = mentions.find((other) => other.id === id);
    return `@${user ? senderOf(user, user.member).name : "someone"}`;
  });
}

async function textOf(post: WirePost, setting: Setting): Promise<string> {
  const { content, mentions, embeds, sticker_items, poll } = contentOf(post);
  // A bot may say everything in a card. A member's are only the previews of links.
  const cards = post.author.bot ? embeds.filter(({ type }) => type === "rich") : [];
  const lines = [
    content,
    ...cards.flatMap(({ title, description }) => [title, description]),
    ...sticker_items.map(({ name }) => `[sticker] ${name}`),
    poll && `[poll] ${poll.question.text}`,
    ...(poll?.answers.map(({ poll_media }) => `- ${poll_media.text}`) ?? []),
  ];
  return readable(lines.filter(Boolean).join("\n"), mentions, setting);
}

async function quotedBy(wire: WireMessage, setting: Setting): Promise<Quoted<string> | undefined> {
  const { client, signal } = setting;
  const id = wire.type === REPLY ? wire.message_reference?.message_id : undefined;
  // Null means that it was deleted, and undefined that Discord did not look.
  if (!id || wire.referenced_message === null) return undefined;
  const original =
    wire.referenced_message ??
    (await client.rest
      .get(`/channels/${wire.channel_id}/messages/${id}`, messageSchema, signal)
      .catch(unlessRefused()));
  return (
    original && {
      id,
      sender: authorOf(original),
      text: await textOf(original, setting),
      attachments: attachmentsOf(original),
      fromMe: original.author.id === client.me.id,
      date: timeOf(id),
    }
  );
}

/** After a mention of the bot, a command is for it alone. The app's own list does not open there. */
function commandIn(text: string, { username }: WireUser): Message["command"] {
  const call = `@${username}`;
  if (!text.startsWith(call)) return parseCommand(text, username);
  const command = parseCommand(text.slice(call.length).trimStart(), username);
  return command && { ...command, addressee: "me" };
}

/** Undefined if there is nothing to read. */
export async function readMessage(wire: WireMessage, setting: Setting): Promise<Message<string> | undefined> {
  if (!SPOKEN.includes(wire.type)) return undefined;
  const {
    client: { me },
    guild,
  } = setting;
  const [text, attachments] = [await textOf(wire, setting), attachmentsOf(wire)];
  if (!text && !attachments.length) return undefined;
  // `mentions` alone will not do, since it also holds whoever is replied to.
  const called = tagsIn(wire.content).map((tag) => calledBy(tag, guild));
  const bots = [
    ...wire.mentions.filter(({ bot }) => bot).map(({ id }) => id),
    ...(guild?.roles.flatMap(({ tags }) => tags?.bot_id ?? []) ?? []),
  ];
  const mentionsMe = called.includes(me.id);
  const isForward = wire.message_snapshots.length > 0;
  return {
    id: wire.id,
    date: timeOf(wire.id),
    sender: authorOf(wire),
    text,
    attachments,
    mentionsMe,
    mentionsAnotherBot: (!mentionsMe && bots.some((id) => called.includes(id))) || undefined,
    command: isForward ? undefined : commandIn(text, me),
    replyTo: await quotedBy(wire, setting),
    // Discord does not say whose words they were.
    forwardedFrom: isForward ? "Unknown" : undefined,
  };
}
