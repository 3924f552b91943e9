import { expect, test } from "vitest";
import { A, World } from "../../support/world.ts";

test.each([
  [{}, /\+05:30, \w+day, Asia\/Kolkata$/],
  [{ timezone: null }, /\+05:30/],
  [{ timezone: " asia/tokyo " }, /\+09:00, \w+day, Asia\/Tokyo$/],
  [{ timezone: "Pacific/Marquesas" }, /-09:30/],
])("get_current_time with %j gives this moment in that zone", async (args, expected) => {
  const world = await World.start({ TIMEZONE: "Asia/Kolkata" });
  const before = Math.floor(Date.now() / 1000) * 1000;
  const result = await world.call(A, "get_current_time", args);
  const moment = Date.parse(result.split(",")[0]);

  expect(result).toMatch(expected);
  expect(moment).toBeGreaterThanOrEqual(before);
  expect(moment).toBeLessThanOrEqual(Date.now());
});

test("an unknown zone gets advice", async () => {
  const world = await World.start();
  expect(await world.call(A, "get_current_time", { timezone: "Mars/Olympus" })).toMatch(/^Error.*Mars\/Olympus.*IANA/);
});
