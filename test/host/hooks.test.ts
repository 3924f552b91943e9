import { z } from "skald-bot/plugin";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { HOOK_RULES, HookRunner } from "../../src/host/hook-runner.ts";
import { Background } from "../../src/lib/background.ts";
import { until } from "../support/helpers.ts";
import { BOSS, inMemory, MEI, withParts } from "../support/memory-channel.ts";

const broken = () => {
  throw new Error("broken");
};

describe.each(Object.entries(HOOK_RULES))("the rule for %s", (name, rule) => {
  function runner() {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const log = { warn: vi.fn() };
    return {
      log,
      run: (hook) =>
        new HookRunner(log, new Background(log)).call(name, "extra", undefined, hook).catch((error) => error),
    };
  }

  test("ends a hook that never returns at its deadline", async () => {
    const signals = [];
    const ending = runner().run((signal) => new Promise(() => signals.push(signal)));
    await vi.advanceTimersByTimeAsync(rule.deadline - 1);
    expect(signals[0].aborted).toBe(false);
    await vi.advanceTimersByTimeAsync(1);
    expect([await ending, signals.length, signals[0].aborted]).toEqual([
      rule.onFailure === "raise" ? expect.any(Error) : undefined,
      1,
      true,
    ]);
  });

  test(`deals with a throw by "${rule.onFailure}"`, async () => {
    const { log, run } = runner();
    const hook = vi.fn(broken);
    const outcome = [(await run(hook))?.message, hook.mock.calls.length, log.warn.mock.calls.length];
    expect(outcome).toEqual(
      { skip: [undefined, 1, 1], retry: [undefined, 3, 3], raise: ["broken", 1, 0] }[rule.onFailure],
    );
  });
});

const tool = (name, more = {}) => ({
  name,
  description: "A tool.",
  parameters: z.object({}),
  run: () => "x".repeat(9000),
  ...more,
});
const photo = { attachments: [{ kind: "photo", fileId: "p", name: "p.png" }] };

/** What reaches each hook that a chat's members can reach. */
const TRIGGERS = {
  tools: () => {},
  instructions: () => {},
  context: () => {},
  onMessage: () => {},
  afterTurn: () => {},
  keepResult: () => {},
  describe: (channel) => channel.ask("club", MEI, "@skald look", photo),
  onJoin: (channel) => channel.push("club", MEI, { type: "joined", members: [{ id: MEI, name: MEI, kind: "user" }] }),
  async onEdit(channel) {
    await channel.say("club", MEI, "at seven", { id: await channel.say("club", MEI, "at six"), edited: true });
  },
  async explain(channel) {
    const replyTo = { id: await channel.say("club", MEI, "small talk"), text: "small talk" };
    expect((await channel.ask("club", MEI, "/why", { replyTo })).text).toContain("not addressed");
  },
  async onErase(channel) {
    expect((await channel.forget("club", MEI)).text).toContain("still being erased");
  },
  async secrets(channel) {
    expect((await channel.ask(BOSS, BOSS, `/start keys${channel.clubId}`)).text).toContain("Model");
  },
};

describe.each(["throws", "rejects", "hangs"])("a hook that %s costs only its own part", (fault) => {
  // A question waits for its attachments' words as long as that rule says, which is tested above.
  test.for(Object.keys(TRIGGERS).filter((name) => !(name === "describe" && fault === "hangs")))("%s", async (name) => {
    const released = [];
    const hook = vi.fn(
      { throws: broken, rejects: async () => broken(), hangs: () => new Promise((resolve) => released.push(resolve)) }[
        fault
      ],
    );
    const sound = { tools: [tool("long")], context: ({ chat }) => `chat ${chat.id} is sound` };
    const plugins = [...withParts({ [name]: hook }), { name: "sound", setup: () => sound }];
    const { world, channel } = await inMemory({ PLUGINS_DISABLED: "memory" }, plugins);
    world.model.script = ({ results }) => (results.length ? { text: "Answered" } : { calls: [["long", {}]] });
    if (name === "secrets") {
      await channel.ask("club", MEI, "@skald hello");
      channel.clubId = /chat (\S+) is sound/.exec(world.model.requests[0].prompt)[1];
    }
    await TRIGGERS[name](channel);
    expect((await channel.ask("club", MEI, "@skald hello")).text).toBe("Answered");
    expect(world.model.requests.at(-1).prompt).toContain("is sound");
    await until("the hook's call", () => hook.mock.calls.length);
    hook.mockImplementation(() => {});
    for (const release of released) release();
  });
});

test("a tool whose `offered` or schema is broken is left out alone", async () => {
  const tools = [tool("unsure", { offered: broken }), tool("shapeless", { parameters: {} }), tool("sound")];
  const { world, channel } = await inMemory({}, withParts({ tools }));
  await channel.ask("club", MEI, "@skald hello");
  expect(world.model.requests[0].tools.filter((name) => tools.some((one) => one.name === name))).toEqual(["sound"]);
});
