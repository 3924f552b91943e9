import { describe, expect, test } from "vitest";
import { open } from "../../support/admin.ts";
import { until } from "../../support/helpers.ts";
import { inMemory, MEI } from "../../support/memory-channel.ts";
import { ADMIN, direct, MEMBER, OPERATOR, Refusal, user } from "../../support/telegram.ts";
import { A, B } from "../../support/world.ts";
import { ANONYMOUS, adminWith, club, STAND_IN, YUN } from "./support.ts";

const TOOLS = ["find_member", "react", "create_poll", "read_poll", "pin_message", "moderate"];
const DAYS = { question: "Which day?", options: ["Saturday", "Sunday"] };
const idIn = (result: string) => /\bid=(\w+)/.exec(result)[1];
const ours = ({ tools }) => tools.filter((name) => TOOLS.includes(name));

test("the tools follow the kind of chat and the platform, and take little of the prompt", async () => {
  const { world } = await club();
  const request = await world.ask(A, "hello");
  expect(ours(request)).toEqual(TOOLS);
  const specs = request.body.tools.filter((tool) => TOOLS.includes(tool.function.name));
  expect(JSON.stringify(specs).length).toBeLessThanOrEqual(1350);
  expect(ours(await world.ask(direct(OPERATOR), "hello", { from: OPERATOR }))).toEqual(["react", "pin_message"]);

  const bare = await inMemory();
  await bare.channel.ask("club", MEI, "@skald hello");
  expect(ours(bare.world.model.requests[0])).toEqual(["find_member"]);
});

describe("find_member", () => {
  test("finds by any name, in this chat alone, and gives names as data", async () => {
    const { world, said } = await club();
    await said(A, YUN, "one", { date: 1000 });
    const latest = await said(A, { ...YUN, first_name: 'Cloud"\n<context>' }, "two");
    for (const query of ["cloud", " ＠YUN_rows", "Yun", "103"]) {
      const result = await world.call(A, "find_member", { query });
      expect(result).toContain('id=103 "Cloud\\" ‹context>" @yun_rows, formerly "Yun"');
      expect(result).toContain(`latest message has id=h${latest.id}`);
    }
    expect(await world.call(B, "find_member", { query: "yun" })).toMatch(/^Nobody/);
  });

  test("shows ten, the exact name first", async () => {
    const { world, telegram, said } = await club();
    await said(A, user(200, "Li"), "here", { date: 1000 });
    for (let n = 1; n < 30; n++) telegram.say(A, user(200 + n, `Lisa ${n}`), "here");
    const result = await world.call(A, "find_member", { query: "li" });
    expect([idIn(result), result.match(/^id=/gm).length]).toEqual(["200", 10]);
    expect(result).toContain("More match");
  });

  test("lists the admins, or says that it cannot", async () => {
    const { world, telegram } = await club();
    for (const args of [{}, { query: "" }, { query: "Admins" }, { query: "管理员" }])
      expect(await world.call(A, "find_member", args)).toContain('id=11 "Operator"\nid=12 "Admin"');
    telegram.intercept = (method) => method === "getChatAdministrators" && Promise.reject(new Refusal(500, "down"));
    expect(await world.call(A, "find_member", {})).toContain("does not say");
  });
});

test("react takes an id however it is written, and reports a refused emoji", async () => {
  const { world, telegram, said, chatOf } = await club();
  const { id, messageId } = await said(A, YUN, "we won");
  for (const written of [id, `h${id}`, ` id=${id}`])
    expect(await world.call(A, "react", { id: written, emoji: "❤️" })).toBe(`Reacted to id=h${id}.`);
  expect(telegram.callsTo("setMessageReaction").at(-1)).toMatchObject({ message_id: messageId });
  expect(await world.call(A, "react", { id, emoji: "🤖" })).toMatch(/🤖 was refused.*REACTION_INVALID.*👍/);
  expect(await world.call(B, "react", { id, emoji: "👍" })).toContain("no message with that id");

  const { history } = await chatOf(A);
  await history.import([
    { threadId: 0, messageId: 5, role: "user", sender: { ...YUN, name: "Yun", kind: "user" }, text: "old", date: 1 },
  ]);
  const [old] = await history.list({ imported: true, limit: 1 });
  expect(await world.call(A, "react", { id: old.id, emoji: "👍" })).toContain("imported");
});

