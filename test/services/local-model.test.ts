// The adapters' contract, and more, against a real model in its own process.
import { copyFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { grammarOf } from "../../src/models/local/grammar.ts";
import { withRetries } from "../../src/models/retry.ts";
import { anyServerContract, historyContract } from "../models/contract.ts";
import { assistant, user, WEATHER } from "../models/support/server.ts";
import { scratchDir } from "../support/helpers.ts";
import { OPERATOR } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";
import { installLocalModel, modelProcessesOf, setupWith } from "./support/local-model.ts";

/** So small a model learns to call a tool only from an example. */
const EXAMPLE = [
  user("What is the weather in Oslo?"),
  assistant("", { id: "a", name: "weather", arguments: '{"city":"Oslo"}', result: "foggy" }),
  assistant("It is foggy."),
];
const CAPITAL = "What is the capital of France?";
const STORY = "Tell me a long story about a dragon.";

let installed: Awaited<ReturnType<typeof installLocalModel>>;
let setup: Awaited<ReturnType<typeof setupWith>>;
beforeAll(async () => {
  installed = await installLocalModel();
  setup = await setupWith({ ...installed.env, LLM_TEMPERATURE: "0", LLM_MAX_TOKENS: "40" });
  await setup.local.follow();
});
afterAll(() => setup?.local.close());

function open(config = {}, wrap = (model) => model) {
  const model = wrap(setup.local.model({ ...setup.config.current, ...config }));
  return (asked, more = {}) => {
    const messages = [...(more.tools ? EXAMPLE : []), ...(typeof asked === "string" ? [user(asked)] : asked)];
    return model.complete({ system: "Answer briefly.", messages, tools: [], signal: AbortSignal.any([]), ...more });
  };
}

anyServerContract((_, config) => open(config));
historyContract((_, config) => open(config));

test("the schema holds the model to arguments that it would not choose", async () => {
  const properties = { ...WEATHER.parameters.properties, inCelsius: { type: "boolean" } };
  const tools = [{ ...WEATHER, parameters: { type: "object", properties, required: ["city", "inCelsius"] } }];
  const { message } = await open()("What is the weather in Lima?", { tools });
  const forced = { city: expect.stringMatching(/^(Paris|Oslo)$/), inCelsius: expect.any(Boolean) };
  expect(JSON.parse(message.calls[0].arguments)).toEqual(forced);
});

test("llama.cpp takes the grammar of every bundled tool", async () => {
  const world = await World.start({ SANDBOX_PROVIDER: "local", TAVILY_API_KEY: "tvly-unused" });
  const { tools } = (await world.turn(A, { from: OPERATOR })).body;
  const llama = await (await import(installed.runtimeUrl)).getLlama({ gpu: false, build: "never" });
  onTestFinished(() => llama.dispose());
  expect(tools.length).toBeGreaterThan(10);
  for (const { function: tool } of tools) await llama.createGrammarForJsonSchema(grammarOf(tool.parameters));
});

test("the prompt's start is read once, even with another prompt in between", async () => {
  const ask = open({ LLM_MAX_TOKENS: 2 });
  const talk = user("We talked about the harbour, the market and the old bridge. ".repeat(8));
  const first = await ask([talk, assistant("Yes."), user(CAPITAL)]);
  await ask("Sum this up.", { system: "You write summaries." });
  const second = await ask([talk, assistant("Yes."), user("And of Spain?")]);
  expect(first.usage.cached).toBeLessThan(20);
  expect(second.usage.input - second.usage.cached).toBeLessThan(20);
});

test("more questions than it has room for wait their turn, and each gets its own answer", async () => {
  const ask = open({ LLM_MAX_TOKENS: 10 });
  const answers = await Promise.all(["France", "Italy", "Japan"].map((one) => ask(`What is the capital of ${one}?`)));
  expect(answers.map(({ message }) => /Paris|Rome|Tokyo/.exec(message.text)?.[0])).toEqual(["Paris", "Rome", "Tokyo"]);
});

test("a stop ends the work, in a prompt or an answer, and frees its place", async () => {
  const ask = open({ LLM_MAX_TOKENS: 5000 });
  const long = "Count the words here. ".repeat(1200);
  const signal = AbortSignal.timeout(300);
  await Promise.all([1, 2].map(() => expect(ask(long, { signal })).rejects.toThrow("timeout")));
  const stop = new AbortController();
  await expect(ask(STORY, { signal: stop.signal, onText: () => stop.abort("stopped") })).rejects.toBe("stopped");
  // Had the long prompts been read to their end, this one would be found in the cache.
  const { usage } = await open({ LLM_MAX_TOKENS: 1 })(long.slice(0, 1500));
  expect(usage.input - usage.cached).toBeGreaterThan(50);
});

test("a prompt longer than the window is an overflow, and a picture is refused", async () => {
  await expect(open()("word ".repeat(9000))).rejects.toMatchObject({ failure: "overflow" });
  const question = user("What is this?", { pictures: [{ mimeType: "image/png", base64: "AAAA" }] });
  await expect(open()([question])).rejects.toMatchObject({ failure: "refused" });
});

test("a process that dies in an answer is started again, and so is one that hangs", async () => {
  const [first] = modelProcessesOf(process.pid);
  const onText = vi.fn().mockImplementationOnce(() => process.kill(first, "SIGKILL"));
  expect((await open({}, withRetries)(CAPITAL, { onText })).message.text).toContain("Paris");
  const [second] = modelProcessesOf(process.pid);
  process.kill(second, "SIGSTOP");
  await expect(open({ LLM_TIMEOUT: 0.2 })(CAPITAL)).rejects.toMatchObject({ failure: "timeout" });
  expect([first === second, modelProcessesOf(process.pid)]).toEqual([false, []]);
});

test("a shutdown waits for no answer, and starts no other process", async () => {
  const { local, config } = await setupWith(installed.env);
  const request = { system: "", messages: [user(STORY)], tools: [], signal: AbortSignal.any([]) };
  const onText = vi.fn().mockImplementationOnce(() => local.close());
  await expect(withRetries(local.model(config.current)).complete({ ...request, onText })).rejects.toThrow(
    "shutting down",
  );
  expect(modelProcessesOf(process.pid)).toEqual([]);
});

test("a file that is cut short, and too little memory, are each named", async () => {
  const LLM_MODEL = join(scratchDir(), "cut.gguf");
  copyFileSync(installed.env.LLM_MODEL, LLM_MODEL);
  for (const bytes of [100e6, 1000]) {
    truncateSync(LLM_MODEL, bytes);
    const { local } = await setupWith({ ...installed.env, LLM_MODEL });
    await expect(local.follow()).rejects.toThrow(/cut\.gguf.*damaged, cut short/);
  }
  const limit = vi.spyOn(process, "constrainedMemory").mockReturnValue(600e6);
  onTestFinished(() => limit.mockRestore());
  await expect((await setupWith(installed.env)).local.follow()).rejects.toThrow(/Too little memory.*600 MB/);
});
