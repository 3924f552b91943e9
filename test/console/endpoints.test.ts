// The operator's keys, and the addresses that are typed in the console.
import fc from "fast-check";
import { setting } from "skald-bot/plugin";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/load.ts";
import { ownServer } from "../support/admin.ts";
import { consoleWorld, startConsole } from "../support/console.ts";
import { serve } from "../support/helpers.ts";
import { MEMBER } from "../support/telegram.ts";
import { A, MODEL_KEY } from "../support/world.ts";

const NEW_KEY = "sk-typed-in-the-console-0002";

/** The model is set in the file, and a second server may be typed in. */
async function withSecondServer(file = {}, plugins = []) {
  const other = await ownServer();
  const rig = await consoleWorld({ file: { LLM_API_BASE: true, LLM_API_KEY: true, ...file }, plugins });
  rig.writeFile({ PRIVATE_NETWORK_ALLOWLIST: [other.origin, rig.world.modelUrl] });
  await rig.world.start();
  return { ...rig, other, change: (patch) => rig.operator.call("PATCH /config", patch) };
}

test("whatever the layers hold, a key from outside the console meets only an address from outside it", () => {
  const layer = (name: string) =>
    fc.record(
      {
        LLM_API_BASE: fc.constantFrom("", "https://one.test/a", "https://one.test/b", "https://two.test"),
        LLM_API_KEY: fc.constantFrom("", name),
      },
      { requiredKeys: [] },
    );
  fc.assert(
    fc.property(layer("environment"), layer("file"), layer("console"), (environment, file, stored) => {
      const layers = Object.entries({ environment, file }).map(([kind, values]) => ({ origin: kind, kind, values }));
      const { LLM_API_BASE, LLM_API_KEY = "console" } = parseConfig({ layers }, [], stored).wanted;
      if (LLM_API_BASE && LLM_API_KEY !== "console")
        expect(LLM_API_BASE).toBe(environment.LLM_API_BASE || file.LLM_API_BASE);
    }),
  );
});

test("a key never follows a new address, in any order of changes", async () => {
  const { world, other, change } = await withSecondServer();
  const refused = async (patch) => expect((await change(patch)).error).toContain("LLM_API_KEY");
  const taken = async (patch) => expect((await change(patch)).status).toBe(200);
  await refused({ LLM_API_BASE: other.base });
  await refused({ LLM_API_BASE: other.base, LLM_API_KEY: null });
  // A gateway's customers differ only in their paths.
  await refused({ LLM_API_BASE: `${world.modelUrl}/another/v1` });
  await taken({ LLM_API_BASE: "" });
  await refused({ LLM_API_BASE: other.base });
  await taken({ LLM_API_BASE: other.base, LLM_API_KEY: "" });
  await refused({ LLM_API_KEY: null });
  await taken({ LLM_API_KEY: NEW_KEY });
  await refused({ LLM_API_BASE: null });
  await refused({ LLM_API_BASE: `${world.modelUrl}/v1` });
  await world.send(A, MEMBER, "@skald_test_bot hello");
  expect(other.model.requests.map(({ key }) => key)).toEqual([NEW_KEY]);
  await taken({ LLM_API_BASE: null, LLM_API_KEY: null });
  expect((await world.turn(A)).key).toBe(MODEL_KEY);
});

test("a key that is put in the environment later sets the typed address aside, for good", async () => {
  const { world, other, change } = await withSecondServer({ LLM_API_KEY: undefined });
  expect((await change({ LLM_API_BASE: other.base })).status).toBe(200);
  await world.restart({ LLM_API_KEY: MODEL_KEY });
  expect((await world.turn(A)).key).toBe(MODEL_KEY);
  expect(world.log).toContain("The console's LLM_API_BASE is not used");
  expect((await change({ PERSONA: "A ferryman" })).status).toBe(200);
  await world.restart({ LLM_API_KEY: undefined });
  await world.turn(A);
  expect(other.model.requests).toEqual([]);
});

