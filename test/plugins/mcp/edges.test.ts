import { expect, onTestFinished, test } from "vitest";
import { serversSetting } from "../../../plugins/mcp/config.ts";
import { Session } from "../../../plugins/mcp/session.ts";
import { PNG, until } from "../../support/helpers.ts";
import { faultInTools } from "../../support/tool-faults.ts";
import { A, World } from "../../support/world.ts";
import { FakeMcp, said } from "./fake-server.ts";

const LOOK = { name: "look", inputSchema: { type: "object", properties: { at: { type: "string" } } } };
const { signal } = new AbortController();

async function worldOn(servers: Record<string, { url: string }>, config = {}) {
  const entries = Object.entries(servers).map(([name, { url }]) => [name, { url, chats: [A.id] }]);
  const world = await World.start({ MCP_SERVERS: JSON.stringify(Object.fromEntries(entries)), ...config });
  await until("the servers", () => world.log.split("MCP server connected").length > entries.length);
  return world;
}

async function sessionOn(config: object) {
  const session = new Session(serversSetting.parse({ config }).config, fetch, () => {});
  onTestFinished(() => session.close());
  await session.open(signal);
  return session;
}

test("odd tools and too many tools cost neither the turn, the bot's own tools nor a small server's", async () => {
  const many = await FakeMcp.start(Array.from({ length: 200 }, (_, n) => ({ ...LOOK, name: `t${n}` })));
  const wide = Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`field${n}`, { type: "string" }]));
  const odd = await FakeMcp.start([
    null,
    { description: "no name" },
    { name: "bare", description: null },
    { name: "either", inputSchema: { anyOf: [LOOK.inputSchema, { properties: { ids: { type: "array" } } }] } },
    { name: "wide", inputSchema: { properties: wide } },
    { ...LOOK, outputSchema: { type: "object", required: ["absent"] } },
  ]);
  const world = await worldOn({ many, 12306: odd }, { TOOL_SEARCH_CHARS: 0 });
  const { body, tools } = await world.ask(A, "hello");

  expect(faultInTools(body.tools.map((tool) => tool.function))).toBeUndefined();
  expect(tools).toEqual(expect.arrayContaining(["fetch_url", "t_12306__bare", "t_12306__either", "many__t60"]));
  expect(await world.call(A, "t_12306__look", { at: null })).toBe("done");
  expect(await world.call(A, "find_tools", { query: "t199" })).toContain('"many__t199"');
  expect(odd.calls).toEqual([expect.objectContaining({ name: "look", arguments: {} })]);
});

test("includeTools picks from a server's tools", async () => {
  const { url } = await FakeMcp.start([LOOK, { name: "other" }]);
  expect(await (await sessionOn({ url, includeTools: ["look"] })).tools(signal)).toMatchObject([{ name: "look" }]);
});

test("structured content is given once, a picture goes to the chat, and a cut says how to go on", async () => {
  const desk = await FakeMcp.start([LOOK]);
  const world = await worldOn({ desk }, { PLUGINS_DISABLED: "memory" });
  const shown = (result: object) => {
    desk.answer = () => result;
    return world.call(A, "desk__look", {});
  };
  const picture = { type: "image", mimeType: "image/png", data: PNG.toString("base64") };

  expect(await shown(said("One row.", { structuredContent: { rows: [7] } }))).toBe('One row.\n{"rows":[7]}');
  expect(await shown(said('{ "rows": [7] }', { structuredContent: { rows: [7] } }))).toBe('{ "rows": [7] }');
  expect(await shown({ content: [{ ...picture, annotations: { audience: ["assistant"] } }] })).toMatch(
    /cannot be shown/,
  );
  expect(await shown({ content: [picture] })).toMatch(/sent to the chat/);
  expect(world.telegram.in(A).filter(({ kind }) => kind === "photo")).toMatchObject([{ file: { bytes: PNG } }]);
  expect(await shown(said("row ".repeat(50_000)))).toMatch(/smaller part.*characters cut/s);
});

test.each([404, 400])("calls that a forgotten session turns away with %i run once, in one new one", async (status) => {
  const desk = Object.assign(await FakeMcp.start([LOOK]), { unknownSession: status });
  const session = await sessionOn({ url: desk.url });
  desk.sessions.clear();
  const results = await Promise.all(["a", "b", "c"].map((at) => session.call(LOOK, { at }, signal)));

  expect(results).toMatchObject([said("done"), said("done"), said("done")]);
  expect([desk.calls.length, desk.handshakes]).toEqual([3, 2]);
});

test("a call that fails in any other way is not repeated", async () => {
  const desk = await FakeMcp.start([LOOK]);
  const session = await sessionOn({ url: desk.url });
  desk.answer = () => Promise.reject(new Error("the connection drops"));
  await expect(session.call(LOOK, {}, signal)).rejects.toThrow();
  expect(desk.calls).toHaveLength(1);
});

test("a failed check gives up neither a busy server nor a call under way", async () => {
  const desk = await FakeMcp.start([LOOK]);
  const session = await sessionOn({ url: desk.url });
  const isLostAfter = (status: number) => {
    desk.refusals["tools/list"] = status;
    return session.tools(signal).catch((error) => session.isLost(error));
  };
  expect([await isLostAfter(503), await isLostAfter(429), await isLostAfter(401)]).toEqual([false, false, true]);

  let finish: (result: object) => void;
  desk.answer = () => new Promise((resolve) => (finish = resolve));
  const call = session.call(LOOK, {}, signal);
  await until("the call", () => finish);
  expect(await isLostAfter(401)).toBe(false);
  finish(said("at last"));
  expect(await call).toMatchObject(said("at last"));
});

test("a busy server keeps its tools and its session", async () => {
  const desk = await FakeMcp.start([LOOK]);
  const world = await worldOn({ desk }, { LOG_LEVEL: "debug" });
  desk.refusals = { "tools/call": 503, "tools/list": 503 };
  expect(await world.call(A, "desk__look", {})).toMatch(/^Error/);
  await until("the check", () => world.log.includes("MCP server is busy"));
  desk.refusals = {};

  expect(await world.call(A, "desk__look", {})).toBe("done");
  expect(desk.handshakes).toBe(1);
});

test("an HTTP server that speaks only 2026-07-28 works", async () => {
  const { url } = await FakeMcp.start([LOOK], { isModern: true });
  const session = await sessionOn({ url });
  expect(await session.tools(signal)).toEqual([LOOK]);
  expect(await session.call(LOOK, {}, signal)).toMatchObject(said("done"));
});

test("so does a stdio server", async () => {
  const script = `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, method } = JSON.parse(line);
    const supported = ["2026-07-28"];
    const own = method === "server/discover"
      ? { supportedVersions: supported, capabilities: { tools: {} } }
      : { tools: [${JSON.stringify(LOOK)}] };
    const reply = method === "initialize"
      ? { error: { code: -32022, message: "Unsupported protocol version", data: { supported } } }
      : { result: { resultType: "complete", ttlMs: 0, cacheScope: "private", ...own } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  });`;
  const session = await sessionOn({ command: process.execPath, args: ["-e", script] });
  expect(await session.tools(signal)).toEqual([LOOK]);
});
