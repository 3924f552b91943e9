import { statSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { sql } from "kysely";
import { expect, onTestFinished, test, vi } from "vitest";
import { Store } from "../../src/store/index.ts";
import { MANY_DOCUMENTS } from "../../src/store/search-merge.ts";
import { openSqlite } from "../../src/store/sqlite.ts";
import { scratchDir } from "../support/helpers.ts";
import { loopTurnsDuring } from "../support/loop.ts";
import { storeContract } from "./contract.ts";
import { featureContract } from "./features.ts";
import { stepsContract } from "./steps.ts";

async function open(dir = scratchDir()) {
  const store = await Store.open(openSqlite(dir));
  onTestFinished(() => store.close());
  return store;
}

storeContract(open);
featureContract(open);
stepsContract(open);

test("an emptied index gives back its pages, and goes on merging by itself", async () => {
  const store = await open();
  await store.migrate("notes", [({ textIndex }) => textIndex("notes")]);
  const [mine, theirs] = [store.index("notes", 1), store.index("notes", 2)];
  const bytes = async () =>
    (await sql`select sum(length(block)) as bytes from search_notes_data`.execute(store.db)).rows[0].bytes;
  await mine.put(Array.from({ length: 5000 }, (_, n) => ({ id: n + 2, terms: [`word${n}`] })));
  await theirs.put([{ id: 1, terms: ["tea"] }]);
  const full = await bytes();
  await mine.removeErased();
  expect(await bytes()).toBeLessThan(full / 50);
  expect(await theirs.find("tea", 5)).toEqual([1]);
  const { rows } = await sql`select v from search_notes_config where k = 'automerge'`.execute(store.db);
  expect(rows).toEqual([{ v: 4 }]);
});

/** The SQL that this thread prepares from now on. */
function preparedSql() {
  const spy = vi.spyOn(Sqlite.prototype, "prepare");
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([source]) => source);
}

test("a large index is counted and searched in steps, and merged in another thread", async () => {
  const store = await open();
  await store.migrate("notes", [({ textIndex }) => textIndex("notes")]);
  const [mine, theirs] = [store.index("notes", 1), store.index("notes", 2)];
  const count = MANY_DOCUMENTS + 1;
  await mine.put(Array.from({ length: count }, (_, n) => ({ id: n + 1, terms: ["tea"] })));
  await theirs.put(Array.from({ length: 10_000 }, (_, n) => ({ id: count + n + 1, terms: [`word${n}`] })));
  await sql`insert into search_notes (search_notes) values ('optimize')`.execute(store.db);
  expect([await mine.count(), await loopTurnsDuring(() => mine.count())]).toEqual([count, 1]);
  const search = () => mine.findEach(["tea", "milk", "tea"], count);
  expect([(await search()).map(({ length }) => length), await loopTurnsDuring(search)]).toEqual([[count, 0, count], 2]);

  const size = sql`select sum(length(block)) as bytes from search_notes_data`;
  const [[full], prepared] = [(await size.execute(store.db)).rows, preparedSql()];
  await theirs.remove();
  expect((await size.execute(store.db)).rows[0].bytes).toBeLessThan(full.bytes * 0.8);
  expect([await mine.count(), await theirs.count()]).toEqual([count, 0]);
  expect(prepared().filter((source) => source.includes("'merge'"))).toEqual([]);
});

test("the next delivery is chosen by an index alone, so that no waiting file is read for that", async () => {
  const store = await open();
  const prepared = preparedSql();
  await store.outbox.next(1);
  const [next] = prepared();
  const { rows } = await sql.raw(`explain query plan ${next.replaceAll("?", "1")}`).execute(store.db);
  const reads = rows.map(({ detail }) => detail).filter((detail) => detail.includes("outbox"));
  expect(reads).toEqual([expect.stringContaining("PRIMARY KEY"), expect.stringContaining("outbox_waiting")]);
  const indexed = await sql`select name from pragma_index_info('outbox_waiting')`.execute(store.db);
  expect(indexed.rows).toContainEqual({ name: "retry_at" });
});

test("only the owner can read the database", async () => {
  const dir = scratchDir();
  await open(dir);
  expect(["skald.db", "skald.db-wal"].map((name) => statSync(join(dir, name)).mode & 0o777)).toEqual([0o600, 0o600]);
});

test("a request for access does not undo a decision", async () => {
  const { chats } = await open();
  await chats.resolve([{ channel: "telegram", address: -5, kind: "group", title: "Choir" }]);
  const changed = [];
  for (const access of ["asked", "allowed", "asked"]) changed.push(await chats.setAccess(-5, access));
  expect([changed, (await chats.find(-5)).access]).toEqual([[true, true, false], "allowed"]);
});
