import { expect, test } from "vitest";
import { masked } from "../../src/models/masked.ts";

const swapping = (real: string, label: string) => ({
  hide: (text) => text.replaceAll(real, label),
  reveal: (text, isUnfinished) => text.replaceAll(label, real) + (isUnfinished ? "…" : ""),
});

async function call(masks, messages, answer, truncated = false) {
  const seen = { request: undefined, shown: [] };
  const model = {
    async complete(request) {
      seen.request = request;
      request.onText(answer.text);
      return { message: { role: "assistant", calls: [], ...answer }, truncated };
    },
  };
  const request = { system: "About Mei", messages, tools: [], onText: (text) => seen.shown.push(text) };
  const { message } = await masked(model, async () => masks()).complete(request);
  return { ...seen, message };
}

test("all text is hidden, JSON stays whole, and the caller's messages stay as they were", async () => {
  const calls = [
    { id: "1", name: "a", arguments: '{"who":["M\\u0065i"],"about":123,"count":7}', result: "Mei is 123" },
    { id: "2", name: "a", arguments: '{ "as" : 1.0 }' },
    { id: "3", name: "a", arguments: '{"who":"Mei' },
  ];
  const messages = [
    { role: "user", text: "Mei?" },
    { role: "assistant", text: "Mei.", calls },
  ];
  const before = structuredClone(messages);
  const { request } = await call(() => [swapping("Mei", 'P"1'), swapping("123", "999")], messages, { text: "" });
  expect(JSON.stringify([request.system, request.messages])).not.toMatch(/Mei|123/);
  expect(request.messages[1].calls.map((one) => [one.arguments, one.result])).toEqual([
    ['{"who":["P\\"1"],"about":999,"count":7}', 'P"1 is 999'],
    ['{ "as" : 1.0 }', undefined],
    ['{"who":"P"1', undefined],
  ]);
  expect(messages).toEqual(before);
});

test("masks come off in reverse order, from previews, the answer and its calls", async () => {
  const calls = [{ id: "1", name: "a", arguments: '{"who":"P2"}' }];
  const masks = () => [swapping("Mei", "P1"), swapping("P1", "P2")];
  const { shown, message } = await call(masks, [], { text: "P2", calls, state: "signed" });
  expect(shown).toEqual(["Mei……"]);
  expect(message).toMatchObject({ text: "Mei", calls: [{ arguments: '{"who":"Mei"}' }], state: "signed" });
});

test("an answer that was cut counts as unfinished, and keeps no reasoning unless there is no mask", async () => {
  const answer = { text: "P1", state: "about P1" };
  expect((await call(() => [swapping("Mei", "P1")], [], answer, true)).message).toMatchObject({
    text: "Mei…",
    state: undefined,
  });
  expect((await call(() => [], [], answer, true)).message).toMatchObject(answer);
});

test("no call is made if a mask cannot be had", async () => {
  const model = { complete: () => expect.unreachable() };
  await expect(masked(model, () => Promise.reject(new Error("no mask"))).complete({})).rejects.toThrow("no mask");
});
