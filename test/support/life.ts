// A little of everything that a bot stores, and the check that all of it is still there.

import { expect } from "vitest";
import { MEMBER as QQ_MEMBER } from "../channels/qq/onebot.ts";
import { CLUB } from "../channels/qq/support.ts";
import { enterKey, open, reply } from "./admin.ts";
import { sendJson, serve, until } from "./helpers.ts";
import { ADMIN, BOT, inTopic, MEMBER } from "./telegram.ts";
import { A, B, runSkald } from "./world.ts";

export const SECRET_KEY = "the master key of the test data";
const SEARCH_KEY = "tvly-group-key-4321";

/** Needs a Tavily stand-in, which checks the key. */
export async function live(world) {
  await enterKey(world, A, "Search", [SEARCH_KEY]);
  await reply(world, A, await open(world, A, "Persona"), "A ferryman");
  await open(world, B, "Tools", "get_current_time");
  await world.send(A, MEMBER, "/remind 2035-01-01 cross over");
  world.telegram.say(A, MEMBER, "船坞的密码是\u2028731942", inTopic(30));
  await world.call(A, "add_memory", { content: "The ferry leaves at dawn" });
  await world.send(B, MEMBER, "/muteme");
}

export async function expectLife(world, tavily) {
  const { system, prompt } = await world.turn(A, { extra: inTopic(30) });
  expect([system, prompt]).toEqual([expect.stringContaining("A ferryman"), expect.stringContaining("731942")]);
  expect(await world.call(A, "search_history", { query: "船坞" })).toContain("731942");
  expect(await world.call(A, "find_memory", { query: "ferry" })).toContain("at dawn");
  await world.call(A, "search_web", { query: "tides" });
  expect(tavily.keys.at(-1)).toBe(SEARCH_KEY);
  expect((await world.send(A, MEMBER, "/tasks")).text).toContain("cross over");
  expect((await open(world, A, "Change log")).text).toContain("…4321");
  const muted = world.telegram.say(B, MEMBER, `@${BOT.username} hello`);
  expect((await world.send(B, MEMBER, "/why", { reply_to_message: muted })).text).toContain("muted");
  expect((await open(world, B, "Tools")).buttons[0].text).toBe("🚫 get_current_time");
}

async function askOnQq(world, qq, text: string) {
  await until("QQ to connect", () => qq.calls.some(({ action }) => action === "get_group_list"));
  world.model.script = () => ({ text: "Noted" });
  const shown = qq.shown(CLUB).length;
  qq.mention(CLUB, QQ_MEMBER, text);
  await until("the answer on QQ", () => qq.shown(CLUB)[shown]);
  return world.model.requests.at(-1);
}

/** What could not be stored before 0.2.0. */
export async function liveOn(world, qq) {
  await open(world, A, "Character", "The librarian");
  await open(world, A, "Knowing people");
  await world.send(A, MEMBER, "/profile name Skipper");
  await world.send(B, ADMIN, "/welcome Ahoy, {name}");
  await askOnQq(world, qq, "渡轮五点开");
}

export async function expectLaterLife(world, qq) {
  const { system, question } = await world.turn(A);
  expect([system, question]).toEqual([expect.stringContaining("librarian"), expect.stringContaining("Skipper")]);
  expect((await world.send(B, ADMIN, "/welcome")).text).toContain("Ahoy, {name}");
  expect((await askOnQq(world, qq, "几点开")).prompt).toContain("渡轮五点开");
}

export async function tavilyStandIn() {
  const keys = [];
  const TAVILY_API_BASE = await serve((request, response) => {
    keys.push(request.headers.authorization.slice(7));
    sendJson(response, 200, { results: [], images: [], response_time: 0 });
  });
  return { keys, config: { TAVILY_API_BASE } };
}

/** Runs the executable on a world's data, and returns all that it said. */
export async function skald(world, ...args: string[]) {
  const run = runSkald(args, world.env(), world.dataDir);
  return { code: await run.exit, said: run.stdout + run.stderr };
}
