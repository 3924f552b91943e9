// What every adapter owes the agent loop.
import { expect, onTestFinished, test, vi } from "vitest";
import { parseArguments, UNKNOWN_OUTCOME } from "../../src/api/model.ts";
import { addressGuard } from "../../src/lib/net/guard.ts";
import { until } from "../support/helpers.ts";
import { USAGE } from "./support/dialect.ts";
import {
  asker,
  assistant,
  connect,
  DIALECTS,
  fails,
  KEY,
  STREAM,
  sends,
  sse,
  standIn,
  streams,
  user,
  WEATHER,
  withResults,
} from "./support/server.ts";

const CAPITAL = "What is the capital of France?";
const tools = [WEATHER];
const call = (id, more = {}) => ({ id, name: "weather", arguments: '{"city":"Oslo"}', result: "snow", ...more });
const PARIS_CALL = ["call_1", "weather", '{"city":"Paris"}'];

/** Histories that cuts, crashes, other protocols and confused models leave behind. */
const ODD_HISTORIES = {
  "an assistant first": [assistant("Hello."), user("Hi.")],
  "two assistants in a row": [user("Hi."), assistant("Hello."), assistant("It is noon.")],
  "a round first": [assistant("", call("a")), assistant("It snows.")],
  "a round that no answer followed": [user("Oslo?"), assistant("", call("a"))],
  "a round and an empty answer": [user("Oslo?"), assistant("", call("a")), assistant("")],
  "an empty message": [user("Hi."), assistant("")],
  "foreign and repeated ids": [
    user("Oslo?"),
    assistant("", call("functions.weather:0"), call("x".repeat(90))),
    assistant("", call("functions.weather:0")),
  ],
  "broken calls": [
    user("Oslo?"),
    assistant("", call("a", { name: "查 multi.tool", arguments: '{"ci' }), call("b", { arguments: "[]", result: "" })),
  ],
  "half an emoji": [user("\ud83d"), assistant("", call("a", { arguments: '{"city":"\\ud83d"}', result: "\ude00" }))],
};

/**
 * The part that a real model can meet too. `open(answers, config)` gives a function that asks; a stand-in gives those
 * answers, and a real server its own.
 */
export function anyServerContract(open) {
  test("answers, and counts the tokens", async () => {
    const ask = await open([{ text: "It is Paris." }]);
    const shown = [];
    const { message, usage, truncated } = await ask(CAPITAL, { onText: (text) => shown.push(text) });
    expect(message).toEqual({ role: "assistant", text: expect.stringContaining("Paris"), calls: [] });
    expect(shown.at(-1).trim()).toBe(message.text);
    for (const text of shown) expect(shown.at(-1).startsWith(text)).toBe(true);
    expect(truncated).toBe(false);
    expect(usage.input).toBeGreaterThan(usage.cached);
    expect(usage.output).toBeGreaterThan(0);
  });

  test("says when the token limit cut the answer", async () => {
    const ask = await open([{ text: "One, two,", truncated: true }], { LLM_MAX_TOKENS: 3 });
    const { message, truncated } = await ask("Tell me a long story about a dragon.");
    expect([truncated, message.text.length > 0]).toEqual([true, true]);
  });

  test("calls a tool and reads its result", async () => {
    const ask = await open([{ calls: [PARIS_CALL] }, { text: "It is stormy." }]);
    const question = user("What is the weather in Paris?");
    const { message } = await ask([question], { tools });
    expect(message.calls[0]).toMatchObject({ id: expect.stringMatching(/./), name: "weather" });
    expect(parseArguments(message.calls[0].arguments)).toEqual({ city: "Paris" });
    const last = await ask([question, withResults(message, "stormy")], { tools, forbidTools: true });
    expect(last.message).toMatchObject({ text: expect.stringMatching(/stormy/i), calls: [] });
  });
}

/** The part about what a request may hold, which a real model can meet as well. `open` is as above. */
export function historyContract(open, leftOut: string[] = []) {
  const histories = Object.entries(ODD_HISTORIES).filter(([name]) => !leftOut.includes(name));
  test.each(histories)("takes a history with %s, and no tools", async (_, history) => {
    const ask = await open([{ text: "Paris" }], { LLM_MAX_TOKENS: 1 });
    expect((await ask([...history, user(CAPITAL)])).message.text).not.toBe("");
  });
}

