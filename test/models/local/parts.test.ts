import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { onRequest } from "../../../src/lib/on-request/index.ts";
import { grammarOf } from "../../../src/models/local/grammar.ts";
import { historyIn, planFor } from "../../../src/models/local/plan.ts";
import { questionOf } from "../../../src/models/local/question.ts";
import { runtimeFor } from "../../../src/models/local/runtime.ts";
import { DEFAULT_MODELS, defaultModel, sourceOf, weightsOf } from "../../../src/models/local/source.ts";
import { scratchDir } from "../../support/helpers.ts";
import { fakeHub } from "../../support/hub.ts";
import { assistant, user, WEATHER } from "../support/server.ts";

describe("LLM_MODEL", () => {
  test.each([
    ["hf:acme/tiny:Q8_0", { quant: "Q8_0" }],
    ["HF： acme/tiny：Ｑ８_0", { quant: "Q8_0" }],
    ["hf.co/acme/tiny:Q8_0", { quant: "Q8_0" }],
    ["https://huggingface.co/acme/tiny/", { quant: "Q4_K_M" }],
    ["hf:acme/tiny/q/a.gguf", { file: "q/a.gguf" }],
    ["https://huggingface.co/acme/tiny/resolve/main/a.gguf?download=true", { file: "a.gguf" }],
  ])("%s names a repository", (name, expected) => {
    expect(sourceOf(name)).toMatchObject({ repo: "acme/tiny", ...expected });
  });

  test("a file is found as people write its path, and one that is no model is explained", () => {
    const folder = scratchDir();
    const path = join(folder, "模型 （１）.gguf");
    writeFileSync(path, "GGUF");
    for (const written of [path, `"${path}"`, relative(".", path), `~/${relative(homedir(), path)}`])
      expect(sourceOf(written)).toEqual({ path });
    writeFileSync(path, "version https://git-lfs.github.com/spec/v1");
    expect(() => sourceOf(path)).toThrow("not a GGUF file");
    expect(() => sourceOf(folder)).toThrow("it is a folder");
    expect(() => sourceOf("deepseek-chat")).toThrow(/no such file.*hf:owner\/repo:quant/);
    expect(() => sourceOf("hf:tiny")).toThrow("hf:owner/repo:quant");
  });

  test("the default is smaller where memory is short", () => {
    expect([16e9, 8e9, 4e9, 1e9].map((memory) => defaultModel(memory).bytes)).toEqual([2.5e9, 2.5e9, 1.1e9, 1.1e9]);
    for (const { source } of DEFAULT_MODELS) expect(sourceOf(source)).toHaveProperty("repo");
  });

  test("a quantisation means its own files, all of them, and a wrong one gets the choices", async () => {
    const parts = [1, 2].map((part) => `Q8_0/t-Q8_0-0000${part}-of-00002.gguf`);
    const names = ["t-UD-Q4_0.gguf", "t-IQ4_0.gguf", "t.q4_0.gguf", "mmproj-Q4_0.gguf", ...parts];
    const hub = await fakeHub("acme/tiny", Object.fromEntries(names.map((name) => [name, Buffer.from(name)])));
    const shelf = onRequest({ folder: scratchDir(), hubUrl: hub.url, fetch, env: {}, report() {} });
    const weights = (quant) => weightsOf(sourceOf(`hf:acme/tiny:${quant}`), shelf, {});
    expect(await weights("Q4_0")).toMatch(/t\.q4_0\.gguf$/);
    expect(await weights("q8_0")).toMatch(/00001-of-00002\.gguf$/);
    expect(hub.ranges).toHaveLength(3);
    await expect(weights("Q5_K")).rejects.toThrow(/no Q5_K file.*:Q8_0/);
  });
});

