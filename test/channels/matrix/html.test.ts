import fc from "fast-check";
import { Parser } from "htmlparser2";
import { expect, test } from "vitest";
import { editContent, htmlOf, lengthOf, TEXT_CHARS, textContent } from "../../../src/channels/matrix/html.ts";
import { renderMarked } from "../../../src/lib/text/markdown.ts";
import { plainText, splitRichText } from "../../../src/lib/text/rich-text.ts";

const style = fc.oneof(
  fc.record({ type: fc.constantFrom("bold", "italic", "strikethrough", "code", "blockquote") }),
  fc.record({ type: fc.constant("pre"), language: fc.constantFrom(undefined, "js", '"><img>') }),
  fc.record({
    type: fc.constant("text_link"),
    url: fc.constantFrom("https://a.example/?a&b", 'https://a.example/"><i>'),
  }),
  fc.record({ type: fc.constant("mention"), user: fc.constantFrom("@mei:a.example", '@"<b>:a.example') }),
);
const piece = fc.constantFrom("a", "字", "😀", " ", "\n", "<b>", "&amp;", '"', "\u0001", "</code>");

function richText(times: number) {
  const spans = fc.array(fc.tuple(style, fc.nat(), fc.nat()), { maxLength: 8 });
  return fc.tuple(fc.array(piece, { minLength: 1, maxLength: 20 }), spans).map(([pieces, styles]) => {
    const text = pieces.join("").repeat(times);
    const entities = styles.map(([kind, at, length]) => {
      const offset = at % text.length;
      return { ...kind, offset, length: 1 + (length % (text.length - offset)) };
    });
    return { text, entities };
  });
}

test("Markdown becomes the HTML that clients know", () => {
  const markdown = "**Hi** [a](https://a.example/?x&y)\nnext <b>\n\n```js\nif (a < b)\n  go();\n```\n\n> said";
  expect(htmlOf(renderMarked(markdown)).replaceAll("\n<", "<")).toMatch(
    /^<strong>Hi<\/strong> <a href="https:\/\/a.example\/\?x&amp;y">a<\/a><br>next .*<pre><code class="language-js">if \(a &lt; b\)\n {2}go\(\);<\/code><\/pre>\s*<blockquote>said<\/blockquote>$/,
  );
});

test("the text stays text, and the tags nest, however the styles overlap", () => {
  fc.assert(
    fc.property(richText(1), (content) => {
      let shown = "";
      const names = new Set();
      const parser = new Parser({
        ontext(text) {
          shown += text;
        },
        onopentag(name, attributes) {
          if (name === "br") shown += "\n";
          for (const one of [name, ...Object.keys(attributes)]) names.add(one);
        },
        onclosetag: (name, isImplied) => expect(isImplied).toBe(name === "br"),
      });
      parser.end(htmlOf(content));
      expect(shown.replaceAll("\u00a0", " ")).toBe(content.text);
      expect("a href br strong em del code pre class blockquote".split(" ")).toEqual(
        expect.arrayContaining([...names]),
      );
    }),
  );
});

test("every part of a long text keeps its formatting, and fits an event as an encrypted edit", () => {
  fc.assert(
    fc.property(richText(600), (content) => {
      for (const part of splitRichText(content, TEXT_CHARS, Infinity, lengthOf)) {
        const edit = editContent(`$${"e".repeat(43)}`, part, []);
        expect("formatted_body" in edit["m.new_content"]).toBe(part.entities.length > 0);
        // Base64, and the ids, hashes and signatures around it.
        expect((Buffer.byteLength(JSON.stringify(edit)) * 4) / 3 + 4000).toBeLessThan(65_536);
      }
    }),
    { numRuns: 40 },
  );
});

test("a link too large for any event is left out", () => {
  const link = { type: "text_link", url: `https://a.example/${"x".repeat(70_000)}`, offset: 0, length: 4 };
  expect(textContent({ text: "here", entities: [link] })).toEqual(textContent(plainText("here")));
});

test("only a mention notifies, and in an edit only a new one", () => {
  expect(textContent(plainText("@room"))).toEqual({ msgtype: "m.text", body: "@room", "m.mentions": {} });
  const entities = ["@a:x", "@b:x"].map((user, offset) => ({ type: "mention", user, offset, length: 1 }));
  expect(editContent("$e", { text: "AB", entities }, ["@a:x"])).toMatchObject({
    "m.mentions": { user_ids: ["@b:x"] },
    "m.new_content": { "m.mentions": { user_ids: ["@a:x", "@b:x"] } },
  });
});
