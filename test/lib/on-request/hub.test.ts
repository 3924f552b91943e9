import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setting } from "skald-bot/plugin";
import { expect, test, vi } from "vitest";
import { withApp } from "../../../src/app/index.ts";
import { NotFetched } from "../../../src/lib/errors.ts";
import { onRequest } from "../../../src/lib/on-request/index.ts";
import { showProgress } from "../../../src/lib/on-request/progress.ts";
import { scratchDir, serve, sleep } from "../../support/helpers.ts";
import { fakeHub } from "../../support/hub.ts";
import { World } from "../../support/world.ts";

const REPO = "acme/tiny";
const WEIGHTS = randomBytes(300_000);
const FILES = { "README.md": Buffer.from("hi"), "config.json": Buffer.from("{}"), "q 8/模型#1.gguf": WEIGHTS };
const PATH = "q 8/模型#1.gguf";

async function rig(folder = scratchDir()) {
  const hub = await fakeHub(REPO, FILES);
  const reports = [];
  const shelf = onRequest({ folder, hubUrl: hub.url, fetch, env: {}, report: (one) => reports.push(one) });
  const left = () => readdirSync(join(folder, "hub", REPO, "q 8"));
  return { hub, shelf, reports, folder, left };
}

const cutAfter = (count: number) => async (bytes, response) => {
  response.write(bytes.subarray(0, count));
  await sleep(100);
  return response.destroy();
};

test("large and small files come with progress, and then need no network", async () => {
  const { hub, shelf, reports, left } = await rig();
  await expect(shelf.file(REPO, PATH, { offline: true })).rejects.toThrow(NotFetched);
  expect(hub.requests).toEqual([]);
  const path = await shelf.file(REPO, PATH);
  expect(readFileSync(path).equals(WEIGHTS)).toBe(true);
  expect(reports.at(-1).bytes).toEqual({ done: WEIGHTS.length, total: WEIGHTS.length });
  expect(readFileSync(await shelf.file(REPO, "config.json"), "utf8")).toBe("{}");
  hub.requests.length = 0;
  expect(await shelf.files(REPO, (paths) => paths.filter((one) => one.endsWith(".gguf")))).toEqual([path]);
  expect(hub.requests).toEqual([]);
  expect(left()).toEqual(["模型#1.gguf"]);
});

test("a download that keeps breaking goes on from where it was", async () => {
  const { hub, shelf } = await rig();
  hub.meddle = (bytes, response) => bytes.length > 70_000 && cutAfter(70_000)(bytes, response);
  expect(readFileSync(await shelf.file(REPO, PATH)).equals(WEIGHTS)).toBe(true);
  expect(hub.ranges.length).toBeGreaterThan(4);
  expect(hub.ranges.slice(1).every((range) => /^bytes=[1-9]\d*-$/.test(range))).toBe(true);
});

test.each([true, false])("a stopped download is taken up later (the server knows ranges: %s)", async (ranges) => {
  const { hub, shelf, reports } = await rig();
  const stop = new AbortController();
  hub.meddle = async (bytes, response) => {
    response.write(bytes.subarray(0, 5000));
    while (!reports.length) await sleep(5);
    stop.abort(new Error("enough"));
    return true;
  };
  await expect(shelf.file(REPO, PATH, { signal: stop.signal })).rejects.toThrow("enough");
  hub.meddle = (_, response) => !ranges && response.writeHead(200).end(WEIGHTS);
  expect(readFileSync(await shelf.file(REPO, PATH)).equals(WEIGHTS)).toBe(true);
  expect(hub.ranges).toEqual([undefined, "bytes=5000-"]);
});

test("a file with the wrong hash is not kept", async () => {
  const { hub, shelf, left } = await rig();
  hub.meddle = (bytes, response) => response.end(Buffer.alloc(bytes.length));
  await expect(shelf.file(REPO, PATH)).rejects.toThrow(/damaged.*hash/);
  await expect(shelf.file(REPO, "config.json")).rejects.toThrow(/damaged.*hash/);
  expect(left()).toEqual([]);
});

test("a file that the disk cannot hold is not begun", async () => {
  const { hub, shelf } = await rig();
  hub.listed = (entry) => ({ ...entry, size: 9e15 });
  await expect(shelf.file(REPO, PATH)).rejects.toThrow(/Not enough disk space.*MODELS_DIR/);
  expect(hub.ranges).toEqual([]);
});

test("those who ask together download once, past the lock of a process that died", async () => {
  const { hub, shelf, folder } = await rig();
  hub.meddle = () => sleep(300);
  await Promise.all([1, 2, 3].map(() => shelf.file(REPO, PATH)));
  expect(hub.ranges).toHaveLength(1);
  const lock = join(folder, "hub", REPO, "config.json.lock");
  mkdirSync(lock);
  utimesSync(lock, 1, 1);
  expect(readFileSync(await shelf.file(REPO, "config.json"), "utf8")).toBe("{}");
});

test("each failure names its cause", async () => {
  const { hub, shelf } = await rig();
  await expect(shelf.file("acme/none", "x")).rejects.toThrow(/acme\/none.*does not exist.*HF_ENDPOINT/);
  await expect(shelf.file("../etc", "x")).rejects.toThrow("owner/name");
  await expect(shelf.file(REPO, "other.bin")).rejects.toThrow("has no file other.bin");
  hub.meddle = (_, response) => response.writeHead(403).end();
  await expect(shelf.file(REPO, PATH)).rejects.toThrow(/HTTP 403.*login/);
  hub.listed = (entry) => ({ ...entry, path: `../${entry.path}` });
  expect(await shelf.files(REPO, (paths) => paths)).toEqual([]);
  const file = join(scratchDir(), "a file");
  writeFileSync(file, "");
  await expect((await rig(file)).shelf.file(REPO, PATH)).rejects.toThrow(/Cannot write to.*MODELS_DIR/);
});

test("outside a terminal, progress is a line for every tenth", () => {
  const lines = [];
  const show = showProgress({ write() {} }, { info: (line) => lines.push(line) });
  for (let done = 0; done <= 2e9; done += 1e6) show({ doing: "Downloading", bytes: { done, total: 2e9 } });
  expect(lines).toHaveLength(11);
  expect(lines.at(-1)).toBe("Downloading: 100% of 2.0 GB");
});

test("a plugin's files come from HF_ENDPOINT, through the proxy, into MODELS_DIR", async () => {
  const { hub, folder } = await rig();
  const proxied = [];
  const HTTP_PROXY = await serve(async ({ url }, response) => {
    proxied.push(url);
    response.end(await (await fetch(hub.url + new URL(url).pathname)).text());
  });
  const world = await World.create({
    HF_ENDPOINT: `${hub.url}/`,
    MODELS_DIR: folder,
    HTTP_PROXY,
    NO_PROXY: "none.test",
  });
  const path = await withApp(await world.setup(), (app) =>
    app.hostFor({ name: "mine" }).onRequest.file(REPO, "config.json"),
  );
  expect(path).toBe(join(folder, "hub", REPO, "config.json"));
  expect(proxied.at(-1)).toBe(`${hub.url}/${REPO}/resolve/main/config.json`);
});

test("a plugin that declares one of these keys keeps it", async () => {
  const setup = vi.fn(() => ({}));
  const world = await World.start({ MODELS_DIR: "7" }, [
    { name: "mine", config: { MODELS_DIR: setting.integer() }, setup },
  ]);
  expect(setup.mock.calls[0][0].config).toEqual({ MODELS_DIR: 7 });
  expect(world.log).toContain("declares MODELS_DIR");
});
