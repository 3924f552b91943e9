// What members, admins and the operator can do in the big group, in an order in which each still finds its data.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ADMIN, direct, MEMBER, OPERATOR, user } from "../test/support/telegram.ts";
import { BIG } from "./console-data.ts";
import { BOOK, chinese, HEAVY, runSql, SILENT, writeExport } from "./stall-data.ts";
import { CHAT } from "./stall-rig.ts";

const DAY = 86_400_000;
const dayAgo = (days: number) => new Date(Date.now() - days * DAY).toISOString().slice(0, 10);
const inBig = (path: string) => `/chats/${BIG}${path}`;
const QUESTION = "what did Member 77 say about w1x w2x w5x w9kx wa0fx last month?";
const LONG_QUESTION = Array.from({ length: 700 }, (_, n) => `w${(n + 1).toString(36)}x`).join(" ");
const ODD_QUESTION = `"w1x" OR (w2x* NEAR -w3x) %_\\ ${"👩‍👩‍👧 é̃ ﷺ *_[`<@#".repeat(100)} ${"a".repeat(1000)} ${"1-".repeat(300)}`;
const SKILL = "---\nname: rowing\ndescription: How to row\n---\nPull.";

const COMMANDS = `help start status usage why tasks memory profile digest welcome stickers topic notopic quiet unquiet
  caps viking compact console stop cancel muteme unmuteme block unblock whitelist reload reset`.split(/\s+/);

const PAGES = [
  ...["/overview", "/overview?days=366", "/config", "/plugins", "/log", "/sessions", "/accounts", "/servers"],
  ...["", "?order=title", "?order=newest&offset=9000", "?search=club%2099"].map((query) => `/chats${query}`),
  ...["", "/usage", "/usage?days=366", "/usage.csv?by=member&days=366", "/turns", "/turns?offset=13000"].map(inBig),
  ...["/members", "/members?search=member%2012", "/members?offset=19000", "/blocked", "/changes"].map(inBig),
  ...["/changes.csv", "/settings", "/tools", "/keys", "/caps", "/lists"].map(inBig),
  ...["memories", "documents", "tasks", "skills", "digest", "stickers", "profiles", "slang"].map((name) =>
    inBig(`/lists/${name}`),
  ),
  ...["", "?offset=900000", "?search=w1x", "?search=w1x&offset=19000", "?search=w1x%20w2x%20w5x%20w9kx"].map((query) =>
    inBig(`/lists/history${query}`),
  ),
  inBig("/lists/recall?search=w3x%20w9kx%20wa0fx"),
];

const toolCalls = (origin: string) => [
  ["search_history", { query: "w1x w2x w3x w4x w5x w6x w7x w8x" }],
  ["search_history", { query: LONG_QUESTION }],
  ["search_history", { query: chinese(2000) }],
  ["search_history", { query: ODD_QUESTION }],
  ["search_history", { query: "w1x", speaker: "Silent" }],
  ["search_history", { query: "w1x", to: dayAgo(300) }],
  ["search_history", { speaker: "Silent" }],
  ["search_history", { speaker: "Member 1" }],
  ["search_history", { speaker: "999999" }],
  ["search_history", { speaker: `${HEAVY}`, from: dayAgo(2) }],
  ["search_history", { from: dayAgo(1) }],
  ["search_history", { to: dayAgo(340) }],
  ["search_history", { from: dayAgo(340), to: dayAgo(1) }],
  ["read_history", { id: "h500000" }],
  ["summarize_history", { hours: 72 }],
  ["find_member", { query: "member" }],
  ["find_member", { query: "silent" }],
  ["add_memory", { content: "Keeps the key of the boathouse", about: SILENT }],
  ["find_memory", { query: "boathouse w1x" }],
  ["list_memories", {}],
  ["update_memory", { id: "m1", content: "Has lost the key" }],
  ["delete_memory", { id: "m1" }],
  ["add_resource", { source: `${origin}/page` }],
  ["search_resources", { query: "page words" }],
  ["read_resource", { id: "r1" }],
  ["fetch_url", { url: `${origin}/page` }],
  ["read_tool_result", { query: "words" }],
  ["fetch_url", { url: `${origin}/book` }],
  ["read_tool_result", { query: chinese(20) }],
  ["add_resource", { source: `${origin}/book` }],
  ["search_resources", { query: chinese(200) }],
  ["read_resource", { id: "r2" }],
  ["search_web", { query: "tides" }],
  ["generate_image", { prompt: "a boat" }],
  ["read_file", {}],
  ["run_python", { code: "print(1)" }],
  ["run_shell", { command: "echo 1" }],
  ["add_skill", { content: SKILL }],
  ["list_skills", {}],
  ["use_skill", { name: "rowing" }],
  ["create_task", { prompt: "Say hello", delay_minutes: 600 }],
  ["create_task", { prompt: "Say goodbye", at: `${dayAgo(-2)} 09:00` }],
  ["list_tasks", {}],
  ["cancel_task", { id: "1" }],
  ["create_poll", { question: "Tea?", options: ["Yes", "No"] }],
  ["read_poll", {}],
  ["pin_message", { id: "h2" }],
  ["react", { emoji: "👍" }],
  ["get_current_time", {}],
];

export async function fillIndex(bot) {
  await bot.ask(QUESTION);
  return bot.waitFor("the index", async () =>
    (await bot.call(inBig("/lists/history?search=lastword"))).match("lastword"),
  );
}

