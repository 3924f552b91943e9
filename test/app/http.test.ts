import { expect, test } from "vitest";
import { freePort, sleep, until } from "../support/helpers.ts";
import { BOT, MEMBER, Refusal } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

async function serving(config = {}) {
  const HTTP_PORT = await freePort();
  const world = await World.create({ HTTP_PORT, ...config });
  return { world, get: (path, init = {}) => fetch(`http://127.0.0.1:${HTTP_PORT}${path}`, init) };
}

test("/healthz follows the last poll", async () => {
  const { world, get } = await serving();
  await world.start();
  const becomes = (status) => until(`status ${status}`, async () => (await get("/healthz")).status === status);
  await becomes(200);
  world.telegram.intercept = (method) =>
    method === "getUpdates" ? Promise.reject(new Refusal(502, "Bad Gateway")) : undefined;
  world.telegram.say(A, MEMBER, "ends the poll that is open");
  await becomes(503);
  expect(await (await get("/healthz")).json()).toEqual({
    ok: false,
    database: true,
    updates: false,
    channels: { telegram: false },
  });
  world.telegram.intercept = () => {};
  await becomes(200);
});

test("/metrics counts turns, tokens and tools, and names no chat", async () => {
  const { world, get } = await serving();
  await world.start();
  await world.turn(A, {
    calls: [
      ["get_current_time", {}],
      ["made_up", {}],
    ],
  });
  const page = await (await get("/metrics")).text();
  for (const line of [
    'skald_turns_total{outcome="answered"} 1',
    'skald_tokens_total{type="input"} 180',
    'skald_tool_calls_total{tool="get_current_time"} 1',
    'skald_tool_calls_total{tool="unknown"} 1',
    "skald_turn_duration_seconds_count 1",
    'skald_queue_depth{queue="inbox"} 0',
    'skald_channel_up{channel="telegram"} 1',
  ]) {
    expect(page.split("\n")).toContain(line);
  }
  expect(page).not.toContain(String(A.id));
});

test("the webhook stores before it answers, and takes each update once and only with its secret", async () => {
  const { world, get } = await serving({ WEBHOOK_URL: "https://bot.example.org/hooks/a:b" });
  const launch = async () => {
    const before = world.telegram.callsTo("setWebhook").length;
    const run = world.launch();
    const { secret_token } = await until("setWebhook", () => world.telegram.callsTo("setWebhook")[before]);
    return { run, secret_token };
  };
  const { run, secret_token } = await launch();
  const post = async (body, secret = secret_token, path = "/hooks/a:b") =>
    (await get(path, { method: "POST", body, headers: { "x-telegram-bot-api-secret-token": secret } })).status;
  const update = JSON.stringify({ update_id: 1, message: world.telegram.write(A, MEMBER, `@${BOT.username} hi`) });
  const refused = [
    post(update, "wrong"),
    post(update, "é".repeat(43)),
    post("{"),
    post(update, secret_token, "/hooks/ax"),
  ];
  expect(await Promise.all(refused)).toEqual([401, 401, 400, 404]);
  expect(await post(" ".repeat(2 ** 20 + 1))).toBe(413);
  world.model.script = () => new Promise(() => {});
  expect(await post(update)).toBe(200);
  await run.kill();
  world.model.script = () => ({ text: "Kept" });
  await launch();
  expect(await post(update)).toBe(200);
  await world.sees(A, "Kept");
  expect(await post(JSON.stringify({ update_id: 2, message: world.telegram.write(A, MEMBER, "/start") }))).toBe(200);
  await world.sees(A, "Hello");
  expect([world.telegram.in(A).length, world.telegram.callsTo("getUpdates")]).toEqual([2, []]);
});

test("a webhook without a port, and a port that is taken, stop the start with the cause", async () => {
  await expect(World.start({ WEBHOOK_URL: "https://bot.example.org/x" })).rejects.toThrow("needs HTTP_PORT");
  const world = await World.create();
  await expect(world.restart({ HTTP_PORT: new URL(world.modelUrl).port })).rejects.toThrow(/HTTP_PORT.*EADDRINUSE/);
});

test("/metrics has the longest stall, and still has it at the next reading", async () => {
  const { world, get } = await serving();
  await world.start();
  const longest = async () =>
    Number(/^skald_longest_stall_seconds (.+)$/m.exec(await (await get("/metrics")).text())[1]);
  await sleep(50);
  const held = (await longest()) + 0.1;
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, held * 1000 + 20);
  await until("the stall to show", async () => (await longest()) >= held);
  expect(await longest()).toBeGreaterThanOrEqual(held);
});
