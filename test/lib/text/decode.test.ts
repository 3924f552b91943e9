import fc from "fast-check";
import { expect, test } from "vitest";
import { BYTES_PER_STEP } from "../../../src/lib/text/decode.ts";
import { decodeText, EncodingError, parseDocument } from "../../../src/lib/text/documents.ts";
import { loopTurnsDuring } from "../../support/loop.ts";

const { signal } = new AbortController();

test.each([
  ["windows-1252", "80939485", "€“”…"],
  ["gbk", "a2e395328236", "€𠀀"],
  ["big5", "9def", "嘅"],
  ["euc-kr", "8141", "갂"],
  ["shift_jis", "8740", "①"],
  [" GB18030 ", "c4e3", "你"],
])("%s is read as browsers read it", async (encoding, hex, text) => {
  expect(await decodeText(Buffer.from(hex, "hex"), { name: "a", encoding })).toBe(text);
});

test("a byte order mark goes before any encoding", async () => {
  const encodings = fc.constantFrom(undefined, "", "gbk", "utf-16be", "utf-8");
  const property = fc.asyncProperty(fc.string({ unit: "binary" }), encodings, async (text, encoding) => {
    const wide = () => Buffer.from(`\ufeff${text}`, "utf16le");
    for (const bytes of [Buffer.from(`\ufeff${text}`), wide(), wide().swap16()]) {
      expect(await decodeText(bytes, { name: "a", encoding })).toBe(text);
    }
  });
  await fc.assert(property, { seed: 1 });
});

test("unmarked bytes are read exactly as UTF-8, or refused", async () => {
  const property = fc.asyncProperty(fc.uint8Array({ maxLength: 6 }), async (tail) => {
    const bytes = Buffer.concat([Buffer.from("a"), tail]);
    const result = await decodeText(bytes, { name: "a" }).catch((error) => error);
    if (Buffer.from(bytes.toString()).equals(bytes)) expect(result).toBe(bytes.toString());
    else expect(result).toBeInstanceOf(EncodingError);
  });
  await fc.assert(property, { seed: 1 });
});

test.each([
  ["caf\xe9", { mimeType: "text/plain; charset=iso-8859-1" }, /^café$/],
  ["\xc4\xe3", { mimeType: "text/plain; charset=utf-8", encoding: "gbk" }, /^你$/],
  ['<?xml version="1.0" encoding="GBK"?>\xc4\xe3', {}, /你$/],
  ['<?xml version="1.0" encoding="utf-16"?><a/>', {}, /<a\/>$/],
  ["caf\xe9 au lait", { mimeType: "text/plain; charset=utf-8" }, /^\[Some characters.*\]\ncaf\ufffd au lait$/],
])("a declared charset is honoured, case %#", async (latin1, source, expected) => {
  expect((await parseDocument(Buffer.from(latin1, "latin1"), { name: "a", ...source }, signal)).text).toMatch(expected);
});

test.each([
  ["utf-8", "e5ad97", "字"],
  ["gb18030", "95328236", "𠀀"],
  ["utf-16le", "40d800dc6100", "𠀀a"],
])("a large file in %s is decoded in steps, whole across their ends", async (encoding, hex, text) => {
  const start = Buffer.from("a", encoding === "utf-16le" ? "utf16le" : "utf8");
  const bytes = Buffer.concat([start, Buffer.from(hex.repeat(BYTES_PER_STEP), "hex")]);
  const decode = (some: Buffer) => decodeText(some, { name: "book", encoding });
  expect((await decode(bytes)) === `a${text.repeat(BYTES_PER_STEP)}`).toBe(true);
  expect(await loopTurnsDuring(() => decode(bytes))).toBeGreaterThanOrEqual(3);
  await expect(decode(bytes.subarray(0, -1))).rejects.toThrow(EncodingError);
});
