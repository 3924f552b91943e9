import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { expect, test } from "vitest";
import { scratchDir } from "./support/helpers.ts";

/** Runs the lint's check of the layers on a tree in which each first file imports a type from the second. */
function check(...imports: [from: string, to: string][]) {
  const root = scratchDir();
  for (const path of imports.flat()) {
    mkdirSync(join(root, dirname(path)), { recursive: true });
    const targets = imports.filter(([from]) => from === path).map(([, to]) => relative(dirname(path), to));
    const lines = targets.map((target, n) => `import type { T as T${n} } from "./${target}";`);
    writeFileSync(join(root, path), `${lines.join("\n")}\nexport type T = 1;\n`);
  }
  const args = ["--config", resolve(".dependency-cruiser.cjs"), "."];
  return spawnSync(resolve("node_modules/.bin/depcruise"), args, { cwd: root, encoding: "utf8" });
}

test("imports that go down the layers pass", () => {
  const { status, stdout } = check(["src/turn/a.ts", "src/store/b.ts"], ["src/app/a.ts", "plugins/one/index.ts"]);
  expect([status, stdout]).toEqual([0, expect.stringContaining("2 dependencies")]);
});

test("each kind of wrong import fails, even of a type", () => {
  const wrong = {
    "layer-store": ["src/store/a.ts", "src/turn/b.ts"],
    "layer-inbox": ["src/inbox/a.ts", "src/host/b.ts"],
    "layer-agent": ["src/agent/a.ts", "src/store/b.ts"],
    "layer-outbox": ["src/outbox/a.ts", "src/channels/telegram/b.ts"],
    "layer-cli": ["src/cli/a.ts", "plugins/one/b.ts"],
    "public-api": ["src/plugin.ts", "src/store/b.ts"],
    "channels-apart": ["src/channels/terminal/a.ts", "src/channels/telegram/b.ts"],
    "plugins-apart": ["plugins/one/a.ts", "src/lib/b.ts"],
    "in-no-layer": ["src/misc/a.ts", "src/lib/b.ts"],
    "no-cycle": ["src/lib/x.ts", "src/lib/y.ts"],
  };
  const { status, stdout } = check(...Object.values(wrong), ["src/lib/y.ts", "src/lib/x.ts"]);
  expect(status).not.toBe(0);
  expect(Object.keys(wrong).filter((rule) => !stdout.includes(`${rule}:`))).toEqual([]);
});
