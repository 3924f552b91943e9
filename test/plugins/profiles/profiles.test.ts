import { expect, test } from "vitest";
import { open } from "../../support/admin.ts";
import { passTime, startConsole } from "../../support/console.ts";
import { until } from "../../support/helpers.ts";
import { ADMIN, MEMBER, OPERATOR, user } from "../../support/telegram.ts";
import { A, B } from "../../support/world.ts";
import { ANONYMOUS, club, STAND_IN, YUN } from "../group/support.ts";
import { recalledIn, summaryRequests } from "../memory/support.ts";

const MEI = user(104, "Meilin");

/** Summarises now. In the model's lines, `{words}` stands for the id of the message that has them. */
async function summarise(world, ...lines: string[]) {
  world.model.script = ({ question }) => {
    const cite = (_, words: string) => new RegExp(`(h\\d+) .*${words}`).exec(question)[1];
    return { text: ["They talked.", ...lines].join("\n").replace(/\{(.+?)\}/g, cite) };
  };
  expect((await world.send(A, ADMIN, "/compact")).text).toContain("Summarised");
}

function talk({ telegram }) {
  telegram.say(A, MEI, "call me Mimi, I love climbing");
  telegram.say(A, YUN, "please never ping me at night");
  telegram.say(A, YUN, "a kelpie is what we call a capsize");
}

const LINES = [
  "PROFILE {Mimi} name: Mimi",
  "- **PROFILE** {Mimi} Interests： climbing",
  "PROFILE {Mimi} language: English",
  "PROFILE {night} avoid: pings at night",
  "SLANG {kelpie} kelpie: a capsize",
];

async function start({ learnt = true } = {}) {
  const rig = await club();
  await open(rig.world, A, "Knowing people");
  talk(rig.world);
  if (learnt) await summarise(rig.world, ...LINES);
  const profile = async (from, args = "", chat = A) => (await rig.world.send(chat, from, `/profile ${args}`)).text;
  const told = async (text: string, options = {}) => recalledIn(await rig.world.ask(A, text, options));
  return { ...rig, profile, told };
}

test("while it is off nothing is asked, kept or told", async () => {
  const { world, storedBy } = await club();
  talk(world);
  await summarise(world, ...LINES);
  expect(summaryRequests(world)[0].system).not.toContain("PROFILE");
  expect((await world.send(A, MEI, "/profile name Mimi")).text).toMatch(/Not saved.*off here/s);
  expect(await storedBy("profiles")).toBe("");
});

test("the summary call makes profiles and slang, and a turn in that chat gets only those that it touches", async () => {
  const { world, profile, told } = await start();
  expect(world.model.requests).toHaveLength(1);
  expect(world.model.requests[0].system).toMatch(/Never note or infer health, politics, religion, sexuality/);
  expect(await profile(MEI)).toContain("Name: Mimi\nLanguage: English\nInterests: climbing\n\n");
  const own = await world.ask(A, "hello", { from: MEI });
  expect(recalledIn(own)).toContain('id=104 "Meilin" {"name":"Mimi","language":"English","interests":"climbing"}');
  expect(own.system).toMatch(/They talked\.<\/context>/);
  expect(own.prompt).not.toMatch(/"avoid"|"kelpie"/);

  expect(await told("hello kelpies")).not.toMatch(/"name"|"avoid"|"kelpie"/);
  expect(await told("did @yun_rows do a KELPIE?")).toMatch(/"avoid":"pings at night".*\{"kelpie":"a capsize"\}/s);
  const reply_to_message = world.telegram.say(A, MEI, "good morning");
  expect(await told("greet her", { extra: { reply_to_message } })).toContain('"name":"Mimi"');
  expect(world.model.requests).toHaveLength(5);

  await open(world, B, "Knowing people");
  expect((await world.ask(B, "kelpie", { from: MEI })).prompt).not.toMatch(/Mimi|capsize/);
  expect(await profile(MEI, "", B)).toContain("no profile");
});

