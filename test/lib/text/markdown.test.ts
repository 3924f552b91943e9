import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { renderMarkdown } from "../../../src/lib/text/markdown.ts";
import { parser } from "../../../src/lib/text/markdown-parser.ts";
import { withLinksSpelt } from "../../../src/lib/text/rich-text.ts";

/** The text, followed by each entity as `type:what it covers`. */
function rendered(markdown: string) {
  const { text, entities } = renderMarkdown(markdown);
  return [text, ...entities.map(({ type, offset, length }) => `${type}:${text.slice(offset, offset + length)}`)];
}

test.each([
  ["**集合地点：**南门", "集合地点：南门", "bold:集合地点："],
  ["😀 *a* _b_ ~~c~~ `d`", "😀 a b c d", "italic:a", "italic:b", "strikethrough:c", "code:d"],
  ["__Take care__", "Take care", "bold:Take care"],
  ["# Plan\nfirst", "Plan\n\nfirst", "bold:Plan"],
  ["> a\n> > b", "a\n\nb", "blockquote:a\n\nb"],
  ["> a\nb", "a\nb", "blockquote:a\nb"],
  ["- a\n  - b\n\n3. c", "• a\n  • b\n\n3. c"],
  ["see\n```js\nlet a = **1**", "see\n\nlet a = **1**", "pre:let a = **1**"],
  ["done\n```hello", "done\n\nhello", "pre:hello"],
  ["[`run`](https://a.example)", "run", "text_link:run"],
  ["see [](https://a.example)", "see https://a.example", "text_link:https://a.example"],
  ['[a](https://a.example "the title")', "a (the title)", "text_link:a"],
  ["[Amir](tg://user?id=42), your turn", "Amir, your turn"],
  [String.raw`\*a\* snake\_case \[1\] \$5 \# 1\. x`, "*a* snake_case [1] $5 # 1. x"],
  [String.raw`in **D:\club\** now`, "in D:\\club\\ now", "bold:D:\\club\\"],
  ["**$5** or **$10**, *$A* and *$B*", "$5 or $10, $A and $B", "bold:$5", "bold:$10", "italic:$A", "italic:$B"],
  ["**so** $a*(b)*c$", "so $a*(b)*c$", "bold:so"],
  ["so\n\\[\na\n=\n- b \\\\\n\\]\nand", "so\n\n\\[\na\n=\n- b \\\\\n\\]\n\nand", "pre:\\[\na\n=\n- b \\\\\n\\]"],
  ["- so\n  $$\n  + x\n  $$", "• so\n$$\n+ x\n$$", "pre:$$\n+ x\n$$"],
])("renders %j", (markdown, ...expected) => {
  expect(rendered(markdown)).toEqual(expected);
});

test.each([
  "2*3*4 and x**2 + y**2",
  "snake_case_name and __init__",
  "https://a.example/_next_/pkg/__main__.py",
  "**unclosed and <b>tags</b>",
  "[x](javascript:y) [x](tg://resolve?domain=a) ![x](file:///a)",
  "[1]: https://a.example",
  `${">".repeat(60)} deep`,
  "#",
  String.raw`Look in D:\club\.cache\_old first`,
  String.raw`C:\Program Files\_old\#1 and C:\a\*.txt or C:\b\*.md`,
  String.raw`\\nas\share\$recycle ..\..\src\__tests__\a %APPDATA%\.minecraft logs\*.txt`,
  "C:\\temp\\\nnext",
  String.raw`^\d+\.\d+\[\w\]$ and \.txt and ¯\_(ツ)_/¯`,
  String.raw`\(\pi r^2\), \( a_{1} * b_{2} *c* \) and \[ \{x\} \, y_{i} \]`,
  String.raw`$\{a\}_{1} + \{b\}_{2}$ and $$x^* \\ y^*$$`,
  "src/**/*.ts, lib/**/*.js and (a+b)*c*(d)",
  "*.txt,*.md",
  "[nas](http://nas/a.txt) <http://localhost:80> [a](http://a.b@nas) [b](http://nas.)",
  `<https://${"字".repeat(2000)}>`,
])("leaves %j as it is written", (markdown) => {
  expect(rendered(markdown)).toEqual([markdown]);
});

test("a fence keeps its language, and a link its address", () => {
  expect(renderMarkdown("[a](https://a.example/x)\n```c++\nb\n```").entities).toEqual([
    { type: "text_link", url: "https://a.example/x", offset: 0, length: 1 },
    { type: "pre", language: "c++", offset: 3, length: 1 },
  ]);
});

test("a table is aligned, with Chinese two columns wide, and keeps cells that have no heading", () => {
  const table = "城市 | n\nRio  | 1 | extra";
  expect(rendered("| 城市 | n |\n|---|---|\n| **Rio** | 1 | extra |")).toEqual([table, `pre:${table}`]);
});

test("<br> breaks a cell's line, except in code", () => {
  expect(renderMarkdown("| a | b |\n|-|-|\n| one<br>two<BR />three | `<br>` |").text).toBe(
    "a     | b\none   | <br>\ntwo   |\nthree |",
  );
});

test("a high cell in a wide row does not multiply the text", () => {
  const markdown = `|a|\n|-|\n|${"b<br>".repeat(500)}${"|c".repeat(500)}|`;
  const { text } = renderMarkdown(markdown);
  expect(text.match(/b/g)).toHaveLength(500);
  expect(text.length).toBeLessThan(10 * markdown.length);
});

