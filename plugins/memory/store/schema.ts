import type { ColumnDefinitionBuilder, Generated, Kysely } from "kysely";
import type { Migration } from "skald-bot/plugin";

export const INDEXES = { messages: "memory_messages", facts: "memory_facts", passages: "memory_passages" } as const;

interface OfChat {
  id: Generated<number>;
  chat_id: number;
}

export interface Tables {
  memory_facts: OfChat & {
    /** 0 for the group, as in `author_id` for nobody. */
    about_id: number;
    about_name: string;
    author_id: number;
    author_name: string;
    content: string;
    fingerprint: string;
    captured: number;
    source_id: number | null;
    uri: string | null;
    by_admin: number;
    date: number;
  };
  memory_results: OfChat & { tool: string; text: string; chars: number; date: number };
  memory_resources: OfChat & {
    title: string;
    source: string;
    bundle: string | null;
    added_by: number;
    by_admin: number;
    date: number;
  };
  memory_passages: OfChat & { resource_id: number; position: number; text: string };
  memory_copies: { chat_id: number; uri: string; version: string };
  memory_chunks: OfChat & { thread_id: number; entry_ids: string; first_id: number; last_id: number; version: string };
  memory_vectors: OfChat & { shelf: string; item_id: number; sender_id: number; date: number; vector: Uint8Array };
  /** Of the shelf's vectors whose ids are in a range. */
  memory_sketches: OfChat & { shelf: string; first_id: number; last_id: number; sketch: Uint8Array };
}

export type Db = Kysely<Tables>;

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

const first: Migration = async ({ db: { schema }, numberedTable, textIndex }) => {
  const ofChat = (name: string) => numberedTable(name).addColumn("chat_id", "bigint", required);
  const indexed = (table: string, ...columns: string[]) =>
    schema
      .createIndex(`${table}_by_${columns[0]}`)
      .on(table)
      .columns(["chat_id", ...columns]);
  const statements = [
    ofChat("memory_facts")
      .addColumn("about_id", "bigint", required)
      .addColumn("about_name", "text", required)
      .addColumn("author_id", "bigint", required)
      .addColumn("author_name", "text", required)
      .addColumn("content", "text", required)
      .addColumn("fingerprint", "text", required)
      .addColumn("captured", "integer", required)
      .addColumn("source_id", "bigint")
      .addColumn("uri", "text")
      .addColumn("date", "bigint", required),
    indexed("memory_facts", "id"),
    indexed("memory_facts", "fingerprint", "about_id").unique(),

    ofChat("memory_results")
      .addColumn("tool", "text", required)
      .addColumn("chars", "integer", required)
      .addColumn("date", "bigint", required)
      .addColumn("text", "text", required),
    indexed("memory_results", "id"),

    ofChat("memory_resources")
      .addColumn("title", "text", required)
      .addColumn("source", "text", required)
      .addColumn("bundle", "text")
      .addColumn("added_by", "bigint", required)
      .addColumn("date", "bigint", required),
    indexed("memory_resources", "id"),

    ofChat("memory_passages")
      .addColumn("resource_id", "bigint", required)
      .addColumn("position", "integer", required)
      .addColumn("text", "text", required),
    indexed("memory_passages", "id"),
    indexed("memory_passages", "resource_id", "position"),

    schema
      .createTable("memory_copies")
      .addColumn("chat_id", "bigint", required)
      .addColumn("uri", "text", required)
      .addColumn("version", "text", required)
      .addPrimaryKeyConstraint("memory_copies_key", ["chat_id", "uri"]),

    ofChat("memory_chunks")
      .addColumn("thread_id", "bigint", required)
      .addColumn("entry_ids", "text", required)
      .addColumn("first_id", "bigint", required)
      .addColumn("last_id", "bigint", required)
      .addColumn("version", "text", required),
    indexed("memory_chunks", "last_id"),
    indexed("memory_chunks", "version"),
  ];
  for (const statement of statements) await statement.execute();
  for (const name of Object.values(INDEXES)) await textIndex(name);
};

/** Until then only admins could add a resource, and nothing tells whose words a memory has. */
const adminsWord: Migration = async ({ db: { schema } }) => {
  for (const [table, byAdmin] of Object.entries({ memory_resources: 1, memory_facts: 0 })) {
    await schema
      .alterTable(table)
      .addColumn("by_admin", "integer", (column) => column.notNull().defaultTo(byAdmin))
      .execute();
  }
};

/** Chinese is now indexed in one script, and messages by their sender's id. */
const newTerms: Migration = async ({ emptyIndex }) => {
  for (const name of Object.values(INDEXES)) await emptyIndex(name);
};

const vectors: Migration = async ({ db: { schema }, dialect, numberedTable }) => {
  const bytes = dialect === "sqlite" ? "blob" : "bytea";
  const shelved = (name: string) =>
    numberedTable(name).addColumn("chat_id", "bigint", required).addColumn("shelf", "text", required);
  const indexed = (table: string, column: string) =>
    schema.createIndex(`${table}_by_${column}`).on(table).columns(["chat_id", "shelf", column]);
  const statements = [
    shelved("memory_vectors")
      .addColumn("item_id", "bigint", required)
      .addColumn("sender_id", "bigint", required)
      .addColumn("date", "bigint", required)
      .addColumn("vector", bytes, required),
    indexed("memory_vectors", "item_id").unique(),
    ...["id", "sender_id", "date"].map((column) => indexed("memory_vectors", column)),

    shelved("memory_sketches")
      .addColumn("first_id", "bigint", required)
      .addColumn("last_id", "bigint", required)
      .addColumn("sketch", bytes, required),
    indexed("memory_sketches", "last_id").unique(),
  ];
  for (const statement of statements) await statement.execute();
};

export const migrations: readonly Migration[] = [first, adminsWord, newTerms, vectors];
