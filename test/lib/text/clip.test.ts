import fc from "fast-check";
import { expect, test } from "vitest";
import { clip, clipMiddle, oneLine, storable } from "../../../src/lib/text/clip.ts";

const text = fc.string({ unit: fc.constantFrom("a", "字", "😀"), maxLength: 200, size: "max" });

test.each([clip, clipMiddle])("%o keeps its limit and whole characters, and leaves short text alone", (cut) => {
  fc.assert(
    fc.property(text, fc.nat(250), (whole, limit) => {
      const short = cut(whole, limit);
      expect(short.length).toBeLessThanOrEqual(limit);
      expect(short.isWellFormed()).toBe(true);
      expect(short === whole).toBe(whole.length <= limit);
    }),
  );
});

test("a cut in the middle keeps both ends and counts what is missing", () => {
  fc.assert(
    fc.property(text, fc.integer({ min: 50, max: 100 }), (rest, limit) => {
      const whole = `start${rest}${"x".repeat(100)}end`;
      const [head, missing, tail] = clipMiddle(whole, limit).split(/\n\[… (\d+) characters cut …\]\n/);
      expect(whole.startsWith(head) && head.startsWith("start")).toBe(true);
      expect(whole.endsWith(tail) && tail.endsWith("end")).toBe(true);
      expect(head.length + Number(missing) + tail.length).toBe(whole.length);
    }),
  );
});

test("every kind of line break becomes a space", () => {
  expect(oneLine(" a\r\nb\u2028c\u0085d\t")).toBe("a b c d");
});

test("storable text has no NUL and no lone surrogate", () => {
  expect(storable("a\0b\ud83d😀")).toBe("ab\ufffd😀");
});
