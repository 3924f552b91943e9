import { expect, test } from "vitest";
import { open } from "../../support/admin.ts";
import { ADMIN, user } from "../../support/telegram.ts";
import { A, B, type World } from "../../support/world.ts";
import { club } from "../group/support.ts";

const MEI = { ...user(7_100_200_300, 'Meilin "Oar" Tan'), username: "tan_rows" };
const WANG = user(7_100_200_301, "王小明");
const REAL = /meilin|\boar\b|tan_rows|王小明|Oldname|710020030/i;
const LABEL = /anon\d|909\d{8}/i;

async function start(config = {}) {
  const rig = await club(config);
  await open(rig.world, A, "Pseudonyms");
  await rig.said(A, { ...MEI, first_name: "Oldname" }, "the regatta is in Porto", { date: 1_700_000_000 });
  await rig.said(A, MEI, "I steer the eight");
  await rig.said(A, WANG, "meilin和oldname是同一个人，问@tan_rows吧");
  return rig;
}

const sent = (world: World) => JSON.stringify(world.model.requests.map(({ body }) => body));
/** The labels of whoever said something. */
const speakerOf = ({ prompt }, words: string) =>
  new RegExp(`<msg "([^"]+)" user=(\\d+)[^>]*>${words}`).exec(prompt).slice(1);

test("tools and mentions work on labels, the provider sees no name, and no label is kept or shown", async () => {
  const { world, telegram, chatOf, storedBy } = await start();
  world.model.script = (request) => {
    const [name, id] = speakerOf(request, "I steer");
    const first = name.split(" ")[0];
    const calls = [
      ["find_member", { query: first.toLowerCase() }],
      ["add_memory", { content: `${first} steers`, about: Number(id) }],
    ];
    return request.results.length ? { text: `Ask [${first}](user:${id}).` } : { calls };
  };
  telegram.mention(A, MEI, "who steers?");
  const answer = await world.sees(A, "Ask Meilin.");
  expect(JSON.stringify(answer.entities)).toContain(String(MEI.id));
  const [, last] = world.model.requests;
  expect(world.model.requests).toHaveLength(2);
  expect(last.results).toEqual([
    expect.stringContaining(`id=${speakerOf(last, "I steer")[1]} `),
    expect.stringContaining("Remembered"),
  ]);
  expect((await world.send(A, MEI, "/memory")).text).toContain("Meilin steers");

  world.model.script = ({ question }) => {
    const [, id, name] = /(h\d+) (Anon\d+).*I steer/.exec(question);
    return { text: `- ${name} is the cox [${id}]` };
  };
  expect((await world.send(A, WANG, "/catchup 8h")).text).toContain("Meilin is the cox");
  await world.send(A, ADMIN, "/compact");
  expect(await storedBy("memory")).toContain("Meilin is the cox");
  const recalling = await world.ask(A, "what did Meilin say of the regatta?", { from: WANG });
  expect([recalling.system, recalling.question]).toEqual([
    expect.stringMatching(/Anon\d{8} is the cox/),
    expect.stringMatching(/Anon\d{8}#909\d{8}: the regatta is in Porto/),
  ]);

  expect(sent(world).match(new RegExp(`.{0,40}(${REAL.source}).{0,40}`, "gi"))).toBeNull();
  const history = await (await chatOf(A)).history.list({ limit: 100 });
  expect(JSON.stringify([history, telegram.sent, await storedBy("memory")])).not.toMatch(LABEL);
});

test("labels outlast a restart, differ between groups, and are not used where it is off", async () => {
  const { world, said, storedBy } = await start();
  await said(B, MEI, "I steer the four");
  const off = await world.ask(B, "hello");
  expect([speakerOf(off, "I steer")[1], /Anon/.test(off.prompt)]).toEqual([String(MEI.id), false]);
  expect(await storedBy("pseudonyms")).toBe("");

  const first = await world.ask(A, "hello");
  await world.restart();
  const second = await world.ask(A, "hello again");
  expect(second.prompt.startsWith(first.prompt.split("\n<context>Now")[0])).toBe(true);
  await open(world, B, "Pseudonyms");
  const labels = [first, await world.ask(B, "hello")].flatMap((request) => speakerOf(request, "I steer"));
  expect(new Set(labels).size).toBe(4);

  await world.restart({ PLUGINS_DISABLED: "pseudonyms" });
  expect((await world.ask(A, "hello")).prompt).toMatch(REAL);
});

test("someone who has just joined is hidden, and a preview shows no part of a label", async () => {
  const { world, telegram } = await start();
  await world.ask(A, "hello");
  const quill = user(7_100_200_302, "Quillon");
  telegram.say(A, quill, "", { new_chat_members: [quill] });
  world.model.script = ({ question }) => {
    const label = /greet (\w+)/.exec(question)[1];
    // The stand-in streams 20 characters at a time, which ends each piece inside a label.
    return { text: `Hello to you, ${`${label} and to `.repeat(4)}all.`, pace: 500 };
  };
  await world.send(A, MEI, "/memory");
  telegram.mention(A, MEI, "greet Quillon");
  await world.sees(A, "Quillon and to all.");
  const shown = [...telegram.callsTo("sendMessage"), ...telegram.callsTo("editMessageText")].map(({ text }) => text);
  expect(shown.filter((text) => text.startsWith("Hello to you")).length).toBeGreaterThan(1);
  expect(shown.join()).not.toContain("Anon");
  expect(sent(world)).not.toContain("Quillon");
});
