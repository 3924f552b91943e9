// A backup is gzipped JSON lines that fit either database: a header, rows in batches, and an end mark.
import * as z from "zod";
import type { Migration } from "../api/storage.ts";
import { SetupError } from "../lib/errors.ts";
import { breathe } from "../lib/time.ts";
import { MAX_LINE_BYTES, parseLine, TOO_LONG } from "./backup-lines.ts";
import type { Database, Row } from "./database.ts";
import { migrate, newerDataError } from "./migrate.ts";
import { INDEX_PREFIX } from "./search.ts";
import { ROWS_PER_STEP } from "./steps.ts";
import type { Db } from "./tables.ts";

const FORMAT = 1;
const CHARS_PER_LINE = 1_000_000;
const VALUES_PER_STATEMENT = 10_000;
/** The header stands for the first. With the second, a restore would bring back sessions that were ended since. */
const LEFT_OUT = ["migrations", "skald_sessions"];

const headerSchema = z.object({ skaldBackup: z.int(), versions: z.record(z.string(), z.int()) });
const value = z.union([z.string(), z.number(), z.boolean(), z.null(), z.object({ base64: z.string() })]);
const lineSchema = z.union([
  z.object({ table: z.string(), rows: z.array(z.record(z.string(), value)) }),
  z.object({ table: z.string(), lastId: z.int() }),
  z.object({ end: z.int() }),
]);

function encode(row: Row): string {
  const fields = Object.entries(row).map(([name, field]) => [
    name,
    field instanceof Uint8Array ? { base64: Buffer.from(field).toString("base64") } : field,
  ]);
  // Newer versions of Node take these two for the end of a line.
  return JSON.stringify(Object.fromEntries(fields)).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
}

function decode(row: Record<string, z.output<typeof value>>): Row {
  const fields = Object.entries(row).map(([name, field]) => [
    name,
    field && typeof field === "object" ? Buffer.from(field.base64, "base64") : field,
  ]);
  return Object.fromEntries(fields);
}

/** Hands `write` the lines of a backup, all from one moment. Returns the number of rows. */
export function dump(database: Database, write: (line: string) => Promise<void>): Promise<number> {
  const { tables } = database;
  return database.snapshot(async (db) => {
    const names = await tables.names(db);
    if (!names.includes("migrations"))
      throw new SetupError("There is no data to back up. Check DATA_DIR and DATABASE_URL.");
    const owners = await db.selectFrom("migrations").selectAll().execute();
    const versions = Object.fromEntries(owners.map(({ owner, version }) => [owner, version]));
    await write(JSON.stringify({ skaldBackup: FORMAT, versions }));
    let count = 0;
    for (const table of names.filter((name) => !LEFT_OUT.includes(name) && !name.startsWith(INDEX_PREFIX))) {
      let [batch, chars]: [string[], number] = [[], 0];
      const flush = async (): Promise<void> => {
        const line = `{"table":${JSON.stringify(table)},"rows":[${batch.join()}]}`;
        if (Buffer.byteLength(line) > MAX_LINE_BYTES)
          throw new SetupError(`A row of the table ${table} is ${TOO_LONG}, so a backup of it could not be restored.`);
        if (batch.length) await write(line);
        [batch, chars] = [[], 0];
      };
      for await (const rows of tables.rows(db, table)) {
        for (const row of rows.map(encode)) {
          batch.push(row);
          chars += row.length;
          if (++count % ROWS_PER_STEP === 0) await breathe();
          if (chars >= CHARS_PER_LINE) await flush();
        }
      }
      await flush();
      // Other rows may still name ids whose own rows are gone, so those must never be given out again.
      const lastId = await tables.lastId(db, table);
      if (lastId) await write(JSON.stringify({ table, lastId }));
    }
    await write(JSON.stringify({ end: count }));
    return count;
  });
}

function readLine(text: string, number: number): z.output<typeof lineSchema> {
  const { data } = lineSchema.safeParse(parseLine(text, number));
  if (!data) throw new Error(`line ${number} is not as Skald writes it`);
  return data;
}

/** Builds empty tables as they were when the backup was made. The next start brings them up to date. */
async function rebuild(
  database: Database,
  db: Db,
  header: string,
  known: Map<string, readonly Migration[]>,
): Promise<void> {
  const parsed = headerSchema.safeParse(header.startsWith('{"skaldBackup"') && parseLine(header, 1));
  if (!parsed.success) throw new Error("it is not a Skald backup");
  const { skaldBackup, versions } = parsed.data;
  if (skaldBackup > FORMAT) throw newerDataError("skald", skaldBackup, FORMAT);
  for (const table of (await database.tables.names(db)).reverse()) await database.tables.drop(db, table);
  for (const [owner, version] of Object.entries(versions)) {
    const steps = known.get(owner);
    if (!steps) throw new Error(`it holds tables of the plugin ${owner}. Add that to PLUGINS`);
    if (version > steps.length) throw newerDataError(owner, version, steps.length);
    await migrate(db, database.dialect, owner, steps.slice(0, version));
  }
}

async function insert(db: Db, table: string, rows: Row[]): Promise<void> {
  const step = Math.floor(VALUES_PER_STATEMENT / Object.keys(rows[0] ?? { none: 0 }).length);
  const untyped = db.withTables<Record<string, Row>>();
  for (let start = 0; start < rows.length; start += step) {
    await untyped
      .insertInto(table)
      .values(rows.slice(start, start + step))
      .execute();
  }
}

/** Replaces all data with a backup's, or if anything is wrong with that, changes nothing. Returns the number of rows. */
export async function load(
  database: Database,
  lines: AsyncIterable<string>,
  known: Map<string, readonly Migration[]>,
): Promise<number> {
  const loaded = await database.db.transaction().execute(async (db) => {
    let [count, expected, number]: [number, number | undefined, number] = [0, undefined, 0];
    for await (const text of lines) {
      const line = ++number > 1 ? readLine(text, number) : await rebuild(database, db, text, known);
      if (!line) continue;
      if ("end" in line) expected = line.end;
      else if ("lastId" in line) await database.tables.setLastId(db, line.table, line.lastId);
      else {
        await insert(db, line.table, line.rows.map(decode));
        count += line.rows.length;
      }
    }
    if (count !== expected) throw new Error("it is incomplete");
    return count;
  });
  await database.flush();
  return loaded;
}
