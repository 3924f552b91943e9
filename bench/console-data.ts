// The data of the console's benchmark, written straight into a database that the bot has made.
import Sqlite from "better-sqlite3";
import { budgetDay } from "../src/chats/caps.ts";
import { sentence } from "./recall-talk.ts";

const [GROUPS, MESSAGES, MEMBERS, TURNS, CHANGES, DAYS] = [10_000, 1_000_000, 20_000, 14_000, 5000, 30];
/** Those who ask the bot something on one day, in the big group. */
const DAILY_ASKERS = 1000;
const DAY = 86_400_000;
const NAMES = ["Rowing club", "读书会", "Makers", "摄影爱好者"];
const COUNTED = ["turn:answered", "turn:failed", "tool:search_web", "tool:search_history"];
const groupId = (n: number) => -1002000000000 - n;
export const BIG = groupId(1);

export function seed(path: string) {
  const db = new Sqlite(path);
  const now = Date.now();
  function fill(table: string, count: number, rowOf: (n: number) => object) {
    const names = Object.keys(rowOf(1));
    const insert = db.prepare(`insert into ${table} (${names}) values (${names.map((name) => `@${name}`)})`);
    db.transaction(() => {
      for (let n = 1; n <= count; n++) insert.run(rowOf(n));
    })();
  }

  fill("chats", GROUPS, (n) => ({
    id: groupId(n),
    address: groupId(n),
    kind: "group",
    title: `${NAMES[n % NAMES.length]} ${(n * 7919) % GROUPS}`,
    access: n % 50 ? "allowed" : "asked",
    created_at: now - n * 60_000,
  }));
  for (let ago = DAYS - 1; ago >= 0; ago--) {
    const day = budgetDay("Asia/Shanghai", ago);
    const used = (chat_id: number, user_id: number, n: number) => {
      const amount = 1000 + ((n * 7919 + ago) % 90_000);
      return { chat_id, day, user_id, item: "tokens", own_key: 0, amount, cached: 500, cost: 0.01, priced: amount };
    };
    const asker = (n: number) => 1 + ((n + ago * 300) % MEMBERS);
    fill("usage", 1, (n) => used(0, 0, n));
    fill("usage", GROUPS, (n) => used(groupId(n), 0, n));
    fill("usage", GROUPS - 1, (n) => used(groupId(n + 1), MEMBERS + n, n));
    for (const chat of [0, BIG]) {
      fill("usage", DAILY_ASKERS, (n) => used(chat, asker(n), n));
      fill("skald_counts", COUNTED.length, (n) => ({ chat_id: chat, day, name: COUNTED[n - 1], amount: 2000 }));
    }
    fill("skald_counts", GROUPS - 1, (n) => ({ chat_id: groupId(n + 1), day, name: COUNTED[0], amount: 3 }));
  }
  fill("skald_members", MEMBERS, (n) => ({
    chat_id: BIG,
    user_id: n,
    kind: "user",
    name: `Member ${n}`,
    username: "",
    search: `member ${n}`,
    seen_at: now - ((n * 7919) % MEMBERS) * 60_000,
  }));
  fill("messages", MESSAGES, (n) => ({
    chat_id: BIG,
    thread_id: 0,
    message_id: n,
    role: "user",
    sender_id: 1 + (n % MEMBERS),
    sender_name: `Member ${1 + (n % MEMBERS)}`,
    sender_kind: "user",
    text: n === MESSAGES ? "lastword" : sentence(),
    date: now - (MESSAGES - n) * 30_000,
  }));
  const usage = { input: 4000, cached: 3000, output: 200 };
  const trace = { reason: "mention", outcome: "answered", rounds: 1, tools: ["search_web"], usage, ms: 2000 };
  fill("traces", TURNS, (n) => ({
    turn_id: n,
    chat_id: BIG,
    message_id: MESSAGES - TURNS + n,
    body: JSON.stringify({ ...trace, notes: [sentence(60)] }),
    created_at: now - Math.round(((TURNS - n) / TURNS) * 6.9 * DAY),
  }));
  const what = JSON.stringify({ en: "Changed the persona", "zh-CN": "修改了人设" });
  fill("audit", CHANGES, (n) => ({ chat_id: BIG, user_id: 1, user_name: "Member 1", what, created_at: now - n }));
  db.close();
}
