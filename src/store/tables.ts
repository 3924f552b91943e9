import type { Generated, Kysely } from "kysely";
import type { ChatKind, Sender } from "../api/events.ts";
import { sqliteDriverOf } from "./sqlite-dialect.ts";

/** SQLite has no booleans. */
type Flag = 0 | 1;
type Json = string;

/**
 * Times are epoch milliseconds. `chat_id` is always `chats.id`. Tables that came after 0.1.0 start with `skald_`, since
 * any other name may be an outside plugin's.
 */
export interface Tables {
  meta: { key: string; value: string };
  migrations: { owner: string; version: number };
  chats: {
    id: number;
    channel: string;
    address: number;
    /** What the chat belongs to on its platform, such as a server. */
    parent: number | null;
    kind: ChatKind;
    title: string;
    access: "allowed" | "denied" | "asked" | null;
    gone: Generated<Flag>;
    muted_until: Generated<number>;
    settings: Generated<Json>;
    created_at: number;
  };
  inbox: {
    id: Generated<number>;
    key: string;
    chat_id: number;
    thread_id: number;
    /** An index into `LANE_KINDS`. */
    lane: number;
    /** Events with one key keep their order. One with none keeps its order with all of its lane. */
    order_key: string | null;
    /** The chat's address when the event came. */
    address: number | null;
    /** Set for a question or a typed answer, which its sender's /stop drops. */
    sender_id: number | null;
    /** Null once handled. The row stays, so that a redelivery does nothing. */
    payload: string | null;
    progress: string | null;
    starts: Generated<number>;
    failures: Generated<number>;
    stopped: Generated<Flag>;
    cancelled: Generated<Flag>;
    created_at: number;
  };
  outbox: {
    id: Generated<number>;
    chat_id: number;
    thread_id: number;
    /** The address that the message ids in the payload belong to. */
    address: number | null;
    /** Null once sent or given up. The row stays, so that /why can find its turn. */
    payload: Json | null;
    bytes: Uint8Array | null;
    turn_id: number | null;
    message_id: number | null;
    /** A later part of an answer, which /stop drops. */
    continues: Flag;
    attempts: Generated<number>;
    failing_since: number | null;
    /** Set for a file that has been put aside, so that later messages pass it. */
    retry_at: Generated<number>;
    /** Why the platform will never take it. */
    refusal: string | null;
    created_at: number;
  };
  messages: {
    id: Generated<number>;
    chat_id: number;
    thread_id: number;
    message_id: number | null;
    role: "user" | "assistant";
    sender_id: number;
    sender_name: string;
    sender_kind: Sender["kind"];
    sender_username: string | null;
    album_id: string | null;
    /** A `message_id`. */
    reply_to: number | null;
    text: string;
    details: Json | null;
    reason: string | null;
    /** For an answer: the member whose question led to it. */
    asked_by: number | null;
    imported: Flag;
    date: number;
  };
  skald_members: {
    chat_id: number;
    user_id: number;
    kind: Sender["kind"];
    name: string;
    username: string;
    /** The name and the username, folded. */
    search: string;
    seen_at: number;
  };
  /** `ref` is the channel's name and its id for the poll, once that is posted. */
  skald_polls: { entry_id: number; chat_id: number; ref: string | null; body: Json };
  skald_votes: { ref: string; voter_id: number; voter_name: string; body: Json; closed: Flag; at: number };
  conversations: { chat_id: number; thread_id: number; window_after: number; reset_after: number };
  traces: { turn_id: number; chat_id: number; message_id: number | null; body: Json; created_at: number };
  storage: { chat_id: number; owner: string; key: string; value: Json };
  timers: {
    id: Generated<number>;
    chat_id: number;
    thread_id: number;
    owner: string;
    key: string;
    /** Null while it is paused. */
    due_at: number | null;
    /** The inbox row that is handling it. */
    job_id: number | null;
    /** The one that handled it last. */
    last_job_id: number | null;
    lane: number;
    data: Json;
  };
  usage: {
    day: string;
    chat_id: number;
    user_id: number;
    item: string;
    own_key: Flag;
    amount: number;
    cached: number;
    /** The sum of the holds on it. */
    held: number;
    /** Money, for the part of the amount that is `priced`. */
    cost: Generated<number>;
    priced: Generated<number>;
  };
  skald_counts: { chat_id: number; day: string; name: string; amount: number };
  skald_sessions: {
    id: Generated<number>;
    kind: "code" | "session";
    hash: string;
    user_id: number;
    chat_id: number | null;
    body: Json;
    created_at: number;
    expires_at: number;
  };
  skald_transcript: {
    id: Generated<number>;
    key: string;
    is_file: Flag;
    body: string;
    created_at: number;
    bytes: Uint8Array | null;
  };
  skald_channel_state: { channel: string; key: string; value: string };
  skald_holds: { id: Generated<number>; process: string; expires_at: number; body: Json };
  audit: { id: Generated<number>; chat_id: number; user_id: number; user_name: string; what: Json; created_at: number };
  limits: { key: string; free_at: number; used_at: number; recent: Generated<string> };
  skald_erasures: {
    id: Generated<number>;
    chat_id: number;
    owner: string;
    member_id: number | null;
    before: number | null;
    up_to: number;
  };
  skald_identities: { id: number; ref: string };
  /** The platform's own ids of a chat's messages and topics. */
  skald_refs: { address: number; id: number; ref: string; expires_at: number | null };
  skald_screens: {
    id: Generated<number>;
    chat_id: number;
    thread_id: number;
    message_id: number;
    screen_id: number;
    buttons: Json;
    awaited: Flag;
    created_at: number;
  };
}

export type Db = Kysely<Tables>;

/** Runs `work` in a transaction, or in the one that `db` is already in. */
export function atomically<Schema, Result>(
  db: Kysely<Schema>,
  work: (db: Kysely<Schema>) => Promise<Result>,
): Promise<Result> {
  if (db.isTransaction) return work(db);
  return sqliteDriverOf(db)?.commits.run(db, work) ?? db.transaction().execute(work);
}
