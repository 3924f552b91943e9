// Starting a new session. Discord allows one in five seconds, and resets the token after 1,000 in a day.

import { HOUR, MINUTE, pause, SECOND } from "../../lib/time.ts";
import type { Client } from "./client.ts";
import { gatewaySchema } from "./wire.ts";

/** Servers; messages there and in private; their content; votes there and in private. */
const INTENTS = (1 << 0) | (1 << 9) | (1 << 12) | (1 << 15) | (1 << 24) | (1 << 25);
const SHORTEST_GAP = 5.5 * SECOND;
/** At this pace a day holds 720. */
const LONGEST_GAP = 2 * MINUTE;
const WITHOUT_DELAY = 5;
/** Left for whatever else uses the token. */
const SPARE_STARTS = 10;
/** The times of the last hour's. They are stored, since a process that keeps crashing remembers nothing. */
const STARTS = "starts";

export function waitAfter(starts: number[], now: number): number {
  const gap = Math.min(LONGEST_GAP, SHORTEST_GAP * 2 ** Math.max(0, starts.length - WITHOUT_DELAY));
  return Math.min(gap, Math.max(0, (starts.at(-1) ?? -Infinity) + gap - now));
}

async function recentStarts({ state }: Client): Promise<number[]> {
  return ((await state.get<number[]>(STARTS)) ?? []).filter((time) => Date.now() - time < HOUR);
}

/** Waits until a session may start, and returns the gateway's address. */
export async function awaitTurn(client: Client, signal: AbortSignal): Promise<string> {
  const { url, session_start_limit: limit } = await client.rest.get("/gateway/bot", gatewaySchema, signal);
  const ms = Math.max(
    waitAfter(await recentStarts(client), Date.now()),
    limit.remaining > SPARE_STARTS ? 0 : limit.reset_after,
  );
  if (ms > SHORTEST_GAP)
    client.access.log.warn(
      { seconds: Math.ceil(ms / SECOND) },
      "many sessions were started lately; waiting, so that Discord does not reset the token",
    );
  await pause(ms, signal);
  signal.throwIfAborted();
  return url;
}

export async function identify(client: Client): Promise<object> {
  await client.state.save({ [STARTS]: [...(await recentStarts(client)), Date.now()] });
  const properties = { os: process.platform, browser: "skald", device: "skald" };
  return { op: 2, d: { token: client.rest.token, intents: INTENTS, properties } };
}
