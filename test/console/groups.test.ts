import { setting } from "skald-bot/plugin";
import { expect, test } from "vitest";
import { ownServer } from "../support/admin.ts";
import { ACCESS_TOKEN, startConsole } from "../support/console.ts";
import { until } from "../support/helpers.ts";
import { SECRET_KEY } from "../support/life.ts";
import { ADMIN, group, MEMBER, TOKEN, user } from "../support/telegram.ts";
import { A, B, MODEL_KEY } from "../support/world.ts";

const OWN_KEY = "sk-the-groups-own-key-4321";
const at = `/chats/${A.id}`;

test("use, turns and members are the group's own, and the overview has all groups'", async () => {
  const { world, operator, adminOf } = await startConsole({ env: { PRICES: '{"test-model":{"input":1,"output":1}}' } });
  const admin = await adminOf();
  await world.turn(A, { text: "what time is it?", calls: [["get_current_time", {}]] });
  await world.turn(B, { from: user(30, "Outsider") });
  await until("both traces", async () => (await operator.ok("GET /overview")).days.at(-1).turns === 2);
  expect(await admin.ok(`GET ${at}/usage?days=1`)).toMatchObject({
    days: [{ tokens: 200, cached: 60, turns: 1, failed: 0 }],
    total: { money: [{ amount: expect.closeTo(0.0002, 6), currency: "USD" }] },
    tools: [{ name: "get_current_time", calls: 1 }],
    members: [{ name: "Member", tokens: 200 }],
    today: [{ item: "tokens", used: 200, cap: 2_000_000 }],
  });
  expect(await admin.items(`${at}/turns`)).toMatchObject([
    { trigger: { by: "Member", text: expect.stringContaining("what time") }, tools: ["get_current_time"] },
  ]);
  expect((await admin.ok(`GET ${at}/members`)).text).not.toContain("Outsider");
  expect(await operator.ok("GET /overview")).toMatchObject({
    total: { tokens: 300 },
    busiest: [{ id: A.id }, { id: B.id }],
  });
});

test("groups are searched, sorted, paged and let in", async () => {
  const { world, operator } = await startConsole();
  const waiting = { ...group(3), title: "Ｃhoir 合唱" };
  for (const chat of [A, B]) await world.send(chat, MEMBER, "/help");
  world.telegram.mention(waiting, MEMBER, "hello");
  await until("the request", async () => (await operator.items("/chats?state=waiting")).length);
  const page = await operator.ok("GET /chats?order=title&search=group&limit=1");
  expect(page).toMatchObject({ items: [{ id: A.id }], next: 1, counts: { allowed: 2 } });
  expect(await operator.items("/chats?search=choir")).toMatchObject([{ id: waiting.id }]);
  await operator.ok("POST /chats", { id: ` ${waiting.id} `, access: "allowed" });
  await world.turn(waiting);
});

test("settings and blocks take effect, and the change log says who made them", async () => {
  const { world, adminOf } = await startConsole();
  const admin = await adminOf();
  await admin.ok(`PUT ${at}/settings/persona`, { value: "A ferryman" });
  expect((await admin.call(`PUT ${at}/settings/timezone`, { value: "Mars/Olympus" })).status).toBe(400);
  expect((await world.turn(A)).system).toContain("A ferryman");
  await admin.ok(`PUT ${at}/blocked/${MEMBER.id}`, { blocked: true });
  expect(await admin.items(`${at}/blocked`)).toEqual([{ id: MEMBER.id, name: "Member" }]);
  const by = { id: ADMIN.id, name: "Admin" };
  expect(await admin.items(`${at}/changes`)).toMatchObject([{ by, what: expect.stringContaining("Blocked") }, { by }]);
});

test("a group's key is saved only once it works", async () => {
  const [own, hidden] = [await ownServer(), await ownServer()];
  const { world, adminOf } = await startConsole({ env: { PRIVATE_NETWORK_ALLOWLIST: own.origin } });
  const admin = await adminOf();
  const save = (more) =>
    admin.call(`PUT ${at}/keys/model`, { baseUrl: own.base, apiKey: OWN_KEY, model: "m", ...more });
  own.revoked.add("sk-revoked-long-ago");
  const refusals = [{ apiKey: "sk-revoked-long-ago" }, { baseUrl: hidden.base }, { model: "" }];
  for (const bad of refusals) expect((await save(bad)).text).toMatch(/^(?!.*sk-revoked).*"(check_failed|invalid)"/);
  expect([(await world.turn(A)).key, hidden.model.requests]).toEqual([MODEL_KEY, []]);
  expect((await save({ apiKey: ` ${OWN_KEY}\n` })).status).toBe(204);
  expect((await admin.items(`${at}/keys`))[0].summary).toMatch(/· m · …4321$/);
  await world.send(A, MEMBER, "@skald_test_bot hello");
  expect(own.model.requests.at(-1)).toMatchObject({ key: OWN_KEY, question: expect.stringContaining("hello") });
  await admin.ok(`DELETE ${at}/keys/model`);
  expect((await world.turn(A)).key).toBe(MODEL_KEY);
});

