// The whole bot on Discord.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { ownServer } from "../../support/admin.ts";
import { isOnDisk, PNG, sendJson, serve, until } from "../../support/helpers.ts";
import { MODEL_KEY, World } from "../../support/world.ts";
import { ADMIN, BIT, BOT_ROLE, bits, MEMBER, OTHER_ROOM, OWNER, ROOM, SERVER, TOKEN } from "./fake-discord.ts";
import { startBot, startDiscord } from "./support.ts";

const toastOf = async (interaction) => (await until("a toast", () => interaction.followUps[0])).text;

test("a long answer full of signs, links and code arrives whole, with every fence closed", async () => {
  const { discord, world, sees } = await startBot({ STREAM_ENABLED: false });
  const code = Array.from({ length: 170 }, (_, n) => `let n${n} = a_b * 2;`);
  const links = Array.from({ length: 15 }, (_, n) => `[link${n}](https://a.example/${"x".repeat(90)})`);
  const text = ["\\* ".repeat(600), links.join(" "), `\`\`\`js\n${code.join("\n")}\n\`\`\``, "That is all."].join(
    "\n\n",
  );
  world.model.script = () => ({ text });
  discord.mention(ROOM, MEMBER, "tell me everything");
  await sees("That is all.");
  const styled = (wanted) =>
    discord.shown(ROOM).flatMap(({ styles }) => styles.flatMap(([style, words]) => (style === wanted ? words : [])));
  expect([styled("pre").length > 1, styled("pre").join("\n").split(/\n+/), styled("text_link").length]).toEqual([
    true,
    code,
    15,
  ]);
  expect(discord.shown(ROOM).flatMap((message) => message.text.match(/\* |\*$/gm) ?? [])).toHaveLength(
    600 + code.length,
  );
  expect(discord.calls.filter(({ status }) => status >= 400)).toEqual([]);
});

test("a slash command sets a reminder and leaves nothing thinking, and a typed one works too", async () => {
  const { discord, sees } = await startBot();
  const thread = discord.thread(ROOM);
  const interaction = discord.slash(thread, MEMBER, "remind", "1s the *kettle*");
  await until("the confirmation and the reminder", () => discord.shown(thread).length === 2);
  await until("no thinking", () => interaction.answer && !interaction.original);
  expect(discord.shown(thread)[1].text).toContain("the *kettle*");
  expect(discord.pings).toEqual([MEMBER.id]);
  const typed = discord.say(ROOM, MEMBER, "/help");
  expect((await sees("/remind")).replyTo).toBe(typed.id);
});

test("an answer notifies the member who asked, and nobody else", async () => {
  const { discord, world, sees } = await startBot({ STREAM_ENABLED: false });
  world.model.script = () => ({ text: `@everyone and <@${ADMIN.id}>, hear this` });
  discord.mention(ROOM, MEMBER, "call them");
  await sees("hear this");
  expect(discord.pings).toEqual([MEMBER.id]);
});

test("one request stands for a server, in the ids that the config takes, and a channel can differ from it", async () => {
  const { discord, sees, press, ask } = await startBot({ ALLOWED_CHAT_IDS: "qq:77" });
  const office = discord.privateChannel(OWNER);
  discord.mention(ROOM, MEMBER, "hello");
  await sees(`/whitelist add discord:${ROOM.id}`);
  discord.mention(OTHER_ROOM, MEMBER, "hello");
  await sees(`/whitelist add discord:${OTHER_ROOM.id}`, OTHER_ROOM);
  const { text } = await sees("wants to use", office);
  for (const id of [MEMBER.id, ROOM.id, SERVER]) expect(text).toContain(`discord:${id}`);
  expect(discord.shown(office)).toHaveLength(1);

  await press("Allow", OWNER, office);
  await sees(`discord:${SERVER} is allowed`, office);
  await sees("mention @");
  await ask("hello", { channel: OTHER_ROOM });
  discord.say(OTHER_ROOM, OWNER, "/whitelist remove");
  await sees(`(discord:${OTHER_ROOM.id}) is not allowed`, OTHER_ROOM);
  discord.say(office, OWNER, "/whitelist");
  const list = (await sees("Allowed groups", office)).text;
  expect([ROOM.id, "qq:77", OTHER_ROOM.id].map((id) => list.includes(id))).toEqual([true, true, false]);

  discord.say(ROOM, OWNER, "/whitelist remove server");
  await sees(`discord:${SERVER} is not allowed`);
  discord.say(ROOM, OWNER, "/whitelist");
  await sees(`(discord:${ROOM.id}) is not allowed`);
});

