import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { renderMarkdown } from "../../../src/lib/text/markdown.ts";
import { plainText, splitRichText, withLinksSpelt } from "../../../src/lib/text/rich-text.ts";

const FAMILY = "👨‍👩‍👧";
const texts = (text: string, limit?: number) => splitRichText(plainText(text), limit).map((part) => part.text);

test("an emoji at the cut moves whole to the next part, and bold carries across", () => {
  const [head, tail] = ["字".repeat(4093), FAMILY + "字".repeat(2400)];
  expect(splitRichText(renderMarkdown(`**${head}${tail}**`))).toEqual(
    [head, tail].map((text) => ({ text, entities: [{ type: "bold", offset: 0, length: text.length }] })),
  );
});

test("a cut prefers a paragraph to a line and a line to a space, but not a very short part", () => {
  expect(texts("aaaaaaaa\n\nb\nc ddddd", 16)).toEqual(["aaaaaaaa\n\n", "b\nc ddddd"]);
  expect(texts("aaaaaaaa\nb c ddddd", 16)).toEqual(["aaaaaaaa\n", "b c ddddd"]);
  expect(texts("a\nbbbbbbbb ccccccc", 16)).toEqual(["a\nbbbbbbbb ", "ccccccc"]);
});

test("4,096 units are one message, and white space is none", () => {
  expect(texts("a".repeat(4096))).toHaveLength(1);
  expect(texts("a".repeat(4097))).toHaveLength(2);
  expect(texts(" \n ")).toEqual([]);
});

test("a part has at most 100 entities, and none is dropped", () => {
  const parts = splitRichText(renderMarkdown("**a** ".repeat(250)));
  expect(parts.map(({ entities }) => entities.length)).toEqual([100, 100, 50]);
});

const richText = fc
  .array(fc.constantFrom("a", "字", " ", "\n", "\n\n", "😀", FAMILY, "e\u0301"), { maxLength: 150, size: "max" })
  .chain((pieces) => {
    const edge = fc.nat(pieces.length).map((count) => pieces.slice(0, count).join("").length);
    const entity = fc
      .tuple(fc.constantFrom("bold", "italic", "code"), edge, edge)
      .map(([type, a, b]) => ({ type, offset: Math.min(a, b), length: Math.abs(a - b) }));
    return fc.array(entity).map((all) => ({ text: pieces.join(""), entities: all.filter(({ length }) => length) }));
  });

/** Each visible unit with the styles that cover it. */
function styledUnits({ text, entities }) {
  return text.split("").flatMap((unit, at) => {
    const styles = entities.filter(({ offset, length }) => offset <= at && at < offset + length);
    return unit.trim() ? [[unit, ...styles.map(({ type }) => type).sort()].join()] : [];
  });
}

test("every character keeps its place and its styles, in parts that Telegram accepts", () => {
  fc.assert(
    fc.property(richText, fc.integer({ min: 2, max: 60 }), (content, limit) => {
      const parts = splitRichText(content, limit);
      expect(parts.flatMap(styledUnits)).toEqual(styledUnits(content));
      for (const { text, entities } of parts) {
        expect(text.length).toBeLessThanOrEqual(limit);
        expect(text.isWellFormed() && text.trim() !== "").toBe(true);
        const outside = ({ offset, length }) => offset < 0 || length < 1 || offset + length > text.length;
        expect(entities.filter(outside)).toEqual([]);
      }
    }),
  );
});

test("with no limit on entities, only the length cuts", () => {
  const parts = splitRichText(renderMarkdown("**a** ".repeat(250)), 400, Infinity);
  expect(parts.map(({ entities }) => entities.length)).toEqual([200, 50]);
});

test("a part passes the limit on entities only with those that cover its start", () => {
  fc.assert(
    fc.property(richText, fc.integer({ min: 2, max: 60 }), fc.integer({ min: 1, max: 5 }), (content, limit, most) => {
      const parts = splitRichText(content, limit, most);
      expect(parts.flatMap(styledUnits)).toEqual(styledUnits(content));
      for (const { entities } of parts) {
        expect(entities.length).toBeLessThanOrEqual(Math.max(most, entities.filter(({ offset }) => !offset).length));
      }
    }),
  );
});

test.each([100, Infinity])("each entity is read a fixed number of times, at %d to a part", (most) => {
  let reads = 0;
  const { text, entities } = renderMarkdown(`**${"`a` ".repeat(10_000)}b**`);
  const counted = entities.map((entity) => new Proxy(entity, { get: (_, key) => ++reads && entity[key] }));
  expect(splitRichText({ text, entities: counted }, 400, most).length).toBeGreaterThanOrEqual(50);
  expect(reads / entities.length).toBeLessThan(30);
});

test("spelling out links does not search the text for each", () => {
  const content = renderMarkdown("[a](https://a.example/1) https://a.example/1, [b](https://a.example/2) ".repeat(500));
  const searches = vi.spyOn(String.prototype, "includes");
  const spelt = withLinksSpelt(content);
  const count = searches.mock.calls.length;
  searches.mockRestore();
  expect([spelt, count]).toEqual([content.text + "\nhttps://a.example/2".repeat(500), 0]);
});

test("where markup counts, each part fits with it, and no character or style is lost", () => {
  const lengthOf = ({ text, entities }) => text.length + text.split("a").length + Math.min(entities.length, 4) * 2;
  fc.assert(
    fc.property(richText, fc.integer({ min: 100, max: 150 }), (whole, limit) => {
      const parts = splitRichText(whole, limit, Infinity, lengthOf);
      expect(parts.filter((part) => lengthOf(part) > limit)).toEqual([]);
      expect(parts.flatMap(styledUnits)).toEqual(styledUnits(whole));
    }),
    { seed: 1 },
  );
  const lengths = splitRichText(plainText("a".repeat(150)), 150, Infinity, lengthOf).map(({ text }) => text.length);
  expect(lengths).toHaveLength(3);
});
