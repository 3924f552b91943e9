// What the rest of the store promises, on whichever database: search, timers, usage and locks.
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Store } from "../../src/store/index.ts";
import { sleep } from "../support/helpers.ts";
import { loopTurnsDuring } from "../support/loop.ts";

const [CHAT, OTHER] = [-1009999999999, -1008888888888];

export function featureContract(open: () => Promise<Store>) {
  async function indexes() {
    const store = await open();
    await store.migrate("notes", [({ textIndex }) => textIndex("notes")]);
    return [store.index("notes", CHAT), store.index("notes", OTHER)];
  }

  test("removing thousands of documents lets other work run, and takes just those meant", async () => {
    const store = await open();
    await store.migrate("notes", [({ textIndex }) => textIndex("notes")]);
    const sender = (id: number) => ({ id, name: "a", kind: "user" });
    const entry = { threadId: 0, role: "user", text: "", date: 1 };
    await store.history.add(
      Array.from({ length: 9000 }, (_, n) => ({ ...entry, chatId: n % 10 ? CHAT : OTHER, sender: sender(n % 3) })),
    );
    const idsIn = async (chat: number) => (await store.history.list(chat, { limit: 9000 })).map(({ id }) => id);
    const [mine, theirs] = [store.index("notes", CHAT), store.index("notes", OTHER)];
    await mine.put((await idsIn(CHAT)).map((id) => ({ id, terms: ["tea"] })));
    await theirs.put((await idsIn(OTHER)).map((id) => ({ id, terms: ["tea"] })));

    await store.history.erase({ id: CHAT, address: CHAT }, { memberId: 1 }, 9000);
    expect(await loopTurnsDuring(() => mine.removeErased())).toBeGreaterThan(store.cluster ? 0 : 3);
    const kept = await idsIn(CHAT);
    expect(await mine.find("tea", 9000)).toEqual(kept.toReversed());
    expect(await loopTurnsDuring(() => mine.remove(kept.slice(0, 1000)))).toBeGreaterThan(3);
    expect(await mine.count()).toBe(kept.length - 1000);
    expect(await loopTurnsDuring(() => mine.remove())).toBeGreaterThan(store.cluster ? 0 : 1);
    expect([await mine.count(), await theirs.count()]).toEqual([0, 900]);
  });

  test("an index finds terms among the documents that hold others", async () => {
    const [mine] = await indexes();
    const documents = ["tea mei may", "tea yun june", "tea yun may", "tea bo may", "jam mei may"];
    await mine.put(documents.map((terms, at) => ({ id: at + 1, terms: terms.split(" ") })));
    expect(await mine.findEach(["tea", "jam"], 9, [["mei", "yun"], ["may"]])).toEqual([[3, 1], [5]]);
    expect(await mine.findEach(["tea"], 9, [[]])).toEqual([[]]);
  });

  test("a migration empties an index, which can then be filled again", async () => {
    const store = await open();
    const made = ({ textIndex }) => textIndex("notes");
    await store.migrate("notes", [made]);
    await store.index("notes", CHAT).put([{ id: 1, terms: ["tea"] }]);
    await store.migrate("notes", [made, ({ emptyIndex }) => emptyIndex("notes")]);
    await store.index("notes", CHAT).put([{ id: 2, terms: ["tea"] }]);
    expect(await store.index("notes", CHAT).find("tea", 9)).toEqual([2]);
  });

  test("an index finds a chat's own documents, newest first, by any text as a term", async () => {
    const [mine, theirs] = await indexes();
    await theirs.put([{ id: 2 ** 40, terms: ["火锅", "tea"] }]);
    const term = fc.constantFrom("火锅", "tea", "AND", '"', "a*", "x:y", "'); drop", "\\", "🍵");
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.tuple(fc.integer({ min: 1, max: 9 }), fc.array(term))),
        term,
        async (writes, wanted) => {
          await mine.remove();
          for (const [id, terms] of writes) await mine.put([{ id, terms }]);
          const latest = [...new Map(writes)].sort(([a], [b]) => b - a);
          const holding = latest.filter(([, terms]) => terms.includes(wanted)).map(([id]) => id);
          expect(await mine.find(wanted, 3)).toEqual(holding.slice(0, 3));
          expect([await mine.count(), await mine.newest()]).toEqual([latest.length, latest[0]?.[0] ?? 0]);
        },
      ),
      { numRuns: 25 },
    );
    await mine.remove([2 ** 40]);
    expect(await theirs.find("火锅", 5)).toEqual([2 ** 40]);
    await theirs.remove([2 ** 40]);
    expect(await theirs.count()).toBe(0);
  });

  test("a due timer goes to one job, and not at all once it has been set again", async () => {
    const store = await open();
    await store.chats.at(CHAT, "telegram");
    const timers = store.timers.of({ chatId: CHAT, threadId: 7 }, "owner", () => {});
    await timers.set("a", { at: 5, data: { words: "一" } });
    const [due] = await store.timers.dueBy(5);
    const claims = await Promise.all([1, 2, 3].map((job) => store.timers.claim(due, job)));
    expect(claims.filter(Boolean)).toHaveLength(1);
    const job = claims.indexOf(true) + 1;
    expect((await store.timers.claimedBy(job)).timer).toEqual({ key: "a", threadId: 7, at: 5, data: { words: "一" } });
    await timers.set("a", { at: 9, data: null });
    await store.timers.settle(job, undefined);
    expect([await store.timers.dueBy(8), (await timers.list()).length]).toEqual([[], 1]);
  });

  test("usage added side by side sums up for the bot, the chat and the member", async () => {
    const { usage } = await open();
    const meter = (chatId, userId) => ({ day: "2027-01-04", chatId, userId, item: "tokens", ownKey: false });
    const uses = [meter(CHAT, 1), meter(CHAT, 2), meter(OTHER, 1), meter(CHAT, 0), { ...meter(CHAT, 1), ownKey: true }];
    await Promise.all([...uses, ...uses].map((each) => usage.add(each, { amount: 2 ** 31, cached: 1 })));
    expect((await usage.balance(meter(CHAT, 1))).spent).toEqual({
      bot: 8 * 2 ** 31,
      chat: 6 * 2 ** 31,
      user: 4 * 2 ** 31,
    });
  });

  test("a lock runs work in order, and one who gives up waiting frees nothing", async () => {
    const { locks } = await open();
    const [order, impatient] = [[], new AbortController()];
    const work = (name) => async () => {
      order.push(`${name} in`);
      await sleep(10);
      order.push(`${name} out`);
    };
    const { signal } = new AbortController();
    const held = [
      locks.hold("x", signal, work("a")),
      locks.hold("x", impatient.signal, work("b")),
      locks.hold("x", signal, work("c")),
    ];
    impatient.abort();
    await Promise.allSettled(held);
    expect(order).toEqual(["a in", "a out", "c in", "c out"]);
  });
}
