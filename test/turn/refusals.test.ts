import { z } from "skald-bot/plugin";
import { expect, test } from "vitest";
import { enterKey, ownServer } from "../support/admin.ts";
import { PNG } from "../support/helpers.ts";
import { filtering } from "../support/model.ts";
import { BOT, MEMBER } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const WORD = "quibblewort";
const fine = () => ({ text: "Fine." });
const ask = async (world, text, extra = {}) => (await world.send(A, MEMBER, `@${BOT.username} ${text}`, extra)).text;
/** Without the requests for a summary, which follow a move of the window. */
const turnsOf = (world) => world.model.requests.filter(({ tools }) => tools.length);
const lastPrompt = (world) => turnsOf(world).at(-1).prompt;

async function start(config = {}, hooks = {}) {
  const world = await World.start(config, [{ name: "extra", setup: () => hooks }]);
  world.model.script = filtering(WORD, fine);
  return world;
}

test("refused talk leaves the window, and the chat remembers what follows", async () => {
  const world = await start();
  world.telegram.say(A, MEMBER, `about ${WORD}`);
  expect(await ask(world, "my boat is green")).toBe("Fine.");
  const before = turnsOf(world).length;
  expect(await ask(world, "which colour?")).toBe("Fine.");
  expect(turnsOf(world)).toHaveLength(before + 1);
  expect(lastPrompt(world)).toContain("my boat is green");
});

test.each(["context", "instructions"])("a refusal of a plugin's %s costs none of the talk", async (hook) => {
  const world = await start({}, { [hook]: () => WORD });
  world.telegram.say(A, MEMBER, "my boat is green");
  for (const question of ["one", "two"]) expect(await ask(world, question)).toBe("Fine.");
  expect(lastPrompt(world)).toContain("my boat is green");
});

test("a refused question is declined, and costs none of the talk", async () => {
  const world = await start();
  world.telegram.say(A, MEMBER, "my boat is green");
  expect(await ask(world, WORD)).toContain("provider declined");
  expect(turnsOf(world)).toHaveLength(2);
  expect(await ask(world, "which colour?")).toBe("Fine.");
  expect(lastPrompt(world)).toContain("my boat is green");
});

test("the fallback gets a refused question with its talk, and no other", async () => {
  const world = await start({ LLM_FALLBACK_MODEL: "spare" });
  const first = world.model.script;
  world.model.script = (request) => (request.body.model === "spare" ? { text: "Spare." } : first(request));
  world.telegram.say(A, MEMBER, "my boat is green");
  expect(await ask(world, WORD)).toBe("Spare.");
  expect(lastPrompt(world)).toContain("my boat is green");
  expect(await ask(world, "and now?")).toBe("Fine.");
});

test("what a group's own provider refuses never reaches the operator's fallback", async () => {
  const own = await ownServer();
  const world = await start({ LLM_FALLBACK_MODEL: "spare", PRIVATE_NETWORK_ALLOWLIST: own.origin });
  await enterKey(world, A, "Model", [own.base, "sk-group-key-000001", "own-model"]);
  own.model.script = filtering(WORD, fine);
  expect(await ask(world, WORD)).toContain("provider declined");
  expect(world.model.requests).toEqual([]);
});

test("a refused tool result is withheld, from later turns too", async () => {
  const tools = [{ name: "look", description: "Looks.", parameters: z.object({}), run: () => WORD }];
  const world = await start({}, { tools });
  world.model.script = filtering(WORD, ({ results }) =>
    results[0] ? { text: results[0] } : { calls: [["look", {}]] },
  );
  expect(await ask(world, "my boat is green")).toContain("filter refused its result");
  world.model.script = filtering(WORD, fine);
  await ask(world, "which colour?");
  expect(lastPrompt(world)).toContain("my boat is green");
});

test("a refused picture is left out", async () => {
  const world = await start();
  const refusal = { status: 400, error: { code: "data_inspection_failed" } };
  world.model.script = ({ body }) => (JSON.stringify(body).includes("image_url") ? refusal : fine());
  expect(await ask(world, "look", world.telegram.photo(PNG))).toBe("Fine.");
});

test("a refusal in unknown words moves the window only when it comes again", async () => {
  const world = await start();
  world.model.script = ({ prompt }) => (prompt.includes(WORD) ? { status: 400, error: "Nein." } : fine());
  world.telegram.say(A, MEMBER, WORD);
  for (const question of ["one", "two", "three"]) expect(await ask(world, question)).toBe("Fine.");
  expect(turnsOf(world).map(({ prompt }) => prompt.includes(WORD))).toEqual([true, false, true, false, false]);
});

test.each([
  [{ text: "Take 2.", finish: "content_filter" }, "provider declined", 2],
  [{ text: "Take 2.", finish: "insufficient_system_resource" }, "could not get an answer", 4],
  [{ text: "<tool_call>{}</tool_call>" }, "could not get an answer", 3],
])("a model that keeps answering %j is given up", async (step, notice, requests) => {
  const world = await start();
  world.model.script = () => step;
  world.telegram.say(A, MEMBER, "earlier talk");
  world.telegram.mention(A, MEMBER, "how much?");
  await world.sees(A, notice);
  expect(world.telegram.textsIn(A)).toEqual([expect.stringContaining(notice)]);
  expect(turnsOf(world)).toHaveLength(requests);
});

const afterCall = (step) => (request) => (request.results.length ? step : { calls: [["get_current_time", {}]] });

test("a turn that fails after a tool call leaves a valid history", async () => {
  const world = await start();
  world.model.script = afterCall({ status: 400 });
  await ask(world, "time?");
  const { body } = await world.ask(A, "hello?");
  expect(body.messages.map(({ role }) => role).join(" ")).toContain("assistant tool assistant user");
});

test("so does one whose answer is revised into silence", async () => {
  const ended = [];
  const hush = {
    name: "hush",
    description: "Hushes.",
    run: ({ chat }) => chat.timers.set("hush", { at: Date.now(), data: 0 }).then(() => "Set."),
  };
  const onTimer = async (_timer, { startTurn }) => {
    ended.push(
      await startTurn({
        kind: "scheduled",
        sender: { ...MEMBER, name: "M", kind: "user" },
        text: "check",
        reason: "due",
        revise: () => "",
      }),
    );
    return {};
  };
  const world = await start({}, { commands: [hush], onTimer });
  world.model.script = afterCall({ text: "Nothing to report." });
  await world.send(A, MEMBER, "/hush");
  await expect.poll(() => ended, { timeout: 10_000 }).toMatchObject([{ outcome: "answered", answer: "" }]);
  const { body, prompt } = await world.ask(A, "hello?");
  expect(body.messages.map(({ role }) => role).join(" ")).toContain("assistant tool assistant user");
  expect(prompt).not.toContain("Nothing to report");
});

test("hidden reasoning neither empties the window nor grows without bound", async () => {
  const world = await start({ CONTEXT_MAX_TOKENS: 1000, USER_TURNS_PER_MINUTE: 0 });
  world.model.script = () => ({ text: "Fine.", fields: { reasoning_content: "ponder ".repeat(400) } });
  world.telegram.say(A, MEMBER, "my boat is green");
  for (let turn = 0; turn < 5; turn++) await ask(world, "well?");
  const [earlier, last] = world.model.requests.slice(-2).map(({ body }) => body.messages);
  expect(lastPrompt(world)).toContain("my boat is green");
  expect(last.filter((message) => message.reasoning_content).length).toBeOneOf([1, 2]);
  expect(last.slice(0, earlier.length - 1)).toEqual(earlier.slice(0, -1));
});
