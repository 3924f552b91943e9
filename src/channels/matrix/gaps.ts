// What a sync leaves out of a busy room.

import { MISSED } from "../../api/platform.ts";
import type { MatrixClient } from "./client.ts";
import { path } from "./client.ts";
import { SAYINGS } from "./content.ts";
import type { RoomEvent } from "./wire.ts";
import { ENCRYPTED, ENCRYPTION, MEMBER, POLL_RESPONSE, pageSchema } from "./wire.ts";

const PAGE = 100;
/** A page of a filtered history may be empty. */
const MAX_PAGES = (3 * MISSED.messages) / PAGE;

export const STATE_TYPES: string[] = ["m.room.create", "m.room.name", "m.room.tombstone", ENCRYPTION, MEMBER];
export const TIMELINE_TYPES: string[] = [...STATE_TYPES, ...SAYINGS, ENCRYPTED, POLL_RESPONSE, "m.room.redaction"];

export function isTooOld({ origin_server_ts }: RoomEvent): boolean {
  return Date.now() - origin_server_ts > MISSED.ms;
}

export interface Gap {
  /** The token at its newer end. */
  from: string;
  to?: string;
  /** How many events may be fetched. */
  most: number;
  /** Nothing before such an event is wanted. */
  isStart(event: RoomEvent): boolean;
}

/** Oldest first. It is read backwards, so that a gap that is too deep loses its oldest part. */
export async function fetchGap(
  client: MatrixClient,
  room: string,
  { from: start, to, most, isStart }: Gap,
  signal: AbortSignal,
): Promise<RoomEvent[]> {
  const query = { dir: "b", to, limit: String(PAGE), filter: JSON.stringify({ types: TIMELINE_TYPES }) };
  const events: RoomEvent[] = [];
  let from: string | undefined = start;
  for (let pages = 0; from && pages < MAX_PAGES && events.length < most; pages++) {
    const answer = await client.get(path`/rooms/${room}/messages`, { query: { ...query, from }, signal });
    const { chunk, end } = pageSchema.parse(answer);
    events.push(...chunk);
    // One event with a wrong date does not end it.
    from = chunk.some(isStart) || (chunk.length && chunk.every(isTooOld)) ? undefined : end;
  }
  return events.slice(0, most).reverse();
}
