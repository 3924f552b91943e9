import { expect, test } from "vitest";
import { ownServer } from "../../support/admin.ts";
import { PNG, readForm, sendJson, serve, until } from "../../support/helpers.ts";
import { numberOf } from "../../support/memory-channel.ts";
import { ADMIN, at, direct, group, ME, MEMBER, OPERATOR, person } from "./onebot.ts";
import { CHOIR, CLUB, onQq } from "./support.ts";

const KEY = "sk-group-key-000001";
/** The id under which the model sees a message. */
const idOf = ({ prompt }, words: string) =>
  /id=(h\d+)/.exec(prompt.split("\n").findLast((line) => line.includes(words)))[1];

test("/gadmin works by numbers, for admins alone, and a key is entered in a temporary chat", async () => {
  const own = await ownServer();
  const { qq, world, next, sees } = await onQq({ PRIVATE_NETWORK_ALLOWLIST: own.origin });
  const pick = (chat, menu, label, from = ADMIN) => next(chat, () => qq.reply(chat, from, menu, numberOf(menu, label)));
  const home = await next(CLUB, () => qq.mention(CLUB, ADMIN, "／gadmin"));
  expect((await pick(CLUB, home, "Keys", MEMBER)).text).toContain("Only this group's admins");
  const [command] = /^\/start \S+/m.exec((await pick(CLUB, home, "Keys")).text);

  const office = direct(ADMIN);
  await pick(office, await next(office, () => qq.say(office, ADMIN, command)), "Model");
  qq.say(office, ADMIN, own.base);
  expect((await sees(office, "Send the key")).text).toMatch(/delete it yourself.*its log/s);
  for (const value of [KEY, "own-model"]) qq.say(office, ADMIN, value);
  for (const words of ["Please delete yours", "Saved"]) await sees(office, words);
  await world.restart();
  await next(CLUB, () => qq.mention(CLUB, MEMBER, "hello"));
  expect([own.model.requests.at(-1).key, qq.callsTo("delete_msg"), world.model.requests]).toEqual([KEY, [], []]);
});

test("a reminder arrives, and a memory stays in its group", async () => {
  const { qq, sees, turn } = await onQq();
  qq.say(CLUB, MEMBER, "/remind 1s 喝水");
  await turn(CLUB, MEMBER, "remember", () => [["add_memory", { content: "The boathouse code is 4711" }]]);
  const listed = async (chat) => (await turn(chat, MEMBER, "and?", () => [["list_memories", {}]])).results[0];
  expect([await listed(CLUB), await listed(CHOIR)].map((result) => result.includes("4711"))).toEqual([true, false]);
  expect((await sees(CLUB, "⏰")).text).toContain("喝水");
  const called = qq.callsTo("send_group_msg").flatMap(({ message }) => message.filter(({ type }) => type === "at"));
  expect(called).toEqual([{ type: "at", data: { qq: String(MEMBER.id) } }]);
});

test("refusals, alerts and operators' commands name people and groups by the ids that the config takes", async () => {
  const { qq, world, next, sees } = await onQq({ ALLOWED_CHAT_IDS: `qq:${CLUB.id}` });
  const office = direct(OPERATOR);
  const answerTo = async (chat, from, text) => (await next(chat, () => qq.say(chat, from, text))).text;
  expect(await answerTo(direct(MEMBER), MEMBER, "hello")).toContain(`Your user id is qq:${MEMBER.id}.`);
  expect(await answerTo(CHOIR, MEMBER, "/start")).toContain(`/whitelist add qq:${CHOIR.id}`);
  expect(await answerTo(office, OPERATOR, `/caps qq:${CHOIR.id}`)).toContain(`(qq:${CHOIR.id})`);
  expect(await answerTo(office, OPERATOR, "/caps")).toContain(`qq:user:${OPERATOR.id}`);
  world.model.script = () => ({ status: 401, error: "no such key" });
  qq.mention(CLUB, MEMBER, "hello");
  expect((await sees(office, "A failure in")).text).toContain(`(qq:${CLUB.id})`);
});

test("a recalled message leaves the prompt, and an earlier one with its id stays", async () => {
  const { qq, turn } = await onQq();
  qq.nextId = 42;
  qq.say(CLUB, ADMIN, "the ferry leaves at dawn");
  qq.nextId = 42;
  const slip = qq.say(CLUB, ADMIN, "my locker code is zanzibar");
  expect((await turn(CLUB, MEMBER, "news?")).prompt).toMatch(/ferry.*zanzibar/s);
  qq.recall(slip);
  const { prompt } = await turn(CLUB, MEMBER, "and now?");
  expect([prompt.includes("ferry"), prompt.includes("zanzibar")]).toEqual([true, false]);
});

test("a reply to an answer that the program has forgotten wakes the bot, and quotes it", async () => {
  const { qq, turn } = await onQq();
  await turn(CLUB, MEMBER, "hello");
  const [answer] = qq.shown(CLUB);
  for (let n = 0; n < 100; n++) qq.say(CLUB, ADMIN, "talk");
  qq.forgetIds();
  expect((await turn(CLUB, MEMBER, ["why?"], undefined, { replyTo: answer })).question).toContain("Answer 1.");
});

