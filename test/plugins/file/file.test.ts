import { constants, deflateRawSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { documentText } from "../../../src/lib/text/documents.ts";
import { pageOf } from "../../../src/lib/text/pages.ts";
import { PNG } from "../../support/helpers.ts";
import { inTopic, MEMBER } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";
import { docx, paragraph } from "./office.ts";
import { GBK_HELLO, pdfSaying, pdfWith } from "./pdf.ts";

const attach = (world, file_name: string, content, more = {}) => ({
  document: world.telegram.file(Buffer.from(content), { file_name, ...more }),
});

test.each([
  ["成绩.csv", "\ufeff名字,分数\r\n甲,90\r\n", {}, /^成绩.csv, page 1 of 1:\n名字,分数\n甲,90\n$/],
  ["tides.pdf", pdfSaying("High at noon"), {}, /\nHigh at noon$/],
  ["old.csv", GBK_HELLO, {}, /^Error.*old.csv is not UTF-8.*`encoding`.*gb18030, big5.*windows-1252/],
  ["old.csv", GBK_HELLO, { encoding: "gbk" }, /\n你好$/],
  ["old.csv", GBK_HELLO, { encoding: "runes" }, /^Error.*unknown encoding/],
  ["wide.txt", Buffer.from("\ufeffhello", "utf16le"), {}, /\nhello$/],
  ["wide.txt", Buffer.from("hello", "utf16le"), {}, /^Error.*`encoding`.*utf-16le/],
  ["old.csv", GBK_HELLO, { encoding: "utf-8" }, /^Error.*not utf-8 text/],
  ["wide.txt", Buffer.from("\ufeffhello", "utf16le"), { encoding: "utf-16" }, /\nhello$/],
  ["empty.txt", "", {}, /is empty/],
  ["program", "\x7fELF\0\0", {}, /^Error.*binary file/],
  ["book.xlsx", "PK\x03\x04\0\0", {}, /^Error.*book.xlsx could not be read.*damaged/],
  ["MINUTES", docx(paragraph("三号船坞")), {}, /\n三号船坞$/],
  ["export.xls", "<table><tr><td>Teo<td>42.5</table>", {}, /\nTeo \| 42.5 \|$/],
  ["torn.pdf", "%PDF-1.4 and no more", {}, /^Error.*torn.pdf could not be read as PDF: Invalid PDF/],
  ["scan.pdf", pdfWith(Buffer.from("")), {}, /^Error.*scan/],
  ["short.txt", "hello", { page: 2 }, /^Error.*ends at page 1/],
])("read_file on %s, case %#", async (name, content, args, expected) => {
  const world = await World.start();
  expect(await world.call(A, "read_file", args, { extra: attach(world, name, content) })).toMatch(expected);
});

test("a file that is too large, or a photo, gets its cause", async () => {
  const world = await World.start();
  const extra = attach(world, "log.txt", "a", { file_size: 21 * 2 ** 20 });
  expect(await world.call(A, "read_file", {}, { extra })).toMatch(/^Error.*20 MB/);
  expect(await world.call(A, "read_file", {}, { extra: world.telegram.photo(PNG) })).toMatch(/^Error.*photo/);
});

test("earlier files are found by reply, name or recency, in their own topic only", async () => {
  const world = await World.start();
  const first = world.telegram.say(A, MEMBER, "", attach(world, "First.txt", "one"));
  world.telegram.say(A, MEMBER, "", attach(world, "second.txt", "two"));

  expect(await world.call(A, "read_file", {})).toMatch(/\ntwo$/);
  expect(await world.call(A, "read_file", { name: "first.txt" })).toMatch(/\none$/);
  expect(await world.call(A, "read_file", {}, { extra: { reply_to_message: first } })).toMatch(/\none$/);
  expect(await world.call(A, "read_file", { name: "third.txt" })).toMatch(/^Error.*First.txt/);
  expect(await world.call(A, "read_file", {}, { extra: inTopic(30) })).toMatch(/^Error.*no file here/);
  expect(await world.call(B, "read_file", { name: "first.txt" })).toMatch(/^Error.*no file here/);
});

test("a turn reads a long file page by page, from one download", async () => {
  const world = await World.start();
  const text = Array.from({ length: 1200 }, (_, row) => `row ${row},😀\n`).join("");
  world.model.script = ({ results }) =>
    results.length < 3 ? { calls: [["read_file", { page: results.length + 1 }]] } : { text: "Read." };
  world.telegram.mention(A, MEMBER, "read this", attach(world, "rows.csv", text));
  await world.sees(A, "Read.");

  const pages = world.model.requests.slice(1).map(({ results }) => results.at(-1).replace(/^.*of 3:\n/, ""));
  expect(pages.join("")).toBe(text);
  expect(world.telegram.callsTo("getFile")).toHaveLength(1);
});

test("pages are bounded, whole and lose nothing", () => {
  const run = fc.tuple(fc.constantFrom("a", "😀", "\n", "字"), fc.integer({ min: 1, max: 4000 }));
  fc.assert(
    fc.property(fc.array(run, { minLength: 1 }), (runs) => {
      const text = runs.map(([character, count]) => character.repeat(count)).join("");
      const count = Number(/of (\d+)/.exec(pageOf("f", text, 1, 5000))[1]);
      const pages = Array.from({ length: count }, (_, index) =>
        pageOf("f", text, index + 1, 5000).replace(/^.*\n/, ""),
      );
      expect(pages.join("")).toBe(text);
      expect(pages.every((page) => page.length <= 5000 && page.isWellFormed())).toBe(true);
    }),
  );
});

const { signal } = new AbortController();

test("text past a million characters is cut, and says so", async () => {
  const text = await documentText(Buffer.alloc(2_000_000, "a"), { name: "log.txt" }, signal);
  expect(text).toHaveLength(1_000_000);
  expect(text.slice(-100)).toMatch(/left out/);
});

test("a PDF that inflates to a gigabyte costs only its own parser", async () => {
  const megabyte = deflateRawSync(Buffer.alloc(2 ** 20, " "), { finishFlush: constants.Z_FULL_FLUSH });
  const bomb = pdfWith(
    Buffer.concat([Buffer.from("789c", "hex"), ...Array(1000).fill(megabyte)]),
    "/Filter/FlateDecode",
  );
  await expect(documentText(bomb, { name: "bomb.pdf" }, signal)).rejects.toThrow(/bomb.pdf.*(memory|timed out)/);
});

test("a page nested too deeply gets an error, and the signal ends a parser", async () => {
  const page = Buffer.from("<div>".repeat(20_000));
  await expect(documentText(page, { name: "deep.html" }, signal)).rejects.toThrow(/could not be read as HTML/);

  const controller = new AbortController();
  const reading = documentText(page, { name: "deep.html" }, controller.signal);
  setImmediate(() => controller.abort(new Error("stopped")));
  await expect(reading).rejects.toThrow("stopped");
});
