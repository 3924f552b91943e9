// What each platform adds to an idle bot's resident memory. Usage, after a build: npx tsx bench/platforms.ts
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { sleep } from "../test/support/helpers.ts";
import { residentMb } from "./rig.ts";
import { startPlatforms } from "./soak-platforms.ts";

const [telegram, ...others] = await startPlatforms();

async function idleMb(env: object) {
  const cwd = mkdtempSync(join(tmpdir(), "skald-bench-"));
  const options = {
    cwd,
    env: { ...telegram.env, ...env, GROUP_ACCESS: "open" },
    stdio: ["ignore", "ignore", "inherit"],
  };
  const bot = spawn(process.execPath, [resolve("dist/skald.js"), "start"], options);
  await sleep(30_000);
  const size = residentMb(bot);
  bot.kill("SIGKILL");
  await once(bot, "exit");
  rmSync(cwd, { recursive: true });
  return size;
}

const alone = await idleMb({});
console.log(`Telegram alone: ${alone.toFixed(0)} MB`);
for (const { name, env, stop } of others) {
  console.log(`${name}: ${((await idleMb(env)) - alone).toFixed(0)} MB more`);
  await stop?.();
}
process.exit();
