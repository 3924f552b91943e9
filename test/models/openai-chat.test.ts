// The many ways in which servers depart from Chat Completions.
import { expect, test } from "vitest";
import { assistant, connect, fails, sends, streams, user, WEATHER, withResults } from "./support/server.ts";

const open = (...steps) => connect("openai_compatible", steps, { config: { LLM_MAX_TOKENS: 50 } });
const deltas = (...all) => streams([...all.map((delta) => ({ choices: [{ delta }] })), "[DONE]"]);
const piece = (name, args, more = {}) => ({ tool_calls: [{ function: { name, arguments: args }, ...more }] });
const ok = deltas({ content: "ok" });
const tools = [WEATHER];
const round = assistant("", { id: "call_1", name: "weather", arguments: "{}", result: "snow" });

test.each([
  [
    "new ids at one index",
    [piece("a", "{}", { id: "1", index: 0 }), piece("b", "{}", { id: "2", index: 0 })],
    ["{}", "{}"],
  ],
  ["one index and no ids", [piece("a", "{}", { index: 0 }), piece("b", "{}", { index: 0 })], ["{}", "{}"]],
  ["a name in every piece", [piece("a", '{"b":{}'), piece("a", "}")], ['{"b":{}}']],
  ["an object for arguments", [piece("a", { b: 1 })], ['{"b":1}']],
])("reads calls with %s", async (_, pieces, expected) => {
  const { message } = await (await open(deltas(...pieces))).ask();
  expect(message.calls.map((call) => call.arguments)).toEqual(expected);
});

test.each([
  ["a null delta", deltas(null, { content: "ok" })],
  [
    "parts",
    deltas({
      content: [
        { type: "thinking", text: "Hm" },
        { type: "text", text: "ok" },
      ],
    }),
  ],
  ["split think tags", deltas({ content: "<thi" }, { content: "nk>Hm</th" }, { content: "ink>ok" })],
  ["a wrapper", sends({ data: { choices: [{ message: { content: "ok" } }] } })],
  ["an empty delta beside the message", sends({ choices: [{ delta: {}, message: { content: "ok" } }] })],
  [
    "no last blank line",
    (response) => response.end('data: {"choices":[{"delta":{"content":"ok"},"finish_reason":"end"}]}'),
  ],
])("reads an answer with %s", async (_, step) => {
  const { message, usage } = await (await open(step)).ask();
  expect(message.text).toBe("ok");
  expect(usage.input).toBeGreaterThan(0);
});

const ending = (...reasons) =>
  streams([...reasons.map((finish_reason) => ({ choices: [{ delta: { content: "2" }, finish_reason }] })), "[DONE]"]);

test.each([
  ["insufficient_system_resource", "transient"],
  ["network_error", "transient"],
  ["abort", "transient"],
  ["error", "transient"],
  ["sensitive", "filtered"],
  ["content_filter: OTHER", "filtered"],
  ["function_call_filter: MALFORMED_FUNCTION_CALL", "garbled"],
])("an answer that ends with %s fails as %s, even if a stop follows", async (reason, failure) => {
  await expect((await open(ending(reason, "stop"))).ask()).rejects.toMatchObject({ failure });
});

test.each([
  ["model_length", true],
  ["model_context_window_exceeded", true],
  ["eos", false],
  ["end", false],
])("an answer that ends with %s is cut: %s", async (reason, truncated) => {
  expect(await (await open(ending(reason))).ask()).toMatchObject({ truncated });
});

test.each([
  ["Groq", { x_groq: { usage: { prompt_tokens: 9, completion_tokens: 2 } } }, { input: 9, cached: 0, output: 2 }],
  ["Mistral", { usage: { prompt_tokens: 9, num_cached_tokens: 4 } }, { input: 9, cached: 4, output: 0 }],
  ["xAI", { usage: { prompt_tokens: 9, completion_tokens: 2, total_tokens: 30 } }, { input: 9, cached: 0, output: 21 }],
])("reads %s's usage", async (_, chunk, usage) => {
  const server = await open(streams([{ choices: [{ delta: { content: "ok" } }], ...chunk }, "[DONE]"]));
  expect((await server.ask()).usage).toEqual(usage);
});

test("refuses an event without end", async () => {
  const server = await open((response) => response.write(`data: ${"x".repeat(17 * 2 ** 20)}`));
  await expect(server.ask()).rejects.toMatchObject({ failure: "refused" });
});

test.each([
  ["The `reasoning_content` in the thinking mode must be passed back", '"reasoning_content":""'],
  ["Function call is missing a thought_signature", "skip_thought_signature_validator"],
  ["'max_tokens' is not supported with this model", '"max_completion_tokens":50'],
  ["Unknown field: stream_options", /"stream":true}$/],
  ["Tool call id was call_1 but must be a-z, A-Z, 0-9", /"tool_call_id":"\w{9}"/],
  ["function_response must be an object", String.raw`{\"result\":\"snow\"}`],
  ["roles must alternate", String.raw`briefly."},{"role":"user","content":"A\nB"`],
])("learns from %j", async (refusal, cure) => {
  const server = await open(fails(400, refusal), ok);
  const ask = () => server.ask([assistant("Hi"), user("A"), user("B"), round], { tools });
  await ask();
  await ask();
  const [refused, ...cured] = server.bodies.map((body) => JSON.stringify(body));
  expect(refused).not.toMatch(cure);
  for (const body of cured) expect(body).toMatch(cure);
});

test("a refusal of tools keeps their results, and costs no other chat its tools", async () => {
  const server = await open(fails(400, "this model does not support tools"), ok);
  await server.ask([user("Oslo?"), round], { tools });
  await server.ask("Hello", { tools });
  expect(server.bodies.map((body) => body.tools?.length)).toEqual([1, undefined, 1]);
  expect(server.bodies[1].messages.at(-1)).toEqual(user(undefined, { content: "Tool result of weather: snow" }));
});

test("echoes reasoning and signatures, until the server refuses the reasoning", async () => {
  const extra_content = { google: { thought_signature: "signed" } };
  const first = deltas({ reasoning_content: "H" }, { reasoning_content: "m" }, piece("a", "{}", { extra_content }));
  const refusal = "the following must be satisfied[('messages.2' : property 'reasoning_content' is unsupported)]";
  const server = await open(first, fails(400, refusal), ok);
  await server.ask([user("Hello"), withResults((await server.ask()).message)]);
  expect(server.bodies[1].messages[2]).toMatchObject({ reasoning_content: "Hm", tool_calls: [{ extra_content }] });
  expect(server.bodies[2].messages[2]).not.toHaveProperty("reasoning_content");
});