test.each([
  ["linux", "x64", false, ["linux-x64"], false],
  ["linux", "x64", true, ["linux-x64", "linux-x64-vulkan"], true],
  ["linux", "arm64", true, ["linux-arm64"], false],
  ["darwin", "arm64", false, ["mac-arm64-metal"], true],
])("%s on %s (Vulkan: %s) gets only the builds that it can use", (platform, arch, hasVulkan, builds, mayUseGpu) => {
  const runtime = runtimeFor({ platform, arch, hasVulkan });
  expect(Object.keys(runtime.wanted.beside)).toEqual(builds.map((build) => `@node-llama-cpp/${build}`));
  expect(runtime.mayUseGpu).toBe(mayUseGpu);
  expect(() => runtimeFor({ platform: "aix", arch, hasVulkan })).toThrow("no runtime for aix");
});

describe("the plan", () => {
  // The sizes of the larger default.
  const bytesFor = ({ window, turns }) => 2.5e9 + window * turns * 147_456;
  const plan = (total, more = {}) =>
    planFor({ name: "m", trained: 262_144, historyTokens: 8000, memory: { total, free: total }, bytesFor, ...more });

  test("grows with the memory, first in its window and then in its turns", () => {
    expect([4e9, 8e9, 10e9, 64e9].map((total) => Object.values(plan(total)))).toEqual([
      [6144, 1],
      [8192, 1],
      [12_288, 1],
      [12_288, 2],
    ]);
    expect(plan(64e9, { hasGpu: true, trained: 2048 })).toEqual({ window: 2048, turns: 4 });
    expect(plan(64e9, { memory: { total: 64e9, free: 3e9 } })).toEqual({ window: 6144, turns: 1 });
    expect(() => plan(2e9)).toThrow("Too little memory for m: it needs 3.9 GB, and there is 2.0 GB");
  });

  test("never passes the memory or the model's window, and leaves room beside the history", () => {
    const facts = [
      fc.integer({ min: 4, max: 512 }),
      fc.integer({ min: 512, max: 1e6 }),
      fc.integer({ min: 100, max: 1e6 }),
    ];
    const holds = fc.property(...facts, (gigabytes, trained, historyTokens) => {
      const made = plan(gigabytes * 1e9, { trained, historyTokens });
      return bytesFor(made) < gigabytes * 1e9 && made.window <= trained && historyIn(made.window) < made.window;
    });
    fc.assert(holds, { seed: 12 });
  });
});

describe("a tool's grammar", () => {
  const formsOf = (schema) => grammarOf(schema).oneOf.map(({ properties }) => properties);

  test("lets optional arguments be left out, and keeps what the runtime can enforce", () => {
    const properties = {
      city: { type: "string", enum: ["Oslo"] },
      days: {
        anyOf: [{ type: "integer" }, { type: "array", items: { type: "string", maxLength: 9000 }, maxItems: 900 }],
      },
    };
    const days = { oneOf: [{ type: "integer" }, { type: "array", items: { type: "string" }, minItems: 0 }] };
    expect(formsOf({ type: "object", properties, required: ["city"] })).toEqual([
      { city: { enum: ["Oslo"] } },
      { city: { enum: ["Oslo"] }, days: { oneOf: [days, { type: "null" }] } },
    ]);
  });

  test("stays small for a tool with very many", () => {
    const properties = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`p${at}`, { type: "string" }]));
    const forms = formsOf({ type: "object", properties });
    expect(forms).toHaveLength(32);
    expect(forms[0].p39).toEqual({ oneOf: [{ type: "string" }, { type: "null" }] });
  });
});

test("any history becomes turns that alternate, begin with the user, end with the model and lose nothing", () => {
  const call = { id: "a", name: "查", arguments: "{", result: "snow" };
  const message = fc.constantFrom(user("asked"), assistant("said"), assistant(""), assistant("", call, call));
  const holds = fc.property(fc.array(message), (earlier) => {
    const messages = [...earlier, user("asked")];
    const { history } = questionOf({ system: "s", messages, tools: [WEATHER] }, {});
    expect(history.map(({ type }) => type).join(" ")).toMatch(/^system( user model)+$/);
    for (const word of [/asked/g, /said/g, /snow/g])
      expect(JSON.stringify(history).match(word)).toEqual(JSON.stringify(messages).match(word));
  });
  fc.assert(holds, { seed: 12 });
});
