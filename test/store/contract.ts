// What the store promises, on whichever database.
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { breathe, DAY, MINUTE } from "../../src/lib/time.ts";
import type { Store } from "../../src/store/index.ts";

const CHAT = -1009999999999;
const HERE = { chatId: CHAT, threadId: 0 };
const LANE = { ...HERE, kind: "plain" };
const sender = { id: 2 ** 52, name: "成员", kind: "user" } as const;

const event = (key: string, more = {}) => ({
  key,
  chat_id: CHAT,
  thread_id: 0,
  lane: 0,
  payload: key,
  created_at: Date.now(),
  ...more,
});
const line = (messageId: number, text: string, more = {}) => ({
  ...HERE,
  messageId,
  role: "user" as const,
  sender,
  text,
  date: 1,
  ...more,
});

/** Stops the clock, and returns what sets it to so many seconds from now. */
function fakeClock() {
  const start = Date.now();
  vi.useFakeTimers({ toFake: ["Date"], now: start });
  onTestFinished(() => vi.useRealTimers());
  return (seconds: number) => vi.setSystemTime(start + seconds * 1000);
}

export function storeContract(open: () => Promise<Store>) {
  test("an event is taken once, handed out in order, and remembered for two days after it is done", async () => {
    const store = await open();
    const taken = async (...keys) => [...(await store.inbox.add(keys.map((key) => event(key)))).keys()];
    expect(await taken("a", "b", "a")).toEqual(["a", "b"]);
    await store.inbox.startNext(LANE);
    const first = await store.inbox.startNext(LANE);
    expect(first).toMatchObject({ payload: "a", starts: 2 });
    await store.inbox.finish(first.id);
    await store.prune(Date.now() + 2 * DAY);
    expect(await taken("a")).toEqual([]);

    await store.prune(Date.now() + 30 * DAY);
    expect(await store.inbox.startNext(LANE)).toMatchObject({ payload: "b" });
    expect(await taken("a")).toEqual(["a"]);
  });

  test("a stop marks the running event and the sender's earlier ones only", async () => {
    const store = await open();
    const from = (key: string, sender_id: number, more = {}) => event(key, { sender_id, ...more });
    const ids = await store.inbox.add([
      from("running", 1),
      from("other", 1),
      from("own", 2),
      from("stop", 2, { lane: 1 }),
      from("later", 2),
    ]);
    await store.inbox.startNext(LANE);
    await store.inbox.mark(
      (await store.inbox.interruptible(HERE, ids.get("stop"), 2)).map(({ id }) => id),
      "stopped",
    );
    const rows = await store.inbox.waiting(LANE, 0, 10);
    expect(rows.filter((row) => row.stopped).map((row) => row.payload)).toEqual(["running", "own"]);
  });

  test("a failed transaction leaves nothing and runs no hook", async () => {
    const store = await open();
    const hook = vi.fn();
    const failing = store.durably(async (tx) => {
      await tx.inbox.add([event("a")]);
      tx.afterCommit(hook);
      throw new Error("midway");
    });
    await expect(failing).rejects.toThrow("midway");
    expect([await store.inbox.unfinished(), hook.mock.calls]).toEqual([[], []]);
  });

  test("the outbox keeps order and bytes", async () => {
    const store = await open();
    await store.chats.at(CHAT, "telegram");
    const bytes = Buffer.from([0, 255, 1]);
    await store.outbox.add(
      HERE,
      [
        { type: "file", name: "图.bin", bytes },
        { type: "delete", messageId: 5 },
      ],
      { turnId: 77 },
    );
    const first = await store.outbox.next(CHAT);
    expect(first).toMatchObject({ address: CHAT, delivery: { name: "图.bin", bytes } });
    await store.outbox.finish(first.id, 900);
    expect(await store.outbox.turnOf(CHAT, 900)).toBe(77);
    expect((await store.outbox.next(CHAT)).delivery.type).toBe("delete");
  });

  test("an edit keeps its place in history, and topics and chats stay apart", async () => {
    const store = await open();
    await store.history.add([
      line(1, "one"),
      line(2, "two"),
      line(3, "topic", { threadId: 9 }),
      line(1, "elsewhere", { chatId: -5 }),
    ]);
    await store.history.put(line(1, "one, edited"));
    expect((await store.history.latest(HERE, 10)).map(({ text, sender }) => [text, sender.id])).toEqual([
      ["one, edited", 2 ** 52],
      ["two", 2 ** 52],
    ]);
  });

  test("a moved chat keeps its id and gathers what arrived early at its new address", async () => {
    const store = await open();
    await store.chats.at(-77, "telegram");
    await store.chats.at(CHAT, "telegram");
    await store.history.add([line(1, "before", { chatId: -77 }), line(1, "early")]);
    await store.chats.move(-77, CHAT);
    await store.chats.move(-77, CHAT);
    expect(await store.chats.at(CHAT, "telegram")).toMatchObject({ id: -77, address: CHAT });
    expect(
      (await store.history.latest({ chatId: -77, threadId: 0 }, 10)).map(({ text, messageId }) => [text, messageId]),
    ).toEqual([
      ["before", undefined],
      ["early", 1],
    ]);
  });

  test("settings changed at the same time all land", async () => {
    const store = await open();
    await store.chats.at(CHAT, "telegram");
    const mute = (id: number) => store.chats.changeSettings(CHAT, ({ muted = [] }) => ({ muted: [...muted, id] }));
    await Promise.all([1, 2, 3, 4, 5].map(mute));
    expect((await store.chats.get(CHAT)).settings.muted.toSorted()).toEqual([1, 2, 3, 4, 5]);
  });

  test("storage gives back any value, to its own plugin and chat only", async () => {
    const store = await open();
    const roundTrip = fc.asyncProperty(fc.string({ unit: "grapheme" }), fc.jsonValue(), async (key, value) => {
      await store.storage(CHAT, "mine").set(key, value);
      expect(JSON.stringify(await store.storage(CHAT, "mine").get(key))).toBe(JSON.stringify(value));
    });
    await fc.assert(roundTrip, { numRuns: 50 });
    expect([await store.storage(CHAT, "other").list(), await store.storage(-5, "mine").list()]).toEqual([[], []]);
  });

  test("a bucket starts full, hands out each token once, and then says how long to wait", async () => {
    const store = await open();
    const rate = { count: 3, ms: 30 * MINUTE };
    const taken = await Promise.all([1, 2, 3, 4, 5].map(() => store.limits.tryTake("bucket", rate)));
    expect(taken.filter(Boolean)).toHaveLength(3);
    expect(Math.round((await store.limits.reserve("bucket", rate)) / MINUTE)).toBe(10);
    expect(await store.limits.reserve("another", rate)).toBe(0);
  });

  test("a window lets through so many uses in any stretch of its time, and no more", async () => {
    const { limits } = await open();
    const rate = { count: 3, ms: MINUTE };
    const at = fakeClock();
    for (const seconds of [0, 10, 20]) {
      at(seconds);
      expect(await limits.fullFor("window", rate)).toBe(0);
      await limits.noteUse("window", rate);
    }
    at(59);
    expect(await limits.fullFor("window", rate)).toBe(1000);
    at(60);
    await limits.noteUse("window", rate);
    expect([await limits.fullFor("window", rate), await limits.fullFor("window", rate, 1)]).toEqual([10_000, 20_000]);
  });

  test("no bucket, window or pause outlasts a clock that is set back", async () => {
    const { limits } = await open();
    const [rate, at] = [{ count: 1, ms: MINUTE }, fakeClock()];
    const waits = async () => [
      !(await limits.tryTake("a", rate)),
      await limits.reserve("b", rate),
      await limits.fullFor("c", rate),
      await limits.pausedFor("d"),
    ];
    await Promise.all([waits(), limits.noteUse("c", rate), limits.pause("d", MINUTE)]);
    expect(await waits()).toEqual([true, MINUTE, MINUTE, MINUTE]);
    at(-3600);
    expect(await waits()).toEqual([false, 0, 0, 0]);
  });

  test("a long history is erased in steps between which other work runs, and only up to where it was asked", async () => {
    const store = await open();
    const chat = await store.chats.at(CHAT, "telegram");
    await store.history.add(Array.from({ length: 5000 }, (_, n) => line(n + 1, "talk", { date: n })));
    expect([await store.history.hasEntryBefore(CHAT, 0), await store.history.hasEntryBefore(CHAT, 1)]).toEqual([
      false,
      true,
    ]);
    const counts = new Set();
    let erasing = true;
    const erased = store.history.erase(chat, {}, 4990).then(() => {
      erasing = false;
    });
    for (; erasing; await breathe()) counts.add((await store.history.list(CHAT, { limit: 1 }))[0].id);
    await erased;
    expect([counts.size > 2, (await store.history.list(CHAT, { limit: 99 })).length]).toEqual([true, 10]);
  });

  test("the id of a message is kept for a week, or for as long as the history has it", async () => {
    const store = await open();
    await store.chats.at(CHAT, "mem");
    await store.history.add([line(1, "kept")]);
    for (const [id, kind] of [
      [1, "message"],
      [2, "message"],
      [3, "topic"],
    ])
      await store.identities.remember(CHAT, id, `ref${id}`, kind);
    await store.prune(Date.now() + 8 * DAY);
    expect(await Promise.all([1, 2, 3].map((id) => store.identities.recall(CHAT, id)))).toEqual([
      "ref1",
      undefined,
      "ref3",
    ]);
  });

  test("a failed migration changes nothing, and newer data is refused", async () => {
    const store = await open();
    const create = ({ numberedTable }) => numberedTable("extra").addColumn("note", "text").execute();
    await expect(store.migrate("plugin", [create, () => Promise.reject(new Error("midway"))])).rejects.toThrow(
      "midway",
    );
    await store.migrate("plugin", [create]);
    await store.migrate("plugin", [create]);
    await expect(store.migrate("plugin", [])).rejects.toThrow(/newer version/);
  });
}
