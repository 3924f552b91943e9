// Mutes and bans, which on Discord hold for the whole server.

import type { Capabilities } from "../../api/channel.ts";
import { DAY, MINUTE } from "../../lib/time.ts";
import type { Client } from "./client.ts";
import { unlessRefused } from "./rest.ts";
import { guildIdOf } from "./rights.ts";

/** Discord's longest is 28 days, by its own clock. */
const LONGEST_TIMEOUT = 28 * DAY - 5 * MINUTE;
const NOT_BANNED = 10026;
/** Discord has no ban that ends, so each one's end is kept under its path. */
const BAN_END = "ban:";

export async function restrict(
  client: Client,
  ...[to, member, how, minutes]: Parameters<Capabilities["restrict"]>
): Promise<void> {
  const { rest, state } = client;
  const guild = `/guilds/${await guildIdOf(client, to.chat)}`;
  const lasts = minutes === undefined ? undefined : minutes * MINUTE;
  if (how === "mute" || how === "unmute") {
    const end = new Date(Date.now() + Math.min(lasts ?? Infinity, LONGEST_TIMEOUT));
    const body = { communication_disabled_until: how === "mute" ? end : null };
    return void (await rest.call("PATCH", `${guild}/members/${member.id}`, { body }));
  }
  const ban = `${guild}/bans/${member.id}`;
  if (how === "ban") await rest.call("PUT", ban, { body: {} });
  else await rest.call("DELETE", ban).catch(unlessRefused(NOT_BANNED));
  await state.save({ [BAN_END + ban]: how === "ban" && lasts !== undefined ? Date.now() + lasts : undefined });
}

export async function liftEndedBans({ rest, state }: Client, signal: AbortSignal): Promise<void> {
  for (const [key, end] of await state.list<number>(BAN_END)) {
    if (end > Date.now()) continue;
    await rest.call("DELETE", key.slice(BAN_END.length), { signal }).catch(unlessRefused());
    await state.save({ [key]: undefined });
  }
}
