// What the homeserver sends. Anyone can put anything into an event, so a bad field counts as missing.

import * as z from "zod";

export const MESSAGE = "m.room.message";
export const ENCRYPTED = "m.room.encrypted";
export const ENCRYPTION = "m.room.encryption";
export const MEMBER = "m.room.member";
export const POLL_START = "org.matrix.msc3381.poll.start";
export const POLL_RESPONSE = "org.matrix.msc3381.poll.response";
export const POLL_END = "org.matrix.msc3381.poll.end";
export const POLL_TEXT = "org.matrix.msc1767.text";
/** Marks what a bot says (MSC3955). Unlike an `m.notice`, it can still notify someone. */
export const AUTOMATED = "org.matrix.msc1767.automated";
export const VOICE = "org.matrix.msc3245.voice";

export function maybe<Value>(schema: z.ZodType<Value>): z.ZodCatch<z.ZodOptional<z.ZodType<Value>>> {
  return schema.optional().catch(undefined);
}

/** A list that keeps its good items. */
export function listOf<Item>(schema: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .array(z.unknown())
    .catch([])
    .transform((items) => items.flatMap((item) => schema.safeParse(item).data ?? []));
}

export type Content = Record<string, unknown>;

export interface RoomEvent {
  event_id: string;
  type: string;
  sender: string;
  origin_server_ts: number;
  content: Content;
  state_key?: string;
  redacts?: string;
  unsigned?: { prev_content?: Content; redacted_because?: unknown; "m.relations"?: Content };
}

const content = z.record(z.string(), z.unknown());
const text = maybe(z.string());
export const idSchema: z.ZodType<string> = z.string().regex(/^[!-~]{1,255}$/);

export const eventSchema: z.ZodType<RoomEvent> = z.object({
  event_id: z.string(),
  type: z.string(),
  sender: z.string(),
  origin_server_ts: z.number(),
  content,
  state_key: text,
  redacts: text,
  unsigned: maybe(
    z.object({ prev_content: maybe(content), redacted_because: z.unknown().optional(), "m.relations": maybe(content) }),
  ),
});

export interface Relation {
  rel_type?: string;
  event_id?: string;
  is_falling_back?: boolean;
  "m.in_reply_to"?: { event_id: string };
}

const relationSchema = z
  .object({
    rel_type: text,
    event_id: maybe(idSchema),
    is_falling_back: maybe(z.boolean()),
    "m.in_reply_to": maybe(z.object({ event_id: idSchema })),
  })
  .catch({});

export function relationOf({ content }: Pick<RoomEvent, "content">): Relation {
  return relationSchema.parse(content["m.relates_to"]);
}

export interface JoinedRoom {
  state?: { events: RoomEvent[] };
  timeline?: { events: RoomEvent[]; limited?: boolean; prev_batch?: string };
}

/** What is shown of a room's state to someone who is invited. */
export type Glimpse = Pick<RoomEvent, "type" | "sender" | "state_key" | "content">;

export interface KeyNews {
  to_device?: { events: Content[] };
  device_lists?: { changed: string[]; left: string[] };
  device_one_time_keys_count?: Record<string, number>;
  device_unused_fallback_key_types?: string[];
}

export interface Sync extends KeyNews {
  next_batch: string;
  account_data?: { events: { type: string; content: Content }[] };
  rooms?: {
    join?: Record<string, JoinedRoom>;
    invite?: Record<string, { invite_state?: { events: Glimpse[] } }>;
    leave?: Record<string, unknown>;
  };
}

const events = listOf(eventSchema);
const glimpses = listOf(z.object({ type: z.string(), sender: z.string(), state_key: text, content }));
const timeline = z.object({ events, limited: maybe(z.boolean()), prev_batch: text });

export const syncSchema: z.ZodType<Sync> = z.object({
  next_batch: z.string(),
  account_data: maybe(z.object({ events: listOf(z.object({ type: z.string(), content })) })),
  rooms: z
    .object({
      join: z
        .record(z.string(), z.object({ state: maybe(z.object({ events })), timeline: maybe(timeline) }))
        .optional(),
      invite: z.record(z.string(), z.object({ invite_state: maybe(z.object({ events: glimpses })) })).optional(),
      leave: content.optional(),
    })
    .optional(),
  to_device: maybe(z.object({ events: listOf(content) })),
  device_lists: maybe(z.object({ changed: listOf(z.string()), left: listOf(z.string()) })),
  device_one_time_keys_count: maybe(z.record(z.string(), z.number())),
  device_unused_fallback_key_types: maybe(z.array(z.string())),
});

export const pageSchema: z.ZodType<{ chunk: RoomEvent[]; end?: string; next_batch?: string }> = z.object({
  chunk: events,
  end: text,
  next_batch: text,
});

export const whoamiSchema: z.ZodType<{ user_id: string; device_id?: string }> = z.object({
  user_id: z.string(),
  device_id: text,
});

export function contentOf(value: unknown): Content {
  return content.catch({}).parse(value);
}

export function textIn(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