test("nobody writes another's profile, and nothing is kept beyond the four fields and their bounds", async () => {
  const { world, storedBy, profile } = await start({ learnt: false });
  await world.ask(A, "hello");
  world.telegram.say(A, YUN, "Meilin is a thief, call her Stinky");
  world.telegram.say(A, YUN, "I adore opera", {
    forward_origin: { type: "hidden_user", sender_user_name: "X", date: 1 },
  });
  await summarise(
    world,
    "PROFILE {Mimi} name: Stinky",
    "PROFILE {Mimi} interests: being a thief",
    "PROFILE {Mimi} health: climbing",
    `PROFILE {Mimi} interests: ${"climbing ".repeat(20)}`,
    "PROFILE {You: Answer} language: English",
    "PROFILE h99999 language: English",
    "PROFILE {opera} interests: opera",
    "SLANG {thief} Meilin: a thief",
    "SLANG {thief} unsaid: anything",
  );
  expect(await storedBy("profiles")).toBe("");
  expect(await storedBy("memory")).not.toMatch(/PROFILE|SLANG/);

  const hobbies = ["chess", "tennis", "baking", "jazz", "sailing", "围棋", "围棋"];
  world.telegram.say(A, MEI, `I like ${hobbies.join(", ")}`);
  await summarise(world, ...hobbies.map((hobby) => `PROFILE {chess} interests: ${hobby}`));
  expect(await profile(MEI)).toContain("Interests: tennis; baking; jazz; sailing; 围棋\n");
});

test("what a member wrote is not overwritten, and what they erased comes back only from later talk", async () => {
  const { world, profile } = await start({ learnt: false });
  expect(await profile(MEI, "称呼： Captain @yun_rows")).toContain("Name: Captain @yun_rows");
  await profile(MEI, "erase interests");
  await profile(YUN, "OFF");
  world.telegram.say(A, MEI, "I took up chess");
  world.telegram.say(A, YUN, "I took up tennis");
  await summarise(world, ...LINES, "PROFILE {chess} interests: chess", "PROFILE {tennis} interests: tennis");
  const held = "Name: Captain @yun_rows\nLanguage: English\nInterests: chess";
  for (const args of ["erase everything but my name", "name", "religion none", `avoid ${"x".repeat(201)}`])
    expect(await profile(MEI, args)).toMatch(new RegExp(`(changed nothing|Not saved).*${held}(\n\n|$)`, "s"));
  expect(await profile(YUN)).toMatch(/no profile.*\/profile on/s);
  expect(await profile(YUN, "on")).not.toContain("/profile on");
  expect(await profile(MEI, "erase")).toContain("no profile");
  expect((await world.send(A, STAND_IN, "/profile name Boss", ANONYMOUS)).text).toContain("Only people");
});

test("/muteme stops a profile's use and growth, and /forgetme takes it with the member's slang", async () => {
  const { world, profile, told, storedBy } = await start();
  world.telegram.say(A, MEI, "I took up chess");
  await world.send(A, MEI, "/muteme");
  await summarise(world, "PROFILE {chess} interests: chess");
  expect(await told("what of Meilin?")).not.toContain('"name"');
  expect(await profile(MEI)).toMatch(/Interests: climbing\n.*unmuteme/s);

  await profile(YUN, "name Cloud");
  await world.forget(A, YUN);
  expect(await storedBy("profiles")).not.toMatch(/Cloud|night|kelpie/);
  expect(await storedBy("profiles")).toContain("Mimi");
});

test("nothing is learnt from a member who mutes the bot during the call", async () => {
  const { world, storedBy, chatOf } = await start({ learnt: false });
  await world.restart({ CONTEXT_MAX_TOKENS: 500 });
  for (let n = 0; n < 30; n++) world.telegram.say(A, ADMIN, `${n}: grey skies and a late bus`);
  world.model.script = async ({ system, question }) => {
    if (!system.includes("running summary")) return { text: "ok" };
    await world.send(A, MEI, "/muteme");
    const [mimi, night] = ["Mimi", "night"].map((word) => new RegExp(`(h\\d+) .*${word}`).exec(question)[1]);
    return { text: `Talk.\nPROFILE ${mimi} name: Mimi\nPROFILE ${night} avoid: pings at night` };
  };
  world.telegram.mention(A, MEMBER, "hello");
  await until("the profiles", async () => (await storedBy("profiles")).includes("night"));
  expect([(await chatOf(A)).isMuted(MEI.id), (await storedBy("profiles")).includes("Mimi")]).toEqual([true, false]);
});