/** Its command calls its API, whose address is marked as live while its key is not. */
const acme = {
  name: "acme",
  config: { ACME_API_BASE: setting.url().optional().meta({ live: true }), ACME_API_KEY: setting.secret().optional() },
  setup(host) {
    let base = host.config.ACME_API_BASE;
    const call = () => host.fetch(`${base}/${host.config.ACME_API_KEY}`).then((answer) => answer.text(), String);
    return {
      commands: [{ name: "acme", description: "Calls.", run: call }],
      onConfig(config) {
        base = config.ACME_API_BASE;
      },
    };
  },
};

test("a plugin's address waits for a restart with its key, and stays guarded while the plugin has it", async () => {
  const paths = [];
  const typed = await serve(({ url }, response) => paths.push(url) && response.end("typed"));
  const ACME_API_BASE = await serve((_request, response) => response.end("written"));
  const file = { ACME_API_BASE, ACME_API_KEY: "from-the-file", PRIVATE_NETWORK_ALLOWLIST: [typed] };
  const { world, operator, writeFile } = await startConsole({ file, plugins: [acme] });
  const call = async () => (await world.send(A, MEMBER, "/acme")).text;
  const { needRestart } = await operator.ok("PATCH /config", { ACME_API_BASE: typed, ACME_API_KEY: "its-own" });
  expect([needRestart, await call()]).toEqual([["ACME_API_BASE", "ACME_API_KEY"], "written"]);
  await world.restart();
  expect([await call(), paths]).toEqual(["typed", ["/its-own"]]);
  writeFile({ PRIVATE_NETWORK_ALLOWLIST: [] });
  await world.restart();
  await operator.ok("PATCH /config", { ACME_API_BASE: null, ACME_API_KEY: null });
  expect([await call(), paths.length]).toEqual([expect.stringContaining("private address"), 1]);
});

test("a typed address is guarded when it is tried, when it is saved, and where it redirects", async () => {
  let calls = 0;
  const inner = await serve((_request, response) => response.end(`${++calls}`));
  const front = await serve(({ url }, response) => response.writeHead(307, { location: inner + url }).end());
  const file = { LLM_API_BASE: true, LLM_API_KEY: true, PRIVATE_NETWORK_ALLOWLIST: [front] };
  const { world, operator } = await startConsole({ file });
  const refusal = await operator.call("PATCH /config", { LLM_API_BASE: inner, LLM_API_KEY: "" });
  expect(refusal.error).toMatch(/^LLM_API_BASE is refused: .*PRIVATE_NETWORK_ALLOWLIST/);
  for (const baseUrl of [inner, front]) {
    expect((await operator.call("POST /servers/models", { baseUrl })).error).toContain("private address");
    expect((await operator.ok("POST /servers/test", { baseUrl, model: "m" })).items[0].status).toBe("fail");
  }
  await operator.ok("PATCH /config", { LLM_API_BASE: front, LLM_API_KEY: "" });
  await world.send(A, MEMBER, "@skald_test_bot hello");
  expect((await operator.ok("POST /doctor")).items).toContainEqual(
    expect.objectContaining({ name: "model", status: "fail" }),
  );
  expect(calls).toBe(0);
});

test("a form finds, lists and tests servers, and lends the saved key only to the saved address", async () => {
  const { world, operator, other } = await withSecondServer();
  expect((await operator.ok("POST /servers/find")).items).toEqual([]);
  await world.restart({ SKALD_PROBE_PORTS: new URL(other.origin).port });
  const models = ["test-model", "demo-model"];
  expect((await operator.ok("POST /servers/find")).items).toMatchObject([{ baseUrl: other.base, models }]);
  expect((await operator.ok("POST /servers/models", { baseUrl: other.base })).items).toEqual(models);
  for (const baseUrl of [other.base, `${world.modelUrl}/v1`])
    await operator.ok("POST /servers/test", { baseUrl, model: "m" });
  expect(world.model.requests[0].key).toBe(MODEL_KEY);
  expect(other.model.requests[0].key).not.toBe(MODEL_KEY);
  other.revoked.add(NEW_KEY);
  const { items, text } = await operator.ok("POST /servers/test", { baseUrl: other.base, model: "m", apiKey: NEW_KEY });
  expect([items[0].status, text.includes(NEW_KEY), world.log.includes(NEW_KEY)]).toEqual(["fail", false, false]);
});
