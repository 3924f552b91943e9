import { type ColumnDefinitionBuilder, sql } from "kysely";
import type { Migration } from "../api/storage.ts";

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
const primary = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.primaryKey();
const zero = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull().defaultTo(0);

const runtime: Migration = async ({ db: { schema }, dialect, numberedTable }) => {
  const unfinished = [sql.ref("payload"), "is not", null] as const;
  const statements = [
    schema.createTable("meta").addColumn("key", "text", primary).addColumn("value", "text", required),

    schema
      .createTable("chats")
      .addColumn("id", "bigint", primary)
      .addColumn("address", "bigint", required)
      .addColumn("kind", "text", required)
      .addColumn("title", "text", required)
      .addColumn("access", "text")
      .addColumn("gone", "integer", zero)
      .addColumn("settings", "text", (column) => column.notNull().defaultTo("{}"))
      .addColumn("created_at", "bigint", required),
    schema.createIndex("chats_by_address").on("chats").column("address"),

    numberedTable("inbox")
      .addColumn("key", "text", (column) => column.notNull().unique())
      .addColumn("chat_id", "bigint", required)
      .addColumn("thread_id", "bigint", required)
      .addColumn("urgent", "integer", zero)
      .addColumn("address", "bigint")
      .addColumn("sender_id", "bigint")
      .addColumn("payload", "text")
      .addColumn("progress", "text")
      .addColumn("starts", "integer", zero)
      .addColumn("failures", "integer", zero)
      .addColumn("stopped", "integer", zero)
      .addColumn("created_at", "bigint", required),
    schema
      .createIndex("inbox_waiting")
      .on("inbox")
      .columns(["chat_id", "thread_id", "urgent", "id"])
      .where(...unfinished),

    numberedTable("outbox")
      .addColumn("chat_id", "bigint", required)
      .addColumn("thread_id", "bigint", required)
      .addColumn("address", "bigint")
      .addColumn("payload", "text")
      .addColumn("bytes", dialect === "sqlite" ? "blob" : "bytea")
      .addColumn("turn_id", "bigint")
      .addColumn("message_id", "bigint")
      .addColumn("attempts", "integer", zero)
      .addColumn("created_at", "bigint", required),
    schema
      .createIndex("outbox_waiting")
      .on("outbox")
      .columns(["chat_id", "id"])
      .where(...unfinished),
    schema.createIndex("outbox_by_message").on("outbox").columns(["message_id", "chat_id"]),

    numberedTable("messages")
      .addColumn("chat_id", "bigint", required)
      .addColumn("thread_id", "bigint", required)
      .addColumn("message_id", "bigint")
      .addColumn("role", "text", required)
      .addColumn("sender_id", "bigint", required)
      .addColumn("sender_name", "text", required)
      .addColumn("sender_kind", "text", required)
      .addColumn("text", "text", required)
      .addColumn("details", "text")
      .addColumn("reason", "text")
      .addColumn("asked_by", "bigint")
      .addColumn("imported", "integer", zero)
      .addColumn("date", "bigint", required),
    schema.createIndex("messages_once").on("messages").unique().columns(["chat_id", "message_id"]),
    schema.createIndex("messages_in_order").on("messages").columns(["chat_id", "id"]),
    schema.createIndex("messages_by_topic").on("messages").columns(["chat_id", "thread_id", "imported", "id"]),

    schema
      .createTable("conversations")
      .addColumn("chat_id", "bigint", required)
      .addColumn("thread_id", "bigint", required)
      .addColumn("window_after", "bigint", zero)
      .addColumn("reset_after", "bigint", zero)
      .addPrimaryKeyConstraint("conversations_key", ["chat_id", "thread_id"]),

    schema
      .createTable("traces")
      .addColumn("turn_id", "bigint", primary)
      .addColumn("chat_id", "bigint", required)
      .addColumn("message_id", "bigint")
      .addColumn("body", "text", required)
      .addColumn("created_at", "bigint", required),
    schema.createIndex("traces_by_message").on("traces").columns(["chat_id", "message_id"]),

    schema
      .createTable("storage")
      .addColumn("chat_id", "bigint", required)
      .addColumn("owner", "text", required)
      .addColumn("key", "text", required)
      .addColumn("value", "text", required)
      .addPrimaryKeyConstraint("storage_key", ["chat_id", "owner", "key"]),

    numberedTable("timers")
      .addColumn("chat_id", "bigint", required)
      .addColumn("thread_id", "bigint", required)
      .addColumn("owner", "text", required)
      .addColumn("key", "text", required)
      .addColumn("due_at", "bigint")
      .addColumn("job_id", "bigint")
      .addColumn("last_job_id", "bigint")
      .addColumn("urgent", "integer", zero)
      .addColumn("data", "text", required)
      .addUniqueConstraint("timers_key", ["chat_id", "owner", "key"]),
    schema.createIndex("timers_due").on("timers").columns(["job_id", "due_at"]),

    schema
      .createTable("usage")
      .addColumn("chat_id", "bigint", required)
      .addColumn("day", "text", required)
      .addColumn("user_id", "bigint", required)
      .addColumn("item", "text", required)
      .addColumn("own_key", "integer", required)
      .addColumn("amount", "bigint", required)
      .addColumn("cached", "bigint", required)
      .addPrimaryKeyConstraint("usage_key", ["chat_id", "day", "user_id", "item", "own_key"]),

    numberedTable("audit")
      .addColumn("chat_id", "bigint", required)
      .addColumn("user_id", "bigint", required)
      .addColumn("user_name", "text", required)
      .addColumn("what", "text", required)
      .addColumn("created_at", "bigint", required),
    schema.createIndex("audit_in_order").on("audit").columns(["chat_id", "id"]),

    schema.createTable("limits").addColumn("key", "text", primary).addColumn("free_at", "double precision", required),
  ];
  for (const statement of statements) await statement.execute();
};