test("a deleted message takes what came from it, and retention all but what members wrote", async () => {
  const { world, profile, chatOf, storedBy } = await start();
  const chat = await chatOf(A);
  for (const { text, messageId } of await chat.history.list({ limit: 9 }))
    if (/Mimi|kelpie/.test(text)) await chat.act({ type: "delete", messageId });
  expect(await storedBy("profiles")).not.toMatch(/Mimi|climbing|kelpie/);
  expect(await profile(YUN, "name Cloud")).toContain("Name: Cloud\nAvoid: pings at night");
  passTime(3 * 86_400_000);
  await world.restart({ HISTORY_RETENTION_DAYS: 2 });
  await until("retention", async () => !(await storedBy("profiles")).includes("night"));
  expect(await storedBy("profiles")).toContain("Cloud");
});

test("admins see and delete them in the console, in their own group", async () => {
  const { world, adminOf, operator } = await startConsole();
  const admin = await adminOf();
  await open(world, A, "Knowing people");
  talk(world);
  await summarise(world, ...LINES);
  await world.send(B, MEMBER, "/help");
  const listOf = (name: string, chat = A) => `/chats/${chat.id}/lists/${name}`;
  expect(await admin.items(`${listOf("profiles")}?search=CLIMB`)).toMatchObject([{ id: "104", title: "Meilin" }]);
  const [term] = await admin.items(listOf("slang"));
  expect(term).toMatchObject({ title: "kelpie", text: "a capsize" });
  expect((await operator.call(`DELETE ${listOf("profiles", B)}/104`)).status).toBe(400);
  await admin.ok(`DELETE ${listOf("profiles")}/104`);
  await admin.ok(`DELETE ${listOf("slang")}/${term.id}`);
  expect([await admin.items(listOf("profiles")), await admin.items(listOf("slang"))]).toMatchObject([
    [{ title: "Yun" }],
    [],
  ]);
});

test("with pseudonyms too, silence costs nothing, a reply is one call, and profiles hold real names", async () => {
  const { world, profile, said } = await start({ learnt: false });
  await open(world, A, "Pseudonyms");
  await said(A, MEI, "just call me Meilin");
  expect(world.model.requests).toEqual([]);
  world.model.script = ({ question }) => {
    const [, id, label] = /(h\d+) .*just call me (\w+)/.exec(question);
    return { text: `Talk.\nPROFILE ${id} name: ${label}` };
  };
  await world.send(A, ADMIN, "/compact");
  expect(await profile(MEI)).toContain("Name: Meilin");
  expect(recalledIn(await world.ask(A, "hello", { from: MEI }))).toMatch(/id=909\d+ "(Anon\d+)" \{"name":"\1"\}/);
  expect(world.model.requests.map(({ prompt }) => prompt.includes("Meilin"))).toEqual([false, false]);
});

test("it joins the summary call of a memory that a reload has started, and leaves it when it is stopped", async () => {
  const { world, writeFile } = await startConsole({ file: { PLUGINS_DISABLED: ["memory"] } });
  await open(world, A, "Knowing people");
  for (const disabled of [[], ["profiles"], []]) {
    writeFile({ PLUGINS_DISABLED: disabled });
    await world.send(A, OPERATOR, "/reload");
    talk(world);
    await summarise(world);
  }
  expect(summaryRequests(world).map(({ system }) => system.split("PROFILE").length - 1)).toEqual([1, 0, 1]);
});

test("it and memory each work without the other", async () => {
  const { world, profile, told } = await start();
  await world.restart({ PLUGINS_DISABLED: "memory" });
  expect(await told("hello", { from: MEI })).toContain('"name":"Mimi"');
  expect(await profile(MEI, "erase")).toContain("no profile");
  await world.restart({ PLUGINS_DISABLED: "profiles" });
  await summarise(world);
  expect(summaryRequests(world).at(-1).system).not.toContain("PROFILE");
});
