// Work on many rows goes in steps, on whichever database, and gives what one query would.
import fc from "fast-check";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { DAY } from "../../src/lib/time.ts";
import { ENTRIES_PER_STRETCH } from "../../src/store/history-listing.ts";
import type { Store } from "../../src/store/index.ts";
import { ROWS_PER_STEP } from "../../src/store/steps.ts";
import { loopTurnsDuring } from "../support/loop.ts";

const CHAT = -5;
/** Three steps and a half. */
const ROWS = 3.5 * ROWS_PER_STEP;

/** Each column is SQL, in which `n` counts from 1. */
function fill({ db }: Store, table: string, columns: object, count = ROWS) {
  const numbers = `with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${count})`;
  const rows = `insert into ${table} (${Object.keys(columns)}) select ${Object.values(columns)} from numbers`;
  return sql.raw(`${numbers} ${rows}`).execute(db);
}

async function countOf({ db }: Store, rows: string) {
  return (await sql.raw(`select count(*) as count from ${rows}`).execute(db)).rows[0].count;
}

const here = { chat_id: CHAT, thread_id: 0 };
const said = { ...here, role: "'user'", sender_id: 1, sender_name: "'Mei'", sender_kind: "'user'", text: "'a'" };
const dayOf = (ago: number) => new Date(Date.now() - ago * DAY).toISOString().slice(0, 10);
const tokens = { item: "'tokens'", own_key: 0, cached: 0 };

