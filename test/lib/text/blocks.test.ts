import fc from "fast-check";
import { expect, test } from "vitest";
import { blocksOfParts } from "../../../src/lib/text/block-cutting.ts";
import { renderMarked } from "../../../src/lib/text/markdown.ts";
import { splitRichText } from "../../../src/lib/text/rich-text.ts";

function cut(markdown: string, maxLength = 4096) {
  const whole = renderMarked(markdown);
  const parts = splitRichText(whole, maxLength);
  return { parts, blocks: blocksOfParts(whole, parts) };
}

const formulasIn = (markdown: string) => renderMarked(markdown).marks?.flatMap(({ latex }) => latex ?? []) ?? [];
const textsOf = ({ rows }) => rows.map((row) => row.map(({ text }) => text));

test.each([
  ["So $x$ is $a_1 * b_2$.", ["x", "a_1 * b_2"]],
  ["面积是$\\pi r^2$，即 \\(v_{\\text{最大}}\\)", ["\\pi r^2", "v_{\\text{最大}}"]],
  ["$sin(x)$, $ABC$, $2n+1$ and $z^*$", ["sin(x)", "ABC", "2n+1", "z^*"]],
  ["$$\na\n- b\n$$", ["a\n- b"]],
  ["\\[\nx = 1\n\\]", ["x = 1"]],
  ["\\begin{cases}\n1\n\\end{cases}", ["\\begin{cases}\n1\n\\end{cases}"]],
  ["```math\nx^2\n```", ["x^2"]],
  ["It costs $5, so $x = 5$.", ["x = 5"]],
])("%j has its formulas", (markdown, formulas) => {
  expect(formulasIn(markdown)).toEqual(formulas);
});

test.each([
  "It is $5 and $10.",
  "From $5-$10, or 5$ to 10$",
  "售价$5，会员价$（待定）",
  "It is $9 (US$) now",
  "Rated $$ for lunch and $$ at night",
  "Run $HOME/$(pwd)",
  "Match \\(.*\\) or \\(word\\)",
  "See \\[1\\] and `$x$`",
  "```latex\n$x^2$\n```",
  "\\begin{document}\nHi\n\\end{document}",
  "$$\nx\n$$ and words that must stay",
])("%j has none, and stays text", (markdown) => {
  expect(cut(markdown).blocks).toEqual([]);
});

test("an answer keeps its structure around a table", () => {
  const markdown =
    "## Dues $n$\n\n- one\n- two\n\n> Note\n> $$x^2$$\n\n| A | B |\n|:-:|--:|\n| a<br>b | 1 | extra |\n| c \\| d |\n\n---\n```js\nrun()\n```";
  const [blocks] = cut(markdown).blocks;
  expect(blocks).toMatchObject([
    { type: "heading", level: 2, content: { text: "Dues $n$", spans: [{ latex: "n" }] } },
    { type: "paragraph", content: { text: "• one\n• two" } },
    { type: "quote", blocks: [{ content: { text: "Note" } }, { type: "formula", latex: "x^2" }] },
    { type: "table", columns: ["center", "right", "left"] },
    { type: "rule" },
    { type: "code", text: "run()", language: "js" },
  ]);
  expect(textsOf(blocks[3])).toEqual([
    ["A", "B", ""],
    ["a\nb", "1", "extra"],
    ["c | d", "", ""],
  ]);
});

test("a table that runs over several messages has its headings in each, and each row once", () => {
  const rows = Array.from({ length: 40 }, (_, n) => [`name ${n}`, `${n}`]);
  const tables = cut(`| A | B |\n|-|-|\n${rows.map((row) => row.join("|")).join("\n")}`, 200).blocks.map(([table]) =>
    textsOf(table),
  );
  expect(tables.map(([head]) => head)).toEqual(Array(3).fill(["A", "B"]));
  expect(tables.flatMap((table) => table.slice(1))).toEqual(rows);
});

test("however a text is split, a part's blocks say the words of that part", () => {
  const pieces = [
    "@ ",
    "**@**",
    "$@$",
    "$$@$$",
    "\n$$\n@\n$$\n",
    "`@`",
    "\n",
    "\n\n",
    "\n> ",
    "\n- ",
    "\n# ",
    "\n---\n",
    "\n```\n@\n```\n",
    "\n\n|H|H|\n|-|-|\n",
    "|@|@<br>@|\n",
    "[@](https://a.b)",
  ];
  const wordsOf = (block): string =>
    block.latex ??
    block.text ??
    block.content?.text ??
    block.blocks?.map(wordsOf).join(" ") ??
    (block.rows ? textsOf(block).join(" ") : "");
  const numbersIn = (text: string) => text.match(/\d/g)?.sort();
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...pieces), { size: "medium" }),
      fc.integer({ min: 20, max: 300 }),
      (chosen, maxLength) => {
        let count = 0;
        const { parts, blocks } = cut(
          chosen.join("").replace(/@/g, () => `w${count++}`),
          maxLength,
        );
        for (const [at, drawn] of blocks.entries())
          if (drawn) expect(numbersIn(drawn.map(wordsOf).join(" "))).toEqual(numbersIn(parts[at].text));
      },
    ),
    { numRuns: 300 },
  );
});
