// A few weeks of made-up use. Every group and member is named as a part of the demo.
import { budgetDay } from "../../src/chats/caps.ts";
import { ADMIN, BOT, group, user } from "../support/telegram.ts";

const [MINUTE, DAY] = [60_000, 86_400_000];
const DAYS = 35;

export const GROUPS = [
  "Rowing club",
  "读书会",
  "Open-source makers",
  "摄影爱好者",
  "Neighbours",
  "Board games",
  "Crypto signals",
].map((name, index) => ({ ...group(index + 1), title: `[Demo] ${name}` }));
export const MEMBERS = [
  { ...ADMIN, first_name: "Demo admin" },
  ...[1, 2, 3, 4, 5].map((n) => user(200 + n, n % 2 ? `Demo member ${n}` : `演示成员 ${n}`)),
];

const TALK = [
  "The trailer key is in the blue tin by the door",
  "Saturday's outing starts at 8, bring a spare layer",
  "周六早上八点在三号船坞集合",
  "Who has the first-aid kit?",
  "The regatta entry closes on the ninth",
  "会费每年三百，年底前交齐",
  "Rack two needs a new strap",
  "Thanks all, that was a good session",
];
const QUESTIONS = [
  ["What will the wind be like on Saturday morning?", ["search_web"]],
  ["帮我总结一下今天聊了什么", ["summarize_history"]],
  ["Where is the trailer key?", []],
  ["Start a poll: Saturday or Sunday?", ["create_poll"]],
  ["Remind us on Friday to check the life jackets", ["get_current_time", "create_task"]],
  ["What does a guest pay?", []],
  ["Who said that the entry closes soon?", ["search_history"]],
];

/** The same numbers on every run. */
function seeded() {
  let state = 7;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

async function addTurn(store, chatId, { at, day, id }, random) {
  const pick = (list) => list[Math.floor(random() ** 1.7 * list.length)];
  const [[text, tools], { id: userId, first_name: name }] = [pick(QUESTIONS), pick(MEMBERS)];
  const input = Math.round(2500 + random() * 6000 * (1 + tools.length));
  const tokens = {
    input,
    cached: Math.round(input * (0.55 + random() * 0.35)),
    output: Math.round(60 + random() * 300),
  };
  const cost = ((input - tokens.cached) * 2 + tokens.cached * 0.2 + tokens.output * 8) / 1e6;
  const outcome = random() < 0.03 ? "failed" : "answered";
  const meter = { day, chatId, userId, ownKey: false };
  await store.usage.add({ ...meter, item: "tokens" }, { amount: input + tokens.output, cached: tokens.cached, cost });
  await store.counts.add(day, chatId, [`turn:${outcome}`, ...tools.map((tool) => `tool:${tool}`)]);
  const line = { chatId, threadId: 0, role: "user", sender: { id: userId, name, kind: "user" } };
  await store.history.add([
    { ...line, messageId: 2 * id, text: pick(TALK), date: at - MINUTE, reason: "unaddressed" },
    { ...line, messageId: 2 * id + 1, text: `@${BOT.username} ${text}`, date: at, reason: "mention" },
  ]);
  if (at < Date.now() - 6 * DAY) return;
  const notes = ["Recalled: 1\n  m12 4.10 The trailer key is in the blue…"];
  const usage = { ...tokens, cost };
  const trace = {
    reason: "mention",
    outcome,
    rounds: tools.length,
    tools,
    usage,
    currency: "USD",
    ms: 900 + random() * 5000,
    notes,
  };
  // Negative, so that they come before the turns of the running demo.
  const row = {
    turn_id: id - 1e6,
    chat_id: chatId,
    message_id: 2 * id + 1,
    body: JSON.stringify(trace),
    created_at: at,
  };
  await store.db.insertInto("traces").values(row).execute();
}

export function seed(outer, timezone: string) {
  const random = seeded();
  let id = 0;
  return outer.transaction(async (store) => {
    await store.chats.resolve(
      GROUPS.map(({ id: address, title }) => ({ channel: "telegram", address, kind: "group", title })),
    );
    for (const [rank, { id: chatId }] of GROUPS.entries()) {
      await store.chats.setAccess(chatId, rank < 5 ? "allowed" : rank === 5 ? "asked" : "denied");
      for (let ago = rank < 5 ? DAYS : -1; ago >= 0; ago--) {
        const turns = Math.round(((12 + 30 * random()) * (ago % 7 < 2 ? 1.5 : 1) * (1 - ago / 80)) / (1 + rank));
        for (let turn = turns; turn > 0; turn--) {
          const at = Date.now() - ago * DAY - turn * 7 * MINUTE;
          await addTurn(store, chatId, { at, day: budgetDay(timezone, ago), id: ++id }, random);
        }
      }
    }
  });
}
