// Encrypted rooms on a real Synapse, with matrix-js-sdk at the other end.
import { Attachment, EncryptedAttachment, initAsync } from "@matrix-org/matrix-sdk-crypto-wasm";
import { expect, onTestFinished, test, vi } from "vitest";
import { examine } from "../../src/channels/matrix/index.ts";
import { plainText } from "../../src/lib/text/rich-text.ts";
import { stateInMemory } from "../channels/contract.ts";
import { isOnDisk, PNG } from "../support/helpers.ts";
import { accessOf, ENCRYPTED, eventually, listen, useSynapse, worldOf } from "./support/matrix.ts";
import { clientOf, devicesOf } from "./support/matrix-client.ts";

const scene = useSynapse();
const inGroup = (chat) => ({ chat, kind: "group" });
const typesOf = (events) => [...new Set(events.map(({ type }) => type))];

test("an encrypted talk goes on across a kill, with a question and a new key sent meanwhile", async () => {
  const cast = await scene(ENCRYPTED);
  const { bot, mei, room } = cast;
  const { world, start } = await worldOf(cast);
  world.model.script = ({ question }) => ({ text: `You said ${/password \w+/.exec(question)}.` });
  const run = await start();
  const { client, knows, say, reads, readFrom } = await clientOf(mei);
  const ask = (text) => say(room, text, { "m.mentions": { user_ids: [bot.id] } });
  await knows(room, bot);
  await ask("password one");
  await reads(room, bot, "You said password one");

  await run.kill();
  await ask("password two");
  await client.getCrypto().forceDiscardSession(room);
  await ask("password three");
  await examine(accessOf(bot));
  await start();
  for (const word of ["two", "three"]) await reads(room, bot, `You said password ${word}`);
  await ask("password four");
  await reads(room, bot, "You said password four");

  const sent = await mei.eventsOf(room, bot);
  expect([typesOf(sent), sent.length, (await readFrom(room, bot)).length]).toEqual([["m.room.encrypted"], 4, 4]);
  expect((await client.getCrypto().getDeviceVerificationStatus(bot.id, bot.device)).signedByOwner).toBe(true);
  expect(isOnDisk(world.dataDir, sent[0].content.sender_key)).toBe(false);
});

test("nothing goes out in the clear, even where encryption came on while no sync ran", async () => {
  const { bot, mei, admin, room } = await scene();
  const first = await listen(bot);
  const { knows, reads, say } = await clientOf(mei);
  const question = await mei.say(room, "still clear");
  await first.hears("still clear");
  expect(await devicesOf(mei, bot)).toEqual([]);
  await first.stop();
  await admin.say(room, "also clear");
  await admin.state(room, "m.room.encryption", ENCRYPTED.initial_state[0].content);
  await admin.say(room, "clear by stealth");
  await knows(room, bot);

  const [{ channel }, to] = [first, inGroup(room)];
  const longest = { text: "字".repeat(6000), entities: [{ type: "bold", offset: 0, length: 6000 }] };
  const id = await channel.send(to, plainText("draft"), { replyTo: question });
  await channel.can.edit(to, id, longest, {});
  await channel.can.react(to, question, "👍");
  await channel.send(to, { name: "chart.png", bytes: PNG }, {});
  const { messageId } = await channel.can.poll.send(to, { question: "Tea?", options: ["Yes", "No"] }, {});
  expect(await channel.can.poll.close(to, messageId)).toMatchObject({ closed: true });
  const sent = await mei.eventsOf(room, bot);
  expect([typesOf(sent), sent.length]).toEqual([["m.room.encrypted"], 6]);
  expect(JSON.stringify(sent)).not.toMatch(/draft|字|chart|Tea\?|mxc:/);
  await reads(room, bot, `<strong>${longest.text}</strong>`);

  await initAsync();
  const { url, ...secrets } = (await reads(room, bot, "chart.png")).getContent().file;
  const opened = Attachment.decrypt(new EncryptedAttachment(await mei.download(url), JSON.stringify(secrets)));
  expect(Buffer.from(opened)).toEqual(PNG);

  const second = await listen(bot, first);
  const sealed = Attachment.encrypt(PNG);
  const file = { ...JSON.parse(sealed.mediaEncryptionInfo), url: await mei.upload(sealed.encryptedData) };
  const reply = { "m.relates_to": { "m.in_reply_to": { event_id: id } } };
  await say(room, "look", { msgtype: "m.image", filename: "cat.png", file, ...reply });
  const { attachments, replyTo } = (await second.hears("look")).message;
  expect([second.texts(), replyTo.text]).toEqual([["also clear", "look"], longest.text]);
  const download = (attachment) => second.channel.download(attachment, AbortSignal.timeout(30_000));
  expect(await download(attachments[0])).toEqual(PNG);
  await expect(download({ fileId: attachments[0].fileId.replace(file.url, url) })).rejects.toThrow("not the one");
});

