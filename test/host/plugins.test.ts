import { setting, z } from "skald-bot/plugin";
import { expect, test, vi } from "vitest";
import { until } from "../support/helpers.ts";
import { ADMIN, inTopic, MEMBER } from "../support/telegram.ts";
import { A, B, MODEL_KEY, World } from "../support/world.ts";

const plugin = (name: string, parts: object) => ({ name, setup: () => parts });
const command = (name: string, run, more = {}) => ({ name, description: "For a test", run, ...more });
const tool = (name: string) => ({ name, description: "For a test.", parameters: z.object({}), run: () => "done" });
const fail = () => Promise.reject(new Error("it broke"));

/** A command that keeps its argument, or else shows what was kept. */
function keeper(name: string) {
  async function run({ chat, args }) {
    if (args) await chat.storage.set("kept", args);
    return (await chat.storage.get("kept")) ?? "nothing";
  }
  return plugin(name, { commands: [command(name, run)] });
}

test("storage belongs to one plugin in one chat, is shared by its topics and outlives a restart", async () => {
  const world = await World.start({}, [keeper("left"), keeper("right")]);
  await world.send(A, MEMBER, "/left a pebble");
  await world.restart();
  expect((await world.send(A, MEMBER, "/left", inTopic(30))).text).toBe("a pebble");
  expect((await world.send(A, MEMBER, "/right")).text).toBe("nothing");
  expect((await world.send(B, MEMBER, "/left")).text).toBe("nothing");
});

test("instructions join the system prompt, while context lasts for one turn", async () => {
  const hooks = { instructions: () => "Rhyme.", context: ({ text }) => text.includes("coat") && "It is raining." };
  const world = await World.start({}, [plugin("poet", hooks)]);
  const { system, question } = await world.ask(A, "a coat?");
  expect(system).toContain("Rhyme.");
  expect(system).not.toContain("raining");
  expect(question).toContain("It is raining.");
  expect((await world.turn(A)).prompt).not.toContain("raining");
});

test("what an older plugin keeps under the name of a later part is ignored, with a warning", async () => {
  const own = { mask: "***", character: "x", present: true, lists: ["a"], accounts: {}, toolGuide: "b", onConfig: 2 };
  const world = await World.start({}, [plugin("older", own)]);
  await world.ask(A, "hello");
  for (const name of Object.keys(own)) expect(world.log).toContain(`its \\"${name}\\" is not what Skald takes`);
  expect(world.log.match(/is not what Skald takes/g)).toHaveLength(Object.keys(own).length);
  expect(world.log).not.toContain("not a function");
});

test("hooks follow the plugin's life, each stored message and each turn", async () => {
  const seen = [];
  const hooks = {
    start: () => void seen.push("start"),
    onMessage: ({ text }, { chat, answering }) => void seen.push([chat.id, text.split(" ").at(-1), answering]),
    afterTurn: (result) => void seen.push(result),
    stop: () => void seen.push("stop"),
  };
  const world = await World.start({ ALLOWED_CHAT_IDS: A.id }, [plugin("watcher", hooks)]);
  world.telegram.say(B, MEMBER, "barred");
  world.telegram.say(A, MEMBER, "talk");
  await world.ask(A, "question");
  await world.stop();
  expect(seen).toEqual([
    "start",
    [A.id, "talk", false],
    [A.id, "question", true],
    { outcome: "answered", answer: "Answer 1." },
    "stop",
  ]);
});

test("hooks that throw cost only their own part, and a delivered turn stays done", async () => {
  const broken = plugin("broken", { instructions: fail, context: fail, onMessage: fail, afterTurn: fail, stop: fail });
  const world = await World.start({}, [broken, plugin("sound", { context: () => "Still here." })]);
  expect((await world.turn(A)).question).toContain("Still here.");
  await world.restart();
  await world.turn(A);
  expect(world.telegram.textsIn(A)).toEqual(["Answer 1.", "Answer 2."]);
  expect(world.log).toContain("it broke");
});

test("a turn's notes show in /why", async () => {
  const world = await World.start({}, [plugin("noting", { context: (turn) => turn.note("Recalled 2 facts") })]);
  await world.turn(A);
  const reply_to_message = world.telegram.asUpdate(world.telegram.sent[0]);
  expect((await world.send(A, MEMBER, "/why", { reply_to_message })).text).toContain("Recalled 2 facts");
});

test("a command's reply arrives as written, except for secrets", async () => {
  const world = await World.start({}, [plugin("echo", { commands: [command("echo", () => `*a* ${MODEL_KEY}`)] })]);
  expect(await world.send(A, MEMBER, "/echo")).toMatchObject({ text: "*a* [redacted]", entities: [] });
});

test("a button's access is checked at each press, and an unknown button says that it is stale", async () => {
  const buttons = [
    [
      { label: "Close", action: "close", argument: "poll:7" },
      { label: "Old", action: "gone" },
    ],
  ];
  const press = vi.fn((argument) => ({ show: `Closed ${argument}`, toast: "Done" }));
  const parts = {
    commands: [command("poll", () => ({ text: "Open", buttons }))],
    buttons: { close: { access: "admin", press } },
  };
  const world = await World.start({}, [plugin("polls", parts)]);
  await world.send(A, ADMIN, "/poll");
  expect(await world.press(A, "Old", ADMIN)).toMatch(/no longer works/);
  expect(await world.press(A, "Close", MEMBER)).toMatch(/admins/);
  expect(await world.press(A, "Close", ADMIN)).toBe("Done");
  await until("the edit", () => world.telegram.sent[0].text === "Closed poll:7");
  expect(press).toHaveBeenCalledOnce();
});

test("a plugin gets its own config keys and no others", async () => {
  const setup = vi.fn((_host) => ({}));
  await World.start({ POND_DEPTH: "3" }, [{ name: "pond", config: { POND_DEPTH: setting.integer() }, setup }]);
  expect(setup.mock.calls[0][0].config).toEqual({ POND_DEPTH: 3 });
});

test("PLUGINS_DISABLED removes a plugin, bundled or not", async () => {
  const plugins = [plugin("kept", { tools: [tool("kept")] }), plugin("cut", { tools: [tool("cut")], start: fail })];
  const { tools } = await (await World.start({ PLUGINS_DISABLED: "time,cut" }, plugins)).turn(A);
  expect(tools).toContain("kept");
  expect(tools).not.toContain("cut");
  expect(tools).not.toContain("get_current_time");
});

test.each([
  [plugin("odd", { tools: [tool("get_current_time")] }), /time and odd both have a tool named get_current_time/],
  [plugin("odd", { commands: [command("stop", fail)] }), /both have a command named stop/],
  [plugin("odd", { commands: [command("Loud", fail)] }), /odd: "Loud" is not a valid command name/],
  [plugin("odd", { start: fail }), /odd could not start: it broke/],
  [{ name: "odd", setup: fail }, /odd could not be set up: it broke/],
  [plugin("time", {}), /Two plugins are named time/],
])("faulty plugin %# stops the start with the cause", async (faulty, cause) => {
  await expect(World.start({}, [faulty])).rejects.toThrow(cause);
});
