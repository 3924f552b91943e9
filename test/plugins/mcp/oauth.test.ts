import { expect, test } from "vitest";
import { type Client, clientsAt, codeIn, consoleWorld, lastingPort, passTime } from "../../support/console.ts";
import { isOnDisk, until } from "../../support/helpers.ts";
import { direct, OPERATOR } from "../../support/telegram.ts";
import { A, runSkald } from "../../support/world.ts";
import { FakeOAuth } from "./fake-oauth.ts";
import { said } from "./fake-server.ts";

const ID = { plugin: "mcp", name: "MCP desk" };
const callbackOf = (client: Client) => `${client.url}/oauth-callback`;

async function start({ server = {}, env = {} } = {}) {
  const fake = await FakeOAuth.start();
  const MCP_SERVERS = JSON.stringify({ desk: { url: fake.url, chats: [A.id], ...server } });
  const rig = await consoleWorld({ env: { MCP_SERVERS, PRIVATE_NETWORK_ALLOWLIST: fake.issuer, ...env } });
  await rig.world.start();
  await rig.world.sees(direct(OPERATOR), "desk needs sign-in");
  return { ...rig, fake, look: () => rig.world.call(A, "desk__look", {}) };
}

const begin = (client: Client) => client.call("POST /accounts/begin", { ...ID, redirectUrl: callbackOf(client) });

/** Goes to the service's page and back, and returns the query that the console's page is handed. */
async function agree(client: Client) {
  const [, back] = /<a href="(.*?)"/.exec(await (await fetch((await begin(client)).url)).text());
  const page = new URL((await fetch(back, { redirect: "manual" })).headers.get("location"), back).href;
  expect(page).toContain(`${client.url}/#/plugins?`);
  return Object.fromEntries(new URLSearchParams(page.split("?")[1]));
}

const signIn = async (client: Client) => client.ok("POST /accounts/finish", await agree(client));
const statusOf = async (client: Client) =>
  (await client.items("/plugins")).find(({ name }) => name === "mcp").findings[0];

test("a sign-in gives the tools, outlasts a new master key, shows its tokens nowhere, and can be ended", async () => {
  const { world, operator, fake, look } = await start({ env: { LOG_LEVEL: "debug" } });
  expect(await operator.items("/accounts")).toEqual([{ ...ID, isSignedIn: false }]);
  const finding = (await operator.ok("POST /doctor")).items.find(({ name }) => name === "mcp desk");
  expect(finding).toMatchObject({ status: "fail", detail: "needs sign-in", fix: expect.stringContaining("Plugins") });

  await signIn(operator);
  expect([await statusOf(operator), fake.scope]).toMatchObject([{ status: "ok", detail: "1 tools" }, "notes"]);
  await world.stop();
  expect(await runSkald(["rotate-key"], world.env(), world.dataDir).exit).toBe(0);
  await world.start();
  await until("the server", async () => (await statusOf(operator)).status === "ok");
  const tokens = [...fake.accessTokens, ...fake.refreshTokens];
  fake.mcp.answer = () => said(tokens.join(" "));
  expect(await look()).toBe("[redacted] [redacted]");
  expect(tokens.filter((token) => isOnDisk(world.dataDir, token) || world.log.includes(token))).toEqual([]);

  await operator.ok("POST /accounts/sign-out", ID);
  expect([fake.refreshTokens.size, (await statusOf(operator)).detail]).toEqual([0, "needs sign-in"]);
  expect(await look()).toMatch(/^Error: unknown tool/);
});

test("calls that meet an old token share one refresh; an outage keeps the sign-in, and a revocation ends it", async () => {
  const { world, operator, fake, look } = await start();
  await signIn(operator);
  fake.accessTokens.clear();
  const calls = Array(4).fill(["desk__look", {}]);
  expect((await world.turn(A, { calls })).results).toEqual(Array(4).fill("done"));
  expect([fake.refreshes, fake.mcp.calls.length]).toEqual([1, 4]);

  fake.accessTokens.clear();
  fake.isDown = true;
  expect(await look()).toContain("could not be renewed just now");
  fake.isDown = false;
  await until("the tool to work again", async () => (await look()) === "done");

  fake.accessTokens.clear();
  fake.refreshTokens.clear();
  expect(await look()).toMatch(/^Error/);
  await until("the state", async () => (await statusOf(operator)).detail === "needs sign-in");
  expect(await operator.items("/accounts")).toMatchObject([{ isSignedIn: false }]);
});

test("a state works once, for ten minutes, and only in the browser that began", async () => {
  const { operator, stranger, askForLink, fake } = await start();
  const browser = async () => stranger.signIn(codeIn(await askForLink(OPERATOR)));
  const [mine, other] = [await browser(), await browser()];
  const finish = async (client: Client, query: object) => (await client.call("POST /accounts/finish", query)).error;

  const query = await agree(mine);
  for (const client of [other, operator]) expect(await finish(client, query)).toContain("Start it again");
  for (const state of ["", "guess", undefined]) expect(await finish(mine, { ...query, state })).toContain("Start it");
  expect(await finish(mine, query)).toBeUndefined();
  expect(await finish(mine, query)).toContain("Start it again");

  expect(await finish(mine, { ...(await agree(mine)), iss: "https://another.test" })).toMatch(/issuer/i);
  fake.consents = false;
  expect(await finish(mine, await agree(mine))).toContain("access_denied");
  fake.consents = true;
  const late = await agree(mine);
  passTime(11 * 60_000);
  expect(await finish(mine, late)).toContain("Start it again");
  expect(fake.accessTokens.size).toBe(1);
});

test("a client from the config signs in under a sub-path, and another process finishes", async () => {
  const WEB_PANEL_PORT = await lastingPort();
  const base = `http://127.0.0.1:${WEB_PANEL_PORT}/skald`;
  const oauth = { clientId: "ours", clientSecret: "a-client-secret", scopes: "read, write" };
  const { world, fake, look } = await start({
    server: { oauth },
    env: { WEB_PANEL_PORT, WEB_PANEL_PUBLIC_BASE_URL: base },
  });
  const { operator } = clientsAt(base);
  fake.registers = false;
  fake.clients.set("ours", { secret: oauth.clientSecret, redirect_uris: [callbackOf(operator)] });
  const query = await agree(operator);
  await world.stop();
  await world.spawn();
  await operator.ok("POST /accounts/finish", query);
  await until("the server", async () => (await statusOf(operator)).status === "ok");
  fake.accessTokens.clear();
  expect([await look(), fake.scope]).toEqual(["done", "read write"]);
  await operator.ok("POST /accounts/sign-out", ID);
  expect(fake.refreshTokens.size).toBe(0);
});

test("what stops a sign-in is named, and tokens do not follow a server to a new address", async () => {
  const { world, operator, fake } = await start();
  fake.registers = false;
  expect((await begin(operator)).error).toMatch(/register a client for http.*oauth-callback.*clientId/);
  fake.registers = true;
  fake.page = "file:///sign-in";
  expect((await begin(operator)).error).toContain("no web address");
  fake.page = undefined;
  await signIn(operator);

  const moved = await FakeOAuth.start();
  moved.accessTokens = fake.accessTokens;
  await world.restart({ MCP_SERVERS: JSON.stringify({ desk: { url: moved.url, chats: [A.id] } }) });
  await until("the state", async () => (await statusOf(operator)).detail === "needs sign-in");
  expect((await begin(operator)).error).toContain("private address");
});
