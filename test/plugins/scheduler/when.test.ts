import fc from "fast-check";
import { expect, test } from "vitest";
import { nextRun } from "../../../plugins/scheduler/repeat.ts";
import { firstRun } from "../../../plugins/scheduler/tasks.ts";
import { readWhen } from "../../../plugins/scheduler/when/index.ts";
import { localTime, momentOf } from "../../../src/lib/local-time.ts";

const ZONE = "Asia/Shanghai";
const NOW = Date.parse("2027-01-04T14:00:00+08:00");

test.each([
  ["3s go", "01-04T14:00:03", "go"],
  ["30m drink  water", "01-04T14:30:00", "drink  water"],
  ["1h30m tea", "01-04T15:30:00", "tea"],
  ["30m 5 minutes of stretching", "01-04T14:30:00", "5 minutes of stretching"],
  ["me in 1.5 hours, stand up", "01-04T15:30:00", "stand up"],
  ["30分钟后喝水", "01-04T14:30:00", "喝水"],
  ["３０分钟后，喝水（２杯）", "01-04T14:30:00", "喝水（２杯）"],
  ["半小时后 开会", "01-04T14:30:00", "开会"],
  ["一个半小时后 开会", "01-04T15:30:00", "开会"],
  ["二十五分钟后 关火", "01-04T14:25:00", "关火"],
  ["18:30 call", "01-04T18:30:00", "call"],
  ["18：30 call", "01-04T18:30:00", "call"],
  ["9:05 call", "01-05T09:05:00", "call"],
  ["at 6pm call", "01-04T18:00:00", "call"],
  ["12am call", "01-05T00:00:00", "call"],
  ["tomorrow 7:15 run", "01-05T07:15:00", "run"],
  ["明天下午3点半开会", "01-05T15:30:00", "开会"],
  ["今晚8点一起吃饭", "01-04T20:00:00", "一起吃饭"],
  ["晚上12点 睡觉", "01-05T00:00:00", "睡觉"],
  ["今晚1点 睡觉", "01-05T01:00:00", "睡觉"],
  ["下午三点二十 开会", "01-04T15:20:00", "开会"],
  ["下午3点一刻开会", "01-04T15:15:00", "开会"],
  ["30m 后台重启", "01-04T14:30:00", "后台重启"],
  ["30m :) smile", "01-04T14:30:00", ":) smile"],
  ["18:30 PM sync", "01-04T18:30:00", "PM sync"],
  ["2027-03-01 rent", "03-01T09:00:00", "rent"],
  ["2027/3/1 20:00 rent", "03-01T20:00:00", "rent"],
  ["3月1日 20:00 交租", "03-01T20:00:00", "交租"],
  ["2027-03-01T12:00:00.000Z", "03-01T20:00:00", ""],
  ["2027-03-01T12:00+05:30", "03-01T14:30:00", ""],
])("reads %s", (text, time, rest) => {
  expect(readWhen(text, NOW, ZONE)).toEqual({ at: Date.parse(`2027-${time}+08:00`), rest });
});

test.each(["", "soon", "30 things", "25:00 x", "2027-02-31 x", "01/02 x", "2027-03-01 25:61 x"])(
  "finds no time in %j",
  (text) => expect(readWhen(text, NOW, ZONE)).toHaveProperty("doubt"),
);

test("the words are kept exactly as they were typed", () => {
  const start = fc.constantFrom("30m ", "18:30 ", "明天");
  fc.assert(
    fc.property(start, fc.string({ unit: "grapheme" }), (time, tail) => {
      const when = readWhen(`${time}go ${tail}`, NOW, ZONE);
      expect(when.rest).toBe(`go ${tail}`.trimEnd());
    }),
    { seed: 1 },
  );
});

test("a time of day is the chat's, whatever the host's zone", () => {
  expect(readWhen("at 18:10", Date.parse("2027-01-04T08:00Z"), "Asia/Kolkata").at).toBe(
    Date.parse("2027-01-04T12:40Z"),
  );
});

test("any moment's local time leads back to it, or to its first occurrence", () => {
  const zones = fc.constantFrom("Europe/Lisbon", "America/Santiago", "Australia/Lord_Howe", ZONE);
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 365 * 48 }), zones, (halfHours, zone) => {
      const at = NOW + halfHours * 1_800_000;
      const local = localTime(at, zone).iso.slice(0, 19);
      expect(localTime(momentOf(local, zone), zone).iso.slice(0, 19)).toBe(local);
      expect(momentOf(local, zone)).toBeLessThanOrEqual(at);
    }),
  );
});

function runs(cron, from) {
  let at = Date.parse(from);
  return Array.from({ length: 3 }, () => {
    at = nextRun(cron, "Europe/Lisbon", at + 20);
    return localTime(at, "Europe/Lisbon").iso.slice(5);
  });
}

test("across a clock change 07:45 stays 07:45, and a skipped or repeated time fires once", () => {
  expect(runs("45 7 * * *", "2027-03-27")).toEqual([
    "03-27T07:45:00+00:00",
    "03-28T07:45:00+01:00",
    "03-29T07:45:00+01:00",
  ]);
  expect(runs("45 7 * * *", "2027-10-30")).toEqual([
    "10-30T07:45:00+01:00",
    "10-31T07:45:00+00:00",
    "11-01T07:45:00+00:00",
  ]);
  expect(runs("30 1 * * *", "2027-03-27")).toEqual([
    "03-27T01:30:00+00:00",
    "03-28T02:00:00+01:00",
    "03-29T01:30:00+01:00",
  ]);
  expect(runs("30 1 * * *", "2027-10-30")).toEqual([
    "10-30T01:30:00+01:00",
    "10-31T01:30:00+01:00",
    "11-01T01:30:00+00:00",
  ]);
});

test("a delay counts elapsed time across a clock change", () => {
  const now = Date.parse("2027-03-28T00:30Z");
  expect(readWhen("2h", now, "Europe/Lisbon").at - now).toBe(7_200_000);
});

test("cron counts Monday as 1", () => {
  expect(localTime(firstRun("0 9 * * 1", ZONE), ZONE).weekday).toBe("Monday");
});

test.each(["* * * * * *", "*/30 * * * * *", "0 0 31 2 *", "61 * * * *", "2027-03-01T10:00"])(
  "refuses cron %s",
  (cron) => expect(() => firstRun(cron, ZONE)).toThrow(/cron/),
);