/** The part that needs a server that does as it is told, whether answers are streamed or not. */
export function scriptedContract(provider: string, config: object) {
  const open = (...steps) => connect(provider, steps, { config });

  test("sends the whole request, and reports the server's usage", async () => {
    const server = await connect(provider, [{ text: "ok" }], {
      config: { ...config, LLM_MAX_TOKENS: 50, LLM_TEMPERATURE: 0.5 },
    });
    const question = user("C:\\ud83d 这是什么 😀", { pictures: [{ mimeType: "image/png", base64: "AAAA" }] });
    const round = assistant("Looking.", call("a"), call("b", { result: undefined }));
    const { usage } = await server.ask([question, round], { tools, forbidTools: true });
    expect(usage).toMatchObject(USAGE);
    expect(server.bodies[0]).toMatchObject({ model: "test-model", temperature: 0.5 });
    expect(Boolean(server.bodies[0].stream)).toBe(config.STREAM_ENABLED);
    expect(server.heard[0]).toEqual({
      system: "Answer briefly.",
      texts: [question.text, "Looking."],
      pictures: ["data:image/png;base64,AAAA"],
      calls: ["a", "b"].map((id) => ({ id, name: "weather", args: { city: "Oslo" } })),
      results: ["snow", UNKNOWN_OUTCOME],
      reasoning: [],
      tools: ["weather"],
      forbidden: true,
      limit: 50,
    });
  });

  test("replaces half an emoji in a call's arguments, and nothing else", async () => {
    const server = await open({ text: "ok" });
    const args = String.raw`{"whole":"\uD83D\ude00","halves":"\uDE00\ud83d","path":"C:\\ud83d"}`;
    await server.ask([user("Oslo?"), assistant("", call("a", { arguments: args }))], { tools });
    expect(server.heard[0].calls[0].args).toEqual({ whole: "😀", halves: "\ufffd\ufffd", path: "C:\\ud83d" });
  });

  test("keeps parallel calls apart, each with an id of its own", async () => {
    const calls = [PARIS_CALL, ["call_1", "weather", '{"city":"Oslo"}'], ["", "time", ""]];
    const { message } = await (await open({ calls })).ask("Hello", { tools });
    expect(message.calls.map((made) => parseArguments(made.arguments))).toEqual([
      { city: "Paris" },
      { city: "Oslo" },
      {},
    ]);
    expect(new Set(message.calls.map(({ id }) => id).filter(Boolean)).size).toBe(3);
  });

  test.each(["", '{"city":"Pa'])("a call that was cut off at %j cannot run", async (args) => {
    const { message } = await (await open({ calls: [["a", "weather", args]], truncated: true })).ask();
    expect(parseArguments(message.calls[0].arguments)).toBeUndefined();
  });

  test("signed reasoning is not shown, and goes back to its own model alone", async () => {
    const server = await open({ reasoning: "Let me look.", text: "Looking.\n", calls: [PARIS_CALL] }, { text: "ok" });
    const shown = [];
    const { message } = await server.ask("Paris?", { tools, onText: (text) => shown.push(text) });
    expect([message.text, shown.at(-1)]).toEqual(["Looking.", "Looking.\n"]);
    const stored = JSON.parse(JSON.stringify([user("Paris?"), withResults(message)]));
    await server.ask(stored, { tools });
    await asker(provider, server.baseUrl, { endpoint: { model: "another" } })(stored, { tools });
    const elsewhere = await open({ text: "ok" });
    await elsewhere.ask(stored, { tools });
    const reasoning = [...server.heard, ...elsewhere.heard].map((heard) => heard.reasoning);
    expect(reasoning).toEqual([[], ["Let me look."], [], []]);
  });

  test("reasoning that the server no longer takes is left out of that request only", async () => {
    const stale = fails(400, "Invalid `signature` in `thinking` block");
    const server = await open({ reasoning: "Hm.", calls: [PARIS_CALL] }, stale, { text: "ok" });
    const messages = [user("Paris?"), withResults((await server.ask("Paris?", { tools })).message)];
    await server.ask(messages, { tools });
    await server.ask(messages, { tools });
    expect(server.heard.map((heard) => heard.reasoning)).toEqual([[], [], ["Hm."]]);
  });

  test("a refused temperature is dropped for good", async () => {
    const steps = [fails(400, "`temperature` is deprecated for this model."), { text: "ok" }];
    const server = await connect(provider, steps, { config: { ...config, LLM_TEMPERATURE: 1 } });
    await server.ask();
    await server.ask();
    expect(server.bodies.map((body) => body.temperature)).toEqual([1, undefined, undefined]);
  });

  test("an answer that a filter stopped is no answer, and still paid for", async () => {
    const server = await open({ text: "Take 2.", calls: [PARIS_CALL], filtered: true });
    await expect(server.ask()).rejects.toMatchObject({ failure: "filtered", usage: USAGE });
  });

  test("a call written as text is no answer, and none of it is shown", async () => {
    const server = await open({ text: 'One moment.\n<tool_call>\n{"name":"weather","arguments":{}}\n</tool_call>' });
    const shown = [];
    const asked = server.ask("Paris?", { tools, onText: (text) => shown.push(text) });
    await expect(asked).rejects.toMatchObject({ failure: "garbled", usage: USAGE });
    expect(shown.join("")).not.toMatch(/[<{]/);
  });

  test("an answer of reasoning alone is empty, and still paid for", async () => {
    const server = await open({ reasoning: "Hm.", truncated: true });
    await expect(server.ask()).rejects.toMatchObject({ failure: "empty", usage: USAGE });
  });

  test.each([
    ["a wrong key", fails(401, `Incorrect API key: ${KEY}`), { failure: "key", message: /key: \[redacted]/ }],
    ["a rate limit", fails(429, "Slow down", { "retry-after": "7" }), { failure: "limited", retryAfterMs: 7000 }],
    ["an overload", fails(529, "Overloaded", { "x-should-retry": "true" }), { failure: "transient" }],
    ["a long prompt", fails(400, "prompt is too long: 9 tokens > 8"), { failure: "overflow" }],
    ["a bare error", (response) => response.writeHead(400).end('[{"detail":"Nope"}]'), { message: /Nope/ }],
    ["an error with status 200", sends({ error: { code: 402, message: "Pay" } }), { failure: "key" }],
    ["a web page", (response) => response.end("<!doctype html>\n<p>Hi"), { failure: "refused", message: /\/v1/ }],
    ["some other JSON", sends({ code: 400, msg: "no such route" }), { failure: "refused" }],
    ["a dropped connection", (response) => response.destroy(), { failure: "transient" }],
  ])("reports %s after one request", async (_, step, { message = /./, ...expected }) => {
    const server = await open(step);
    await expect(server.ask()).rejects.toMatchObject({ ...expected, message: expect.stringMatching(message) });
    expect(server.bodies).toHaveLength(1);
  });
}

/** The part about the connection itself. */
export function connectionContract(provider: string) {
  const dialect = DIALECTS[provider];
  const unfinished = (body) => dialect.stream({ text: "Half an answer", calls: [PARIS_CALL] }, body).slice(0, -2);
  const stalls = (response, body) => response.writeHead(200, STREAM).write(sse(unfinished(body)));

  test.each([
    ["ends early", [], /ended before/],
    ["turns into an error", [dialect.overloaded], /busy/],
  ])("a stream that %s gives no answer, and is paid for", async (_, ending, message) => {
    const server = await connect(provider, [(response, body) => streams([...unfinished(body), ...ending])(response)]);
    const shown = [];
    const error = await server.ask("Hello", { onText: (text) => shown.push(text) }).catch((thrown) => thrown);
    expect(shown.slice(-2)).toEqual(["Half an answer", ""]);
    expect(error).toMatchObject({ failure: "transient", message: expect.stringMatching(message) });
    expect(error.usage.output).toBeGreaterThan(0);
  });

  test("a stream that stalls times out", async () => {
    const server = await connect(provider, [stalls], { config: { LLM_TIMEOUT: 0.2 } });
    await expect(server.ask()).rejects.toMatchObject({ failure: "timeout" });
  });

  test("an abort throws its reason and drops the connection", async () => {
    const state = { closed: false };
    const watched = (response, body) =>
      stalls(
        response.on("close", () => Object.assign(state, { closed: true })),
        body,
      );
    const server = await connect(provider, [watched]);
    const controller = new AbortController();
    const onText = () => controller.abort("stopped");
    await expect(server.ask("Hello", { signal: controller.signal, onText })).rejects.toBe("stopped");
    await until("the connection to close", () => state.closed);
  });

  test.each([KEY, undefined])("sends the key %s, and nothing from the environment", async (apiKey) => {
    const decoy = await standIn(provider, { text: "decoy" });
    onTestFinished(() => vi.unstubAllEnvs());
    for (const vendor of ["OPENAI", "ANTHROPIC"]) {
      for (const name of ["API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID"]) vi.stubEnv(`${vendor}_${name}`, "leaked");
      vi.stubEnv(`${vendor}_CUSTOM_HEADERS`, "x-extra: leaked");
      vi.stubEnv(`${vendor}_BASE_URL`, decoy.baseUrl);
    }
    const server = await connect(provider, [{ text: "ok" }], { endpoint: { apiKey } });
    expect((await server.ask()).message.text).toBe("ok");
    expect(dialect.keyOf(server.headers[0])).toBe(apiKey);
    expect(JSON.stringify(server.headers)).not.toContain("leaked");
  });

  test("behind the guard, a private address is refused unless it is allowed", async () => {
    const server = await standIn(provider, { text: "ok" });
    const ask = (allowlist) =>
      asker(provider, `${server.baseUrl}/`, { via: addressGuard({ allowlist: () => allowlist }).fetch })();
    await expect(ask([])).rejects.toMatchObject({ failure: "refused", message: expect.stringMatching(/private/) });
    expect(server.bodies).toEqual([]);
    expect((await ask([server.baseUrl])).message.text).toBe("ok");
  });
}
