import { setImmediate as breathe } from "node:timers/promises";
import { expect, test } from "vitest";
import { Queues } from "../../../plugins/memory/queues.ts";

test("a key's work takes turns, past a failure, beside other keys', and leaves nothing behind", async () => {
  const [queues, events] = [new Queues<string>(), []];
  const work = (name: string) => async () => {
    events.push(`${name} begins`);
    await breathe();
    events.push(`${name} ends`);
    if (name === "a1") throw new Error("failed");
  };
  const results = Promise.allSettled(["a1", "a2", "b1"].map((name) => queues.add(name[0], work(name))));
  expect(queues.isBusy("a")).toBe(true);
  await queues.allIdle();
  expect(events.filter((event) => event[0] === "a")).toEqual(["a1 begins", "a1 ends", "a2 begins", "a2 ends"]);
  expect(events.indexOf("b1 begins")).toBeLessThan(events.indexOf("a1 ends"));
  expect((await results).map(({ status }) => status)).toEqual(["rejected", "fulfilled", "fulfilled"]);
  expect([queues.isBusy("a"), queues.isBusy("b")]).toEqual([false, false]);
});
