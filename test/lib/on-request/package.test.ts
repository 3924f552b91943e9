import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { NotFetched } from "../../../src/lib/errors.ts";
import { onRequest } from "../../../src/lib/on-request/index.ts";
import { scratchDir, sendJson, serve } from "../../support/helpers.ts";

const TINY = { name: "tiny", version: "1.2.3" };

/** The real npm, with a registry of one package whose install script would fail. */
async function rig() {
  const [source, folder] = [scratchDir(), scratchDir()];
  const manifest = { ...TINY, type: "module", exports: { import: "./main.js" }, scripts: { postinstall: "exit 1" } };
  mkdirSync(join(source, "package"));
  writeFileSync(join(source, "package", "package.json"), JSON.stringify(manifest));
  writeFileSync(join(source, "package", "main.js"), "export const answer = 42;");
  const tarball = execFileSync("tar", ["-czf", "-", "package"], { cwd: source });
  const asked = [];
  const registry = await serve(({ url }, response) => {
    asked.push(url);
    if (url === "/tiny.tgz") return response.end(tarball);
    const versions = { [TINY.version]: { ...manifest, dist: { tarball: `${registry}/tiny.tgz` } } };
    return url === "/tiny" ? sendJson(response, 200, { name: "tiny", versions }) : sendJson(response, 404, {});
  });
  const env = { npm_config_registry: registry, npm_config_update_notifier: "false" };
  return { asked, folder, shelf: onRequest({ folder, hubUrl: registry, fetch, env, report() {} }) };
}

test("a package is installed once for all who ask, without its scripts, and then needs no network", async () => {
  const { shelf, asked, folder } = await rig();
  await expect(shelf.package(TINY, { offline: true })).rejects.toThrow(NotFetched);
  const [url, same] = await Promise.all([shelf.package(TINY), shelf.package(TINY)]);
  expect([same, await shelf.package(TINY, { offline: true })]).toEqual([url, url]);
  const script = `process.stdout.write(String((await import(${JSON.stringify(url)})).answer))`;
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", script]).toString()).toBe("42");
  expect(asked.filter((path) => path.endsWith(".tgz"))).toHaveLength(1);
  expect(readdirSync(join(folder, "packages"))).toHaveLength(1);
});

test("a failed install names its cause and leaves nothing", async () => {
  const { shelf, folder } = await rig();
  await expect(shelf.package({ ...TINY, name: "absent" })).rejects.toThrow(/Cannot install absent 1.2.3.*404/);
  await expect(shelf.package({ ...TINY, version: "^1.2.3" })).rejects.toThrow("exact version");
  expect(readdirSync(join(folder, "packages"))).toEqual([]);
});
