import { z } from "skald-bot/plugin";
import { expect, test, vi } from "vitest";
import { until } from "../support/helpers.ts";
import { never } from "../support/model.ts";
import { ADMIN, BOT, direct, group, MEMBER, OPERATOR, Refusal } from "../support/telegram.ts";
import { A, B, MODEL_KEY, World } from "../support/world.ts";

const withParts = (parts, config = {}) => World.start(config, [{ name: "extra", setup: () => parts }]);
const tool = (more) => ({ name: "probe", description: "Probes.", parameters: z.object({}), run: () => "ok", ...more });

test("/stop spares the sender's queued commands", async () => {
  const world = await World.start();
  world.model.script = never;
  world.telegram.mention(A, MEMBER, "endless");
  await until("the request", () => world.model.requests[0]);
  world.telegram.say(A, MEMBER, "/muteme");
  await world.send(A, MEMBER, "/stop");
  world.telegram.say(A, MEMBER, "off the record");
  expect((await world.turn(A, { from: ADMIN })).prompt).not.toContain("off the record");
});

test("a muted member's edit is not kept", async () => {
  const world = await World.start();
  const { message_id } = world.telegram.say(A, MEMBER, "harmless");
  await world.send(A, MEMBER, "/muteme");
  world.telegram.push({ edited_message: world.telegram.write(A, MEMBER, "off the record", { message_id }) });
  expect((await world.turn(A, { from: ADMIN })).prompt).not.toContain("off the record");
});

test("a move in mid-batch loses no message whose id the old group had used", async () => {
  const [old, grown] = [{ id: -501, type: "group", title: "Small" }, group(9)];
  const world = await World.start({ ALLOWED_CHAT_IDS: old.id });
  world.telegram.say(old, MEMBER, "before the move", { message_id: 2 });
  world.telegram.say(old, ADMIN, "", { migrate_to_chat_id: grown.id });
  world.telegram.say(grown, MEMBER, "after the move", { message_id: 2 });
  expect((await world.turn(grown)).prompt).toMatch(/before the move.*after the move/s);
});

test("a tool whose `offered` throws is left out, and the turn goes on", async () => {
  const world = await withParts({ tools: [tool({ offered: () => JSON.parse("{") })] });
  expect((await world.turn(A, { seconds: 4 })).tools).not.toContain("probe");
});

test("a secret that Markdown would join up is still hidden", async () => {
  const world = await World.start();
  world.model.script = () => ({ text: MODEL_KEY.replaceAll("-", "\\-") });
  expect((await world.send(A, MEMBER, `@${BOT.username} go`)).text).not.toContain(MODEL_KEY);
});

test("a result that JSON cannot hold becomes an error for the model", async () => {
  const world = await withParts({ tools: [tool({ run: () => ({ rows: 1n }) })] });
  expect(await world.call(A, "probe", {})).toMatch(/^Error: .*BigInt/);
});

test("/whitelist shows a group whose request never reached the operator", async () => {
  const world = await World.start();
  const office = direct(OPERATOR);
  world.telegram.intercept = (method, { chat_id }) => {
    if (method === "sendMessage" && chat_id === office.id)
      throw new Refusal(403, "Forbidden: bot can't initiate conversation with a user");
  };
  world.telegram.changeMembership(group(9), ADMIN, "left", "member");
  await until("the refusal", () => world.log.includes("initiate"));
  world.telegram.intercept = () => {};
  expect((await world.send(office, OPERATOR, "/whitelist")).text).toContain("Group 9");
});

test("a plugin cannot take over one of the runtime's config keys", async () => {
  const setup = vi.fn(() => ({}));
  await expect(
    World.start({}, [{ name: "odd", config: { LLM_MODEL: z.string().transform(() => "other") }, setup }]),
  ).rejects.toThrow(/LLM_MODEL/);
});

test("questions queued in a group that removes the bot cost no request", async () => {
  const world = await World.start();
  world.model.script = async () => {
    if (world.model.requests.length === 1) world.telegram.changeMembership(A, ADMIN, "member", "kicked");
    await until("the news", () => !world.telegram.unacknowledged);
    return { text: "ok" };
  };
  for (const text of ["one", "two", "three"]) world.telegram.mention(A, MEMBER, text);
  await until("the first turn's end", () => world.log.includes('"msg":"turn"'));
  await world.send(B, MEMBER, "/start");
  expect(world.model.requests).toHaveLength(1);
});

test("a flood of commands gets one notice, and leaves room for others", async () => {
  const world = await World.start({ USER_TURNS_PER_MINUTE: 1 });
  for (let n = 0; n < 20; n++) world.telegram.say(A, MEMBER, n % 2 ? "/help" : `/nonsense@${BOT.username}`);
  await world.turn(A, { from: ADMIN });
  expect(world.telegram.textsIn(A).slice(3)).toEqual([expect.stringContaining("too quickly"), "Answer 1."]);
});
