import { expect, test } from "vitest";
import { WEB_CHAT_ID } from "../../src/api/web-chat.ts";
import { startConsole } from "../support/console.ts";
import { until } from "../support/helpers.ts";
import { BOSS, MemoryChannel } from "../support/memory-channel.ts";
import { ADMIN, direct, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, B } from "../support/world.ts";

const OPEN = ["POST /session", "GET /session", "DELETE /session"];
const SIGNED_IN = ["GET /sessions", "DELETE /sessions/{id}", "GET /chats"];
const isOfGroup = (route) => route.includes("{chatId}");

async function routesOf(client) {
  const { paths } = await client.ok("GET /openapi.json");
  const all = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.slice("/api".length)}`),
  );
  expect(all.length).toBeGreaterThan(40);
  return all.filter((route) => !OPEN.includes(route));
}

/** Those that answer with any other status. */
async function notRefused(client, routes, chatId, status) {
  const others = [];
  for (const route of routes) {
    const line = route
      .replace("{chatId}", chatId)
      .replace("{name}", "memories")
      .replace(/\{\w+\}/g, "1");
    if ((await client.call(line, route.startsWith("GET") ? undefined : {})).status !== status) others.push(route);
  }
  return others;
}

test("every route refuses a stranger, another group's admin, and an admin where it is the operator's", async () => {
  const { world, stranger, adminOf } = await startConsole();
  await world.send(B, MEMBER, "/help");
  const routes = await routesOf(stranger);
  const operators = routes.filter((route) => !isOfGroup(route) && !SIGNED_IN.includes(route));
  expect(await notRefused(stranger, routes, A.id, 401)).toEqual([]);
  for (const from of [ADMIN, OPERATOR]) {
    const admin = await adminOf(A, from);
    for (const chatId of [B.id, -5, from.id])
      expect(await notRefused(admin, routes.filter(isOfGroup), chatId, 403)).toEqual([]);
    expect(await notRefused(admin, [...operators, "PUT /chats/{chatId}/access"], A.id, 403)).toEqual([]);
    expect((await admin.call(`PUT /chats/${A.id}/caps/tokens`, { ownKey: false, cap: 0 })).status).toBe(403);
    expect(await admin.ok("GET /chats")).toMatchObject({ items: [{ id: A.id }], counts: { allowed: 1 } });
  }
});

test("private chats are out of an operator's reach too", async () => {
  const { world, operator } = await startConsole({ env: { PRIVATE_CHAT_ENABLED: true, LOG_LEVEL: "debug" } });
  await world.ask(direct(MEMBER), "about my diagnosis");
  await operator.ok("POST /chat", { text: "/help" });
  const routes = (await routesOf(operator)).filter(isOfGroup);
  for (const chatId of [MEMBER.id, WEB_CHAT_ID, "x", "1e30"])
    expect(await notRefused(operator, routes, chatId, 404)).toEqual([]);
  expect(await operator.items("/chats")).toEqual([]);
  expect((await operator.call("POST /chats", { id: MEMBER.id, access: "denied" })).status).toBe(400);
  for (const path of ["/overview", "/log"]) expect((await operator.ok(`GET ${path}`)).text).not.toContain("diagnosis");
});

test("no odd name or id in a path, and no odd text, is a fault of the server's", async () => {
  const { world, operator } = await startConsole();
  await world.turn(A);
  const at = `/chats/${A.id}`;
  const lists = (await operator.items(`${at}/lists`)).map(({ name }) => `${at}/lists/${name}`);
  const faults = [];
  for (const odd of ["\0", "__proto__", "99999999999999999999", "7"]) {
    const id = encodeURIComponent(odd);
    const calls = [
      ...lists.flatMap((list) => [
        [`GET ${list}?search=${id}`],
        [`POST ${list}`, { text: odd }],
        [`PATCH ${list}/${id}`, { text: odd }],
        [`PATCH ${list}/${id}`, { on: true }],
        [`DELETE ${list}/${id}`],
      ]),
      [`GET ${at}/members?search=${id}`],
      [`PUT ${at}/settings/${id}`, { value: odd }],
      [`PUT ${at}/settings/persona`, { value: odd }],
      [`PUT ${at}/tools/${id}`, { enabled: true }],
      [`PUT ${at}/keys/${id}`, { apiKey: odd }],
      [`PUT ${at}/caps/${id}`, { ownKey: false, cap: odd }],
      [`PUT ${at}/blocked/${id}`, { blocked: true }],
      ["POST /chats", { id: odd, access: "denied" }],
      ["PATCH /config", { [odd]: odd }],
      [`GET /chat/files/${id}`],
      ["POST /chat", { files: [odd] }],
      ["POST /chat/presses", { id: odd, data: odd }],
    ];
    for (const [line, body] of calls) if ((await operator.call(line, body)).status >= 500) faults.push(line);
  }
  expect(faults).toEqual([]);
  expect((await operator.items(`${at}/changes`)).map(({ what }) => what).join()).not.toContain("Deleted");
  await world.turn(A);
});

test("an operator allows a group on another platform and sets its cap, and its admin signs in", async () => {
  const channel = new MemoryChannel();
  const { operator, stranger } = await startConsole({ plugins: [channel.plugin] });
  await channel.say("club", BOSS, "@skald hello");
  const { id } = await until("the group", async () => (await operator.items("/chats"))[0]);
  await operator.ok(`PUT /chats/${id}/access`, { access: "allowed" });
  await operator.ok(`PUT /chats/${id}/caps/tokens`, { ownKey: false, cap: "５0万" });
  await channel.say("club", BOSS, "/console");
  const [start] = /\/start \S+/.exec((await channel.sees("club", "/start")).text);
  const admin = await stranger.signIn(/#code=(\S+)/.exec((await channel.ask(BOSS, BOSS, start)).text)[1]);
  expect(await admin.items(`/chats/${id}/caps`)).toMatchObject([{ item: "tokens", cap: 500_000 }]);
});