test("an operator who invites the bot allows the whole server", async () => {
  const { discord, sees, ask } = await startBot({ ALLOWED_CHAT_IDS: "" });
  discord.roles[BOT_ROLE] = bits(7);
  discord.kickBot();
  discord.inviteBot(OWNER);
  await sees("Hello, I am");
  expect((await ask("from next door", { channel: OTHER_ROOM })).question).toContain("from next door");
});

test("/gadmin is for admins, its pages fit, and a member's press changes nothing", async () => {
  const { discord, press, sees } = await startBot();
  discord.slash(ROOM, MEMBER, "gadmin");
  await sees("admins");
  discord.slash(ROOM, ADMIN, "gadmin");
  const home = await until("the panel", () => discord.shown(ROOM).find(({ buttons }) => buttons.length));
  const panel = () => discord.shown(ROOM).at(-1);
  expect(await toastOf(await press("Tools", MEMBER))).toContain("admins");
  expect(panel().text).toBe(home.text);
  await press("Tools", ADMIN);
  await until("the page", () => panel().text !== home.text);
  expect([panel().id, panel().buttons.length > 10]).toEqual([home.id, true]);
  expect(discord.calls.filter(({ status }) => status >= 400)).toEqual([]);
});

test("an admin enters a key through forms, a member cannot, and it is nowhere in the clear", async () => {
  const KEY = "sk-server-own-key-5821wxyz";
  const own = await ownServer();
  const { discord, world, sees, press, ask } = await startBot({
    PRIVATE_NETWORK_ALLOWLIST: own.origin,
    LOG_LEVEL: "debug",
  });
  const enter = async (value, from = ADMIN) => discord.submit(await press("✏️", from), from, value);
  discord.slash(ROOM, ADMIN, "gadmin");
  await press("Keys", ADMIN);
  await sees("Keys of");
  await press("Model", ADMIN);
  await sees("the base URL");
  expect(await toastOf(await enter("https://members.example/v1", MEMBER))).toContain("admins");
  await enter(own.base);
  await sees("enter the key");
  await enter(` ${KEY}\n`);
  await sees("the model's name");
  await enter("own-model");
  await sees("Saved");

  own.model.script = () => ({ text: "From our own" });
  discord.mention(ROOM, MEMBER, "hello");
  await sees("From our own");
  expect([own.model.requests.at(-1).key, (await ask("hello", { channel: OTHER_ROOM })).key]).toEqual([KEY, MODEL_KEY]);
  await world.stop();
  expect(JSON.stringify([discord.calls, world.log])).not.toContain("5821");
  expect([isOnDisk(world.dataDir, KEY), isOnDisk(world.dataDir, TOKEN), world.log.includes(TOKEN)]).toEqual([
    false,
    false,
    false,
  ]);
});

test("memory is the channel's own, edits correct the history, and deleted words leave it", async () => {
  const { discord, world, ask, sees } = await startBot();
  const [gone, changed] = ["my code is zanzibar", "we meet at noon"].map((text) => discord.say(ROOM, MEMBER, text));
  const first = await ask("remember this", { calls: [["add_memory", { content: "The club's colour is teal" }]] });
  expect(first.prompt).toContain("zanzibar");
  discord.edit(changed, "we meet at dusk");
  discord.remove(gone);
  discord.say(ROOM, ADMIN, "/memory");
  await sees("teal");
  const { prompt } = await ask("what do you know?");
  expect(["dusk", "noon", "zanzibar"].filter((word) => prompt.includes(word))).toEqual(["dusk"]);
  const picture = { name: "cat.png", type: "image/png", bytes: PNG };
  expect((await ask("which colour?", { channel: OTHER_ROOM, file: picture })).prompt).not.toMatch(/teal|dusk/);
  expect(JSON.stringify(world.model.requests.at(-1).body)).toContain(PNG.toString("base64"));
});