const channelsAndHolds: Migration = async ({ db, numberedTable }) => {
  const { schema } = db;
  const statements = [
    schema.alterTable("chats").addColumn("channel", "text", (column) => column.notNull().defaultTo("telegram")),
    schema.alterTable("chats").addColumn("parent", "bigint"),
    schema.alterTable("chats").addColumn("muted_until", "bigint", zero),
    schema.alterTable("messages").addColumn("sender_username", "text"),
    schema.alterTable("messages").addColumn("album_id", "text"),
    schema
      .createIndex("messages_by_album")
      .on("messages")
      .columns(["chat_id", "album_id"])
      .where("album_id", "is not", null),
    schema.alterTable("outbox").addColumn("failing_since", "bigint"),
    schema.alterTable("outbox").addColumn("retry_at", "bigint", zero),
    schema.alterTable("outbox").addColumn("refusal", "text"),
    schema.alterTable("inbox").renameColumn("urgent", "lane"),
    schema.alterTable("inbox").addColumn("order_key", "text"),
    schema.alterTable("inbox").addColumn("cancelled", "integer", zero),
    schema.alterTable("timers").renameColumn("urgent", "lane"),
    schema.alterTable("outbox").addColumn("continues", "integer", zero),
    schema.alterTable("usage").addColumn("held", "bigint", zero),
    schema.alterTable("limits").addColumn("used_at", "double precision", zero),
    schema.alterTable("limits").addColumn("recent", "text", (column) => column.notNull().defaultTo("")),

    numberedTable("skald_holds")
      .addColumn("process", "text", required)
      .addColumn("expires_at", "bigint", required)
      .addColumn("body", "text", required),

    numberedTable("skald_erasures")
      .addColumn("chat_id", "bigint", required)
      .addColumn("owner", "text", required)
      .addColumn("member_id", "bigint")
      .addColumn("before", "double precision")
      .addColumn("up_to", "bigint", required),
    schema.createIndex("skald_erasures_owed").on("skald_erasures").columns(["chat_id", "owner"]),

    schema.createTable("skald_identities").addColumn("id", "bigint", primary).addColumn("ref", "text", required),

    schema
      .createTable("skald_refs")
      .addColumn("address", "bigint", required)
      .addColumn("id", "bigint", required)
      .addColumn("ref", "text", required)
      .addColumn("expires_at", "bigint")
      .addPrimaryKeyConstraint("skald_refs_key", ["address", "id"]),
    schema.createIndex("skald_refs_expiring").on("skald_refs").column("expires_at").where("expires_at", "is not", null),

    numberedTable("skald_screens")
      .addColumn("chat_id", "bigint", required)
      .addColumn("thread_id", "bigint", required)
      .addColumn("message_id", "bigint", required)
      .addColumn("screen_id", "bigint", required)
      .addColumn("buttons", "text", required)
      .addColumn("awaited", "integer", required)
      .addColumn("created_at", "bigint", required),
    schema.createIndex("skald_screens_in_order").on("skald_screens").columns(["chat_id", "id"]),
  ];
  for (const statement of statements) await statement.execute();
  await sql`update chats set channel = 'terminal' where id = -1`.execute(db);
};

