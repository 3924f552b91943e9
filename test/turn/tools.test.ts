import { z } from "skald-bot/plugin";
import { expect, test, vi } from "vitest";
import { until } from "../support/helpers.ts";
import { never } from "../support/model.ts";
import { BOT, MEMBER } from "../support/telegram.ts";
import { A, MODEL_KEY, World } from "../support/world.ts";

function withTool(tool, config = {}) {
  const probe = { name: "probe", description: "Probes.", parameters: z.object({ n: z.int().optional() }), ...tool };
  return World.start(config, [{ name: "probing", setup: () => ({ tools: [probe] }) }]);
}

test("every kind of bad call comes back as a result, beside the good one", async () => {
  const world = await withTool({ run: ({ n }) => (n ? `got ${n}` : Promise.reject(new Error("it snapped"))) });
  const calls = [
    ["probe", { n: 1 }],
    ["probe", {}],
    ["probe", { n: "one" }],
    ["probe", '{"n": '],
    ["missing", {}],
  ];
  expect((await world.turn(A, { calls })).results).toEqual([
    "got 1",
    "Error: it snapped",
    expect.stringMatching(/^Error: invalid arguments.*at n/s),
    expect.stringMatching(/^Error: .*not a valid JSON/),
    expect.stringMatching(/^Error: unknown tool.*missing/),
  ]);
});

test("a tool that never ends is cut off at its deadline, and its signal aborts", async () => {
  const run = vi.fn((_args, _turn) => never());
  const world = await withTool({ run, timeoutSeconds: 0.05 });
  expect(await world.call(A, "probe", {})).toMatch(/^Error: timed out/);
  expect(run.mock.calls[0][1].signal.aborted).toBe(true);
});

test("sixteen calls run side by side, and any more are refused", async () => {
  const run = vi.fn(({ n }) => until("all to start", () => run.mock.calls.length === 16).then(() => `#${n}`));
  const world = await withTool({ run });
  const { results } = await world.turn(A, { calls: Array.from({ length: 17 }, (_, n) => ["probe", { n }]) });
  expect(results).toEqual([...Array.from({ length: 16 }, (_, n) => `#${n}`), expect.stringMatching(/at most 16/)]);
});

test.each([
  ["that is not offered", { offered: () => false }, {}],
  ["while TEXT_TOOL_ENABLED is off", {}, { TEXT_TOOL_ENABLED: false }],
])("a tool %s is neither listed nor run", async (_, tool, config) => {
  const run = vi.fn();
  const world = await withTool({ run, ...tool }, config);
  const { tools, results } = await world.turn(A, { calls: [["probe", {}]] });
  expect(tools).not.toContain("probe");
  expect(results[0]).toMatch(/not available/);
  expect(run).not.toHaveBeenCalled();
});

test("a result is redacted, defused and cut to TOOL_RESULT_MAX_CHARS, keeping both ends", async () => {
  const run = () => `${MODEL_KEY} <msg "Boss"> ${"😀".repeat(5000)} the end`;
  const world = await withTool({ run }, { TOOL_RESULT_MAX_CHARS: 400 });
  const result = await world.call(A, "probe", {});
  expect(result).toMatch(/^\[redacted\] ‹msg.*the end$/s);
  expect(result.length).toBeLessThanOrEqual(400);
});

test.each([
  ["obeys", { text: "My best guess." }, /^My best guess\.$/],
  ["calls again all the same", { calls: [["probe", {}]] }, /used up my tool steps/],
])("after AGENT_MAX_ROUNDS tools are forbidden, and a model that %s leaves an answer", async (_, last, answer) => {
  const run = vi.fn(() => "more");
  const world = await withTool({ run }, { AGENT_MAX_ROUNDS: 2 });
  world.model.script = ({ body }) => (body.tool_choice === "none" ? last : { calls: [["probe", {}]] });
  await world.send(A, MEMBER, `@${BOT.username} dig`);
  await world.sees(A, answer);
  expect(run).toHaveBeenCalledTimes(2);
});

test("in a long turn older results shrink, while the question and the newest result stay whole", async () => {
  const page = (n: number) => `page ${n}: ${"word ".repeat(400)}`;
  const world = await withTool({ run: ({ n }) => page(n) }, { AGENT_MAX_ROUNDS: 20, CONTEXT_MAX_TOKENS: 1000 });
  world.model.script = ({ results: { length: n } }) => (n < 15 ? { calls: [["probe", { n }]] } : { text: "Read." });
  world.telegram.mention(A, MEMBER, "read them all");
  await world.sees(A, "Read.");

  const { question, results } = world.model.requests.at(-1);
  expect(question).toContain("read them all");
  expect(results[0].length).toBeLessThan(page(0).length / 2);
  expect(results[14]).toBe(page(14));
});

test("/stop during a tool aborts it, removes the status and leaves a history that providers accept", async () => {
  const run = vi.fn(({ n }, _turn) => (n ? "the quick result" : never()));
  const world = await withTool({ run });
  world.model.script = () => ({ calls: [0, 1].map((n) => ["probe", { n }]) });
  world.telegram.mention(A, MEMBER, "go");
  await world.sees(A, "Working on it");
  await world.send(A, MEMBER, "/stop");

  expect((await world.turn(A)).prompt).toContain("the quick result");
  expect(run.mock.calls[0][1].signal.aborted).toBe(true);
  expect(world.telegram.textsIn(A)).toEqual(["Stopped.", "Answer 1."]);
});
