import { expect, test } from "vitest";
import { summarise } from "../../../plugins/catchup/summarise.ts";
import { survey } from "../../../plugins/catchup/survey.ts";
import { never } from "../../support/model.ts";
import { club, summarising } from "./club.ts";

async function reading(limits) {
  const { model, chatter, chatOf, host } = await club();
  await chatter(100);
  const scope = { chat: await chatOf(), signal: new AbortController().signal };
  const span = { from: 0 };
  const found = await survey(scope, span, {});
  return { model, run: () => summarise(host(), scope, { span, survey: found, within: 60_000, ...limits }) };
}

test("one summary sends no more than its limit, and the next goes on from there", async () => {
  const { model, run } = await reading({ maxTokens: 1000 });
  const [first, second] = [await run(), await run()];
  expect(model.requests).toHaveLength(4);
  expect([first.halt, first.points.length]).toEqual([{ why: "size" }, 1]);
  expect(second.gaps.unread.from).toBeGreaterThan(first.gaps.unread.from);
});

test("at its deadline a summary ends the call, and does not throw", async () => {
  const { model, run } = await reading({ within: 300 });
  model.script = never;
  expect(await run()).toMatchObject({ halt: { why: "time" }, gaps: { unread: { messages: 100 } } });
});

test("an empty answer is a failure, and is not stored", async () => {
  const { model, run } = await reading({});
  model.script = () => ({ text: " " });
  expect((await run()).halt).toEqual({ why: "failure" });
  model.script = summarising;
  expect(await run()).toMatchObject({ halt: undefined, points: [{ text: "The gist" }] });
});
