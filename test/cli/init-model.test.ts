import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readConfigFile } from "../../src/config/files.ts";
import { findServers, listModels, portsToProbe } from "../../src/models/catalog.ts";
import { sendJson, serve } from "../support/helpers.ts";
import { DOWN, sitDown, UP } from "../support/terminal.ts";
import { MODEL_KEY, World } from "../support/world.ts";

const FIRST = { language: "", "Time zone": "" };
const listOf = (...names) => ({ object: "list", data: names.map((id) => ({ id, object: "model" })) });
const written = (world) => readConfigFile(join(world.dataDir, "config/config.json"));

/** The world's model, with a list of names in front of it. */
function listing(world, names: string[], key?: string) {
  return serve((request, response) => {
    if (!request.url.endsWith("/models")) {
      request.url = "/v1/chat/completions";
      return world.model.handler(request, response);
    }
    if (key && request.headers.authorization !== `Bearer ${key}`) return sendJson(response, 401, {});
    sendJson(response, 200, listOf(...names));
  });
}

test("a server that runs here comes first, with its chat models, and what else listens is left out", async () => {
  const world = await World.create();
  const server = await listing(world, ["nomic-embed-text", "llama3.2", "qwen3:8b"]);
  const others = [await serve((_, response) => response.end("<html>")), await listing(world, [])];
  const SKALD_PROBE_PORTS = [...others, server].map((origin) => new URL(origin).port).join();
  const user = sitDown(world, ["init"], { SKALD_PROBE_PORTS });
  await user.answer({
    ...FIRST,
    "running here: llama3.2, qwen3:8b": "",
    "Model name": DOWN,
    "Bot token": "",
    "Other platforms": "",
    "web console": "",
  });
  expect(await user.exit).toBe(0);
  expect(written(world)).toMatchObject({ LLM_API_BASE: `${server}/v1`, LLM_MODEL: "qwen3:8b" });
  expect(world.model.requests[0].body.model).toBe("qwen3:8b");
  for (const other of others) expect(user.stdout).not.toContain(new URL(other).port);
});

test("without being told the ports, it asks the three usual ones", async () => {
  const found = await findServers(async () => Response.json(listOf("m")), portsToProbe({}));
  expect(found.map(({ name, baseUrl }) => `${name} ${baseUrl}`)).toEqual([
    "Ollama http://127.0.0.1:11434/v1",
    "LM Studio http://127.0.0.1:1234/v1",
    "llama-server http://127.0.0.1:8080/v1",
  ]);
});

test.each([
  ["PRO", "deepseek-pro"],
  ["unlisted-1", "unlisted-1"],
])(
  "a hosted provider needs only its key, which is asked for again if refused, and %s gives %s",
  async (typed, name) => {
    const world = await World.create();
    const hosts = { "https://api.deepseek.com": await listing(world, ["deepseek-flash", "deepseek-pro"], MODEL_KEY) };
    const user = sitDown(world, ["init"], {}, hosts);
    await user.answer({ ...FIRST, "Which model": DOWN, "API key": "sk-mistyped" });
    await user.sees("refuses that key");
    await user.answer({
      "API key": MODEL_KEY,
      "deepseek-flash": typed,
      "Bot token": "",
      "Other platforms": "",
      "web console": "",
    });
    expect(await user.exit).toBe(0);
    const endpoint = { LLM_API_BASE: "https://api.deepseek.com", LLM_API_KEY: MODEL_KEY, LLM_MODEL: name };
    expect(written(world)).toMatchObject(endpoint);
    expect(user.stdout).not.toContain(MODEL_KEY);
  },
);

test("Anthropic's list takes its own headers, Gemini's loses its prefix, and no key follows a redirect", async () => {
  const asked = [];
  const origin = await serve(({ url, headers }, response) => {
    asked.push([url, headers["x-api-key"], headers["anthropic-version"], headers.authorization]);
    if (url === "/moved/models") return response.writeHead(302, { location: "/v1/models" }).end();
    sendJson(response, 200, listOf("models/a", "b\x1b[2J"));
  });
  const list = (provider, path) => listModels({ provider, baseUrl: origin + path }, "k", fetch);
  expect(await list("anthropic", "/v1")).toEqual(["models/a"]);
  expect(await list("openai_compatible", "/v1beta/openai")).toEqual(["a"]);
  await expect(list("openai_compatible", "/moved")).rejects.toThrow("302");
  expect(asked).toEqual([
    ["/v1/models?limit=1000", "k", "2023-06-01", undefined],
    ["/v1beta/openai/models", undefined, undefined, "Bearer k"],
    ["/moved/models", undefined, undefined, "Bearer k"],
  ]);
});

test("the small model's size is told before anything is fetched, and a failed install is explained", async () => {
  const world = await World.create();
  const MODELS_DIR = join(world.dataDir, "models");
  const npm_config_registry = await serve((_, response) => sendJson(response, 404, {}));
  const user = sitDown(world, ["init"], { MODELS_DIR, npm_config_registry, HF_ENDPOINT: npm_config_registry });
  await user.answer(FIRST);
  await user.sees("GB download");
  expect(existsSync(MODELS_DIR)).toBe(false);
  user.child.stdin.write("\r");
  await user.sees("from Hugging Face");
  await user.sees("Cannot install node-llama-cpp");
  await user.answer({ again: DOWN, "Bot token": "", "Other platforms": "", "web console": "" });
  expect(await user.exit).toBe(0);
  expect(written(world)).toMatchObject({ LLM_PROVIDER: "local", LLM_MODEL: expect.stringMatching(/^hf:.*Qwen3/) });
});

test("Enter keeps the present model, and a move to this machine takes the server and its key out", async () => {
  const world = await World.create();
  const server = { LLM_API_BASE: `${world.modelUrl}/v1`, LLM_API_KEY: MODEL_KEY, LLM_MODEL: "test-model" };
  mkdirSync(join(world.dataDir, "config"));
  writeFileSync(join(world.dataDir, "config/config.json"), JSON.stringify(server));
  const first = sitDown(world, ["init"]);
  await first.answer({
    ...FIRST,
    "The present one: test-model": "",
    "Bot token": "",
    "Other platforms": "",
    "web console": "",
  });
  expect([await first.exit, written(world)]).toMatchObject([0, server]);

  const second = sitDown(world, ["init"]);
  await second.answer({ ...FIRST, "Which model": UP + UP, "GGUF file": "absent.gguf" });
  await second.sees("no such file");
  await second.answer({ again: DOWN, "Bot token": "", "Other platforms": "", "web console": "" });
  expect(await second.exit).toBe(0);
  expect(Object.keys(written(world)).filter((key) => key.startsWith("LLM_"))).toEqual(["LLM_MODEL", "LLM_PROVIDER"]);
});
