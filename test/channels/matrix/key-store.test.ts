import fc from "fast-check";
import { expect, test } from "vitest";
import { indexedDB, resultOf } from "../../../src/channels/matrix/crypto/indexed-db.ts";
import { KeyStore } from "../../../src/channels/matrix/crypto/key-store.ts";
import { stateInMemory } from "../contract.ts";

/** Opens a store as the library would. `migrate` runs if `version` is new. */
async function opened(state, version = 1, migrate = (db) => db.createObjectStore("a").createIndex("n", "n")) {
  const store = await KeyStore.load(state, "keys ");
  const db = await store.open(() => {
    const opening = indexedDB.open(`${store.name}::db`, version);
    opening.addEventListener("upgradeneeded", () => migrate(opening.result));
    return resultOf(opening);
  });
  const table = (name = "a") => db.transaction(name, "readwrite").objectStore(name);
  return {
    store,
    table,
    all: () => Promise.all([resultOf(table().getAllKeys()), resultOf(table().index("n").getAll())]),
  };
}

const key = fc.constantFrom("a", "b", "c 字", "d");
const value = fc.record({ n: fc.nat(3), bytes: fc.uint8Array({ maxLength: 3 }) }, { noNullPrototype: true });
const atFirst = (act) => async (table) => {
  const cursor = await resultOf(table.index("n").openCursor());
  if (cursor) await resultOf(act(cursor));
};
const step = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(value, key).map((record) => (table) => resultOf(table.put(...record))) },
  key.map((gone) => (table) => resultOf(table.delete(gone))),
  key.map((last) => (table) => resultOf(table.delete(IDBKeyRange.upperBound(last)))),
  value.map((next) => atFirst((cursor) => cursor.update(next))),
  fc.constant(atFirst((cursor) => cursor.delete())),
  fc.constant((table) => resultOf(table.clear())),
);

test("whatever is written is there again after a restart", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.array(step, { maxLength: 4 }), { minLength: 1, maxLength: 4 }), async (rounds) => {
      const state = stateInMemory();
      const { store, table, all } = await opened(state);
      for (const steps of rounds) {
        for (const write of steps) await write(table());
        await store.save();
      }
      expect(JSON.stringify(await (await opened(state)).all())).toBe(JSON.stringify(await all()));
    }),
    { numRuns: 60 },
  );
});

test("a failed save is made up for, an unchanged record is not saved, and a migration is", async () => {
  const state = stateInMemory();
  const [saved, { save }] = [[], state];
  const { store, table } = await opened(state);
  await resultOf(table().put({ n: 1 }, "k"));
  state.save = () => Promise.reject(new Error("the disk is full"));
  await expect(store.save()).rejects.toThrow("the disk is full");
  state.save = (changes) => saved.push(Object.keys(changes).length) && save(changes);
  await store.save();
  await resultOf(table().put({ n: 1 }, "k"));
  await store.save();
  expect(saved).toEqual([2]);

  const migrated = await opened(state, 2, (db) => {
    db.deleteObjectStore("a");
    db.createObjectStore("b").put("moved", "k");
  });
  await migrated.store.save();
  expect([state.values.size, await resultOf((await opened(state, 2)).table("b").get("k"))]).toEqual([2, "moved"]);
});
