import { z } from "skald-bot/plugin";
import { expect, onTestFinished, test, vi } from "vitest";
import { MINUTE } from "../../src/lib/time.ts";
import { enterKey, ownServer } from "../support/admin.ts";
import { BOT, direct, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, MODEL_KEY, World } from "../support/world.ts";

const mention = async (world) => (await world.send(A, MEMBER, `@${BOT.username} hi`)).text;

async function start(config = {}, plugins = []) {
  const second = await ownServer();
  second.model.script = () => ({ text: "From the second" });
  const fallback = { LLM_FALLBACK_API_BASE: second.base, LLM_FALLBACK_MODEL: "second" };
  return { second: second.model, world: await World.start({ ...fallback, ...config }, plugins) };
}

test("the second model takes over in mid-turn without running tools again, and the first is tried again later", async () => {
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const run = vi.fn(() => "the result");
  const tools = [{ name: "probe", description: "Probes.", parameters: z.object({}), run }];
  const { world, second } = await start({}, [{ name: "extra", setup: () => ({ tools }) }]);
  world.model.script = ({ results }) => (results.length ? { status: 503 } : { calls: [["probe", {}]] });
  expect(await mention(world)).toBe("From the second");
  expect(run).toHaveBeenCalledOnce();
  expect(second.requests[0]).toMatchObject({ results: ["the result"], key: undefined });
  await world.sees(direct(OPERATOR), "fallback model has taken over");

  world.model.script = () => ({ text: "From the first" });
  expect(await mention(world)).toBe("From the second");
  vi.setSystemTime(Date.now() + MINUTE);
  expect(await mention(world)).toBe("From the first");
});

test("a second model alone is asked at the first one's server", async () => {
  const world = await World.start({ LLM_FALLBACK_MODEL: "second" });
  world.model.script = ({ body, key }) =>
    body.model === "second" && key === MODEL_KEY ? { text: "Saved" } : { status: 429 };
  expect(await mention(world)).toBe("Saved");
});

test("the second model answers for one that has been retired", async () => {
  const { world } = await start();
  world.model.script = () => ({ status: 400, error: { message: "Gone.", code: "model_decommissioned" } });
  expect(await mention(world)).toBe("From the second");
});

test("a group's failing key never leads to the operator's fallback", async () => {
  const own = await ownServer();
  const { world, second } = await start({ PRIVATE_NETWORK_ALLOWLIST: own.origin });
  await enterKey(world, A, "Model", [own.base, "sk-group-key-000001", "own-model"]);
  own.revoked.add("sk-group-key-000001");
  expect(await mention(world)).toContain("could not get an answer");
  expect([second.requests, world.model.requests]).toEqual([[], []]);
});
