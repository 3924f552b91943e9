import { expect, test } from "vitest";
import { deferred, until } from "../../support/helpers.ts";
import { ADMIN, direct, MEMBER, OPERATOR } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";
import { findings } from "../web/doctor.ts";
import { startEmbeddings } from "./embeddings.ts";
import { attached, bury, idIn, OTHER, recalledIn, SMALL_WINDOW } from "./support.ts";

const MARCH = { date: Date.parse("2025-03-04T04:00Z") / 1000 };

async function start(config = {}) {
  const endpoint = await startEmbeddings();
  const probe = { name: "probe", setup: (host) => void Object.assign(tools, { host }) || {} };
  const tools = { host: undefined };
  const world = await World.start({ ...SMALL_WINDOW, ...endpoint.env, ...config }, [probe]);
  const rows = (table: string) => tools.host.database().selectFrom(table).selectAll().execute();
  const vectors = async (shelf: string) => (await rows("memory_vectors")).filter((row) => row.shelf === shelf);
  const settled = (text: string) =>
    until(`the vector of "${text}"`, async () => {
      const isWaiting = (await rows("timers")).some(({ owner }) => owner === "memory");
      return !isWaiting && endpoint.texts.some((one) => one.includes(text));
    });
  return { endpoint, world, rows, vectors, settled };
}

const recalled = async (world, text: string, chat = A) => recalledIn(await world.ask(chat, text));

test("messages, memories and documents are found by meaning, in their chat alone, and are paid for", async () => {
  const { endpoint, world, rows, settled } = await start();
  world.telegram.say(A, MEMBER, "doctor Okonkwo", MARCH);
  world.telegram.say(A, OTHER, "a forbidden word");
  world.telegram.say(A, OTHER, `a long tale ${"of woe ".repeat(200)}`);
  await bury(world, A);
  await bury(world, B);
  await world.call(A, "add_memory", { content: "crimson car" });
  await world.send(A, ADMIN, "/add_resource", attached(world, "menu.txt", "oolong tea"));
  for (const text of ["Okonkwo", "a long tale", "crimson", "oolong"]) await settled(text);
  const spent = (await rows("usage")).filter((row) => row.chat_id === A.id && row.item === "tokens");
  expect(Math.max(...spent.map(({ amount }) => amount))).toBeGreaterThan(4000);

  for (const [word, tool, expected] of [
    ["physician", "search_history", "Okonkwo"],
    ["automobile", "find_memory", "crimson"],
    ["beverage", "search_resources", "oolong"],
  ]) {
    expect(await recalled(world, `${word}?`)).toContain(expected);
    expect(await world.call(A, tool, { query: word })).toContain(expected);
    expect(await recalled(world, `${word}?`, B)).toBe("");
  }
  expect(await recalled(world, "explain quantum tunnelling?")).toBe("");
  expect(endpoint.texts.filter((text) => text.includes("Okonkwo"))).toHaveLength(1);
});

test("vectors follow edits and a new model, and are erased even once the endpoint is unset", async () => {
  const { endpoint, world, vectors, settled } = await start();
  const said = world.telegram.say(A, MEMBER, "doctor Okonkwo", MARCH);
  await bury(world, A);
  const id = idIn(await world.call(A, "add_memory", { content: "crimson bicycle" }, { from: OTHER }));
  await settled("Okonkwo");
  world.telegram.push({ edited_message: { ...said, text: "tea Lindqvist", edit_date: said.date + 5 } });
  await world.call(A, "update_memory", { id, content: "crimson car" }, { from: OTHER });
  for (const text of ["Lindqvist", "crimson car"]) await settled(text);
  expect(await recalled(world, "physician?")).toBe("");

  await world.stop();
  endpoint.texts = [];
  await world.restart({ MEMORY_EMBEDDING_MODEL: "mirrored" });
  await settled("Lindqvist");
  expect(await recalled(world, "beverage?")).toContain("Lindqvist");
  expect(await recalled(world, "automobile?")).toContain("crimson");

  await world.restart({ MEMORY_EMBEDDING_MODEL: undefined });
  await world.forget(A, MEMBER);
  const senders = async () => new Set((await vectors("messages")).map(({ sender_id }) => sender_id));
  await until("the member's to go", async () => !(await senders()).has(MEMBER.id));
  expect(await senders()).toContain(ADMIN.id);
  await world.send(A, ADMIN, "/gadmin");
  for (const label of ["Memory", "Erase it all", "Yes, erase"]) await world.press(A, label, ADMIN);
  expect([await vectors("messages"), await vectors("facts")]).toEqual([[], []]);
});

test("no vector is kept of a message that is erased while the endpoint works on it", async () => {
  const { endpoint, world, vectors, settled } = await start();
  const [reached, erased] = [deferred(), deferred()];
  endpoint.onTexts = async (texts) => texts.join().includes("Okonkwo") && (reached.resolve() ?? erased.promise);
  world.telegram.say(A, MEMBER, "doctor Okonkwo");
  world.telegram.say(A, OTHER, "noted");
  await reached.promise;
  await world.forget(A, MEMBER);
  await until(
    "the erasure",
    async () => !(await world.call(A, "search_history", {}, { from: OTHER })).includes("Okonkwo"),
  );
  erased.resolve();
  await settled("noted");
  expect((await vectors("messages")).filter(({ sender_id }) => sender_id === MEMBER.id)).toEqual([]);
});

test("an endpoint that hangs or fails leaves words working, is reported once, and the backlog follows later", async () => {
  const { endpoint, world, settled } = await start();
  world.telegram.say(A, MEMBER, "the gate sticks", MARCH);
  await bury(world, A);
  await settled("the gate sticks");
  for (const state of ["hanging", "down", "down", "down"]) {
    endpoint.state = state;
    expect(await recalled(world, "the gate?")).toContain("sticks");
  }
  expect((await world.sees(direct(OPERATOR), "embedding model keeps failing")).text).toContain("503");
  world.telegram.say(A, MEMBER, "doctor Okonkwo");
  await until("a failed step", () => world.log.includes("could not make vectors"));
  endpoint.state = "up";
  await settled("Okonkwo");
  expect(world.telegram.textsIn(direct(OPERATOR))).toHaveLength(1);
});

test("a backlog leaves the last of the budget to questions, and takes the newest talk first", async () => {
  const { endpoint, world, rows } = await start({ MEMORY_EMBEDDING_MODEL: undefined, GROUP_DAILY_TOKENS: 20_000 });
  await bury(world, A, { count: 400 });
  await world.restart({ MEMORY_EMBEDDING_MODEL: "plain" });
  await until("the long wait", async () => (await rows("timers")).some(({ due_at }) => due_at > Date.now() + 60_000));
  expect(endpoint.tokens).toBeLessThan(17_500);
  expect(endpoint.texts.join()).toContain("filler 399:");
  expect(await recalled(world, "filler 7?")).toContain("filler 7:");
});

test("doctor tries the endpoint, and names what is missing or wrong", async () => {
  const { env } = await startEmbeddings();
  const statusWith = async (change: object) =>
    (await findings(await World.create({ ...env, ...change }), "embeddings"))[0];
  expect(await statusWith({})).toMatchObject({ status: "ok", detail: "plain, 384 dimensions" });
  expect(await statusWith({ MEMORY_EMBEDDING_API_KEY: "sk-wrong" })).toMatchObject({ status: "fail" });
  expect(await statusWith({ MEMORY_EMBEDDING_MODEL: undefined })).toMatchObject({ status: "warn" });
});
