import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ownServer } from "../support/admin.ts";
import { freePort, scratchDir, serve, until } from "../support/helpers.ts";
import { FakeModel } from "../support/model.ts";
import { ADMIN, group, MEMBER } from "../support/telegram.ts";
import { A, B, runSkald } from "../support/world.ts";
import { eventually, Reader, useBrowser } from "./support/browser.ts";
import { asOperator, withConsole } from "./support/console.ts";

useBrowser();

test("the operator lets a waiting group in, and searches, sorts, pages and bars the groups", async () => {
  const many = Array.from({ length: 30 }, (_, index) => group(index + 1));
  const newcomer = { ...group(99), title: "Anglers" };
  const world = await withConsole({ ALLOWED_CHAT_IDS: many.map(({ id }) => id) });
  for (const chat of many) world.telegram.say(chat, MEMBER, "hello");
  await world.ask(B, "hello");
  world.telegram.changeMembership(newcomer, ADMIN, "left", "member");
  world.telegram.mention(newcomer, ADMIN, "hello");
  await until("the bot's word to the new group", () => world.telegram.in(newcomer)[0]);
  const operator = await asOperator(world);
  await operator.sees("Telegram · @skald_test_bot");
  await operator.role("link", B.title).waitFor();
  await operator.follow("Decide");
  await operator.press("Allow: Anglers");
  await operator.sees("Nothing matches.");
  await world.ask(newcomer, "hello");

  const names = () => operator.role("link", /^(Group \d+|Anglers)$/).allInnerTexts();
  await operator.follow(/^All /);
  await eventually(names).toHaveLength(25);
  expect((await names()).slice(0, 2).sort()).toEqual(["Anglers", B.title]);
  await operator.field("Order").selectOption("By name");
  await eventually(async () => (await names()).slice(0, 3)).toEqual(["Anglers", "Group 1", "Group 2"]);
  await operator.follow("Next");
  await operator.page.reload();
  await eventually(names).toEqual([25, 26, 27, 28, 29, 30].map((n) => `Group ${n}`));
  await operator.follow("Previous");
  await eventually(names).toHaveLength(25);
  await operator.follow("Next");
  await operator.role("searchbox").fill("ANGL");
  await eventually(names).toEqual(["Anglers"]);
  await operator.press("Bar: Anglers");
  await operator.audit();
  await operator.confirm("Bar");
  await operator.role("link", "Barred 1").waitFor();
  await operator.audit();

  await operator.press("Allow by id");
  operator.expects(400);
  await operator.field("The group's id").fill("the anglers");
  await operator.press("Allow");
  await operator.role("alert", undefined, operator.dialog).waitFor();
  await operator.audit();
  await operator.field("The group's id").fill(` ${group(77).id} `);
  await operator.press("Allow");
  await operator.dialog.waitFor({ state: "detached" });
  await world.ask(group(77), "hello");
});

test("the operator saves a setting, is refused a bad one, tries and saves an endpoint, and resets both", async () => {
  const spare = await ownServer();
  spare.revoked.add("sk-a-revoked-key-0001");
  spare.model.script = ({ tools }) => (tools.length ? { calls: [[tools[0], {}]] } : { text: "A spare answer." });
  const world = await withConsole({ PRIVATE_NETWORK_ALLOWLIST: spare.origin });
  const operator = await asOperator(world);
  await operator.open("Settings");
  expect(await operator.role("textbox", "BOT_TOKEN").count()).toBe(0);
  await operator.save("PERSONA", "You are a gruff boatman.");
  await operator.sees("Saved.");
  expect((await world.ask(A, "hello")).prompt).toContain("gruff boatman");
  operator.expects(400, 422);
  await operator.save("TIMEZONE", "Mars/Olympus");
  await operator.role("alert").filter({ hasText: "TIMEZONE" }).waitFor();
  await operator.audit();
  await operator.press("Reset: PERSONA");
  await operator.confirm("Reset");
  await eventually(() => operator.field("PERSONA").inputValue()).toBe("");

  await operator.role("searchbox").fill("shipyard_access");
  await operator.save("SHIPYARD_ACCESS_TOKEN", "a-token-for-no-server");
  await operator.role("button", "Reset: SHIPYARD_ACCESS_TOKEN").waitFor();
  expect(await operator.field("SHIPYARD_ACCESS_TOKEN").inputValue()).toBe("");
  const changes = [];
  operator.page.on("request", (request) => request.method() === "PATCH" && changes.push(request.postData()));
  await operator.field("SHIPYARD_ACCESS_TOKEN").press("Enter");
  await operator.role("searchbox").fill("no such setting");
  await operator.sees("Nothing matches.");
  expect(changes).toEqual([]);
  await operator.follow("Model");
  await operator.page.reload();
  await operator.isOn("Settings");
  const form = operator.page.locator("form").filter({ hasText: "LLM_FALLBACK_API_BASE" });
  const field = (label) => form.getByLabel(label, { exact: true });
  const press = (name) => operator.role("button", name, form).click();
  await field("Base URL").fill(spare.base);
  await field("Key").fill("sk-a-revoked-key-0001");
  await press("List models");
  await operator.role("alert", undefined, form).waitFor();
  await field("Key").fill("sk-the-spare-key-0001");
  await press("List models");
  await operator.sees("The server has 2 models.");
  expect(await field("Model").evaluate(({ list }) => [...list.options].map(({ value }) => value))).toContain(
    "demo-model",
  );
  await field("Model").fill("demo-model");
  await press("Test");
  await form.getByText("OK", { exact: true }).first().waitFor();
  await operator.audit();
  await press("Save");
  await eventually(() => field("Key").getAttribute("placeholder")).toBe("Set, and not shown");
  await eventually(() => field("Key").inputValue()).toBe("");
  spare.model.script = () => ({ text: "A spare answer." });
  world.model.script = () => ({ status: 401 });
  world.telegram.mention(A, MEMBER, "hello");
  await world.sees(A, "A spare answer.");
  expect(spare.model.requests.at(-1).key).toBe("sk-the-spare-key-0001");

  await field("Model").fill("half typed");
  await press("Reset");
  await operator.confirm("Reset");
  await eventually(() => field("Base URL").inputValue()).toBe("");
  await eventually(() => field("Model").inputValue()).toBe("");
});

