import { spawnSync } from "node:child_process";
import { chmodSync, chownSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchDir } from "../support/helpers.ts";

const NOBODY = 65534;
/** File modes do not bind root. */
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

function folder() {
  const cwd = scratchDir();
  if (user.uid) chownSync(cwd, NOBODY, NOBODY);
  const dir = join(cwd, "data");
  function run(...args: string[]) {
    const options = { ...user, cwd, env: { DATA_DIR: dir }, input: "", encoding: "utf8" } as const;
    const { status, stderr, error } = spawnSync(process.execPath, [resolve("dist/skald.js"), ...args], options);
    return { status, stderr: error?.message ?? stderr };
  }
  return { dir, run };
}

// Root's own Node or checkout may be closed to other users.
const canRun = spawnSync(process.execPath, [resolve("dist/skald.js"), "--version"], user).status === 0;

const mode = (name: string, bits: number) => (dir: string) => chmodSync(join(dir, name), bits);
const garbage = (name: string) => (dir: string) => writeFileSync(join(dir, name), "garbage ".repeat(100));
const folderAt = (name: string) => (dir: string) => {
  rmSync(join(dir, name));
  mkdirSync(join(dir, name));
};

function readOnly(dir: string) {
  for (const name of readdirSync(dir)) chmodSync(join(dir, name), 0o400);
  chmodSync(dir, 0o500);
}

function damagePages(dir: string) {
  const path = join(dir, "skald.db");
  writeFileSync(path, readFileSync(path).fill(0xff, 4096));
}

test.runIf(canRun).each([
  ["a read-only folder with read-only files", readOnly, /skald.lock.*permission denied/],
  ["a read-only folder", mode(".", 0o500), /database.*(readonly|unable to open)/],
  ["a closed folder", mode(".", 0), /permission denied/],
  ["a read-only database", mode("skald.db", 0o400), /database.*readonly/],
  ["an unreadable database", mode("skald.db", 0), /database.*unable to open/],
  ["a database that is none", garbage("skald.db"), /not a database/],
  ["a damaged database", damagePages, /database.*malformed/],
  ["a read-only lock", mode("skald.lock", 0o400), /skald.lock.*permission denied/],
  ["an unreadable lock", mode("skald.lock", 0), /skald.lock.*unable to open/],
  ["a lock that is no database", garbage("skald.lock"), /skald.lock.*can be deleted/],
  ["a folder in the lock's place", folderAt("skald.lock"), /skald.lock/],
  ["an unreadable key", mode("secret.key", 0), /secret.key.*permission denied/],
  ["a folder in the key's place", folderAt("secret.key"), /secret.key.*directory/],
])("%s is refused in one line", (_, spoil, cause) => {
  const { dir, run } = folder();
  expect(run("rotate-key").status).toBe(0);
  onTestFinished(() => chmodSync(dir, 0o700));
  spoil(dir);
  const { status, stderr } = run("chat");
  expect(stderr).toMatch(cause);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^Cannot .*DATA_DIR.*\n$/)]);
});

test.runIf(canRun)("a key that cannot be written is refused in one line", () => {
  const { dir, run } = folder();
  expect(run("rotate-key").status).toBe(0);
  mkdirSync(join(dir, "secret.key.next.tmp"));
  expect(run("rotate-key")).toEqual({ status: 1, stderr: expect.stringMatching(/^Cannot write the master key.*\n$/) });
});
