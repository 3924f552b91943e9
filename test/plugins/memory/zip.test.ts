import { deflateSync } from "node:zlib";
import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader, ZipWriter } from "@zip.js/zip.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { redactedZip } from "../../../plugins/memory/zip.ts";
import { sendJson, serve, until } from "../../support/helpers.ts";
import { ADMIN } from "../../support/telegram.ts";
import { A, World } from "../../support/world.ts";
import { docx, run } from "../file/office.ts";
import { GBK_HELLO, line, pdfWith } from "../file/pdf.ts";
import { attached } from "./support.ts";

const KEY = "tvly-0123456789abcdef";
const clean = (zip) => redactedZip(zip, (text) => text.replaceAll(KEY, "[redacted]"), new AbortController().signal);

async function zipOf(files: Record<string, string | Uint8Array>, options = {}) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), options);
  for (const [name, content] of Object.entries(files))
    await writer.add(name, new Uint8ArrayReader(Buffer.from(content)));
  return Buffer.from(await writer.close());
}

async function filesOf(zip: Uint8Array): Promise<Record<string, Buffer>> {
  const entries = await new ZipReader(new Uint8ArrayReader(zip)).getEntries();
  const read = async (entry) => [entry.filename, Buffer.from(await entry.arrayBuffer())];
  return Object.fromEntries(await Promise.all(entries.map(read)));
}

test("a key is taken out of every kind of file, and the rest is unharmed", async () => {
  const zip = await zipOf({
    "a/.env": `密钥=${KEY}`,
    "wide.txt": Buffer.from(`\ufeff${KEY}`, "utf16le"),
    "old.csv": Buffer.concat([GBK_HELLO, Buffer.from(KEY)]),
    "keys.pdf": pdfWith(deflateSync(line(`(Use ${KEY})`)), "/Filter/FlateDecode"),
    "note.docx": await zipOf({ "word/document.xml": `<t>${KEY}</t>` }),
    "RULES.DOCX": docx(`<w:p>${run(KEY.slice(0, 9))}${run(KEY.slice(9), "<w:b/>")}</w:p>`),
    [`${KEY}.txt`]: "named",
  });
  const { "note.docx": inner, ...files } = await filesOf(await clean(zip));
  expect(files).toEqual({
    "a/.env": Buffer.from("密钥=[redacted]"),
    "wide.txt": Buffer.from("[redacted]"),
    "old.csv": Buffer.concat([GBK_HELLO, Buffer.from("[redacted]")]),
    "keys.pdf.txt": Buffer.from("Use [redacted]"),
    "RULES.DOCX.md": Buffer.from("[redacted]"),
    "[redacted].txt": Buffer.from("named"),
  });
  expect(await filesOf(inner)).toEqual({ "word/document.xml": Buffer.from("<t>[redacted]</t>") });
});

test("whatever lies around a key, it goes, and a zip without one is passed on as it is", async () => {
  const property = fc.asyncProperty(fc.uint8Array(), fc.uint8Array(), async (head, tail) => {
    const plain = await zipOf({ a: Buffer.concat([head, tail]) });
    expect(await clean(plain)).toBe(plain);
    const { a } = await filesOf(await clean(await zipOf({ a: Buffer.concat([head, Buffer.from(KEY), tail]) })));
    expect(a.includes(KEY)).toBe(false);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("a zip that cannot be looked through is refused", async () => {
  await expect(clean(await zipOf({ a: KEY }, { password: "sesame" }))).rejects.toThrow("password");
  await expect(clean(await zipOf({ a: Buffer.alloc(101 * 2 ** 20) }))).rejects.toThrow("100 MB");
  let nested = await zipOf({ a: KEY });
  for (let depth = 0; depth < 3; depth++) nested = await zipOf({ "a.zip": nested });
  await expect(clean(nested)).rejects.toThrow("deep");
  await expect(clean(Buffer.from("PK and no more"))).rejects.toThrow(/format/i);
});

test("OpenViking is sent a zip without the key", async () => {
  const requests = [];
  const OPENVIKING_URL = await serve((request, response) => {
    requests.push(request);
    if (request.url === "/health") {
      return sendJson(response, 200, {
        version: "1",
        auth_mode: "trusted",
        role: "user",
        user_id: request.headers["x-openviking-user"],
        account_id: request.headers["x-openviking-account"],
      });
    }
    sendJson(response, 200, { status: "ok", result: { temp_file_id: "t", task_id: "t", status: "running" } });
  });
  const world = await World.start({ OPENVIKING_URL, TAVILY_API_KEY: KEY });
  await world.send(A, ADMIN, "/add_resource", attached(world, "all.zip", await zipOf({ ".env": `KEY=${KEY}` })));
  const { body, headers } = await until("the upload", () => requests.find(({ url }) => url.endsWith("temp_upload")));
  const form = await new Response(body, { headers }).formData();
  expect(await filesOf(new Uint8Array(await form.get("file").arrayBuffer()))).toEqual({
    ".env": Buffer.from("KEY=[redacted]"),
  });
});
