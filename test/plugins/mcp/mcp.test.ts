import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { secretsOf, serversSetting } from "../../../plugins/mcp/config.ts";
import { toolName } from "../../../plugins/mcp/tools.ts";
import { serve, until } from "../../support/helpers.ts";
import { A, B, World } from "../../support/world.ts";
import { findings } from "../web/doctor.ts";

const EVERYTHING = resolve("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
const STDIO = { command: process.execPath, args: [EVERYTHING, "stdio"], chats: [A.id] };
const SECRET = "mcp-operator-secret-0001";
/** The server has no option for its host, and would listen on every interface. */
const ON_LOOPBACK = `import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function (port) {
  return listen.call(this, Number(port), "127.0.0.1", () => process.send(this.address().port));
};`;

async function httpServer(port = 0, transport = "streamableHttp") {
  const args = ["--import", `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`, EVERYTHING, transport];
  const child = spawn(process.execPath, args, {
    env: { PORT: String(port) },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [bound] = await once(child, "message");
  return {
    port: bound,
    url: `http://127.0.0.1:${bound}/${transport === "sse" ? "sse" : "mcp"}`,
    kill: () => child.kill("SIGKILL") && once(child, "exit"),
  };
}

const worldWith = (servers: object) => World.create({ MCP_SERVERS: JSON.stringify(servers) });
const connected = (world: World, times = 1) =>
  until("the server", () => world.log.split("MCP server connected").length > times, 25);
const echo = (world: World, chat = A) => world.call(chat, "all__echo", { message: "你好" });

async function started(servers: object) {
  const world = await worldWith(servers);
  await world.start();
  await connected(world);
  return world;
}

test("a stdio server's tools work in the chats that it names, and in no other", async () => {
  const world = await started({ all: STDIO, unnamed: { ...STDIO, chats: undefined } });
  const { body, tools } = await world.ask(A, "hello");

  expect(body.tools.find((tool) => tool.function.name === "all__echo").function.parameters.required).toEqual([
    "message",
  ]);
  expect(tools).not.toContain("unnamed__echo");
  expect(await echo(world)).toBe("Echo: 你好");
  expect(await world.call(A, "all__echo", {})).toMatch(/^Error.*message/s);
  expect((await world.ask(B, "hello")).tools).not.toContain("all__echo");
  expect(await echo(world, B)).toMatch(/^Error.*not available/);
});

test("a stdio server gets its own variables, hidden from the model, and none of the bot's", async () => {
  vi.stubEnv("BOT_ONLY", "1");
  onTestFinished(() => void vi.unstubAllEnvs());
  const world = await started({ all: { ...STDIO, env: { SERVICE_PAT: SECRET } } });
  const environment = JSON.parse(await world.call(A, "all__get-env", {}));

  expect(environment.SERVICE_PAT).toBe("[redacted]");
  expect(environment).not.toHaveProperty("BOT_ONLY");
});

test("an HTTP server that goes down loses its tools, and gets them back", { timeout: 60_000 }, async () => {
  const server = await httpServer();
  const world = await started({ mcpServers: { all: { type: "http", url: server.url, chats: `${A.id}` } } });
  expect(await echo(world)).toBe("Echo: 你好");

  await server.kill();
  expect(await echo(world)).toMatch(/^Error/);
  await until("the loss", () => world.log.includes("MCP server is down"));
  expect((await world.ask(A, "hello")).tools).not.toContain("all__echo");

  await httpServer(server.port);
  await connected(world, 2);
  expect(await echo(world)).toBe("Echo: 你好");
});

test.each(["sse", undefined])("an SSE server works with type %s, after its restart too", async (type) => {
  const server = await httpServer(0, "sse");
  const world = await started({ all: { type, url: server.url, chats: [A.id] } });
  expect(await echo(world)).toBe("Echo: 你好");

  await server.kill();
  await until("the loss", () => world.log.includes("MCP server is down"));
  await httpServer(server.port, "sse");
  await connected(world, 2);
  expect(await echo(world)).toBe("Echo: 你好");
});

test("servers that hang, refuse or are missing cost only their own tools", async () => {
  const sent = [];
  const refusing = await serve(({ headers }, response) => {
    sent.push(headers.authorization);
    response.writeHead(500).end(`bad token ${SECRET}`);
  });
  const world = await started({
    all: STDIO,
    hanging: { url: await serve(() => {}), chats: [A.id] },
    refusing: { url: refusing, headers: { Authorization: `Bearer ${SECRET}` }, chats: [A.id] },
    missing: { command: "./no-such-program", chats: [A.id] },
  });

  expect(await echo(world)).toBe("Echo: 你好");
  expect(sent[0]).toBe(`Bearer ${SECRET}`);
  expect(world.log).toContain("bad token [redacted]");
});

test("doctor tries each server, and passes on a failed one's last words", async () => {
  const dying = { command: process.execPath, args: ["-e", "console.error('no token'); process.exit(1)"] };
  const world = await worldWith({ all: STDIO, unnamed: { ...STDIO, chats: [] }, dying });
  expect(await findings(world, "mcp")).toMatchObject([
    { status: "ok" },
    { status: "warn" },
    { status: "fail", detail: expect.stringContaining("no token") },
  ]);
});

test("a server with neither command nor url stops the start", async () => {
  const world = await worldWith({ all: { chats: [A.id] } });
  await expect(world.start()).rejects.toThrow(/MCP_SERVERS.all.* must have either/);
});

test("secrets are found in variables, flags and URLs", () => {
  const args = ["--api-key", "one", "--token=two", "postgres://bot:three@db.test/x", "--verbose", "folder"];
  const { all } = serversSetting.parse({ all: { command: "x", args, env: { PAT: "four", DATA_DIR: "/srv/files" } } });
  expect(secretsOf(all).sort()).toEqual(["four", "one", "three", "two"]);
});

test("tool names are valid, and different tools keep different names", () => {
  const name = fc.string({ unit: "grapheme", maxLength: 80, size: "max" });
  fc.assert(
    fc.property(name, name, name, (server, one, other) => {
      expect(toolName(server, one)).toMatch(/^[\w-]{1,64}$/);
      expect(toolName(server, one) === toolName(server, other)).toBe(one === other);
    }),
  );
});
