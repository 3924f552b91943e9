import { expect, test } from "vitest";
import { plainText } from "../../../src/lib/text/rich-text.ts";
import { ADMIN, direct, Failure, ME, MEMBER, TIMEOUT } from "./onebot.ts";
import { CHOIR, CLUB, listening, to } from "./support.ts";

const isSend = ({ action }) => action.startsWith("send_");
const textsIn = (qq, chat = CLUB) => qq.shown(chat).map(({ text }) => text);
const failureOf = (sending) => sending.catch((error) => error.failure?.kind ?? "transient");

test("only a mention of a member pings, and links are spelt out", async () => {
  const { qq, channel } = await listening();
  const entities = [
    { type: "mention", user: String(MEMBER.id), offset: 0, length: 2 },
    { type: "mention", user: "all", offset: 3, length: 2 },
    { type: "text_link", url: "https://example.com/a", offset: 6, length: 2 },
  ];
  await channel.send(to(CLUB), { text: "小梅 大家 看看 [CQ:at,qq=all]", entities }, {});
  expect(qq.shown(CLUB)).toMatchObject([
    { pings: [String(MEMBER.id)], text: " 大家 看看 [CQ:at,qq=all]\nhttps://example.com/a" },
  ]);
});

test("a text that its links make too long goes as one merged forward", async () => {
  const { qq, channel } = await listening();
  const urls = Array.from({ length: 30 }, (_, n) => `https://example.com/${n}/${"x".repeat(200)}`);
  const entities = urls.map((url, offset) => ({ type: "text_link", url, offset, length: 1 }));
  await channel.send(to(CLUB), { text: "源".repeat(30), entities }, {});
  expect(textsIn(qq)).toEqual([["源".repeat(30), ...urls].join("\n")]);
});

test("on Lagrange a text file goes as a merged forward, and any other is refused with the cause", async () => {
  const { qq, channel } = await listening({ flavour: "lagrange" });
  const send = (name, bytes) => channel.send(to(CLUB), { name, bytes }, {});
  await send("answer.md", Buffer.from("长".repeat(20_000)));
  expect(textsIn(qq)).toEqual([`answer.md\n\n${"长".repeat(20_000)}`]);
  await expect(send("a.zip", Buffer.from([80, 75, 0]))).rejects.toThrow("only from its own disk");
});

test("a send that times out is not repeated if it has arrived, though an equal one stands before it", async () => {
  const { qq, send } = await listening();
  const earlier = await send(CLUB, "好的", { key: "a" });
  const timeOut = (call) => isSend(call) && Promise.reject(new Failure(TIMEOUT));
  qq.before = timeOut;
  expect(await failureOf(send(CLUB, "好的", { key: "b" }))).toBe("transient");
  Object.assign(qq, { before() {}, after: timeOut });
  const id = await send(CLUB, "好的", { key: "b", triedSince: Date.now() - 5000 });
  expect([textsIn(qq), id === earlier]).toEqual([["好的", "好的"], false]);
  expect(id).toContain(`${qq.shown(CLUB)[1].id}:`);
});

test.each([
  ["a text", plainText("once")],
  ["a document", { name: "a.txt", bytes: Buffer.from("once") }],
  ["a recording", { name: "a.mp3", bytes: Buffer.from("ID3"), isVoice: true }],
])("%s whose receipt was lost is found by the next process, behind much talk", async (_what, content) => {
  const rig = await listening();
  const { qq } = rig;
  const send = (more) => rig.channel.send(to(CLUB), content, { key: "k", ...more });
  const triedSince = Date.now();
  qq.after = ({ action }) => /^(send|upload)_/.test(action) && qq.drop();
  await send().catch(() => {});
  await rig.stop();
  qq.after = () => {};
  for (let n = 0; n < 30; n++) qq.say(CLUB, MEMBER, "once");
  await rig.start();
  const id = await send({ triedSince });
  expect([await send({ triedSince }), qq.shown(CLUB).length]).toEqual([id, 1]);
});

test("a message whose link QQ blocks arrives without it, and one that never goes through is given up", async () => {
  const { qq, send } = await listening({ flavour: "lagrange", blocked: /bad\.example|forbidden/ });
  const attempts = async (text, count) => {
    const outcomes = [];
    for (let n = 0; n < count; n++)
      outcomes.push(await failureOf(send(CLUB, text, { key: text, triedSince: Date.now() })));
    return outcomes;
  };
  await attempts("见 https://bad.example/x 谢谢", 3);
  expect(textsIn(qq)).toEqual(["见 [链接被拦截 link blocked] 谢谢"]);
  expect((await attempts("forbidden", 10)).slice(-2)).toEqual(["transient", "refused"]);
});

test("a failure is told apart as a mute or a removal", async () => {
  const { qq, send } = await listening();
  qq.mutes.set(ME.id, Math.floor(Date.now() / 1000) + 600);
  qq.groups = [CLUB];
  expect([await failureOf(send(CLUB, "hi")), await failureOf(send(CHOIR, "hi"))]).toEqual(["muted", "gone"]);
});

test.each(["napcat", "llonebot"])("on %s a temporary chat is answered, after a restart too", async (flavour) => {
  const rig = await listening({ flavour });
  await rig.said(direct(ADMIN), ADMIN, "hello");
  await rig.stop();
  await rig.start();
  await rig.send(direct(ADMIN), "for you alone");
  expect([textsIn(rig.qq, direct(ADMIN)), textsIn(rig.qq)]).toEqual([["for you alone"], []]);
  expect("group_id" in rig.qq.callsTo("send_private_msg")[0]).toBe(flavour !== "napcat");
});