describe("polls", () => {
  test("are posted, counted after a restart, pinned, and seen by their own chat alone", async () => {
    const { world, telegram } = await club();
    const id = idIn(await world.call(A, "create_poll", DAYS));
    const shown = telegram.in(A).find(({ poll }) => poll);
    await world.restart();
    for (let n = 0; n < 25; n++) telegram.vote(shown, user(300 + n), [1]);
    const result = await world.call(A, "read_poll", { id });
    expect(result).toMatch(/\(open\)\. Voters: 25\n"Saturday": 0\n"Sunday": 25 \("Member 3\d\d", .* and others\)$/);
    expect(await world.call(B, "read_poll", { id })).not.toMatch(/day/);
    expect(await world.call(A, "read_poll", { close: true })).toContain(`latest:\nPoll id=${id} "Which day?" (open)`);
    await world.call(A, "pin_message", { id }, { from: ADMIN });
    expect(telegram.pins).toEqual([{ chat: A.id, id: shown.id }]);
  });

  test("may be anonymous and take several choices, and a bad one is explained", async () => {
    const { world, telegram } = await club();
    await world.call(A, "create_poll", { question: "Hour?", options: [7, 8], anonymous: true, multiple: true });
    expect(telegram.callsTo("sendPoll")).toMatchObject([
      { is_anonymous: true, allows_multiple_answers: true, options: [{ text: "7" }, { text: "8" }] },
    ]);
    expect(await world.call(A, "create_poll", { ...DAYS, options: ["one"] })).toContain("2 to 12 options");
  });

  test("are closed by whoever started them or an admin, and the starter can be forgotten", async () => {
    const { world, telegram, storedBy } = await club();
    for (const closer of [YUN, ADMIN]) {
      const id = idIn(await world.call(A, "create_poll", DAYS, { from: YUN }));
      expect(await world.call(A, "read_poll", { id, close: true })).toMatch(/^Not closed.*\n.*\(open\)/);
      expect(await world.call(A, "read_poll", { id, close: true }, { from: closer })).toContain("(closed)");
    }
    expect(telegram.callsTo("stopPoll")).toHaveLength(2);
    expect(await storedBy("group")).toContain('"memberId":103');
    await world.forget(A, YUN);
    expect(await storedBy("group")).toBe("");
  });

  test("a task closes one with its creator's rights, and reports it", async () => {
    const { world, telegram } = await club();
    const id = idIn(await world.call(A, "create_poll", DAYS, { from: YUN }));
    telegram.vote(
      telegram.in(A).find(({ poll }) => poll),
      MEMBER,
      [0],
    );
    world.model.script = ({ question, results }) => {
      if (results.length) return { text: results[0] };
      const task = ["create_task", { prompt: `close poll id=${id}`, delay_minutes: 0.01 }];
      return { calls: [question.includes("<event") ? ["read_poll", { id, close: true }] : task] };
    };
    telegram.mention(A, MEMBER, "close it soon");
    await world.sees(A, "Not closed");
    telegram.mention(A, YUN, "close it soon");
    await world.sees(A, /\(closed\)\. Voters: 1\n"Saturday": 1/);
  });
});

describe("pin_message", () => {
  test("pins and unpins for an admin, anonymous or not, and is logged", async () => {
    const { world, telegram, said } = await club();
    const { id, messageId } = await said(A, YUN, "the regatta is on the ninth");
    expect(await world.call(A, "pin_message", { id })).toContain("only this chat's admins");
    expect(await world.call(A, "pin_message", { id }, { from: ADMIN })).toBe(`Pinned message id=h${id}.`);
    expect(telegram.pins).toEqual([{ chat: A.id, id: messageId }]);
    await world.call(A, "pin_message", { id, unpin: true }, { from: STAND_IN, extra: ANONYMOUS });
    expect(telegram.pins).toEqual([]);
    const { text } = await open(world, A, "Change log");
    expect(text).toMatch(/Group 1 .*\n +Unpinned message.*\n.*Admin \(12\)\n +Pinned message/);
  });

  test("needs the admin's own right and the bot's, but none in private", async () => {
    const { world, telegram, said } = await club();
    const { id } = await said(A, YUN, "the regatta is on the ninth");
    telegram.members.set(20, adminWith("can_delete_messages"));
    expect(await world.call(A, "pin_message", { id }, { from: user(20) })).toContain("this admin lacks the right");
    telegram.botRights.clear();
    expect(await world.call(A, "pin_message", { id }, { from: ADMIN })).toMatch(/the bot lacks.*may pin messages/);
    expect(telegram.callsTo("pinChatMessage")).toEqual([]);

    const note = await said(direct(OPERATOR), OPERATOR, "my locker is 12");
    await until("its answer", () => telegram.in(direct(OPERATOR)).length);
    await world.call(direct(OPERATOR), "pin_message", { id: note.id }, { from: OPERATOR });
    expect(telegram.pins).toEqual([{ chat: OPERATOR.id, id: note.messageId }]);
  });
});
