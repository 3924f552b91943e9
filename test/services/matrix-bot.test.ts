// The built bot on a real Synapse, as its members see it.
import { expect, test } from "vitest";
import { ownServer } from "../support/admin.ts";
import { isOnDisk } from "../support/helpers.ts";
import { numberOf } from "../support/memory-channel.ts";
import { eventually, useSynapse, worldOf } from "./support/matrix.ts";

const scene = useSynapse();
const replyTo = (event_id) => ({ "m.relates_to": { "m.in_reply_to": { event_id } } });

async function running(config = {}) {
  const cast = await scene();
  const { world, start } = await worldOf(cast, config);
  const { bot, admin, room } = cast;
  const sees = (text, where = room) =>
    eventually(`"${text}"`, async () => (await admin.shown(where, bot)).findLast((one) => one.text.includes(text)));
  let turns = 0;
  /** One turn, in which the model makes the call that `callFor` gives for the question. Returns its last request. */
  async function turn(from, text, more = {}, callFor = undefined) {
    const mark = `Answer ${++turns}.`;
    world.model.script = ({ question, results }) =>
      callFor && !results.length ? { calls: [callFor(question)] } : { text: mark };
    await from.mention(room, bot, text, more);
    await sees(mark);
    return world.model.requests.at(-1);
  }
  return { ...cast, world, sees, turn, run: await start() };
}

test("/gadmin works by numbers, and a key is entered in private, removed there, and used", async () => {
  const own = await ownServer();
  const { bot, admin, mei, room, world, sees } = await running({ PRIVATE_NETWORK_ALLOWLIST: own.origin });
  await mei.say(room, "!gadmin");
  await sees("Only this group's admins");
  await admin.say(room, "!gadmin");
  const home = await sees("Tools");
  await admin.say(room, numberOf(home, "Keys"), replyTo(home.id));
  const directions = await sees("/start");
  expect(directions.id).toBe(home.id);

  const office = await admin.inviteToPrivate(bot);
  await admin.say(office, /^\/start \S+/m.exec(directions.text)[0]);
  await admin.say(office, numberOf(await sees("Keys of", office), "Model"));
  for (const [prompt, value] of [
    ["Send the base URL", own.base],
    ["Send the key", "sk-group-key-000001"],
    ["Send the model's name", "own-model"],
  ]) {
    await sees(prompt, office);
    await admin.say(office, value);
  }
  await sees("Saved", office);
  expect(JSON.stringify(await admin.eventsOf(office, admin))).not.toContain("sk-group-key");
  own.model.script = () => ({ text: "On your own key." });
  await mei.mention(room, bot, "hello");
  await sees("On your own key.");
  expect([own.model.requests.at(-1).key, world.model.requests]).toEqual(["sk-group-key-000001", []]);
  expect(isOnDisk(world.dataDir, "sk-group-key-000001")).toBe(false);
});

test("a redacted message leaves the history, a notice gets no answer, and a thread keeps its own", async () => {
  const { bot, admin, mei, room, world, turn } = await running();
  const secret = await mei.say(room, "my PIN is 4711");
  await mei.mention(room, bot, "beep", { msgtype: "m.notice" });
  expect((await turn(admin, "what is it?")).prompt).toContain("4711");
  await mei.redact(room, secret);
  const root = await admin.say(room, "a topic");
  expect((await turn(admin, "and now?")).prompt).not.toContain("4711");
  await turn(mei, "in here", { "m.relates_to": { rel_type: "m.thread", event_id: root } });
  expect((await mei.shown(room, bot)).at(-1).relation).toMatchObject({ rel_type: "m.thread", event_id: root });
  expect(world.model.requests).toHaveLength(3);
});

test("it reacts, pins, polls and mutes when asked", async () => {
  const { bot, admin, mei, room, sees, turn } = await running({ MODERATION_ENABLED: true });
  const rude = await mei.say(room, "rude words");
  const { prompt } = await turn(admin, "like this", {}, () => ["react", { emoji: "👍" }]);
  const id = /id=(\S+?)[ >][^\n]*\n?[^\n]*rude words/.exec(prompt)[1].replaceAll('"', "");
  await turn(admin, "pin that", {}, () => ["pin_message", { id }]);
  expect((await admin.state(room, "m.room.pinned_events")).pinned).toEqual([rude]);

  const draft = { question: "Tea?", options: ["Yes", "No"] };
  const [pollId] = /(?<=Poll )\S+/.exec((await turn(mei, "a poll", {}, () => ["create_poll", draft])).results[0]);
  const sent = await admin.eventsOf(room, bot);
  expect(sent.find(({ type }) => type === "m.reaction").content["m.relates_to"].key).toBe("👍");
  await mei.send(room, "org.matrix.msc3381.poll.response", {
    "org.matrix.msc3381.poll.response": { answers: ["1"] },
    "m.relates_to": { rel_type: "m.reference", event_id: sent.find(({ type }) => type.endsWith(".start")).event_id },
  });
  const { results } = await turn(mei, "close it", {}, () => ["read_poll", { id: pollId, close: true }]);
  expect(results[0]).toMatch(/closed[\s\S]*"No": 1 \("?Mei/);

  await turn(admin, "mute her", {}, () => ["moderate", { action: "mute", id, minutes: 5 }]);
  await admin.say(room, `!pick ${numberOf(await sees("Confirm"), "Confirm")}`);
  await eventually("the mute", async () => (await admin.state(room, "m.room.power_levels")).users[mei.id] === -1);
});

test("a slow answer takes few edits", async () => {
  const { bot, mei, room, world, sees } = await running();
  world.model.script = () => ({ text: `${"Twenty characters.. ".repeat(50)}The end.`, pace: 100 });
  const began = performance.now();
  await mei.mention(room, bot, "go on");
  await sees("The end.");
  const seconds = (performance.now() - began) / 1000;
  // The first preview and the answer, and an edit each time that the time has doubled.
  expect((await mei.eventsOf(room, bot)).length).toBeLessThanOrEqual(2 + Math.log2(seconds));
  expect(await mei.shown(room, bot)).toHaveLength(1);
});

test("the homeserver's rate limit delays answers, and loses none", async () => {
  const { synapse, bot, mei, room, world, sees, run } = await running();
  await synapse.limit(bot, { messages_per_second: 1, burst_count: 1 });
  world.model.script = () => ({ text: `${"word ".repeat(3500)}The end.` });
  await mei.mention(room, bot, "tell me all");
  await sees("The end.");
  const said = (await mei.shown(room, bot)).map(({ text }) => text).join("");
  expect([said.match(/word/g).length, run.stdout + run.stderr]).toEqual([3500, expect.stringContaining("to wait")]);
});