test("a message whose key comes late is read then, also after a restart, and a copy in another's name is not", async () => {
  const { bot, mei, admin, room } = await scene(ENCRYPTED);
  const first = await listen(bot);
  const held = [];
  const hold = (url, init) =>
    url.includes("/sendToDevice/") && held.push([url, init]) ? Response.json({}) : undefined;
  const { knows, say } = await clientOf(mei, hold);
  await knows(room, bot);
  await say(room, "ahead of its key");
  await eventually("the locked message", () => [...first.state.values.keys()].some((key) => key.includes("locked")));
  await first.stop();

  const second = await listen(bot, first);
  await mei.redact(room, await say(room, "taken back"));
  await second.gets("deleted");
  for (const call of held) await fetch(...call);
  await second.hears("ahead of its key");
  await admin.send(room, "m.room.encrypted", (await mei.eventsOf(room, mei))[0].content);
  await say(room, "in time");
  await second.hears("in time");
  expect(second.texts()).toEqual(["ahead of its key", "in time"]);
});

test("a message saves a few of the keys, and a member who has left gets no new ones", async () => {
  const { bot, mei, room } = await scene(ENCRYPTED);
  const { knows, reads } = await clientOf(mei);
  const { channel, state } = await listen(bot);
  await knows(room, bot);
  const send = (text) => channel.send(inGroup(room), plainText(text), {});
  await send("one");
  const before = new Map(state.values);
  await send("two");
  const changed = [...state.values].filter(([key, value]) => key.startsWith("keys") && before.get(key) !== value);
  expect(changed.map(([key]) => key)).toContainEqual(expect.stringContaining("outbound_group_sessions"));
  expect(changed.length).toBeLessThan(3);
  await reads(room, bot, "two");
  await mei.act(room, "leave");
  await send("three");
  const [one, two, three] = (await bot.eventsOf(room, bot)).map(({ content }) => content.session_id);
  expect([two === one, three === one]).toEqual([true, false]);
});

test("a private room that the bot makes is encrypted, and a message from before its keys gets an apology", async () => {
  const { bot, mei, admin } = await scene();
  const [early, late] = [await clientOf(mei), await clientOf(admin)];
  const theirs = await mei.inviteToPrivate(bot, ENCRYPTED);
  await early.knows(theirs, bot);
  await early.say(theirs, "before it had keys");
  const { channel, state, hears } = await listen(bot);
  await eventually("the locked message", () => [...state.values.keys()].some((key) => key.includes("apologize")));
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 20_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await early.reads(theirs, bot, "Please send it again");
  await early.say(theirs, "once more");
  expect(await hears("once more")).toMatchObject({ chat: mei.id, kind: "private" });

  await channel.send({ chat: admin.id, kind: "private" }, plainText("for your eyes"), {});
  const ours = (await eventually("the invitation", () => late.client.getRooms().find((room) => room.getDMInviter())))
    .roomId;
  await admin.join(ours);
  await late.reads(ours, bot, "for your eyes");
});

test("a token whose keys are lost is named with the fix, clear rooms go on, and a new login mends it", async () => {
  const { bot, mei, admin, room } = await scene(ENCRYPTED);
  const clear = await admin.createRoom([bot]);
  await (await listen(bot)).stop();
  const { channel, log, hears, state, stop } = await listen(bot);
  const cause = expect.stringMatching(
    /keys that this bot does not hold.*data was lost.*Log the bot's account in again/,
  );
  expect(log).toEqual([cause]);
  await expect(channel.send(inGroup(room), plainText("x"), {})).rejects.toMatchObject({ message: cause });
  await admin.say(clear, "in the open");
  await hears("in the open");
  await stop();

  const { knows, reads } = await clientOf(mei);
  await knows(room, bot);
  const mended = await listen(await bot.logIn(), { state });
  await mended.channel.send(inGroup(room), plainText("back again"), {});
  await reads(room, bot, "back again");
  expect([mended.log, typesOf(await mei.eventsOf(room, bot))]).toEqual([[], ["m.room.encrypted"]]);
});

test("keys from a backup are noticed when they clash, and stop no room", async () => {
  const { bot, mei, admin } = await scene(ENCRYPTED);
  const clear = await admin.createRoom([bot]);
  const first = await listen(bot);
  const backup = stateInMemory(new Map(first.state.values));
  const claim = () =>
    mei.call("POST", "/keys/claim", { one_time_keys: { [bot.id]: { [bot.device]: "signed_curve25519" } } });
  await claim();
  await admin.say(clear, "one");
  await first.hears("one");
  await first.stop();

  await claim();
  const { log, hears } = await listen(bot, { state: backup });
  await admin.say(clear, "two");
  await hears("two");
  expect(log).toEqual([expect.stringContaining("put back from a backup")]);
});