const groupWork: Migration = async ({ db }) => {
  const { schema } = db;
  const statements = [
    schema.alterTable("messages").addColumn("reply_to", "bigint"),
    schema
      .createIndex("messages_by_reply")
      .on("messages")
      .columns(["chat_id", "reply_to"])
      .where("reply_to", "is not", null),
    schema.createIndex("messages_by_date").on("messages").columns(["chat_id", "date", "id"]),
    schema.alterTable("usage").addColumn("cost", "double precision", zero),
    schema.alterTable("usage").addColumn("priced", "bigint", zero),

    schema
      .createTable("skald_members")
      .addColumn("chat_id", "bigint", required)
      .addColumn("user_id", "bigint", required)
      .addColumn("kind", "text", required)
      .addColumn("name", "text", required)
      .addColumn("username", "text", required)
      .addColumn("search", "text", required)
      .addColumn("seen_at", "bigint", required)
      .addPrimaryKeyConstraint("skald_members_key", ["chat_id", "user_id", "name", "username"]),

    schema
      .createTable("skald_polls")
      .addColumn("entry_id", "bigint", primary)
      .addColumn("chat_id", "bigint", required)
      .addColumn("ref", "text")
      .addColumn("body", "text", required),
    schema.createIndex("skald_polls_by_chat").on("skald_polls").column("chat_id"),

    schema
      .createTable("skald_votes")
      .addColumn("ref", "text", required)
      .addColumn("voter_id", "bigint", required)
      .addColumn("voter_name", "text", required)
      .addColumn("body", "text", required)
      .addColumn("closed", "integer", required)
      .addColumn("at", "bigint", required)
      .addPrimaryKeyConstraint("skald_votes_key", ["ref", "voter_id"]),
  ];
  for (const statement of statements) await statement.execute();
  // SQL folds less than we do, so these rows have their `search` made anew when their member next writes.
  await sql`insert into skald_members (chat_id, user_id, kind, name, username, search, seen_at)
    select chat_id, sender_id, max(sender_kind), name, username, lower(name || ' @' || username), max(date)
    from (select chat_id, sender_id, sender_kind, substr(sender_name, 1, 256) as name,
      coalesce(sender_username, '') as username, date from messages where role = 'user') as said
    group by chat_id, sender_id, name, username`.execute(db);
};

/** In `meta`, on data from release 0.1.0, until its first start has said what is new. */
export const FROM_FIRST_RELEASE = "from_first_release";

const webConsole: Migration = async ({ db, dialect, numberedTable }) => {
  const { schema } = db;
  const statements = [
    numberedTable("skald_sessions")
      .addColumn("kind", "text", required)
      .addColumn("hash", "text", (column) => column.notNull().unique())
      .addColumn("user_id", "bigint", required)
      .addColumn("chat_id", "bigint")
      .addColumn("body", "text", required)
      .addColumn("created_at", "bigint", required)
      .addColumn("expires_at", "bigint", required),

    schema
      .createTable("skald_counts")
      .addColumn("chat_id", "bigint", required)
      .addColumn("day", "text", required)
      .addColumn("name", "text", required)
      .addColumn("amount", "bigint", required)
      .addPrimaryKeyConstraint("skald_counts_key", ["chat_id", "day", "name"]),

    numberedTable("skald_transcript")
      .addColumn("key", "text", (column) => column.notNull().unique())
      .addColumn("is_file", "integer", required)
      .addColumn("body", "text", required)
      .addColumn("created_at", "bigint", required)
      .addColumn("bytes", dialect === "sqlite" ? "blob" : "bytea"),

    schema.createIndex("traces_in_order").on("traces").columns(["chat_id", "turn_id"]),
    schema.createIndex("usage_by_day").on("usage").columns(["user_id", "day", "item"]),
  ];
  for (const statement of statements) await statement.execute();
  await sql`insert into meta select ${sql.lit(FROM_FIRST_RELEASE)}, '1' from meta where key = 'installation_id'`.execute(
    db,
  );
};

const platforms: Migration = async ({ db }) => {
  await db.schema
    .createTable("skald_channel_state")
    .addColumn("channel", "text", required)
    .addColumn("key", "text", required)
    .addColumn("value", "text", required)
    .addPrimaryKeyConstraint("skald_channel_state_key", ["channel", "key"])
    .execute();
};

const deletions: Migration = async ({ db }) => {
  await sql`create index messages_with_steps on messages (chat_id, id)
    where role = 'assistant' and details is not null`.execute(db);
};

/** In a row, `retry_at` lies behind the file, which would be read through to get at it. */
const retriesInIndex: Migration = async ({ db }) => {
  await db.schema.dropIndex("outbox_waiting").execute();
  await sql`create index outbox_waiting on outbox (chat_id, id, retry_at) where payload is not null`.execute(db);
};

export const CORE_MIGRATIONS: readonly Migration[] = [
  runtime,
  channelsAndHolds,
  groupWork,
  webConsole,
  platforms,
  deletions,
  retriesInIndex,
];
