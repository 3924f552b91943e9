import { statSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { Store } from "../../src/store/index.ts";
import { openSqlite } from "../../src/store/sqlite.ts";
import { scratchDir } from "../support/helpers.ts";
import { storeContract } from "./contract.ts";
import { featureContract } from "./features.ts";

async function open(dir = scratchDir()) {
  const store = await Store.open(openSqlite(dir));
  onTestFinished(() => store.close());
  return store;
}

storeContract(open);
featureContract(open);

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
