import { expect, test } from "vitest";
import { isOnDisk, until } from "../support/helpers.ts";
import { ADMIN, BOT, group, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const ELSEWHERE = group(77);

function summon(world, from, text, extra = {}) {
  const guest_query_id = `query-${world.telegram.updates.length}`;
  world.telegram.push({
    guest_message: world.telegram.write(ELSEWHERE, from, `@${BOT.username} ${text}`, { guest_query_id, ...extra }),
  });
  return () => world.telegram.sent.find(({ inlineId }) => inlineId === guest_query_id);
}

test("a guest gets one bounded answer from stateless tools, and nothing is kept", async () => {
  const world = await World.start({ GUEST_ALLOWED_USER_IDS: "*", GUEST_MODE_MAX_REPLY_CHARS: 50 });
  const calls = [["list_tasks", {}]];
  world.model.script = ({ results }) => (results.length ? { text: `**${"long 😀 ".repeat(30)}end**` } : { calls });
  const quoted = world.telegram.write(ELSEWHERE, ADMIN, "the quoted walrus");
  const { text } = await until("the answer", summon(world, MEMBER, "about a narwhal", { reply_to_message: quoted }));
  expect(text.length).toBeLessThanOrEqual(50);
  const { tools, results, question } = world.model.requests[1];
  expect([tools.includes("get_current_time"), tools.includes("list_tasks")]).toEqual([true, false]);
  expect([results[0], question]).toEqual([expect.stringContaining("unknown tool"), expect.stringContaining("walrus")]);
  await until("another answer", summon(world, MEMBER, "again"));
  expect(world.model.requests.at(-1).prompt).not.toContain("narwhal");
  expect(world.telegram.calls.filter(({ params }) => params.chat_id < 0)).toEqual([]);
  expect(["narwhal", "long 😀"].filter((words) => isOnDisk(world.dataDir, words))).toEqual([]);
});

test("a slow answer replaces its placeholder", async () => {
  const world = await World.start();
  const answer = summon(world, OPERATOR, "slowly");
  world.model.script = () => until("the placeholder", answer).then(() => ({ text: "At last" }));
  await until("the edit", () => answer()?.text === "At last");
  expect(world.telegram.callsTo("answerGuestQuery")).toHaveLength(1);
});

test("by default only operators are answered, and with Guest mode off nobody is", async () => {
  const world = await World.start();
  summon(world, MEMBER, "hello");
  await until("the answer", summon(world, OPERATOR, "hello"));
  await world.restart({ GUEST_MODE_ENABLED: false });
  summon(world, OPERATOR, "hello");
  await world.send(A, MEMBER, "/start");
  await world.stop();
  expect(world.model.requests).toHaveLength(1);
});

test.each([
  [{ USER_TURNS_PER_MINUTE: 1 }, "too quickly"],
  [{ USER_DAILY_TOKENS: 100 }, "Your daily budget"],
])("a guest is under %j", async (limit, notice) => {
  const world = await World.start({ GUEST_ALLOWED_USER_IDS: MEMBER.id, ...limit });
  await world.turn(A);
  expect((await until("the notice", summon(world, MEMBER, "more"))).text).toContain(notice);
});
