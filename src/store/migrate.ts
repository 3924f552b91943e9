import { type CreateTableBuilder, type Kysely, sql } from "kysely";
import type { Dialect, Migration, SchemaTools } from "../api/storage.ts";
import { SetupError } from "../lib/errors.ts";
import { createTextIndex, emptyTextIndex } from "./search.ts";
import { atomically, type Db } from "./tables.ts";

function schemaTools(db: Kysely<unknown>, dialect: Dialect): SchemaTools {
  const numberedTable = (name: string): CreateTableBuilder<string, "id"> =>
    dialect === "sqlite"
      ? db.schema.createTable(name).addColumn("id", "integer", (id) => id.primaryKey().autoIncrement())
      : db.schema.createTable(name).addColumn("id", "bigint", (id) => id.primaryKey().generatedByDefaultAsIdentity());
  return {
    db,
    dialect,
    numberedTable,
    textIndex: (name) => createTextIndex(db, dialect, name),
    emptyIndex: (name) => emptyTextIndex(db, dialect, name),
  };
}

export function newerDataError(owner: string, version: number, known: number): SetupError {
  return new SetupError(
    `This data was written by a newer version of ${owner} (format ${version}; this one reads up to ${known}). ` +
      "Upgrade, or restore a backup made with this version. No data was changed.",
  );
}

/** Brings the tables of one owner, the runtime or a plugin, up to date: all the way or not at all. */
export function migrate(db: Db, dialect: Dialect, owner: string, steps: readonly Migration[]): Promise<void> {
  return atomically(db, async (tx) => {
    // Processes that start together take turns.
    if (dialect === "postgres")
      await sql`select pg_advisory_xact_lock(hashtextextended('skald migrations', 0))`.execute(tx);
    await tx.schema
      .createTable("migrations")
      .ifNotExists()
      .addColumn("owner", "text", (column) => column.primaryKey())
      .addColumn("version", "integer", (column) => column.notNull())
      .execute();
    const stored = await tx.selectFrom("migrations").select("version").where("owner", "=", owner).executeTakeFirst();
    const version = stored?.version ?? 0;
    if (version > steps.length) throw newerDataError(owner, version, steps.length);
    if (version === steps.length) return;
    for (const step of steps.slice(version)) await step(schemaTools(tx as Kysely<unknown>, dialect));
    await tx
      .insertInto("migrations")
      .values({ owner, version: steps.length })
      .onConflict((conflict) => conflict.column("owner").doUpdateSet({ version: steps.length }))
      .execute();
  });
}
