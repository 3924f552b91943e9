import { z } from "skald-bot/plugin";
import { expect, test } from "vitest";
import { priced } from "../../src/chats/prices.ts";
import { ADMIN, MEMBER, user } from "../support/telegram.ts";
import { A, B, World } from "../support/world.ts";

const YUN = user(103, "Yun @all");
const USAGE = { input: 1_000_000, cached: 600_000, written: 100_000, output: 50_000, cost: 7 };

async function spend(world, chat, from, step) {
  world.model.script = () => ({ text: "Done.", ...step });
  return world.send(chat, from, "@skald_test_bot go on");
}

async function usagePage(world) {
  await world.send(A, ADMIN, "/gadmin");
  await world.press(A, "Usage", ADMIN);
  return world.telegram.in(A).at(-1);
}

test("the operator's price wins on the operator's key alone, and dollars are never taken for another currency", () => {
  const PRICES = { big: { input: 2, cached: 0.5, cache_write: 4, output: 10 }, plain: { input: 1, output: 2 } };
  const costOf = (PRICE_CURRENCY, model, ownKey = false) =>
    priced(USAGE, { PRICES, PRICE_CURRENCY }, { ownKey, model }).cost;
  expect([costOf("CNY", "big"), costOf("CNY", "plain"), costOf("CNY", "big", true)]).toEqual([1.8, 1.1, 7]);
  expect([costOf("USD", "other"), costOf("CNY", "other"), costOf("CNY", "constructor")]).toEqual([
    7,
    undefined,
    undefined,
  ]);
});

test("a provider's price shows in /why, /usage and by member, which only admins see, of their own chat", async () => {
  const world = await World.start();
  const answer = await spend(world, A, YUN, { tokens: 5000, billed: { cost: 0.0123 } });
  await spend(world, A, MEMBER, { tokens: 700, billed: { cost_in_usd_ticks: 2e10 } });
  await spend(world, B, user(104, "Elsewhere"), { tokens: 9000, billed: { cost: 5 } });
  const why = await world.send(A, MEMBER, "/why", { reply_to_message: world.telegram.asUpdate(answer) });
  expect(why.text).toContain("Cost: $0.0123");
  const { text: open } = await world.send(A, MEMBER, "/usage");
  expect(open).toContain("In all: $2.01");
  expect(open).not.toContain("Yun");

  const { text, entities } = await usagePage(world);
  expect(text.split("Tokens by member, today\n")[1]).toBe("Yun @all (103): 5,000 · $0.0123\nMember (13): 700 · $2.00");
  expect(entities).toContainEqual({ type: "code", offset: text.indexOf("Yun"), length: 14 });
  await spend(world, A, MEMBER, { tokens: 100, billed: { cost: "free" } });
  await world.press(A, "last 30 days", ADMIN);
  await world.sees(A, "Member (13): 800 · ≥ $2.00");
});

test("with the operator's prices, models and services are summed in the operator's currency", async () => {
  const service = {
    name: "lookup",
    label: "Lookups",
    operator: { apiKey: "lookup-key-000001" },
    fields: [],
    dailyLimit: 0,
  };
  const look = async (scope) => scope.use(service, async () => "Looked.");
  const plugin = {
    name: "extra",
    setup: () => ({ services: [service], commands: [{ name: "look", description: "look", run: look }] }),
  };
  const PRICES = JSON.stringify({ "test-model": { input: 2, cached: 2, output: "2" }, lookup: 0.5 });
  const world = await World.start({ PRICES, PRICE_CURRENCY: "rmb" }, [plugin]);
  await spend(world, A, YUN, { tokens: 400_000, billed: { cost: 99 } });
  await world.send(A, YUN, "/look");
  const { text } = await usagePage(world);
  expect(text).toContain("Lookups: 1 · CN¥0.50");
  expect(text).toContain("(103): 400,000 · CN¥1.30");
});

test("with no price, no money is shown, and a plugin that had the key first keeps it", async () => {
  const seen = [];
  const plugin = { name: "shop", config: { PRICES: z.string() }, setup: ({ config }) => seen.push(config) && {} };
  const world = await World.start({ PRICES: "tea 3, cake 4" }, [plugin]);
  await spend(world, A, YUN, {});
  expect((await usagePage(world)).text).not.toMatch(/\$|In all/);
  expect(seen).toEqual([{ PRICES: "tea 3, cake 4" }]);
  expect(world.log).toContain("A plugin declares PRICES");
});