test("a Windows path or a formula arrives as written, whatever it holds", () => {
  const joined = (pieces: string[], separator: string) =>
    fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 }).map((some) => some.join(separator));
  const path = joined([".git", "_a", "__b__", "$c", "#d", "(e)", "[f]", "*.g", "h i", "~j", "文件", "..", "!k"], "\\");
  const formula = joined(["a", "_", "*", "**", "^", "\\{", "\\\\ ", "\\_", "[b](c)", "~~", "&lt;", "\\pi"], "");
  const written = fc.oneof(
    path.map((names) => `D:\\${names}`),
    formula.chain((body) => fc.constantFrom(`\\(x${body}y\\)`, `\\[x=${body}y\\]`, `$x${body}y$`, `$$x${body}y$$`)),
  );
  fc.assert(
    fc.property(written, (text) => {
      expect(rendered(`see ${text} here`)).toEqual([`see ${text} here`]);
    }),
    { numRuns: 1000, seed: 1 },
  );
});

test("a list's marker is no cell of the table that follows it", () => {
  expect(renderMarkdown("- | a | b |\n  |---|---|\n  | 1 | 2 |").text).toBe("• a | b\n1 | 2");
});

test("one long cell does not widen every row", () => {
  const markdown = `| a | b |\n|-|-|\n| ${"x".repeat(3000)} | y |\n${"| 1 | 2 |\n".repeat(10)}`;
  expect(renderMarkdown(markdown).text.length).toBeLessThan(4096);
});

const MARKS = ["*", "**", "_", "__", "~~", "`", "```", "\n```\n", "\n", "\n\n", "\r\n", " ", "    ", "\n> ", "\n- "]
  .concat(["\n# ", "|", "\n|-|-|\n", "\n---\n", "[", "![", "]", "](", ")", '"', "\\", "<", ">", "😀"])
  .concat(["$", "$$", "\n$$\n", "\\(", "\\)", "\n\\[", "\\]", "C:\\"])
  .concat(["](https://a.example)", "](javascript:void)", '](https://a.example "', '")']);
const soup = fc.array(fc.oneof(fc.constantFrom(...MARKS), fc.constant(undefined)), { maxLength: 60, size: "max" });
/** Each gap becomes a character of its own, so that any loss shows. */
const fill = (pieces) => pieces.map((piece, index) => piece ?? String.fromCodePoint(0x4e00 + index)).join("");
const wordsIn = (text: string) => text.match(/[\u4e00-\u4eff]/g) ?? [];

test("no word is lost, repeated or moved", () => {
  fc.assert(
    fc.property(soup.map(fill), (markdown) => {
      expect(wordsIn(renderMarkdown(markdown).text)).toEqual(wordsIn(markdown));
    }),
    { numRuns: 2000 },
  );
});

test("entities lie inside the text, nest properly, and link to the web alone", () => {
  fc.assert(
    fc.property(soup.map(fill), (markdown) => {
      const { text, entities } = renderMarkdown(markdown);
      for (const { offset, length, url = "https://" } of entities) {
        const end = offset + length;
        expect(offset >= 0 && length > 0 && end <= text.length).toBe(true);
        expect(text.slice(offset, end).isWellFormed()).toBe(true);
        expect(url).toMatch(/^https?:\/\//);
        const crosses = (other) => other.offset > offset && other.offset < end && other.offset + other.length > end;
        expect(entities.filter(crosses)).toEqual([]);
      }
    }),
    { numRuns: 1000 },
  );
});

test("where links cannot be pressed, addresses that the text lacks follow it", () => {
  const content = renderMarkdown("[a](https://a.example) <https://b.example>");
  expect(withLinksSpelt(content)).toBe("a https://b.example\nhttps://a.example");
});

test.each(["> # a\nb\n", "> ```\nb\n"])("quotes such as %j look a fixed number of lines ahead", (piece) => {
  const lookaheads = parser.block.ruler.getRules("blockquote");
  let looks = 0;
  lookaheads.unshift(() => ++looks < 0);
  onTestFinished(() => void lookaheads.shift());
  expect(renderMarkdown(piece.repeat(1000)).text.match(/b/g)).toHaveLength(1000);
  expect(looks / 1000).toSatisfy((each) => each >= 1 && each < 20);
});

test("tables of left-out cells make tokens in proportion to their text, and lose no word", () => {
  const markdown = `${"|a".repeat(200)}|\n${"|-".repeat(200)}|\n${"b\n".repeat(200)}\n`.repeat(10);
  expect(parser.parse(markdown, {}).length / markdown.length).toBeLessThan(6);
  expect(renderMarkdown(markdown).text.match(/b/g)).toHaveLength(2000);
});

test("a large table whose cells are written out stays whole", () => {
  const { text, entities } = renderMarkdown(`|a|b|c|\n|-|-|-|\n${"|1|||\n".repeat(5000)}`);
  expect(entities).toEqual([{ type: "pre", offset: 0, length: text.length }]);
});

test("emphasis nested thousands deep is one entity, and no write looks through the open marks", () => {
  const markdown = `${"*a ".repeat(3000)}b${" a*".repeat(3000)}`;
  const { some } = Array.prototype;
  let looked = 0;
  const spy = vi.spyOn(Array.prototype, "some").mockImplementation(function (predicate) {
    looked += this.length;
    return some.call(this, predicate);
  });
  const { text, entities } = renderMarkdown(markdown);
  spy.mockRestore();
  expect(entities).toEqual([{ type: "italic", offset: 0, length: text.length }]);
  expect(looked).toBeLessThan(markdown.length);
});
