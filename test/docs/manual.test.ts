import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { BUNDLED_PLUGINS } from "../../src/app/plugins.ts";
import { NEWLY_HEEDED, OPENMIM_KEYS, OPENMIM_PLUGINS } from "../../src/config/openmim.ts";
import { jsonSchemaFile } from "../../src/config/reference.ts";

const read = (path: string) => readFileSync(path, "utf8");
const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
const MANUAL = filesIn("docs").filter((path) => path.endsWith(".md"));
const PAGES = [...readdirSync(".").filter((name) => name.endsWith(".md")), ...MANUAL];
const tokensOf = (page: string) => new MarkdownIt().parse(read(page), {});

/** As GitHub makes them. */
function anchorsOf(page: string) {
  return tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === "heading_open")
    .map(({ children }) => children.map(({ content }) => content).join(""))
    .map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    );
}

function linksOf(page: string) {
  return tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    .filter((link) => !URL.canParse(link))
    .map((link) => decodeURI(link).split("#"))
    .map(([path, anchor]) => ({ file: path ? join(dirname(page), path) : page, anchor }));
}

test.each(PAGES)("the links of %s lead to a file, and to a heading in it", (page) => {
  const isBroken = ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  expect(linksOf(page).filter(isBroken)).toEqual([]);
});

test("the README links to every page", () => {
  const linked = linksOf("README.md").map(({ file }) => file);
  expect(PAGES.filter((page) => page !== "README.md" && !linked.includes(page))).toEqual([]);
});

test("nothing suggests running the unrelated package named skald", () => {
  const files = [...PAGES, ".env.example", ...["src", "plugins", "web", "examples"].flatMap(filesIn)];
  expect(files.filter((file) => /npx\s+(-\S+\s+)*skald\b/.test(read(file)))).toEqual([]);
});

test("the page on Openmim puts each of its keys under the right heading, and names its plugins", () => {
  const page = read("docs/openmim.md");
  const [same, different, leftOut] = page.split(/^### .*/m).slice(1);
  const keysIn = (text: string) => text.match(/(?<=`)[A-Z][A-Z\d_]+(?=`)/g);
  const firstCells = (table: string) => table.match(/^\|[^|]*/gm).join();
  const ours = Object.keys(JSON.parse(jsonSchemaFile(BUNDLED_PLUGINS)).properties);
  const theirs = [...new Set([...OPENMIM_KEYS, ...NEWLY_HEEDED])].sort();

  expect(keysIn(same + firstCells(different)).sort()).toEqual(theirs.filter((key) => ours.includes(key)));
  expect(keysIn(firstCells(leftOut)).sort()).toEqual(theirs.filter((key) => !ours.includes(key)));
  for (const plugin of OPENMIM_PLUGINS) expect(page).toContain(`\`${plugin}\``);
});
