import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { nextDue } from "../../../plugins/scheduler/repeat.ts";
import { readWhen } from "../../../plugins/scheduler/when/index.ts";
import { localTime, momentOf } from "../../../src/lib/local-time.ts";
import { chineseNumber } from "../../../src/lib/text/numerals.ts";

const ZONE = "Asia/Shanghai";
const NOW = "2027-05-10T14:00";
const rows = readFileSync(new URL("phrases.tsv", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => line && !line.startsWith("#"))
  .map((line) => line.split("\t"));

/** As the table writes it: the doubt, or the first times and the words. A repeat gives two times at least. */
function read(phrase: string, count: number, now = NOW, zone = ZONE) {
  const when = readWhen(phrase, momentOf(now, zone), zone);
  if ("doubt" in when) return [`?${when.doubt}`];
  const times: string[] = [];
  for (let at = when.at; at && times.length < Math.max(2, count); at = nextDue(when, zone, at)) {
    const { date, time } = localTime(at, zone);
    times.push(`${date.replace("2027-", "")} ${time}`);
  }
  return [times.join(), when.rest];
}

test.each(rows)("%s", (phrase, ...expected) => {
  expect(read(phrase, expected[0].split(",").length)).toEqual(expected);
});

test.each([
  ["2027-01-31T10:00", ZONE, "in a month x", "02-28 10:00"],
  ["2027-01-31T10:00", ZONE, "every month x", "02-28 10:00,03-31 10:00,04-30 10:00"],
  ["2027-02-10T10:00", ZONE, "30号 x", "03-30 09:00"],
  ["2027-01-10T10:00", ZONE, "下个月30号 x", "?noSuch"],
  ["2027-12-31T22:00", ZONE, "下个月1号 x", "2028-01-01 09:00"],
  ["2027-05-16T10:00", ZONE, "下周一 x", "05-17 09:00"],
  ["2027-05-16T10:00", ZONE, "next monday x", "?whichDay"],
  ["2027-05-11T00:30", ZONE, "tonight at 1 x", "05-11 01:00"],
  ["2027-05-11T22:00", ZONE, "4:30 x", "?whichHalf"],
  ["2027-05-11T22:00", ZONE, "6:30 x", "05-12 06:30"],
  ["2027-03-13T12:00", "America/New_York", "tomorrow 9am x", "03-14 09:00"],
  ["2027-03-13T12:00", "America/New_York", "in 2 days at 6pm x", "03-15 18:00"],
  ["2027-03-13T12:00", "America/New_York", "tomorrow 2:30am x", "03-14 03:30"],
  ["2027-03-13T07:00", "America/New_York", "every 2 days at 8am x", "03-13 08:00,03-15 08:00"],
  ["2027-11-06T23:30", "America/New_York", "every 2 hours x", "11-07 01:30,11-07 02:30,11-07 04:30"],
  ["2027-10-25T12:00", "Europe/Berlin", "每周五18点 x", "10-29 18:00,11-05 18:00"],
  ["2027-05-10T23:00", "Pacific/Auckland", "明天9点 x", "05-11 09:00"],
])("at %s in %s, %s", (now, zone, phrase, times) => {
  expect(read(phrase, times.split(",").length, now, zone)[0]).toBe(times);
});

test("Chinese numerals are read as they are written", () => {
  const digit = (value: number) => "零一二三四五六七八九"[value];
  for (let value = 10; value < 100; value++) {
    const written = `${value < 20 ? "" : digit(Math.floor(value / 10))}十${value % 10 ? digit(value % 10) : ""}`;
    expect(chineseNumber(written)).toBe(value);
  }
  expect(["两三", "一百二", "十十"].map(chineseNumber)).toEqual([Number.NaN, Number.NaN, Number.NaN]);
});

test("any jumble of the table's pieces gives a doubt, or a time that moves on and words that were typed", () => {
  const pieces = [...new Set(rows.flatMap(([phrase]) => phrase.match(/[a-z']+ ?|\d+|./gi))), "0", "999999999", "0.1"];
  const jumble = fc.array(fc.constantFrom(...pieces), { maxLength: 3 }).map((some) => some.join(""));
  const phrase = fc.tuple(fc.constantFrom(...rows.map(([text]) => text)), fc.nat(20), fc.nat(3), jumble);
  fc.assert(
    fc.property(phrase, ([text, place, cut, insert]) => {
      const typed = text.slice(0, place) + insert + text.slice(place + cut);
      const when = readWhen(typed, momentOf(NOW, ZONE), ZONE);
      if ("doubt" in when) return;
      expect(nextDue(when, ZONE, when.at) ?? Infinity).toBeGreaterThan(when.at);
      for (const word of when.rest.split(" ")) expect(typed).toContain(word);
    }),
    { numRuns: 3000, seed: 1 },
  );
});

test("a second time among the words sets nothing", () => {
  const first = fc.constantFrom("20m", "tomorrow 9am", "every friday 18:00", "明天下午3点", "每天8点");
  const second = fc.constantFrom(
    "at 4pm",
    "on Tuesday",
    "every week",
    "June 3",
    "后天",
    "晚上9点",
    "每周二",
    "in 2 days",
  );
  fc.assert(
    fc.property(first, second, fc.constantFrom("", " please"), (time, other, tail) => {
      expect(read(`${time} ring Ines ${other}${tail}`, 1)).toEqual([expect.stringMatching(/^\?/)]);
    }),
    { seed: 1 },
  );
});
