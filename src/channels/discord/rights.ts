// Who may do what in a channel. Roles and members are asked for afresh each time.

import type { Destination, StateChanges } from "../../api/channel.ts";
import type { Sender } from "../../api/events.ts";
import type { MemberRights, Right } from "../../api/group.ts";
import type { Client } from "./client.ts";
import { senderOf } from "./messages.ts";
import { isThread } from "./places.ts";
import { unlessRefused } from "./rest.ts";
import type { WireChannel, WireGuild, WireMember, WireMessage } from "./wire.ts";
import { channelSchema, guildSchema, memberSchema } from "./wire.ts";

export const PERMISSION = {
  ban: 1n << 2n,
  administrator: 1n << 3n,
  manageServer: 1n << 5n,
  react: 1n << 6n,
  view: 1n << 10n,
  send: 1n << 11n,
  manageMessages: 1n << 13n,
  attach: 1n << 15n,
  readHistory: 1n << 16n,
  sendInThreads: 1n << 38n,
  timeOut: 1n << 40n,
  sendVoice: 1n << 46n,
  sendPolls: 1n << 49n,
  pin: 1n << 51n,
};
const EVERYTHING = -1n;

/** Restricting takes both, or someone who may only time out could have the bot ban. */
const RIGHTS: [Right, bigint][] = [
  ["pin", PERMISSION.pin],
  ["delete", PERMISSION.manageMessages],
  ["restrict", PERMISSION.timeOut | PERMISSION.ban],
];

const NO_SUCH_MEMBER = [10007, 10013];
const NO_ACCESS = 50001;
const ADMINS_LISTED = 25;

export function holds(granted: bigint, wanted: bigint): boolean {
  return (granted & wanted) === wanted;
}

function sumOf(sets: string[]): bigint {
  return sets.reduce((sum, set) => sum | BigInt(set), 0n);
}

/** The role of @everyone has the server's id. */
function inGuild(guild: WireGuild, user: string, roles: string[]): bigint {
  const held = guild.roles.filter(({ id }) => id === guild.id || roles.includes(id));
  const granted = sumOf(held.map(({ permissions }) => permissions));
  return user === guild.owner_id || holds(granted, PERMISSION.administrator) ? EVERYTHING : granted;
}

function inChannel(guild: WireGuild, channel: WireChannel, { user, roles }: WireMember): bigint {
  let granted = inGuild(guild, user.id, roles);
  if (granted === EVERYTHING) return granted;
  for (const ids of [[guild.id], roles, [user.id]]) {
    const rules = channel.permission_overwrites.filter(({ id }) => ids.includes(id));
    granted = (granted & ~sumOf(rules.map(({ deny }) => deny))) | sumOf(rules.map(({ allow }) => allow));
  }
  return granted;
}

function isAdminIn(guild: WireGuild, user: string, roles: string[]): boolean {
  return holds(inGuild(guild, user, roles), PERMISSION.manageServer);
}

export async function guildIdOf({ places }: Client, chat: string): Promise<string> {
  const { guild_id } = await places.channel(chat);
  if (!guild_id) throw new Error("this chat is in no server");
  return guild_id;
}

async function guildOf(client: Client, chat: string): Promise<WireGuild> {
  return client.rest.get(`/guilds/${await guildIdOf(client, chat)}`, guildSchema);
}

export function memberOf(
  { rest }: Client,
  guild: string,
  user: string,
  signal?: AbortSignal,
): Promise<WireMember | undefined> {
  return rest.get(`/guilds/${guild}/members/${user}`, memberSchema, signal).catch(unlessRefused(...NO_SUCH_MEMBER));
}

async function standingOf(client: Client, chat: string, user: string): Promise<[WireGuild, WireMember | undefined]> {
  const guildId = await guildIdOf(client, chat);
  return Promise.all([guildOf(client, chat), memberOf(client, guildId, user)]);
}

/** A thread has its channel's rules. */
async function rulesOf({ rest, places }: Client, chat: string): Promise<WireChannel> {
  const known = await places.channel(chat);
  return rest.get(`/channels/${isThread(known) ? known.parent_id : chat}`, channelSchema);
}

export async function isAdmin(client: Client, chat: string, user: string): Promise<boolean> {
  const [guild, member] = await standingOf(client, chat, user);
  return member !== undefined && isAdminIn(guild, user, member.roles);
}

export async function rightsOf(client: Client, chat: string, user: string): Promise<MemberRights> {
  const [guild, member] = await standingOf(client, chat, user);
  if (!member) return { isAdmin: false, rights: [] };
  const granted = inChannel(guild, await rulesOf(client, chat), member);
  const rights = RIGHTS.flatMap(([right, wanted]) => (holds(granted, wanted) ? right : []));
  return { isAdmin: isAdminIn(guild, user, member.roles), rights };
}

export async function mayWrite(client: Client, to: Destination): Promise<boolean | undefined> {
  if (to.kind === "private") return undefined;
  const channel = await rulesOf(client, to.chat).catch(unlessRefused(NO_ACCESS));
  if (!channel) return false;
  const [guild, me] = await standingOf(client, to.chat, client.me.id);
  if (!me || Date.parse(me.communication_disabled_until ?? "") > Date.now()) return false;
  const inThread = channel.id !== (to.topic ?? to.chat);
  return holds(
    inChannel(guild, channel, me),
    PERMISSION.view | (inThread ? PERMISSION.sendInThreads : PERMISSION.send),
  );
}

/** A server's members are listed only under a privileged intent, so admins are noted as they write. */
export function noteOfAdmin(guild: WireGuild | undefined, { id, author, member }: WireMessage): StateChanges {
  const isOne = guild && member && !author.bot && isAdminIn(guild, author.id, member.roles);
  return isOne ? { [`admin:${guild.id}:${author.id}`]: id } : {};
}

/** The owner, and those who have written and still are admins. */
export async function admins(client: Client, chat: string): Promise<Sender<string>[]> {
  const guild = await guildOf(client, chat);
  const prefix = `admin:${guild.id}:`;
  const noted = (await client.state.list<string>(prefix)).sort(([, a], [, b]) => Number(BigInt(b) - BigInt(a)));
  const found: Sender<string>[] = [];
  for (const id of new Set([
    guild.owner_id,
    ...noted.slice(0, ADMINS_LISTED).map(([key]) => key.slice(prefix.length)),
  ])) {
    const member = await memberOf(client, guild.id, id);
    if (member && isAdminIn(guild, id, member.roles)) found.push(senderOf(member.user, member));
    else await client.state.save({ [prefix + id]: undefined });
  }
  return found;
}