export function stepsFor(bot, dir: string) {
  const { telegram } = bot;
  const set = (key: string, value: unknown) => bot.call(inBig(`/settings/${key}`), "PUT", { value });
  const memoryPanel = async () => bot.press(await bot.say("/gadmin", ADMIN), "Memory");
  const book = () => ({ document: telegram.file(Buffer.concat([BOOK, BOOK]), { file_name: "book.txt" }) });
  const second = { ...telegram.write(CHAT, user(3), "the second line, corrected"), message_id: 2 };
  /** The stand-in acts only on messages that it has seen. */
  telegram.updates[0] = { message: second };
  for (const right of ["can_delete_messages", "can_pin_messages"]) telegram.botRights.add(right);
  /** Another connection ages the rows, so that it does not count against the bot. */
  const anHourPasses = (ageing = "") => {
    runSql(join(dir, "skald.db"), `${ageing}; pragma wal_checkpoint(truncate)`);
    return bot.probe("reset").then(() => bot.probe("an hour passes").then(() => {}));
  };

  return Object.entries({
    "a question": () => bot.ask(QUESTION),
    "a question of 700 words": () => bot.ask(LONG_QUESTION),
    "a question of 4,000 Chinese characters": () => bot.ask(chinese(4000)),
    "a question of odd signs": () => bot.ask(ODD_QUESTION),
    "a question in a new topic": () =>
      bot.ask(QUESTION, undefined, MEMBER, { message_thread_id: 9, is_topic_message: true }),
    ...Object.fromEntries([
      ...toolCalls(bot.origin).map(([name, args]) => [
        `${name} ${JSON.stringify(args).slice(0, 50)}`,
        () => bot.ask("do it", [[name, args]]),
      ]),
      ...COMMANDS.map((name) => [`/${name}`, () => bot.say(`/${name}`, OPERATOR)]),
      ...["status", "whitelist", "usage"].map((name) => [
        `/${name} in private`,
        () => bot.say(`/${name}`, OPERATOR, {}, direct(OPERATOR)),
      ]),
    ]),
    "/add_resource": () => bot.say(`/add_resource ${bot.origin}/page`, ADMIN),
    "/add_skill": () => bot.say(`/add_skill ${SKILL}`, ADMIN),
    "/remind": () => bot.say("/remind 10h the kettle"),
    "/remind, in 4,000 Chinese characters": () => bot.say(`/remind 明天下午三点 ${chinese(3980)}`),
    "/remind, in 4,000 figures": () => bot.say(`/remind ${"1 and 2 ".repeat(495)}`),
    "read_file of 20 MB": () => bot.ask("read it", [["read_file", {}]], MEMBER, book()),
    "/add_resource of 20 MB": () => bot.say("/add_resource", ADMIN, book()),
    "/add_resource, in its place": () => bot.say("/add_resource", ADMIN, book()),
    "1,500 messages of 4,000 Chinese characters": async () => {
      for (let n = 0; n < 1500; n++) telegram.say(CHAT, user(1 + n), chinese(4000));
      return bot.ask("and now?");
    },
    "a question about those, in a new topic": () =>
      bot.ask(chinese(30), undefined, MEMBER, { message_thread_id: 10, is_topic_message: true }),
    "search_history among those": () => bot.ask("do it", [["search_history", { query: chinese(30) }]]),
    "/catchup of those": () => bot.say("/catchup 1h", user(4)),
    "pseudonyms, switched on": () => set("pseudonyms", true).then(() => bot.ask(QUESTION)),
    "profiles, switched on": async () => {
      await Promise.all([set("pseudonyms", false), set("profiles", true)]);
      for (let n = 0; n < 300; n++) telegram.say(CHAT, user(1 + (n % 5)), `remark ${n}, on the rowing of today`);
      return bot.ask(QUESTION);
    },
    ...Object.fromEntries(PAGES.map((path) => [path.replace(`${BIG}`, "{big}"), () => bot.call(path)])),
    "/metrics": () => bot.metrics(),
    "/catchup of a month": () => bot.say("/catchup 30d"),
    "/catchup since the first message": () => bot.say("/catchup", user(SILENT, "Silent")),
    "an edit of the oldest message": () => telegram.push({ edited_message: { ...second, edit_date: second.date } }),
    "its deletion": async () => {
      await bot.ask("delete it", [["moderate", { action: "delete", id: "h2" }]]);
      const proposal = telegram.sent.findLast(({ buttons }) => buttons.length);
      return bot.press(proposal, "Confirm");
    },
    "an export of the memory": async () => bot.press(await memoryPanel(), "Export"),
    "a backup": () => bot.call("/backup").then(() => {}),
    "an import of 50,000 messages": async () => {
      await writeExport(join(dir, "result.json"), 50_000);
      return bot.call(inBig("/lists/import/files?name=result.json"), "POST", readFileSync(join(dir, "result.json")));
    },
    "pruning, with nothing due": () => anHourPasses(),
    "pruning, of a million rows in each queue": () =>
      anHourPasses(
        ["inbox", "outbox"].map((table) => `update ${table} set created_at = created_at - ${8 * DAY}`).join(";"),
      ),
    "/forgetme of 100,000 messages": async () =>
      bot.press(await bot.say("/forgetme", user(HEAVY)), "Confirm", user(HEAVY)),
    "retention, of a third": () => set("retention", 230).then(() => anHourPasses()),
    "/gadmin, each button": async () => {
      for (const { text } of (await bot.say("/gadmin", ADMIN)).buttons.filter((button) => button.callback_data))
        await bot.press(await bot.say("/gadmin", ADMIN), text);
    },
    "a move to a new address": () => {
      telegram.say(CHAT, ADMIN, "", { migrate_to_chat_id: CHAT.id - 50_000 });
    },
    "erasing it all": async () => {
      const moved = { ...CHAT, id: CHAT.id - 50_000 };
      const panel = await bot.press(await bot.say("/gadmin", ADMIN, {}, moved), "Memory");
      return bot.press(await bot.press(panel, "Erase"), "Yes");
    },
  });
}
