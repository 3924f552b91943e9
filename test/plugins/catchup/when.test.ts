import fc from "fast-check";
import { expect, test } from "vitest";
import { readSpan, readTimeOfDay } from "../../../plugins/catchup/when.ts";

const NOW = Date.parse("2027-03-29T10:00Z");
const each = (table) => Object.entries(table).flatMap(([meant, typed]) => typed.split("|").map((one) => [one, meant]));

test.each(
  each({
    480: "8h|8 hours|8H|８ｈ|8hrs|eight hours|last 8 hours|8 hours ago|8小时|8 个小时|八小時|最近8小时内|\u200b8h。",
    90: "90m|90 min|1.5h|1h30m|1 hour and 30 minutes|一个半小时|九十分钟|1小时30分",
    30: "half an hour|半小时|半个小时",
    60: "an hour|the last hour",
    2880: "2d|two days|两天|兩天|过去２天",
    2160: "一天半",
    10080: "1w|a week|一周|一个星期",
  }),
)("the span %s has %s minutes", (typed, minutes) => {
  expect(readSpan(typed, NOW, "UTC")).toEqual({ from: NOW - minutes * 60_000 });
});

test.each("8|0h|-3h|h|8 months|2 mo|8h please|两三天|几小时|tomorrow|1,5h|8:30|1e3h|constructor".split("|"))(
  "%s is no span",
  (typed) => expect(readSpan(typed, NOW, "UTC")).toBeUndefined(),
);

test("days go by the chat's clocks, also where those have changed", () => {
  const [sunday, monday] = ["2027-03-28T00:00Z", "2027-03-28T23:00Z"].map(Date.parse);
  for (const typed of ["yesterday", "昨天"])
    expect(readSpan(typed, NOW, "Europe/Lisbon")).toEqual({ from: sunday, to: monday });
  expect(readSpan("since yesterday", NOW, "Europe/Lisbon")).toEqual({ from: sunday });
  expect(readSpan("今天", NOW, "Asia/Shanghai")).toEqual({ from: Date.parse("2027-03-28T16:00Z") });
  expect(readSpan("999999999w", NOW, "UTC")).toEqual({ from: 0 });
});

test.each(
  each({
    "21:00":
      "21:00|２１：００|21|21.00|9pm|9 PM|9 p.m.|at 9pm|21点|晚上9点|晚上 9 点|晚上九點|每晚9点|每天晚上9:00|晚上21点整",
    "09:30": "9:30|09:30|9:30am|早上九点半|上午9点30分",
    "00:00": "0:00|24:00|12am|midnight|晚上12点|凌晨12点|零点",
    "12:00": "12pm|noon|中午|中午12点",
    "13:15": "中午1点一刻|下午1点15|十三点十五分",
    "01:05": "晚上1点零五分|凌晨1:05",
  }),
)("the time %s is %s", (typed, time) => expect(readTimeOfDay(typed)).toBe(time));

test.each("9|9点|九点半|25:00|24:30|9:60|9:5|13am|早上9pm|早上21点|上午12点|9pm tomorrow|on|constructor".split("|"))(
  "%s is no time",
  (typed) => expect(readTimeOfDay(typed)).toBeUndefined(),
);

test("any jumble gives nothing, a span in the past or a time of day", () => {
  const piece = fc.constantFrom(..."0 1 9 24 60 . : 半 个 十 两 h m 天 点 分 pm 晚上 an and".split(" "), " ");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      expect(readSpan(pieces.join(""), NOW, "UTC")?.from ?? 0).toBeLessThan(NOW);
      expect(readTimeOfDay(pieces.join("")) ?? "00:00").toMatch(/^([01]\d|2[0-3]):[0-5]\d$/);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