test("the operator switches a plugin, follows one chat's log, runs the checks and takes a backup", async () => {
  const down = await serve((_request, response) => response.writeHead(503).end());
  const world = await withConsole({ MCP_SERVERS: JSON.stringify({ almanac: { url: down, chats: [A.id] } }) });
  const operator = await asOperator(world);
  await operator.open("Plugins");
  await operator.role("listitem").filter({ hasText: "almanac" }).waitFor();
  await operator.audit();
  await operator.flip("time");
  await operator.confirm("Cancel");
  await operator.isSwitched("time", true);
  await operator.flip("time");
  await operator.confirm("Switch off");
  await operator.isSwitched("time", false);
  expect((await world.ask(A, "the boathouse code")).tools).not.toContain("get_current_time");

  await world.send(B, MEMBER, "/help");
  await operator.open("Log");
  const linesOf = (chat) => operator.role("link", String(chat.id));
  await world.ask(B, "hello");
  await linesOf(B).first().waitFor();
  await operator.audit();
  await linesOf(A).first().click();
  await eventually(() => linesOf(B).count()).toBe(0);
  await operator.field("Group").selectOption(B.title);
  await operator.page.reload();
  await linesOf(B).first().waitFor();
  expect(await linesOf(A).count()).toBe(0);
  await operator.field("Level").selectOption("Errors");
  await operator.sees("Nothing matches.");

  await operator.open("Checks and backup");
  await operator.press("Run the checks");
  await operator
    .role("listitem")
    .filter({ hasText: /^model.*OK$/i })
    .first()
    .waitFor();
  await operator.audit();
  const { name, bytes } = await operator.download(operator.role("link", "Download a backup"));
  expect(name).toMatch(/^skald-.*\.jsonl\.gz$/);
  expect(String(gunzipSync(bytes))).toContain("the boathouse code");
});

test("the set-up leads from no config to the first answer", async () => {
  const model = new FakeModel();
  model.script = () => ({ text: "Hello from the first model." });
  const origin = await serve(model.handler);
  const env = {
    WEB_PANEL_ENABLED: "true",
    WEB_PANEL_PORT: String(await freePort()),
    SKALD_PROBE_PORTS: new URL(origin).port,
    PRIVATE_NETWORK_ALLOWLIST: origin,
  };
  const folder = scratchDir();
  runSkald(["start"], env, folder);
  await until("the console", () => fetch(`http://127.0.0.1:${env.WEB_PANEL_PORT}/`).catch(() => {}), 60);
  const run = runSkald(["console"], env, folder);
  expect(await run.exit).toBe(0);

  const operator = await Reader.at(run.stdout.trim());
  await operator.sees("The bot has no model yet");
  await operator.audit();
  await operator.follow("Set it up");
  await operator.press("Look on this machine");
  await operator.press(new RegExp(env.SKALD_PROBE_PORTS));
  await eventually(() => operator.field("Base URL").inputValue()).toBe(`${origin}/v1`);
  await operator.press("List models");
  await operator.sees("The server has 2 models.");
  await operator.field("Model").fill("test-model");
  await operator.role("button", "Save").first().click();
  await operator.sees(/^Done$/);
  await operator.save("TIMEZONE", "Europe/Lisbon");
  await operator.role("button", "Reset: TIMEZONE").waitFor();
  await operator.audit();
  await operator.follow("Open the chat");
  await operator.role("textbox", "Message").fill("hello");
  await operator.press("Send");
  await operator.sees("Hello from the first model.");
});
