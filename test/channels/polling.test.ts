import { expect, test } from "vitest";
import { until } from "../support/helpers.ts";
import { OPERATOR, Refusal, TOKEN } from "../support/telegram.ts";
import { A, runSkald, World } from "../support/world.ts";

function failOnce({ telegram }: World, failing: string, error: Error) {
  telegram.intercept = (method) => {
    if (method === failing && telegram.callsTo(method).length === 1) throw error;
  };
}

test.each([
  ["getUpdates", new Refusal(409, "Conflict: terminated by other getUpdates request"), /another instance/],
  ["getUpdates", new Refusal(502, "Bad Gateway"), /trying again/],
  ["getUpdates", new Error("the connection drops"), /trying again/],
  ["getMe", new Error("the connection drops"), /cannot reach Telegram/],
])("when %s meets %s, the log says so without the token and the bot goes on", async (method, error, line) => {
  const world = await World.create();
  failOnce(world, method, error);
  await world.start();
  await world.turn(A);
  expect(world.log).toMatch(line);
  expect(world.log).not.toContain(TOKEN);
});

test("a wrong token stops the start, naming the cause and the fix", async () => {
  const world = await World.create({ BOT_TOKEN: "1:WrongWrongWrong" });
  await expect(world.start()).rejects.toThrow(/BOT_TOKEN.*BotFather/);
});

test("a token revoked while polling ends the process, without a stack trace", async () => {
  const world = await World.create();
  failOnce(world, "getUpdates", new Refusal(401, "Unauthorized"));
  const run = runSkald(["start"], world.env(), world.dataDir);
  expect(await run.exit).not.toBe(0);
  expect(run.stderr).toMatch(/BOT_TOKEN.*BotFather/);
  expect(run.stderr).not.toMatch(/^\s+at /m);
});

test("the start removes a webhook, warns of privacy mode, and gives each audience its menu", async () => {
  const world = await World.create();
  world.telegram.me.can_read_all_group_messages = false;
  await world.start();
  const menu = (type: string) =>
    world.telegram
      .callsTo("setMyCommands")
      .find(({ scope }) => scope.type === type && (scope.chat_id ?? OPERATOR.id) === OPERATOR.id)
      ?.commands.map(({ command }) => command);

  expect(await until("the operator's menu", () => menu("chat"))).toContain("whitelist");
  expect(menu("all_chat_administrators")).toContain("reset");
  expect(menu("all_chat_administrators")).not.toContain("whitelist");
  expect(menu("default")).toContain("stop");
  expect(menu("default")).not.toContain("reset");
  expect(world.telegram.callsTo("deleteWebhook")).toEqual([{}]);
  expect(world.log).toContain("Privacy mode is on");
});
