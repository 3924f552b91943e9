import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Client, codeIn, consoleWorld, startConsole } from "../support/console.ts";
import { serve } from "../support/helpers.ts";
import { SECRET_KEY, skald } from "../support/life.ts";
import { ADMIN, OPERATOR } from "../support/telegram.ts";
import { A } from "../support/world.ts";

test("a proxy may pass its sub-path on or take it off", async () => {
  const { stranger, askForLink } = await startConsole({
    env: { WEB_PANEL_PUBLIC_BASE_URL: "https://bot.test/skald/" },
  });
  const bare = await fetch(`${stranger.url}/skald`, { redirect: "manual" });
  expect([bare.status, bare.headers.get("location")]).toEqual([308, "/skald/"]);
  for (const url of [stranger.url, `${stranger.url}/skald`]) {
    const link = await askForLink(OPERATOR);
    expect(link).toContain("https://bot.test/skald/#code=");
    const own = await new Client(url, { origin: "https://bot.test" }).signIn(codeIn(link));
    await own.ok("POST /chat/files?name=a", Buffer.from("bytes"));
    expect((await own.call("POST /chat", { text: "x".repeat(300_000) })).status).toBe(413);
    expect((await own.call("POST /session", { code: "wrong" })).status).toBe(401);
    const front = await fetch(`${url}/`);
    expect(front.headers.get("content-security-policy")).toMatch(/^default-src 'self'.*frame-ancestors 'none'/);
    const [, script] = /<script[^>]* src="([^/"][^"]*)"/.exec(await front.text());
    expect((await fetch(`${url}/${script}`)).headers.get("content-type")).toContain("javascript");
  }
});

test("a port that is taken stops the start, and names the key", async () => {
  const { world } = await consoleWorld({ env: { WEB_PANEL_PORT: new URL(await serve(() => {})).port } });
  await expect(world.start()).rejects.toThrow("WEB_PANEL_PORT");
});

test("with the console off, none of it is loaded, and /console says so", async () => {
  const { world } = await consoleWorld();
  const [hooks, list] = ["hooks.mjs", "loaded.txt"].map((name) => join(world.dataDir, name));
  writeFileSync(
    hooks,
    `import { appendFileSync } from "node:fs";
    export const load = (url, context, next) => (appendFileSync(${JSON.stringify(list)}, url + "\\n"), next(url, context));`,
  );
  const register = `import { register } from "node:module"; register("${pathToFileURL(hooks)}")`;
  const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(register)}`;
  async function loadedWith(WEB_PANEL_ENABLED: boolean) {
    writeFileSync(list, "");
    const bot = await world.spawn({ NODE_OPTIONS, WEB_PANEL_ENABLED });
    expect((await world.send(A, ADMIN, "/console")).text.includes("is off")).toBe(!WEB_PANEL_ENABLED);
    await bot.kill("SIGTERM");
    const urls = readFileSync(list, "utf8").split("\n");
    // Packages are bundled, and are known only by what they define.
    const bundled = urls.filter((url) => url.startsWith(`${pathToFileURL("dist")}/`));
    return [...urls, ...bundled.map((url) => readFileSync(new URL(url), "utf8"))].join("\n");
  }
  const [off, on] = [await loadedWith(false), await loadedWith(true)];
  for (const part of [/HonoRequest/, /OpenAPIRegistry/, /CsvError/, /WebChannel=/, /GroupsAdmin=/])
    expect([part.test(off), part.test(on)], `${part}`).toEqual([false, true]);
});

test("the first start on the data of 0.1.0 says once that the console's keys now take effect", async () => {
  const { world } = await consoleWorld({ env: { SECRET_KEY } });
  writeFileSync(join(world.dataDir, "skald.db"), gunzipSync(readFileSync("test/fixtures/0.1.0/skald.db.gz")));
  await world.start();
  await world.restart();
  expect(world.log.match(/ignored until now[^"\n]*/g)).toEqual([
    expect.stringMatching(/: WEB_PANEL_ENABLED, WEB_PANEL_PORT, WEB_PANEL_ACCESS_TOKEN$/),
  ]);
  expect((await startConsole()).world.log).not.toContain("ignored until now");
});

test("an outside plugin keeps `console` as its command, in the chat and on the command line", async () => {
  const { world } = await consoleWorld();
  world.config.PLUGINS = join(world.dataDir, "games.mjs");
  writeFileSync(
    world.config.PLUGINS,
    `export default {
      name: "games",
      cli: [{ usage: "console", description: "Ours.", run: () => console.log("Our console") }],
      setup: () => ({ commands: [{ name: "console", description: "Ours.", run: () => "Our console" }] }),
    };`,
  );
  expect((await skald(world, "console")).said).toContain("Our console");
  await world.start();
  expect((await world.send(A, ADMIN, "/console")).text).toBe("Our console");
});
