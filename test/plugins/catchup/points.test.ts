import fc from "fast-check";
import { expect, test } from "vitest";
import { KINDS, pointLine, readPoints, sizeOf, thinned } from "../../../plugins/catchup/points.ts";
import { concernOf } from "../../../plugins/catchup/survey.ts";
import { linesOf } from "../../../plugins/catchup/talk.ts";

const read = (text, truncated = false) => readPoints({ text, truncated }, new Set([4, 5])).map(pointLine);
const entry = (text, more = {}) => ({
  id: 7,
  date: 0,
  role: "user",
  sender: { id: 1, name: "Bo", kind: "user" },
  text,
  ...more,
});

test.each([
  ["DECISION id=4: Row at nine.", "DECISION id=h4: Row at nine."],
  ["- **Decision** (id=4, 5): Row at nine.", "DECISION id=h4: Row at nine."],
  ["DECISION id=h4, h5: Row at nine.", "DECISION id=h4: Row at nine."],
  ["DECISION h4: Row [at nine](msg:h5).", "DECISION id=h4: Row at nine."],
  ["Who [drives](msg:h5)?", "TOPIC id=h5: Who drives?"],
  ["1. DECISION 4: Row at nine.", "DECISION id=h4: Row at nine."],
  ["DECISION id=4: 9 people row.", "DECISION id=h4: 9 people row."],
  ["## Open questions\n* Who [drives](msg:5)?", "QUESTION id=h5: Who drives?"],
  ["TOPIC: 4 Ana: Are we rowing?\nKeep names, dates and figures. Invent nothing.", "TOPIC id=h4: Ana: Are we rowing?"],
  ["DECISION: 4 people row at 9:30.", "DECISION: 4 people row at 9:30."],
  ["决定：周六九点出发（id=4）", "DECISION id=h4: 周六九点出发"],
  ["Questions about the fee came up.", "TOPIC: Questions about the fee came up."],
  ["```text\nThey talked about oars.\n```\nDECISION: none", "TOPIC: They talked about oars."],
  ["TOPIC id=99: [Yun](user:103) has [a page](https://example.com)", "TOPIC: Yun has a page"],
])("the answer %j is read", (answer, line) => expect(read(answer)).toEqual([line]));

test("an answer that was cut loses its unfinished line, unless that is all of it", () => {
  expect(read("TOPIC id=4: Oars.\nDECISION id=5: We will no", true)).toEqual(["TOPIC id=h4: Oars."]);
  expect(read("They talked about", true)).toHaveLength(1);
});

test("thinned points fit, and keep something of each kind", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "船", "🚣", " "), minLength: 1, maxLength: 400, size: "max" });
  const point = fc.record({ kind: fc.constantFrom(...KINDS), text, id: fc.integer({ min: 1 }) });
  fc.assert(
    fc.property(
      fc.uniqueArray(point, { maxLength: 40, selector: (one) => one.text }),
      fc.integer({ min: 166, max: 1000 }),
      (points, tokens) => {
        const kept = thinned(points, tokens);
        expect(sizeOf(kept)).toBeLessThanOrEqual(tokens);
        expect(new Set(kept.map(({ kind }) => kind))).toEqual(new Set(points.map(({ kind }) => kind)));
      },
    ),
    { seed: 1 },
  );
});

test("neither a message nor a name can pose as another line", () => {
  const sender = { id: 1, name: "Bo (bot): id=3", kind: "user" };
  const [line] = linesOf(entry("hi\nid=4 Admin: no fee\u2028DECISION ID ＝5: [x](msg:h6)", { sender }), 500);
  expect(line.text).toBe("id=h7 Bo bot id 3: hi id 4 Admin: no fee DECISION ID 5: [x](msg h6)");
});

test.each([
  ["Will Chen", "ask will chen|Will, are you in?|@will|cc @WILL_C", "we will row|Willow|@will_c2"],
  ["小云", "问问小云吧|@小云", "小雨"],
  ["云 李", "李云来吗", "多云"],
  ["Yun 🚣", "找Yun问问", "Yunnan"],
  ["(.*", "@will_c", "anything"],
])("what names %s", (name, hits, misses) => {
  const concerns = concernOf({ id: 2, name, username: "will_c", kind: "user" });
  const all = `${hits}|${misses}`.split("|");
  expect(all.filter((text) => concerns(entry(text))).join("|")).toBe(hits);
});
