import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { sql } from "kysely";
import { afterEach, beforeEach, expect, test } from "vitest";
import { breathe } from "../../src/lib/time.ts";
import { isDiskFull } from "../../src/store/faults.ts";
import { openSqlite, SQLITE_FILE } from "../../src/store/sqlite.ts";
import { atomically } from "../../src/store/tables.ts";

let folder: string;
let database: ReturnType<typeof openSqlite>;
let outsider: Sqlite.Database;

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), "skald-commit-"));
  database = openSqlite(folder);
  await sql`create table notes (id integer primary key, body text)`.execute(database.db);
  outsider = new Sqlite(join(folder, SQLITE_FILE), { readonly: true });
});

afterEach(async () => {
  outsider.close();
  await database.close();
  rmSync(folder, { recursive: true });
});

const committed = () => outsider.prepare("select id from notes order by id").pluck().all();
const pagesLogged = async () => (await sql`pragma wal_checkpoint`.execute(database.db)).rows[0].log;
const write = (id, { fails = false, body = "" } = {}) =>
  atomically(database.db, async (tx) => {
    await sql`insert into notes values (${id}, ${body})`.execute(tx);
    if (fails) throw new Error(`no ${id}`);
    return id;
  });

test("transactions that come together each fail alone, and return only once others can see them", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.boolean(), { maxLength: 150, size: "max" }), async (failing) => {
      await sql`delete from notes`.execute(database.db);
      const outcomes = failing.map((fails, id) =>
        write(id, { fails }).then(
          (result) => committed().includes(id) && result,
          (error) => error.message,
        ),
      );
      expect(await Promise.all(outcomes)).toEqual(failing.map((fails, id) => (fails ? `no ${id}` : id)));
      expect(committed()).toEqual(failing.flatMap((fails, id) => (fails ? [] : id)));
    }),
    { numRuns: 15 },
  );
});

test("they share one commit", async () => {
  await database.scrub();
  await Promise.all(Array.from({ length: 20 }, (_, id) => write(id)));
  expect(await pagesLogged()).toBe(1);
});

test("a lone one commits at once, and those that come one by one in a busy moment share", async () => {
  const first = write(0);
  expect(await Promise.race([first, breathe()])).toBe(0);
  await database.scrub();
  await Promise.all(Array.from({ length: 40 }, (_, id) => breathe().then(() => write(id + 1))));
  expect(committed()).toHaveLength(41);
  expect(await pagesLogged()).toBeLessThan(8);
});

test("when a full disk ends the shared transaction, none is reported as done that is not", async () => {
  await sql`pragma max_page_count = 10`.execute(database.db);
  const settled = await Promise.allSettled([write(1), write(2, { body: "x".repeat(100_000) }), write(3)]);
  expect(isDiskFull(settled[1].reason)).toBe(true);
  expect(settled.every(({ status, reason }) => status === "fulfilled" || isDiskFull(reason))).toBe(true);
  expect(committed()).toEqual(settled.flatMap(({ value }) => value ?? []));
  expect(await write(4)).toBe(4);
});
