import fc from "fast-check";
import { expect, test } from "vitest";
import { passagesIn } from "../../../plugins/memory/resources.ts";
import { datesIn, dateTermsOf } from "../../../plugins/memory/search/dates.ts";
import { queryOf, topicOf } from "../../../plugins/memory/search/query.ts";
import { termsOf } from "../../../plugins/memory/search/terms.ts";

test.each([
  ["火锅", "大家周五晚上去吃火锅"],
  ["猫", "我家的猫咪生病了"],
  ["wifi 密码", "办公室ＷｉＦｉ密码换了"],
  ["buying bicycles", "I bought a bicycle"],
  ["仓库里的钥匙", "鑰匙在倉庫裡"],
  ["軟體", "软体更新了"],
  ["cafe", "Meet at the Café's door"],
])("every term of %s is in %s", (query, text) => {
  const terms = [...queryOf(query).keys()];
  expect(terms).not.toEqual([]);
  expect(termsOf(text)).toEqual(expect.arrayContaining(terms));
});

test.each(["@skald_test_bot hi, how are you?", "你好，谢谢！", "👍"])("%s is about nothing", (text) => {
  expect(topicOf(text).size).toBe(0);
});

test("a text holds all the terms of its own query", () => {
  const piece = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("火锅", "的", "running ", "ラーメン", "한국어"),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      expect(termsOf(pieces.join(""))).toEqual(expect.arrayContaining([...queryOf(pieces.join("")).keys()]));
    }),
  );
});

test.each(["on 7 May, 2027", "May 7th", "2027-05-07", "５月７日", "五月", "in May", "上周", "上週", "last week"])(
  "%s names the day of a message, in the chat's zone",
  (written) => {
    const { days, months } = datesIn(written, Date.parse("2027-05-14T12:00Z"), "Asia/Shanghai");
    const period = days.length ? days : months;
    const holds = (at: string) => dateTermsOf(Date.parse(at), "Asia/Shanghai").some((term) => period.includes(term));
    expect([holds("2027-05-06T20:00Z"), holds("2027-04-06T20:00Z")]).toEqual([true, false]);
  },
);

test("passages are short and whole, and add up to the text", () => {
  const piece = fc.tuple(fc.constantFrom("a", "😀", "。", " ", "\n"), fc.nat(700)).map(([unit, n]) => unit.repeat(n));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const passages = passagesIn(pieces.join(""));
      expect(passages.join("")).toBe(pieces.join(""));
      expect(passages.every((passage) => passage.length <= 1000 && passage.isWellFormed())).toBe(true);
    }),
  );
});
