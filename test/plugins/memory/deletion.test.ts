import { expect, test } from "vitest";
import { until } from "../../support/helpers.ts";
import { BOSS, inMemory, MEI, MemoryChannel, YUN } from "../../support/memory-channel.ts";
import { startEmbeddings } from "./embeddings.ts";
import { summaryRequests } from "./support.ts";

const CLUB = "club";
const WORDS = "my locker code is zanzibar";

async function start(config = {}) {
  const seen = { host: undefined, edits: [] };
  const watcher = {
    name: "watcher",
    setup(host) {
      seen.host = host;
      return { onEdit: (entry) => void seen.edits.push(entry) };
    },
  };
  const { world, channel } = await inMemory(config, [watcher], new MemoryChannel("mem", ["edit", "delete"]));
  let turns = 0;
  async function ask(text: string, calls = undefined) {
    const mark = `Answer ${++turns}.`;
    world.model.script = ({ results }) => (calls && !results.length ? { calls } : { text: mark });
    await channel.say(CLUB, YUN, `@skald ${text}`);
    await channel.sees(CLUB, mark);
    return world.model.requests.findLast(({ question }) => question.includes("<context>Now:"));
  }
  /** A command is answered only after the deletion before it. */
  async function remove(...messageIds: string[]) {
    await channel.push(CLUB, BOSS, { type: "deleted", messageIds });
    await channel.ask(CLUB, BOSS, "/memory");
  }
  const rows = (table: string) => seen.host.database().selectFrom(table).selectAll().execute();
  async function tablesWith(word: string) {
    const tables = ["messages", "traces", "storage", "memory_facts", "memory_results", "catchup_summaries"];
    const all = await Promise.all(tables.map(rows));
    return tables.filter((_, at) => JSON.stringify(all[at]).includes(word));
  }
  return { world, channel, seen, ask, remove, rows, tablesWith };
}

async function reply(channel, id: string, text: string) {
  const message = {
    id: `$reply:${text}`,
    date: Date.now(),
    sender: { id: YUN, name: YUN, kind: "user" },
    text,
    attachments: [],
    mentionsMe: text.includes("@skald"),
    replyTo: { id, text: WORDS, sender: { id: MEI, name: MEI, kind: "user" }, attachments: [], fromMe: false },
  };
  await channel.push(CLUB, YUN, { type: "message", message });
}

test("a deleted message's words leave every table and the prompt, at no cost", async () => {
  const { world, channel, ask, remove, tablesWith } = await start();
  const id = await channel.say(CLUB, MEI, WORDS);
  await channel.say(CLUB, YUN, "the locker room is painted teal");
  for (let n = 0; n < 30; n++) await channel.say(CLUB, YUN, `${n}: ${"grey skies and a late bus. ".repeat(12)}`);
  await reply(channel, id, "noted");
  world.model.script = ({ question }) => {
    const cite = (words: string) => new RegExp(`(h\\d+) .*${words}`).exec(question)?.[1];
    const facts = `FACT ${cite("zanzibar")} self: Has the code zanzibar\nFACT ${cite("teal")} group: The room is teal`;
    return {
      text: question.includes("New messages")
        ? `Mei's code is zanzibar.\n${facts}`
        : `- zanzibar [${cite("zanzibar")}]`,
    };
  };
  await channel.ask(CLUB, BOSS, "/compact");
  await channel.say(CLUB, BOSS, "/catchup 8h");
  await channel.sees(CLUB, "zanzibar");
  const calls = [
    ["search_history", { query: "locker code" }],
    ["list_memories", {}],
  ];
  await ask("what is the locker code?", calls);
  expect(await tablesWith("zanzibar")).toEqual(
    expect.arrayContaining(["messages", "traces", "storage", "memory_facts", "catchup_summaries"]),
  );

  const paid = world.model.requests.length;
  await remove(id);
  expect(await tablesWith("zanzibar")).toEqual([]);
  const { body, results } = await ask("what is the locker code?", calls);
  expect(JSON.stringify(body)).not.toContain("zanzibar");
  expect(results).toEqual([expect.stringContaining("painted teal"), expect.stringContaining("The room is teal")]);
  await world.stop();
  expect(world.model.requests.length - paid).toBe(2);
  expect(summaryRequests(world)).toHaveLength(1);
});