export function stepsContract(open: () => Promise<Store>) {
  const age = `case when n % 2 = 0 then 1 else ${Date.now() + DAY} end`;
  const day = `case when n % 2 = 0 then '${dayOf(500)}' else '${dayOf(0)}' end`;

  test.each([
    ["inbox", { ...here, key: "'k' || n", created_at: 1, payload: "case when n % 2 = 1 then 'waits' end" }],
    ["outbox", { ...here, created_at: age }],
    ["traces", { chat_id: CHAT, turn_id: "n", body: "''", created_at: age }],
    ["audit", { chat_id: CHAT, user_id: 1, user_name: "''", what: "''", created_at: age }],
    ["skald_screens", { ...here, message_id: 1, screen_id: 1, buttons: "''", awaited: 0, created_at: age }],
    ["skald_votes", { ref: "'p' || n", voter_id: 1, voter_name: "''", body: "''", closed: 0, at: age }],
    ["limits", { key: "'k' || n", free_at: age }],
    ["usage", { chat_id: "n / 7", day, user_id: "n", ...tokens, amount: 1 }],
    ["skald_counts", { chat_id: "n / 2", day, name: "'turn'", amount: 1 }],
  ])("pruning takes from %s just what is due, in steps", async (table, columns) => {
    const store = await open();
    await fill(store, table, columns);
    expect(await loopTurnsDuring(() => store.prune())).toBeGreaterThanOrEqual(3);
    expect(await countOf(store, table)).toBe(ROWS / 2);
  });

  test("a listing gives the same entries as a filter over them all, and a long search goes in steps", async () => {
    const store = await open();
    const count = 2.2 * ENTRIES_PER_STRETCH;
    const varied = { thread_id: "n % 997 / 996", imported: "n % 1999 / 1998", sender_id: "n % 2500", date: "n % 7001" };
    await fill(store, "messages", { ...said, ...varied }, Math.round(count));
    const all = await store.history.list(CHAT, { limit: 2 * ENTRIES_PER_STRETCH * 2 });
    const [place, flag] = [fc.integer({ min: 0, max: Math.round(count) }), fc.boolean()];
    const filters = { newest: flag, imported: flag, threadId: fc.nat(1), senderId: fc.nat(2), from: place, to: place };
    const queries = fc.record(
      { ...filters, after: place, before: place, limit: fc.integer({ min: 1, max: 20 }) },
      { requiredKeys: ["limit"] },
    );
    const agrees = async (query) => {
      const { after = 0, before = Infinity, from = 0, to = Infinity, limit, newest } = query;
      const wanted = all.filter(({ id, date, threadId, imported = false, sender }) => {
        const equal = Object.entries({ threadId, imported, senderId: sender.id });
        const isWithin = id > after && id < before && date >= from && date < to;
        return isWithin && equal.every(([name, value]) => (query[name] ?? value) === value);
      });
      expect(await store.history.list(CHAT, query)).toEqual(newest ? wanted.slice(-limit) : wanted.slice(0, limit));
    };
    await fc.assert(fc.asyncProperty(queries, agrees), { seed: 1, numRuns: 100 });
    // Each entry at the end of a stretch is there once.
    for (const newest of [true, false]) await agrees({ from: 0, limit: all.length, newest });
    for (const rare of [{ senderId: -1 }, { threadId: 7 }, { from: 9000 }, { to: 0, newest: true }])
      expect(await loopTurnsDuring(() => store.history.list(CHAT, { ...rare, limit: 1 }))).toBeGreaterThanOrEqual(2);
  });

  test("a move forgets a long history's message ids in steps, and not those of another chat or a later time", async () => {
    const store = await open();
    await store.chats.at(CHAT, "telegram");
    const ids = { chat_id: `${CHAT} - n % 2`, message_id: "n" };
    await fill(store, "messages", { ...said, ...ids, reply_to: "n", date: 1 });
    await fill(store, "outbox", { ...here, ...ids, created_at: 1 });
    await fill(store, "traces", { ...ids, turn_id: "n", body: "''", created_at: 1 });
    expect(await loopTurnsDuring(() => store.chats.move(CHAT, -100))).toBeGreaterThanOrEqual(6);
    for (const rows of [
      "messages where message_id",
      "messages where reply_to",
      "outbox where message_id",
      "traces where message_id",
    ])
      expect(await countOf(store, `${rows} > 0`)).toBe(ROWS / 2);
    await fill(store, "messages", { ...said, message_id: "n", date: 1 }, 1);
    await store.chats.move(CHAT, -100);
    expect(await countOf(store, `messages where message_id > 0 and chat_id = ${CHAT}`)).toBe(1);
  });

  test("thousands of members are listed and erased in steps", async () => {
    const store = await open();
    const names = { kind: "'user'", name: "'Mei'", username: "''", search: "'mei'" };
    await fill(store, "skald_members", { chat_id: CHAT, user_id: "n", ...names, seen_at: `n * 3 % ${ROWS}` });
    let members = [];
    const list = async () => {
      members = await store.members.list(CHAT, { limit: ROWS - 1 });
    };
    expect(await loopTurnsDuring(list)).toBeGreaterThanOrEqual(3);
    expect(members.map(({ seenAt }) => seenAt)).toEqual(Array.from({ length: ROWS - 1 }, (_, n) => ROWS - 1 - n));
    expect(await loopTurnsDuring(() => store.members.erase(CHAT, { before: ROWS - 5 }))).toBeGreaterThanOrEqual(3);
    expect(await countOf(store, "skald_members")).toBe(5);
  });

  test("thousands of groups are read in steps", async () => {
    const store = await open();
    await fill(store, "chats", { id: "-n", address: "-n", kind: "'group'", title: "''", created_at: 1 });
    for (const read of [() => store.chats.all(), () => store.chats.groups()]) {
      expect(await loopTurnsDuring(read)).toBeGreaterThanOrEqual(3);
      expect(await read()).toHaveLength(ROWS);
    }
  });

  test("the notes of thousands of turns are dropped in steps", async () => {
    const store = await open();
    await fill(store, "traces", { chat_id: CHAT, turn_id: "n", body: `'{"notes":["a"]}'`, created_at: "n % 100" });
    expect(await loopTurnsDuring(() => store.traces.dropNotesSince(CHAT, { date: 99 }))).toBeGreaterThanOrEqual(3);
    expect(await countOf(store, `traces where body = '{"notes":[]}'`)).toBe(ROWS / 100);
  });

  test("the members who used most are found in steps, within the days asked for", async () => {
    const store = await open();
    for (const [ago, amount] of [
      [0, "n"],
      [1, "1"],
      [2, "1000000 - n"],
    ])
      await fill(store, "usage", { chat_id: CHAT, day: `'${dayOf(ago)}'`, user_id: "n", ...tokens, amount });
    const busiest = () => store.usage.byMember(dayOf(1), CHAT, "tokens", 1);
    expect(await loopTurnsDuring(busiest)).toBeGreaterThanOrEqual(7);
    expect((await busiest()).map(({ userId, amount }) => `${userId} ${amount}`).sort()).toEqual([
      `${ROWS} 1`,
      `${ROWS} ${ROWS}`,
    ]);
  });
}
