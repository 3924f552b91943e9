import { once } from "node:events";
import * as z from "zod";
import type { Finding } from "../../api/finding.ts";
import type { PlatformAccess } from "../../api/platform.ts";
import { describeError } from "../../lib/errors.ts";
import { SECOND, withDeadline } from "../../lib/time.ts";
import { isBadToken, Rest } from "./rest.ts";
import { holds, PERMISSION } from "./rights.ts";
import { applicationSchema, gatewaySchema, identified, userSchema } from "./wire.ts";

const PORTAL = "In Discord's Developer Portal, open the application's Bot page";
const TOKEN_FIX = `${PORTAL}, press Reset Token, and set DISCORD_TOKEN to the new one.`;
const INTENT_FIX = `${PORTAL}, switch on Message Content Intent, and restart Skald.`;
export const BAD_TOKEN = `Discord does not accept DISCORD_TOKEN. ${TOKEN_FIX}`;
export const CONTENT_INTENT_OFF = `Discord refuses the bot, since its message content intent is off. ${INTENT_FIX}`;

/** The application's flags for that intent, with Discord's review and without. */
const CONTENT_INTENT = (1 << 18) | (1 << 19);
const DEADLINE = 15 * SECOND;

const { view, send, sendInThreads, readHistory, attach, react, sendVoice, sendPolls } = PERMISSION;
const TO_TALK = view | send | sendInThreads | readHistory;

const serversSchema = z.array(identified.extend({ name: z.string(), permissions: z.string().regex(/^\d+$/) }));

function invitation(applicationId: string): string {
  const permissions = TO_TALK | attach | react | sendVoice | sendPolls;
  return `https://discord.com/oauth2/authorize?client_id=${applicationId}&scope=bot+applications.commands&permissions=${permissions}`;
}

async function checkServers(rest: Rest, applicationId: string, signal: AbortSignal): Promise<Finding> {
  const name = "servers";
  const servers = await rest.get("/users/@me/guilds", serversSchema, signal);
  const listed = (some: typeof servers): string =>
    [
      ...some.slice(0, 5).map((server) => `${server.name} (discord:${server.id})`),
      ...(some.length > 5 ? ["…"] : []),
    ].join(", ");
  const link = invitation(applicationId);
  if (!servers.length) return { name, status: "warn", detail: "the bot is in none", fix: `Invite it: ${link}` };
  const lacking = servers.filter(
    ({ permissions }) => ![TO_TALK, PERMISSION.administrator].some((wanted) => holds(BigInt(permissions), wanted)),
  );
  if (!lacking.length) return { name, status: "ok", detail: listed(servers) };
  const fix = `Let its role view channels, send messages there and in threads, and read message history, or invite it again: ${link}`;
  return { name, status: "warn", detail: `the bot lacks permissions in ${listed(lacking)}`, fix };
}

/** It waits for the hello and starts no session, so a running bot is not disturbed. */
async function checkGateway({ openSocket }: PlatformAccess, rest: Rest, signal: AbortSignal): Promise<Finding> {
  const { url, session_start_limit: limit } = await rest.get("/gateway/bot", gatewaySchema, signal);
  try {
    const socket = (await openSocket(`${url}?v=10&encoding=json`, { maxPayload: 2 ** 16 })).on("error", () => {});
    await withDeadline(DEADLINE / 2, signal, (bounded) => once(socket, "message", { signal: bounded })).finally(() =>
      socket.terminate(),
    );
    return { name: "gateway", status: "ok", detail: `reached; ${limit.remaining} session starts are left today` };
  } catch (error) {
    const fix = `Check that this host can open a WebSocket to ${url}, or set HTTPS_PROXY.`;
    return { name: "gateway", status: "fail", detail: describeError(error), fix };
  }
}

export async function examine(access: PlatformAccess): Promise<Finding[]> {
  const rest = new Rest(access);
  try {
    return await withDeadline(DEADLINE, undefined, async (signal) => {
      const me = await rest.get("/users/@me", userSchema, signal);
      const { id, flags } = await rest.get("/applications/@me", applicationSchema, signal);
      return [
        { name: "token", status: "ok", detail: `@${me.username}` },
        flags & CONTENT_INTENT
          ? { name: "message content intent", status: "ok", detail: "on" }
          : { name: "message content intent", status: "fail", detail: "off", fix: INTENT_FIX },
        ...(await Promise.all([checkGateway(access, rest, signal), checkServers(rest, id, signal)])),
      ];
    });
  } catch (error) {
    const fix = isBadToken(error)
      ? TOKEN_FIX
      : `Check that this host can reach ${access.url}, or set HTTPS_PROXY or DISCORD_API_ROOT.`;
    return [{ name: "token", status: "fail", detail: describeError(error), fix }];
  }
}
