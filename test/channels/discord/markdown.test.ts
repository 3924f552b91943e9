import fc from "fast-check";
import { expect, test } from "vitest";
import { componentsOf, dataOf } from "../../../src/channels/discord/buttons.ts";
import { markdownOf } from "../../../src/channels/discord/markdown.ts";
import { renderMarkdown } from "../../../src/lib/text/markdown.ts";
import { plainText } from "../../../src/lib/text/rich-text.ts";
import { checkMessage, rendered } from "./fake-rules.ts";

const SIGNS = [
  ..."*_`~|\\#>-[]()<@:\n a字1.",
  "||",
  "```",
  "# ",
  "> ",
  "-# ",
  "<@12>",
  "<:a:1>",
  "](",
  "https://a.bc/x_y_",
  "，",
];
const noise = fc.array(fc.constantFrom(...SIGNS), { maxLength: 30, size: "max" }).map((pieces) => pieces.join(""));

test("plain text is shown as it is, whatever signs it holds", () => {
  fc.assert(
    fc.property(noise, (text) => {
      expect(rendered(markdownOf(plainText(text)))).toEqual({ text, styles: [] });
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("styled words keep their style and their signs, also beside one another", () => {
  const words = fc.stringMatching(/^[a字*_~|#<]{1,5}$/);
  const runs = fc.array(fc.tuple(fc.constantFrom("", "bold", "italic", "strikethrough", "code"), words));
  fc.assert(
    fc.property(runs, (given) => {
      const content = { text: "", entities: [] };
      for (const [type, text] of given) {
        if (type) content.entities.push({ type, offset: content.text.length, length: text.length });
        content.text += text;
      }
      expect(rendered(markdownOf(content))).toEqual({ text: content.text, styles: given.filter(([type]) => type) });
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  ["**bold *and more* too**, ~~gone~~", "**bold *and more* too**, ~~gone~~"],
  ["LLM_API_KEY at https://a.example/x*y", "LLM_API_KEY at https://a.example/x*y"],
  [
    "见 https://a.example/x，或 https://a.example/y**注意**",
    "见 <https://a.example/x>，或 <https://a.example/y>**注意**",
  ],
  ["my_var or `type_`", "my\\_var or `type_`"],
  ["[a page](<https://a.example/x (y)>)", "[a page](https://a.example/x%20%28y%29)"],
  ["``a`b``", "`` a`b ``"],
  ["> one\n> two", "> one\n> two"],
  ["1. a\n2. b\n3. c", "1. a\n2. b\n3. c"],
  ["````js\nlet a = '```';\n````", "```js\nlet a = '`\u200b``';\n```"],
])("%j is written as %j", (source, written) => {
  expect(markdownOf(renderMarkdown(source))).toBe(written);
});

test("numbers that do not count up are kept from becoming a list", () => {
  expect(markdownOf(plainText("3. tea\n7. milk"))).toBe("3. tea\n7\\. milk");
});

test("any keyboard is packed into what Discord takes, and loses no button", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 8 }), { maxLength: 14, size: "max" });
  fc.assert(
    fc.property(sizes, (rows) => {
      const keyboard = rows.map((size, row) =>
        Array.from({ length: size }, (_, n) => ({ label: "字".repeat(row * 9), data: `go:${n}` })),
      );
      const components = componentsOf(keyboard);
      checkMessage({ components }, undefined);
      const parts = components.flatMap((row) => row.components);
      const ids = parts.flatMap(({ options, custom_id }) => options?.map(({ value }) => value) ?? custom_id);
      expect(ids.map(dataOf)).toEqual(keyboard.flat().map(({ data }) => data));
      if (rows.length <= 5 && rows.every((size) => size <= 5))
        expect(components.map((row) => row.components.length)).toEqual(rows);
    }),
    { seed: 1, numRuns: 300 },
  );
});
