import { expect, test } from "vitest";
import { ownServer } from "../support/admin.ts";
import { sleep, until } from "../support/helpers.ts";
import { BOSS, inMemory, MEI, MemoryChannel, numberOf } from "../support/memory-channel.ts";

const pick = (channel, chat, menu, label, from = BOSS) => channel.ask(chat, from, `/pick ${numberOf(menu, label)}`);

test("without buttons, /gadmin works by numbers, for admins alone, and a replaced menu works no more", async () => {
  const { world, channel } = await inMemory();
  const home = await channel.ask("club", BOSS, "/gadmin");
  expect((await pick(channel, "club", home, "Tools", MEI)).text).toContain("Only this group's admins");
  // This page is too long for one of this platform's messages.
  const page = async (showing) => {
    const before = channel.in("club").length;
    await showing();
    const whole = () =>
      channel
        .in("club")
        .slice(before)
        .map(({ text }) => text)
        .join("\n");
    return { text: await until("the whole page", () => whole().includes("/pick") && whole()) };
  };
  const tools = await page(() => channel.say("club", BOSS, numberOf(home, "Tools"), { replyTo: home }));
  expect((await page(() => pick(channel, "club", tools, "get_current_time"))).text).toContain("🚫 get_current_time");
  expect((await channel.ask("club", BOSS, "/pick 1", { replyTo: home })).text).toContain("no longer works");
  expect((await channel.ask("club", BOSS, "/pick 999")).text).toContain("no longer works");
  expect((await channel.ask("choir", BOSS, "/pick 1")).text).toContain("no longer works");
  await channel.say("club", MEI, "1");
  await channel.ask("club", MEI, "@skald hello");
  expect(world.model.requests.map(({ tools }) => tools.includes("get_current_time"))).toEqual([false]);
});

test("a number that a screen asks for is its answer, and menus outlast a restart", async () => {
  const { world, channel } = await inMemory();
  const home = await channel.ask("club", BOSS, "/gadmin");
  await world.restart();
  const asking = await pick(channel, "club", home, "Retention");
  expect((await channel.ask("club", BOSS, "2", { replyTo: asking })).text).toBe("Saved.");
  await until("the first page", () => channel.in("club").at(-1).text.includes("Settings of this chat"));
  expect((await pick(channel, "club", home, "Retention")).text).toContain("Retention (days): 2");
});

test("a pick that overtakes the platform's receipt for its menu is of that menu", async () => {
  const { channel } = await inMemory();
  const send = channel.send.bind(channel);
  channel.send = async (...args) => {
    const id = await send(...args);
    await sleep(300);
    return id;
  };
  const home = await channel.ask("club", BOSS, "/gadmin");
  expect((await pick(channel, "club", home, "Usage")).text).toContain("Today");
});

test("with edits but no buttons, the menu changes in place", async () => {
  const { channel } = await inMemory({}, [], new MemoryChannel("mem", ["edit"]));
  const menu = await channel.ask("club", BOSS, "/gadmin");
  await channel.say("club", BOSS, numberOf(menu, "Language"), { replyTo: menu });
  await channel.sees("club", "简体中文");
  await channel.say("club", BOSS, `/pick ${numberOf(menu, "简体中文")}`);
  await channel.sees("club", "语言: 简体中文");
  expect(channel.in("club")).toHaveLength(1);
});

test("in private a bare number picks only until something else has been said", async () => {
  const { world, channel } = await inMemory({ PRIVATE_CHAT_ENABLED: true });
  const home = await channel.ask(MEI, MEI, "/gadmin");
  expect((await channel.ask(MEI, MEI, numberOf(home, "Usage"))).text).toContain("Today");
  await channel.ask(MEI, MEI, "pick a number for me");
  expect([(await channel.ask(MEI, MEI, "1")).text, world.model.requests.length]).toEqual(["ok", 2]);
});

test("with no link to the private chat and no deleting, the admin is told what to send and what to delete", async () => {
  const own = await ownServer();
  const { channel } = await inMemory({ PRIVATE_NETWORK_ALLOWLIST: own.origin });
  const directions = await pick(channel, "club", await channel.ask("club", BOSS, "/gadmin"), "Keys");
  const [command] = /^\/start \S+/m.exec(directions.text);
  expect((await channel.ask(MEI, MEI, command)).text).toContain("for the admins");
  await pick(channel, BOSS, await channel.ask(BOSS, BOSS, command), "Model");
  for (const value of [own.base, "sk-group-key-000001", "own-model"]) await channel.say(BOSS, BOSS, value);
  await channel.sees(BOSS, "Saved");
  const said = channel
    .in(BOSS)
    .map(({ text }) => text)
    .join("\n");
  expect([said.includes("Please delete yours"), said.includes("I will delete")]).toEqual([true, false]);
  await channel.ask("club", MEI, "@skald hello");
  expect(own.model.requests.at(-1).key).toBe("sk-group-key-000001");
});

test("where deleting does not reach an admin's private messages, it is neither promised nor tried", async () => {
  const own = await ownServer();
  const platform = new MemoryChannel("mem", ["delete"]);
  const tried = [];
  Object.assign(platform.can, { deleteOnlyOwnInPrivate: true, delete: async (_to, id) => void tried.push(id) });
  const { channel } = await inMemory({ PRIVATE_NETWORK_ALLOWLIST: own.origin }, [], platform);
  const directions = await pick(channel, "club", await channel.ask("club", BOSS, "/gadmin"), "Keys");
  await pick(channel, BOSS, await channel.ask(BOSS, BOSS, /^\/start \S+/m.exec(directions.text)[0]), "Model");
  for (const value of [own.base, "sk-group-key-000001", "own-model"]) await channel.say(BOSS, BOSS, value);
  await channel.sees(BOSS, "Saved");
  await channel.say(BOSS, BOSS, "sk-group-key-000002");
  for (const truth of ["may keep it in its log", "Please delete yours", "please delete it"])
    await channel.sees(BOSS, truth);
  expect([tried, channel.in(BOSS).filter(({ text }) => text.includes("I will delete"))]).toEqual([[], []]);
});
