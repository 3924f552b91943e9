import fc from "fast-check";
import { expect, inject, onTestFinished, test } from "vitest";
import { eraseDerived } from "../../../plugins/memory/erasure.ts";
import { exportMemory } from "../../../plugins/memory/export.ts";
import { ExportFile } from "../../../plugins/memory/export-file.ts";
import { Memory } from "../../../plugins/memory/memory.ts";
import { fill, TERMS_PER_STEP } from "../../../plugins/memory/search/filling.ts";
import { Ledger } from "../../../plugins/memory/store/ledger.ts";
import { INDEXES, migrations } from "../../../plugins/memory/store/schema.ts";
import { historyOf } from "../../../src/store/chat-history.ts";
import { Store } from "../../../src/store/index.ts";
import { openPostgres } from "../../../src/store/postgres.ts";
import { openSqlite } from "../../../src/store/sqlite.ts";
import { scratchDir } from "../../support/helpers.ts";
import { loopTurnsDuring } from "../../support/loop.ts";
import { createDatabase } from "../../support/postgres.ts";

const CHAT = -5;
const { signal } = new AbortController();

async function open() {
  const server = inject("postgres");
  const store = await Store.open(
    server
      ? await openPostgres(await createDatabase(server), { log: console, claim: "bot" })
      : openSqlite(scratchDir()),
  );
  onTestFinished(() => store.close());
  await store.migrate("memory", migrations);
  const files = new Map<string, Buffer>();
  const chat = {
    id: CHAT,
    title: "Club",
    history: historyOf(store.history, { chatId: CHAT, threadId: 0 }, String),
    storage: store.storage(CHAT, "memory"),
    index: (name) => store.index(name, CHAT),
    exclusively: (_, work) => work(),
    sendFile: async (name, bytes) => files.set(name, bytes),
  };
  return { store, chat, files, memory: new Memory({ config: {}, database: () => store.db }, signal) };
}

test("an export file is what JSON.stringify would have written", () => {
  const records = fc.array(fc.dictionary(fc.string({ unit: "binary" }), fc.jsonValue({ maxDepth: 2 })), {
    minLength: 1,
  });
  fc.assert(
    fc.property(fc.string(), fc.dictionary(fc.constantFrom("memories", "messages"), records), (chat, sections) => {
      const file = new ExportFile(chat);
      for (const [section, all] of Object.entries(sections)) for (const record of all) file.add(section, record);
      expect(file.finish().toString()).toBe(JSON.stringify({ chat, ...sections }, null, 1));
    }),
  );
});

test("a long export lets other work run, and its files hold every message once", async () => {
  const { chat, files, memory } = await open();
  const texts = Array.from({ length: 1000 }, (_, n) => `${n} ${"字".repeat(3000)}`);
  const sender = { id: 1, name: "a", kind: "user" };
  await chat.history.import(texts.map((text) => ({ threadId: 0, role: "user", sender, text, date: 1 })));
  expect(await loopTurnsDuring(() => exportMemory(memory, { chat, signal }))).toBeGreaterThan(50);
  expect([...files.keys()]).toEqual(["memory.json", "memory-2.json"]);
  const exported = [...files.values()].flatMap((bytes) => JSON.parse(bytes.toString()).messages);
  expect(exported.map(({ text }) => text)).toEqual(texts);
});

test("erasing all takes a long ledger in steps, and no other chat's", async () => {
  const { store, chat, memory } = await open();
  const [mine, theirs] = [new Ledger(store.db, CHAT), new Ledger(store.db, -6)];
  await mine.setAccount("account");
  const chunks = Array.from({ length: 4500 }, (_, n) => ({ threadId: 0, entryIds: [n + 1] }));
  for (const ledger of [mine, theirs]) await ledger.addChunks(chunks);
  expect(await loopTurnsDuring(() => eraseDerived(memory, chat, {}))).toBeGreaterThan(4);
  expect([await mine.position(), await mine.account(), await theirs.position()]).toEqual([0, undefined, 4500]);
});

test("long texts are indexed a few at a time, and a fill that was stopped goes on without a gap", async () => {
  const index = (await open()).chat.index(INDEXES.passages);
  const items = Array.from({ length: 21 }, (_, n) => ({ id: n + 1 }));
  const stopping = new AbortController();
  const source = {
    after: async (id: number, limit: number) => items.slice(id, id + limit),
    termsOf({ id }) {
      if (id === 4) stopping.abort();
      return Array(TERMS_PER_STEP / 2).fill("tea");
    },
  };
  await fill(index, source, stopping.signal);
  expect(await index.find("tea", 100)).toEqual([4, 3, 2, 1]);
  expect(await loopTurnsDuring(() => fill(index, source))).toBeGreaterThanOrEqual(8);
  expect(await index.count()).toBe(items.length);
});

test("a span of long messages lets other work run within a page", async () => {
  const { chat } = await open();
  const entry = { threadId: 0, role: "user", sender: { id: 1, name: "a", kind: "user" }, date: 1 };
  await chat.history.import(Array(200).fill({ ...entry, text: "字".repeat(4000) }));
  let count = 0;
  const read = async () => {
    for await (const _ of chat.history.span({})) count++;
  };
  expect(await loopTurnsDuring(read)).toBeGreaterThanOrEqual(8);
  expect(count).toBe(200);
});
