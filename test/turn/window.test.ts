import { expect, onTestFinished, test, vi } from "vitest";
import { HistoryStore } from "../../src/store/history.ts";
import { Store } from "../../src/store/index.ts";
import { openSqlite } from "../../src/store/sqlite.ts";
import { loadWindow } from "../../src/turn/window.ts";
import { scratchDir } from "../support/helpers.ts";

const HERE = { chatId: -5, threadId: 0, timezone: "UTC" };

async function windowOver(count: number, text: string, maxTokens: number) {
  const store = await Store.open(openSqlite(scratchDir()));
  const reads = vi.spyOn(HistoryStore.prototype, "latest");
  onTestFinished(() => store.close().finally(() => reads.mockRestore()));
  const said = { ...HERE, role: "user", sender: { id: 1, name: "Mei", kind: "user" }, date: 1 };
  await store.history.add(Array.from({ length: count }, (_, n) => ({ ...said, text: `<${n + 1}> ${text}` })));
  const { messages } = await loadWindow(store, HERE, [], { withTools: true, maxTokens });
  const shown = messages.map(([message]) => Number(/<(\d+)>/.exec(message.text)[1]));
  return { shown, reads: reads.mock.calls.length, ...(await store.history.bounds(HERE)) };
}

test("a window of many short messages has each once, in order", async () => {
  const { shown, windowAfter } = await windowOver(1200, "hi", 100_000);
  expect([shown, windowAfter]).toEqual([Array.from({ length: 1200 }, (_, n) => n + 1), 0]);
});

test("of a pile of long messages only the newest are read, and the window moves past the rest", async () => {
  const { shown, reads, windowAfter } = await windowOver(1200, "字".repeat(1000), 16_000);
  expect([reads, shown.at(-1), windowAfter]).toEqual([1, 1200, shown[0] - 1]);
  expect(shown.length).toBeGreaterThan(5);
});
