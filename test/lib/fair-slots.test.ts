import fc from "fast-check";
import { expect, test } from "vitest";
import { FairSlots } from "../../src/lib/fair-slots.ts";

const { signal } = new AbortController();

test("all work runs, never more at once than the limit, and no key gets a second turn while another waits for its first", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.nat(4), { maxLength: 30 }), fc.integer({ min: 1, max: 3 }), async (keys, limit) => {
      const slots = new FairSlots(() => limit);
      const order = [];
      let running = 0;
      const work = (key) => async () => {
        expect(++running).toBeLessThanOrEqual(limit);
        order.push(key);
        await Promise.resolve();
        running--;
      };
      await Promise.all(keys.map((key) => slots.run(key, signal, work(key))));
      const waiting = new Set(keys.slice(limit));
      expect([order.length, new Set(order.slice(limit, limit + waiting.size))]).toEqual([keys.length, waiting]);
    }),
  ));

test("one who gives up waiting takes no slot", async () => {
  const [slots, impatient] = [new FairSlots(() => 1), new AbortController()];
  const all = [
    slots.run("a", signal, async () => 1),
    slots.run("b", impatient.signal, async () => 2),
    slots.run("c", signal, async () => 3),
  ];
  impatient.abort("gave up");
  expect((await Promise.allSettled(all)).map(({ value, reason }) => value ?? reason)).toEqual([1, "gave up", 3]);
});
