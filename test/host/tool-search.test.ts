import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesOf, overviewOf } from "../../src/host/tool-index.ts";
import { definePlugin, defineTool, z } from "../../src/plugin.ts";
import { FakeMcp } from "../plugins/mcp/fake-server.ts";
import { localRig } from "../plugins/sandbox/contract.ts";
import { serve, until } from "../support/helpers.ts";
import { ADMIN, MEMBER } from "../support/telegram.ts";
import { A, B, World } from "../support/world.ts";

const VERBS = ["create", "list", "get", "update", "delete", "search"];
const THINGS =
  `issue pull_request branch commit release label milestone comment review workflow artifact gist team project
  discussion webhook deployment environment secret runner package alert tag fork`.split(/\s+/);
const field = (description: string) => ({ type: "string", description });
const properties = {
  owner: field("The account that owns the repository. The name is not case sensitive."),
  repo: field("The name of the repository, without the .git extension."),
  page: field("Which page of the results to return, counted from one."),
  fields: field("A comma-separated list of the fields that the answer should hold. All of them unless given."),
};
const tool = (name: string, description: string) => ({ name, description, inputSchema: { properties } });
const FORGE = THINGS.flatMap((thing) =>
  VERBS.map((verb) => tool(`${verb}_${thing}`, `${verb} a ${thing.replace("_", " ")} in a repository. `.repeat(4))),
);
const TRAVEL = [
  tool("getTickets", "查询两个车站之间的火车票余票。"),
  tool("getWeather", "查询城市未来三天的天气预报。"),
  tool("geocode", "把详细地址转换为经纬度坐标。"),
  tool("driveRoute", "规划两地之间的驾车路线。"),
  tool("nearby", "搜索附近的餐厅、酒店和加油站。"),
  tool("flights", "查询航班的起降时间。"),
];

const whyOf = async (world: World, answer) =>
  (await world.send(A, MEMBER, "/why", { reply_to_message: world.telegram.asUpdate(answer) })).text;

async function crowded() {
  const [forge, travel] = [await FakeMcp.start(FORGE), await FakeMcp.start(TRAVEL)];
  const servers = { forge: { url: forge.url, chats: [A.id] }, travel: { url: travel.url, chats: [A.id, B.id] } };
  const world = await World.start({ MCP_SERVERS: JSON.stringify(servers) });
  await until("the servers", () => world.log.split("MCP server connected").length > 2);
  return { world, forge };
}

test("with search, pictures and a sandbox, a group's first prompt is small, and lists every tool", async () => {
  const unused = await serve((_, response) => response.writeHead(404).end());
  const world = await World.start({
    ...localRig("none").config,
    TAVILY_API_BASE: unused,
    TAVILY_API_KEY: "tvly-never-used",
    IMAGE_GEN_API_BASE: unused,
    IMAGE_GEN_MODEL: "painter",
  });
  const { body, tools } = await world.ask(A, "hello");
  expect(tools).toEqual(expect.arrayContaining(["search_web", "generate_image", "run_python", "pin_message"]));
  expect(JSON.stringify([body.tools, body.messages]).length).toBeLessThanOrEqual(7200);
});

test("150 tools leave the prompt small and its list unchanged, and a few are listed as ever", async () => {
  const { world, forge } = await crowded();
  const { body } = await world.ask(A, "hello");
  expect(JSON.stringify([body.tools, body.messages]).length).toBeLessThan(9000);
  const { description } = body.tools.find((one) => one.function.name === "find_tools").function;
  expect(description).toMatch(/pin_message.*travel__\* \(6\): getTickets.*forge__\* \(144\): create issue.* fork$/s);
  expect(description.length).toBeLessThanOrEqual(1024);

  const [best] = (await world.call(A, "find_tools", { query: "deleting branches" })).split("\n");
  expect(JSON.parse(best)).toMatchObject({ name: "forge__delete_branch", parameters: { properties } });
  expect(await world.call(A, "find_tools", { query: "分支" })).toMatch(/^No match.*delete_branch/s);
  const name = "forge__delete_branch";
  const calls = [
    ["call_tool", { name, arguments: '{"repo":"a"}' }],
    ["call_tool", { name, arguments: { repo: "b" } }],
    ["call_tool", { name, repo: "c" }],
    [name, { repo: "d" }],
  ];
  expect((await world.turn(A, { calls })).results).toEqual(["done", "done", "done", "done"]);
  expect(forge.calls.map((call) => call.arguments.repo).sort()).toEqual(["a", "b", "c", "d"]);
  expect(new Set(world.model.requests.map((request) => JSON.stringify(request.body.tools))).size).toBe(1);
  const why = await whyOf(world, world.telegram.in(A).at(-1));
  expect([why.includes(name), why.includes("call_tool")]).toEqual([true, false]);

  const { tools } = await world.ask(B, "hello");
  expect(tools).toEqual(expect.arrayContaining(["travel__nearby", "pin_message"]));
  expect(tools).not.toContain("find_tools");
  expect(await world.call(B, "call_tool", { name, arguments: "{}" })).toMatch(/^Error: unknown tool/);
});