test("a result that was kept whole goes, and so does a memory that the message asked for", async () => {
  const { channel, seen, ask, remove, tablesWith } = await start();
  await ask("remember zanzibar", [["add_memory", { content: "The code is zanzibar" }]]);
  const [{ chat_id }] = await seen.host.database().selectFrom("messages").selectAll().execute();
  const result = { chat_id, tool: "read_history", text: WORDS, chars: WORDS.length, date: Date.now() };
  await seen.host.database().insertInto("memory_results").values(result).execute();
  await remove(channel.in(CLUB)[0].replyTo);
  expect(await tablesWith("zanzibar")).toEqual([]);
});

test("neither a late edit nor a late quote brings the words back, and plugins can tell a deletion from an edit", async () => {
  const { world, channel, seen, remove, tablesWith } = await start();
  const id = await channel.say(CLUB, MEI, "[deleted]");
  await channel.say(CLUB, MEI, WORDS, { id, edited: true });
  await remove(id);
  await channel.say(CLUB, MEI, `${WORDS}!`, { id, edited: true });
  await reply(channel, id, "what?");
  await reply(channel, id, "@skald what?");
  await until("the question", () => world.model.requests.length);
  expect(world.model.requests[0].prompt).not.toContain("zanzibar");
  expect(await tablesWith("zanzibar")).toEqual([]);
  expect(seen.edits.map(({ deleted }) => deleted)).toEqual([undefined, true]);
});

test.each([0, 2])("an answer goes when its part %i is deleted, and the one before it stays", async (part) => {
  const { world, channel, ask, remove } = await start();
  await ask("hello");
  world.model.script = () => ({ text: `${"The code is zanzibar. ".repeat(110)}The end.` });
  await channel.say(CLUB, MEI, "@skald tell me");
  await channel.sees(CLUB, "The end.");
  await channel.ask(CLUB, BOSS, "/memory");
  await remove(channel.in(CLUB)[1 + part].id);
  const { prompt } = await ask("and now?");
  expect([prompt.includes("zanzibar"), prompt.includes("Answer 1.")]).toEqual([false, true]);
});

test("deleting what has no entry, such as a preview, takes nothing", async () => {
  const { channel, seen, ask, remove, rows } = await start();
  await ask("what time is it?", [["get_current_time", {}]]);
  const notice = await channel.ask(CLUB, BOSS, "/memory");
  const before = [await rows("messages"), await rows("traces")];
  await remove(notice.id, "$out:preview");
  await remove();
  expect([await rows("messages"), await rows("traces")]).toEqual(before);
  expect(seen.edits).toEqual([]);
});

test("a summary that is being written when one of its messages is deleted is not kept", async () => {
  const { world, channel, seen, tablesWith } = await start({ CONTEXT_MAX_TOKENS: 500 });
  const id = await channel.say(CLUB, MEI, WORDS);
  for (let n = 0; n < 30; n++) await channel.say(CLUB, YUN, `${n}: grey skies and a late bus`);
  let isWritten = false;
  world.model.script = async ({ system }) => {
    if (!system.includes("running summary")) return { text: "ok" };
    await channel.push(CLUB, BOSS, { type: "deleted", messageIds: [id] });
    await until("the deletion", () => seen.edits.length);
    isWritten = true;
    return { text: "Mei's code is zanzibar." };
  };
  await channel.ask(CLUB, YUN, "@skald hello");
  await until("the summary", () => isWritten);
  world.model.script = () => ({ text: "Buses were late." });
  await channel.ask(CLUB, BOSS, "/compact");
  expect(summaryRequests(world)[1].question).not.toContain("zanzibar");
  expect(await tablesWith("zanzibar")).toEqual([]);
});

test("its vector goes, and nothing is embedded in its place", async () => {
  const endpoint = await startEmbeddings();
  const { channel, remove, rows } = await start(endpoint.env);
  const id = await channel.say(CLUB, MEI, WORDS);
  await until("the vector", async () => (await rows("memory_vectors")).length, 30);
  const sent = endpoint.texts.length;
  await remove(id);
  await until("no vector", async () => !(await rows("memory_vectors")).length, 30);
  expect(endpoint.texts).toHaveLength(sent);
});
