import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PROVIDERS } from "../../src/config/schema.ts";
import { MEMBER } from "../support/telegram.ts";
import { A, MODEL_KEY, World } from "../support/world.ts";
import { anyServerContract, connectionContract, historyContract, scriptedContract } from "./contract.ts";
import { USAGE } from "./support/dialect.ts";
import { asker, connect, DIALECTS, sse, standIn, user, WEATHER, withResults } from "./support/server.ts";

describe.each(PROVIDERS)("%s", (provider) => {
  describe.each([true, false])("streaming: %s", (STREAM_ENABLED) => {
    const open = async (answers, config) => {
      return (await connect(provider, answers, { config: { STREAM_ENABLED, ...config } })).ask;
    };
    anyServerContract(open);
    historyContract(open);
    scriptedContract(provider, { STREAM_ENABLED });
  });

  connectionContract(provider);

  test("a stream reads the same wherever its bytes are split", async () => {
    const words = fc.string({ unit: "grapheme" });
    const splits = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });
    const property = fc.asyncProperty(
      words,
      words,
      splits,
      fc.constantFrom("\n", "\r\n"),
      async (said, city, sizes, eol) => {
        const answer = { text: `好${said}。`, reasoning: "Hm.", calls: [["a", "weather", JSON.stringify({ city })]] };
        const via = async (_, { body }) => {
          const events = sse(DIALECTS[provider].stream(answer, JSON.parse(body)));
          const bytes = Buffer.from(`\ufeff: keep-alive\n\n${events}`.replaceAll("\n", eol));
          const chunks = [];
          for (let at = 0; at < bytes.length; at += chunks.at(-1).length)
            chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]));
          return new Response(ReadableStream.from(chunks));
        };
        expect(await asker(provider, "http://127.0.0.1/v1", { via })()).toMatchObject({
          message: { text: answer.text, calls: [{ id: "a", name: "weather", arguments: answer.calls[0][2] }] },
          usage: USAGE,
        });
      },
    );
    await fc.assert(property, { numRuns: 40 });
  });

  test.each(PROVIDERS.filter((other) => other !== provider))("hands a turn, and its history, to %s", async (other) => {
    const round = (id) => ({ reasoning: `Thought ${id}`, calls: [[id, "weather", '{"city":"Oslo"}']] });
    const first = await connect(provider, [round("one"), { reasoning: "Done.", text: "Sunny." }, { text: "Bye." }]);
    const second = await connect(other, [round("two"), { text: "Still sunny." }]);
    const messages = [user("Oslo?")];
    const go = async (server) => messages.push(withResults((await server.ask(messages, { tools: [WEATHER] })).message));
    await go(first);
    await go(second);
    await go(first);
    messages.push(user("And now?"));
    await go(second);
    expect(first.heard[1]).toMatchObject({ results: ["sunny", "sunny"], reasoning: ["Thought one"] });
    expect(second.heard[0]).toMatchObject({ results: ["sunny"], reasoning: [] });
    expect(second.heard[1]).toMatchObject({ texts: ["Oslo?", "Sunny.", "And now?"], results: ["sunny", "sunny"] });
    expect(JSON.stringify(second.bodies)).not.toMatch(/Thought one|Done/);
  });
});

test.each(["openai_responses", "anthropic"])(
  "the bot runs a tool over %s, and goes on after a switch",
  async (provider) => {
    const round = { reasoning: "I need the clock.", calls: [["call_1", "get_current_time", "{}"]] };
    const server = await standIn(provider, round, { reasoning: "Now I know.", text: "It is late." }, { text: "Yes." });
    const world = await World.start({ LLM_PROVIDER: provider, LLM_API_BASE: server.baseUrl });
    world.telegram.mention(A, MEMBER, "What time is it?");
    await world.sees(A, "It is late.");
    expect(server.heard[1]).toMatchObject({
      reasoning: [round.reasoning],
      results: [expect.stringMatching(/\d:\d\d/)],
    });
    expect(DIALECTS[provider].keyOf(server.headers[0])).toBe(MODEL_KEY);
    world.telegram.mention(A, MEMBER, "Really?");
    await world.sees(A, "Yes.");

    await world.restart({ LLM_PROVIDER: "openai_compatible", LLM_API_BASE: `${world.modelUrl}/v1` });
    const { prompt, body } = await world.ask(A, "And now?");
    expect(prompt).toContain("It is late.");
    expect(JSON.stringify(body)).not.toContain(round.reasoning);
  },
);