test("a tool behind the search keeps its checks, its switch, its limits and its gesture", async () => {
  const made = (name: string, more: object) =>
    defineTool({ name, description: name, parameters: z.object({}), deferrable: true, run: () => "ran", ...more });
  const tools = [
    made("count_to", { parameters: z.object({ count: z.int() }), maxResultChars: 100, run: () => "1".repeat(500) }),
    made("for_admins", { adminsOnly: true }),
    made("too_slow", { timeoutSeconds: 0.05, run: () => new Promise(() => {}) }),
    made("wave_at", { gesture: true, description: "long ".repeat(3000) }),
  ];
  const world = await World.start({}, [definePlugin({ name: "extra", setup: () => ({ tools }) })]);
  const call = (name: string, args = "{}", options = {}) =>
    world.call(A, "call_tool", { name, arguments: args }, options);

  expect(await call("count_to", '{"count":"x"}')).toMatch(/^Error: invalid arguments/);
  expect(await call("count_to", "{count")).toMatch(/^Error: the arguments are not a valid JSON/);
  expect(await call("count_to", '{"count":1}')).toContain("characters cut");
  expect(await call("too_slow")).toMatch(/^Error: timed out/);
  expect(await call("call_tool", '{"name":"for_admins","arguments":"{}"}')).toMatch(/^Error: name one of/);
  expect(await call("for_admins")).toMatch(/^Error: only this chat's admins/);
  expect(await call("for_admins", "", { from: ADMIN })).toBe("ran");
  expect(JSON.parse(await world.call(A, "find_tools", { query: "wave_at" })).description).toHaveLength(15_000);

  await world.send(A, ADMIN, "/gadmin");
  await world.press(A, "Tools", ADMIN);
  await world.press(A, "too_slow", ADMIN);
  expect(await call("too_slow")).toMatch(/^Error: unknown tool/);
  expect(await world.call(A, "find_tools", { query: "too_slow" })).not.toContain("too_slow");

  const before = world.model.requests.length;
  world.model.script = () => ({ text: "Hello there", calls: [["call_tool", { name: "wave_at" }]] });
  world.telegram.mention(A, MEMBER, "wave");
  expect(await whyOf(world, await world.sees(A, "Hello there"))).toContain("wave_at");
  expect(world.model.requests).toHaveLength(before + 1);
});

test("after a crash, a call through the search is not run again", async () => {
  const forge = await FakeMcp.start(FORGE);
  const world = await World.create({ MCP_SERVERS: JSON.stringify({ forge: { url: forge.url, chats: [A.id] } }) });
  const bot = await world.spawn();
  await until("the server", () => bot.stdout.includes("MCP server connected"));
  forge.answer = () => new Promise(() => {});
  const calls = [["call_tool", { name: "forge__create_tag", arguments: "{}" }]];
  world.model.script = ({ results }) => (results.length ? { text: `Told: ${results[0]}` } : { calls });
  world.telegram.mention(A, MEMBER, "tag it");
  await until("the call", () => forge.calls.length);
  await bot.kill();
  await world.start();
  await world.sees(A, /^Told: .*unknown/);
  expect(forge.calls).toHaveLength(1);
});

test("an outside plugin keeps a name of the search's", async () => {
  const own = { name: "call_tool", description: "Ours.", parameters: z.object({}), run: () => "our own" };
  const world = await World.start({ TOOL_SEARCH_CHARS: 1 }, [{ name: "extra", setup: () => ({ tools: [own] }) }]);
  const { results, tools } = await world.turn(A, { calls: [["call_tool", { name: "get_current_time" }]] });
  expect([results, tools.includes("pin_message")]).toEqual([["our own"], true]);
  expect(world.log).toContain("tool search is left out");
});

const specsOf = (family: string, tools) =>
  tools.map(({ name, description, inputSchema }) => ({ name: family + name, description, parameters: inputSchema }));
const SPECS = [...specsOf("forge__", FORGE), ...specsOf("travel__", TRAVEL)];

test.each([
  ["list the open pull requests", "forge__list_pull_request"],
  ["create_issue", "forge__create_issue"],
  ["ＷＥＡＴＨＥＲ", "travel__getWeather"],
  ["gettickets", "travel__getTickets"],
  ["明天上海天气怎么样", "travel__getWeather"],
  ["查一下去北京的火车票", "travel__getTickets"],
  ["附近有什么餐厅？", "travel__nearby"],
])("%s finds %s first", (query, name) => {
  expect(matchesOf(query, SPECS)[0].name).toBe(name);
});

test("an overview keeps to its room, and names every family that it has room for", () => {
  const name = fc.tuple(fc.stringMatching(/^[a-z]{1,8}$/), fc.stringMatching(/^[a-z_]{1,40}$/));
  const holds = fc.property(fc.array(name, { maxLength: 200, size: "max" }), (names) => {
    const specs = names.map(([family, short]) => ({ name: `${family}__${short}` }));
    const overview = overviewOf(specs, 880);
    expect(overview.length).toBeLessThanOrEqual(880);
    if (names.length <= 40) for (const [family] of names) expect(overview).toContain(`${family}__*`);
  });
  fc.assert(holds, { seed: 1 });
});