test("the model reacts, pins and names a member, and an admin confirms a mute by its number", async () => {
  const { qq, world, turn, sees, next } = await onQq();
  const spam = qq.say(CLUB, MEMBER, "cheap watches");
  const { results, tools } = await turn(CLUB, ADMIN, "deal with that", (request) => {
    const id = idOf(request, "cheap watches");
    return [
      ["react", { id, emoji: "👍" }],
      ["pin_message", { id }],
      ["moderate", { id, action: "mute", minutes: 10 }],
      ["find_member", { query: "小梅" }],
    ];
  });
  expect([spam.reactions, spam.pinned, tools.includes("create_poll")]).toEqual([[128077], true, false]);
  const proposal = await sees(CLUB, "Confirm");
  await next(CLUB, () => qq.reply(CLUB, ADMIN, proposal, numberOf(proposal, "Confirm")));
  expect(qq.callsTo("set_group_ban")).toEqual([{ group_id: CLUB.id, user_id: MEMBER.id, duration: 600 }]);
  world.model.script = () => ({ text: `[小梅](user:${/id=(\d+)/.exec(results[3])[1]}) **stop** [CQ:at,qq=all]` });
  expect(await next(CLUB, () => qq.mention(CLUB, ADMIN, "tell her"))).toMatchObject({
    pings: [String(MEMBER.id)],
    text: " stop [CQ:at,qq=all]",
  });
});

test("a picture is seen, a recording transcribed and a document read", async () => {
  const ears = await serve((request, response) => {
    const { filename, bytes } = readForm(request).file;
    sendJson(response, 200, { text: `${filename} says ${bytes}` });
  });
  const { qq, turn } = await onQq({ TRANSCRIBE_API_BASE: `${ears}/v1`, TRANSCRIBE_MODEL: "ears" });
  const { body } = await turn(CLUB, MEMBER, [at(ME), qq.file("image", PNG)]);
  expect(JSON.stringify(body)).toContain(PNG.toString("base64"));
  const heard = await turn(direct(OPERATOR), OPERATOR, [qq.file("record", Buffer.from("周五吃火锅"))]);
  expect(heard.question).toContain("audio.mp3 says 周五吃火锅");
  qq.upload(CLUB, MEMBER, Buffer.from("划船名单"), "名单.txt");
  expect((await turn(CLUB, MEMBER, "read it", () => [["read_file", {}]])).results[0]).toContain("划船名单");
});

test.each([
  ["napcat", 1000],
  ["napcat", 4000],
  ["lagrange", 4000],
])("on %s an answer of %i words arrives whole", async (flavour, count) => {
  const { qq, world } = await onQq({}, { flavour });
  const words = Array.from({ length: count }, (_, n) => `词${n}`);
  world.model.script = () => ({ text: words.join(" ") });
  qq.mention(CLUB, MEMBER, "everything");
  const shown = () => qq.shown(CLUB).flatMap(({ text, bytes }) => String(bytes ?? text).match(/词\d+/g));
  await until("the end", () => shown().includes(words.at(-1)));
  expect(shown().slice(-count)).toEqual(words);
});

test("another bot that answers every answer is left alone in the end", async () => {
  const { qq, world, turn } = await onQq();
  const parrot = person(10_009, "Parrot");
  qq.after = ({ action }) => action === "send_group_msg" && qq.reply(CLUB, parrot, qq.shown(CLUB).at(-1), "and you?");
  qq.mention(CLUB, parrot, "hello");
  await until("the loop to be noticed", () => world.log.includes("for a bot"), 45);
  await turn(CLUB, MEMBER, "quiet at last");
  await turn(CLUB, MEMBER, "indeed");
  expect(qq.shown(CLUB).filter(({ replyTo }) => replyTo.from === parrot)).toHaveLength(20);
});

test("after a lost connection, a question from meanwhile is answered once", async () => {
  const { qq, turn, world, sees } = await onQq();
  await turn(CLUB, MEMBER, "hello");
  world.model.script = () => ({ text: "Caught up" });
  qq.drop();
  const question = qq.mention(CLUB, MEMBER, "anyone?");
  expect((await sees(CLUB, "Caught up")).replyTo).toBe(question);
  await turn(CLUB, MEMBER, "good");
  expect(qq.shown(CLUB)).toHaveLength(3);
});

test("operators' and admins' requests are accepted, and strangers' are left", async () => {
  const { qq, world, turn } = await onQq();
  await turn(CLUB, ADMIN, "hello");
  const request = (flag, request_type, { id }, more = {}) =>
    qq.push({ post_type: "request", request_type, flag, user_id: id, ...more });
  request("joiner", "group", OPERATOR, { sub_type: "add", group_id: CLUB.id });
  request("stranger", "group", MEMBER, { sub_type: "invite", group_id: group(9).id });
  request("allowed", "group", MEMBER, { sub_type: "invite", group_id: CHOIR.id });
  request("operator", "group", OPERATOR, { sub_type: "invite", group_id: group(8).id });
  request("member", "friend", MEMBER);
  request("admin", "friend", ADMIN);
  await until("the last", () => qq.callsTo("set_friend_add_request").length);
  expect(qq.calls.flatMap(({ params }) => params.flag ?? [])).toEqual(["allowed", "operator", "admin"]);
  expect(world.log).toContain(`an invitation to qq:${group(9).id} from qq:${MEMBER.id} waits`);
});
