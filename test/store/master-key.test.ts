import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { MasterKey } from "../../src/lib/master-key.ts";
import { Store } from "../../src/store/index.ts";
import { keyFilePath, loadMasterKey } from "../../src/store/key-file.ts";
import { openSqlite } from "../../src/store/sqlite.ts";
import { scratchDir } from "../support/helpers.ts";

const key = new MasterKey("the first master key");

async function installation() {
  const DATA_DIR = scratchDir();
  const store = await Store.open(openSqlite(DATA_DIR));
  onTestFinished(() => store.close());
  const load = (SECRET_KEY = undefined) => loadMasterKey({ DATA_DIR, SECRET_KEY }, store.meta);
  return { path: keyFilePath(DATA_DIR), load };
}

test("any text comes back, and never seals the same way twice", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (text) => {
      const sealed = key.seal(text, "chat 1");
      expect(key.open(sealed, "chat 1")).toBe(text);
      expect(key.seal(text, "chat 1")).not.toBe(sealed);
    }),
  );
});

test("a sealed value opens under no other key or binding, nor with any byte changed", () => {
  const sealed = key.seal("text", "chat 1");
  expect(() => key.open(sealed, "chat 2")).toThrow();
  expect(() => new MasterKey("another master key").open(sealed, "chat 1")).toThrow();
  const bytes = Buffer.from(sealed, "base64");
  for (const [at, byte] of bytes.entries()) {
    expect(() => key.open(Buffer.from(bytes.with(at, byte ^ 1)).toString("base64"), "chat 1")).toThrow();
  }
});

test("the first start makes a private key file, which also works as SECRET_KEY", async () => {
  const { path, load } = await installation();
  const sealed = (await load()).seal("text", "here");
  expect(statSync(path).mode & 0o777).toBe(0o600);
  const secret = readFileSync(path, "utf8").trim();
  writeFileSync(path, `\uFEFF${secret}\r\n`);
  expect((await load()).open(sealed, "here")).toBe("text");
  rmSync(path);
  expect((await load(secret)).open(sealed, "here")).toBe("text");
});

test("a lost or different key is refused, and the right one still works afterwards", async () => {
  const { path, load } = await installation();
  await load("the first master key");
  await expect(load()).rejects.toThrow("master key is missing");
  await expect(load("another master key")).rejects.toThrow("SECRET_KEY is not the master key");
  expect(existsSync(path)).toBe(false);
  expect((await load("the first master key")).fingerprint).toBe(key.fingerprint);
});