test("it reacts, pins, polls, names the admins and, once one confirms, mutes", async () => {
  const { discord, ask, press } = await startBot({ STREAM_ENABLED: false });
  discord.roles[BOT_ROLE] = bits(BIT.pin, BIT.timeOut, BIT.ban);
  const call = async (tool, args) => (await ask("go on", { from: ADMIN, calls: [[tool, args]] })).results[0];
  const idIn = (result) => /id=(\w+)/.exec(result.split("\n").findLast((line) => /latest message|^Poll/.test(line)))[1];
  const spam = discord.say(ROOM, MEMBER, "cheap followers");
  const id = idIn(await call("find_member", { query: "Member" }));
  const calls = [
    ["react", { id, emoji: "👍" }],
    ["pin_message", { id }],
    ["moderate", { id, action: "mute", minutes: 60 }],
    ["find_member", { query: "admins" }],
  ];
  expect((await ask("go on", { from: ADMIN, calls })).results.at(-1)).toMatch(/Owner.*Admin/s);
  expect([spam.reaction, [...discord.pins], discord.timedOut.size]).toEqual(["👍", [spam.id], 0]);
  await press("Confirm", ADMIN);
  await until("the mute", () => discord.timedOut.has(MEMBER.id));

  const poll = idIn(await call("create_poll", { question: "Lunch?", options: ["Rice", "Noodles"] }));
  discord.vote(
    discord.shown(ROOM).find((message) => message.poll),
    OWNER,
    1,
  );
  expect(await call("read_poll", { id: poll, close: true })).toMatch(/closed.*Noodles.*Owner/s);
});

test("ids that differ only past 2^53 are told apart, and a private chat is answered in private", async () => {
  const { discord, world, ask, sees } = await startBot({ ALLOWED_CHAT_IDS: `discord:${ROOM.id}` });
  expect([Number(ROOM.id), Number(OWNER.id)]).toEqual([Number(OTHER_ROOM.id), Number(MEMBER.id)]);
  discord.mention(OTHER_ROOM, MEMBER, "from outside");
  discord.say(discord.privateChannel(MEMBER), MEMBER, "from outside");
  await sees("operator", OTHER_ROOM);
  await ask("hello", { channel: discord.thread(ROOM) });
  await ask("hello", { channel: discord.privateChannel(OWNER), from: OWNER });
  expect(world.model.requests.filter(({ prompt }) => prompt.includes("from outside"))).toEqual([]);
});

test("through a proxy alone, the built bot answers once what was asked around a kill", async () => {
  const discord = await startDiscord();
  const port = Number(new URL(discord.url).port);
  const proxy = createServer(async (socket) => {
    onTestFinished(() => void socket.destroy());
    const [first] = await once(
      socket.on("error", () => {}),
      "data",
    );
    const onward = connect(port, "127.0.0.1").on("error", () => socket.destroy());
    if (String(first).startsWith("CONNECT")) socket.write("HTTP/1.1 200 OK\r\n\r\n");
    else onward.write(first);
    socket
      .on("close", () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  discord.url = await serve((_, response) => sendJson(response, 403, { message: "came directly" }));
  const world = await World.create({
    ...discord.env,
    BOT_TOKEN: undefined,
    ALLOWED_CHAT_IDS: `discord:${SERVER}`,
    STREAM_ENABLED: false,
  });
  const env = { HTTP_PROXY: `http://127.0.0.1:${proxy.address().port}`, NO_PROXY: new URL(world.modelUrl).host };

  const first = world.launch(env);
  await until("a session", () => discord.gateway.isOnline, 40);
  discord.after = ({ method, path }) => method === "POST" && path.endsWith("/messages") && first.kill();
  const questions = [discord.mention(ROOM, MEMBER, "before the kill")];
  await first.exit;
  discord.after = () => {};
  questions.push(discord.mention(ROOM, ADMIN, "while it is dead"));
  world.launch(env);
  await until("the second answer", () => discord.shown(ROOM).some(({ replyTo }) => replyTo === questions[1].id), 40);
  expect(discord.shown(ROOM).map(({ replyTo }) => replyTo)).toEqual(questions.map(({ id }) => id));
  expect([discord.callsTo("POST", /messages$/).length, discord.gateway.story]).toEqual([3, ["identify", "resume"]]);
});