test("no answer, CSV or log line holds a secret", async () => {
  const own = await ownServer();
  const [typed, inUrl, inJson, oddlyNamed] = [
    "sk-typed-here-0002",
    "in-a-query-0003",
    "in-a-header-0004",
    "app-id-0005",
  ];
  const env = {
    SECRET_KEY,
    LOG_LEVEL: "debug",
    PRIVATE_NETWORK_ALLOWLIST: own.origin,
    CAPTION_API_BASE: `${own.base}?key=${inUrl}`,
    MCP_SERVERS: JSON.stringify({ off: { url: own.origin, disabled: true, headers: { "x-key": inJson } } }),
    ACME_APPID: oddlyNamed,
  };
  const plugins = [{ name: "acme", config: { ACME_APPID: setting.secret() }, setup: () => ({}) }];
  const { world, operator, adminOf } = await startConsole({ env, plugins });
  const admin = await adminOf();
  // These two are said before the bot knows that they are keys.
  await world.turn(A, { text: `try ${OWN_KEY} or ${typed}`, from: user(30, typed) });
  await admin.ok(`POST ${at}/lists/memories`, { text: `The key is ${OWN_KEY}` });
  await admin.ok(`POST ${at}/lists/documents/files?name=${OWN_KEY}.txt`, Buffer.from("some words"));
  await operator.ok("PATCH /config", { TRANSCRIBE_API_KEY: typed });
  await operator.call("PATCH /config", { IMAGE_GEN_API_KEY: `${oddlyNamed} with a space` });
  await admin.ok(`PUT ${at}/keys/model`, { baseUrl: own.base, apiKey: OWN_KEY, model: "m" });
  await operator.ok("POST /chat", { text: `is ${MODEL_KEY} right?` });

  const { paths } = await operator.ok("GET /openapi.json");
  const plain = Object.keys(paths)
    .filter((path) => paths[path].get && !/\{(name|id)\}|backup/.test(path))
    .map((path) => path.slice("/api".length).replace("{chatId}", A.id));
  const lists = ["history", "memories", "documents", "recall?search=key"].map((name) => `${at}/lists/${name}`);
  const shown = { log: world.log };
  for (const path of [...plain, ...lists, `${at}/usage.csv?by=member`])
    shown[path] = (await operator.ok(`GET ${path}`)).text;
  const secrets = [TOKEN, MODEL_KEY, ACCESS_TOKEN, SECRET_KEY, OWN_KEY, typed, inUrl, inJson, oddlyNamed];
  const leaks = Object.entries(shown).flatMap(([path, text]) =>
    secrets.filter((secret) => text.includes(secret)).map((secret) => `${path}: ${secret}`),
  );
  expect(leaks).toEqual([]);
  expect((await operator.items("/plugins")).find(({ name }) => name === "mcp").findings).toEqual([
    { name: "MCP off", status: "skip", detail: "disabled" },
  ]);
});

test("a name stays text in a CSV", async () => {
  const { world, adminOf } = await startConsole();
  const names = ["=1+1", " @SUM(A1)", "＋1", '李, "雷"'];
  for (const [index, name] of names.entries()) await world.turn(A, { from: user(30 + index, name) });
  const admin = await adminOf(A, { ...ADMIN, first_name: "-2+3" });
  await admin.ok(`PUT ${at}/tools/get_current_time`, { enabled: false });
  const bytes = Buffer.from(await (await admin.raw(`GET ${at}/usage.csv?by=member`)).arrayBuffer());
  const [head, ...rows] = bytes.toString().trimEnd().split("\r\n");
  expect([head[0], rows.sort()]).toEqual([
    "\ufeff",
    [`30,"'=1+1",100`, expect.stringMatching(/^31,"' ?@SUM/), `32,"'＋1",100`, '33,"李, ""雷""",100'],
  ]);
  expect((await admin.ok(`GET ${at}/changes.csv`)).text).toContain(`,"'-2+3",`);
});

test("the log is filtered by chat and level, and goes on from its last line", async () => {
  const { world, operator } = await startConsole();
  for (const chat of [A, B]) await world.turn(chat);
  const own = await until("a line", async () => (await operator.items(`/log?chatId=${A.id}`))[0]);
  expect([own.fields.chat, await operator.items("/log?level=error")]).toEqual([A.id, []]);
  expect((await operator.items(`/log?after=${own.number}`)).every(({ number }) => number > own.number)).toBe(true);
});
