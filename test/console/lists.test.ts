import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pageOfItems, Refused, setting } from "skald-bot/plugin";
import { expect, test } from "vitest";
import { startConsole } from "../support/console.ts";
import { deferred, serve, until } from "../support/helpers.ts";
import { group, MEMBER } from "../support/telegram.ts";
import { A, B } from "../support/world.ts";

const listOf = (name: string, chat = A) => `/chats/${chat.id}/lists/${name}`;
const uploadsOf = (world) => readdirSync(join(world.dataDir, "uploads"));
const textsIn = async (client, path) => (await client.items(path)).map(({ text }) => text);

test("history is searched and paged, and memories are added, tried, corrected and deleted, within one group", async () => {
  const { world, operator, adminOf } = await startConsole();
  const admin = await adminOf();
  for (const text of ["the sauna opens at six", "船坞的密码是七三一", "see you"]) world.telegram.say(A, MEMBER, text);
  await world.ask(B, "our sauna is shut");
  await until("the talk", async () => (await textsIn(admin, listOf("history")))[0] === "see you");
  expect(await admin.ok(`GET ${listOf("history")}?offset=1&limit=1`)).toMatchObject({
    items: [{ text: "船坞的密码是七三一" }],
    next: 2,
  });
  expect(await textsIn(admin, `${listOf("history")}?search=sauna`)).toEqual(["the sauna opens at six"]);
  expect(await textsIn(admin, `${listOf("history")}?search=船坞`)).toHaveLength(1);

  await admin.ok(`POST ${listOf("memories")}`, { text: "The ferry leaves at dawn" });
  const [{ id }] = await admin.items(`${listOf("memories")}?search=ferry`);
  await operator.call(`DELETE ${listOf("memories", B)}/${id}`);
  await operator.call(`PATCH ${listOf("memories", B)}/${id}`, { text: "The ferry sank" });
  expect((await textsIn(admin, `${listOf("recall")}?search=when is the ferry?`))[0]).toContain("at dawn");
  await admin.ok(`PATCH ${listOf("memories")}/${id}`, { text: "The ferry leaves at noon" });
  expect((await world.ask(A, "when is the ferry?")).prompt).toContain("at noon");
  await admin.ok(`DELETE ${listOf("memories")}/${id}`);
  expect(await admin.items(listOf("memories"))).toEqual([]);
  expect(await admin.items(`/chats/${A.id}/changes`)).toHaveLength(3);
});

test("a document is read in its encoding, and neither a path nor a private address is", async () => {
  const { world, operator, adminOf } = await startConsole();
  const [admin, documents] = [await adminOf(), listOf("documents")];
  await world.send(B, MEMBER, "/help");
  const gbk = Buffer.from("c4e3bac3cac0bde7", "hex");
  expect((await admin.call(`POST ${documents}/files?name=a.txt`, gbk)).error).toContain("gb18030");
  await admin.ok(`POST ${documents}/files?name=../a.txt&encoding=gb18030`, gbk);
  expect(await world.call(A, "search_resources", { query: "世界" })).toContain("你好世界");
  const inner = await serve((_request, response) => response.end("for staff"));
  for (const text of [inner, world.env().CONFIG_FILE, `file://${world.env().CONFIG_FILE}`])
    expect((await admin.call(`POST ${documents}`, { text })).status).toBe(400);
  const [{ id }] = await admin.items(documents);
  await operator.call(`DELETE ${listOf("documents", B)}/${id}`);
  expect(await admin.items(documents)).toHaveLength(1);
  await admin.ok(`DELETE ${documents}/${id}`);
  expect([await admin.items(documents), uploadsOf(world)]).toEqual([[], []]);
});

test("a Telegram export is imported once, and a bad one is named without the server's path", async () => {
  const { world, adminOf } = await startConsole();
  const admin = await adminOf();
  const upload = (text) => admin.call(`POST ${listOf("import")}/files?name=result.json`, Buffer.from(text));
  const messages = Array.from({ length: 1200 }, (_, n) => ({
    id: 5000 + n,
    type: "message",
    date: "2020-09-13T20:26:40",
    date_unixtime: "1600000000",
    from: "Mei",
    from_id: "user77",
    text: n ? `remark ${n}` : ["the ", { type: "bold", text: "sauna" }, " opens at six"],
  }));
  const exported = JSON.stringify({ name: A.title, type: "private_supergroup", id: -A.id - 1e12, messages }, null, 1);
  expect((await upload(`\ufeff${exported.replaceAll("\n", "\r\n")}`)).done).toMatch(/^Imported 1,?200\b/);
  expect((await upload(exported)).done).toMatch(/^Imported 0\b/);
  expect(await textsIn(admin, `${listOf("history")}?search=sauna`)).toEqual(["the sauna opens at six"]);
  for (const bad of ["", "<html>", "[1]", '{"a":1}', exported.slice(0, 5000)]) {
    const { reason, error } = await upload(bad);
    expect([reason, error.includes("result.json"), error.includes(world.dataDir)]).toEqual(["invalid", true, false]);
  }
  expect(uploadsOf(world)).toEqual([]);
});

test("tasks, the digest and skills are listed and changed", async () => {
  const { world, adminOf } = await startConsole();
  const admin = await adminOf();
  await world.send(A, MEMBER, "/remind 2035-01-01 cross over");
  const [task] = await admin.items(listOf("tasks"));
  expect(task).toMatchObject({ text: "cross over", by: "Member" });
  await admin.ok(`DELETE ${listOf("tasks")}/${task.id}`);
  const again = await admin.with({ "accept-language": "zh" }).call(`DELETE ${listOf("tasks")}/${task.id}`);
  expect(again).toMatchObject({ status: 400, error: expect.stringContaining("任务") });

  expect((await admin.call(`POST ${listOf("digest")}`, { text: "soon" })).status).toBe(400);
  await admin.ok(`POST ${listOf("digest")}`, { text: "２１：００" });
  expect(await textsIn(admin, listOf("digest"))).toEqual([expect.stringContaining("21:00")]);
  await admin.ok(`DELETE ${listOf("digest")}/digest`);

  const upload = (text) => admin.call(`POST ${listOf("skills")}/files?name=SKILL.md`, Buffer.from(text));
  expect((await upload("no front matter")).reason).toBe("invalid");
  await upload("\ufeff---\r\nname: tides\r\ndescription: Reads tide tables.\r\n---\r\nLook them up.");
  expect(await admin.items(listOf("skills"))).toMatchObject([{ id: "tides", text: "Reads tide tables." }]);
  await admin.ok(`DELETE ${listOf("skills")}/tides`);
  for (const name of ["tasks", "digest", "skills"]) expect(await admin.items(listOf(name))).toEqual([]);
});

/** An outside plugin, whose uploads wait until they are released or given up. */
function shelf() {
  const [released, runs] = [deferred(), []];
  async function run(file, { signal }, progress) {
    runs.push(signal);
    progress(0.5);
    await new Promise((resolve) => released.promise.then(resolve) && signal.addEventListener("abort", resolve));
    return `Took ${file.size} bytes`;
  }
  const list = {
    name: "books",
    page: { name: "shelf", title: "Shelf" },
    title: { en: "Books", "zh-CN": "书" },
    read: async (query) => pageOfItems([{ id: "1", text: "Njal's saga" }], query),
    remove: () => Promise.reject(new Refused("It is on loan.")),
    edit: () => Promise.reject(new Error("at /srv/shelf.js")),
    upload: { label: "Add", maxBytes: 2048, run },
  };
  const settings = [{ key: "loan_days", label: "Days of a loan", schema: setting.integer({ max: 30 }), default: 7 }];
  const config = { SHELF_NAME: setting.text().default("Oak").describe("What it is called.") };
  return { released, runs, plugins: [{ name: "shelf", config, setup: () => ({ lists: [list], settings }) }] };
}

test("an outside plugin's keys, settings and lists appear, and only its refusals are shown", async () => {
  const { operator, adminOf } = await startConsole(shelf());
  const admin = (await adminOf()).with({ "accept-language": "zh" });
  expect((await operator.items("/config")).at(-1)).toMatchObject({
    key: "SHELF_NAME",
    section: "Plugin shelf",
    default: "Oak",
  });
  await admin.ok(`PUT /chats/${A.id}/settings/loan_days`, { value: "14" });
  expect((await admin.items(`/chats/${A.id}/settings`)).at(-1)).toMatchObject({ kind: "number", value: "14" });
  expect((await admin.items(`/chats/${A.id}/lists`)).at(-1)).toMatchObject({
    title: "书",
    can: { remove: true, toggle: false },
  });
  expect(await textsIn(admin, listOf("books"))).toEqual(["Njal's saga"]);
  expect(await admin.call(`DELETE ${listOf("books")}/1`)).toMatchObject({ status: 400, error: "It is on loan." });
  expect((await admin.call(`PATCH ${listOf("books")}/1`, { text: "x" })).text).not.toContain("/srv");
});

test("uploads are bounded in size and number, show their progress, and leave no file", async () => {
  const { released, runs, plugins } = shelf();
  const { world, operator } = await startConsole({ plugins, env: { GROUP_ACCESS: "open" } });
  const chats = [1, 2, 3, 4].map(group);
  for (const chat of chats) await world.send(chat, MEMBER, "/help");
  const line = (n) => `POST ${listOf("books", chats[n])}/files?name=a`;
  const [small, large] = [Buffer.alloc(2048), Buffer.alloc(2049)];
  for (const body of [large, new Blob([large]).stream()])
    expect(await operator.call(line(0), body)).toMatchObject({ status: 413, error: expect.stringContaining("2 KB") });
  expect((await operator.call(`POST ${listOf("memories")}`, { text: "x".repeat(300_000) })).status).toBe(413);

  const leaving = new AbortController();
  const first = await operator.raw(line(0), small, { signal: leaving.signal });
  expect(Buffer.from((await first.body.getReader().read()).value).toString()).toMatch(/^\{"progress":0.5\}\n/);
  expect((await operator.call(line(0), small)).reason).toBe("busy");
  const others = [1, 2].map((n) => operator.call(line(n), small));
  await until("three uploads", () => runs.length === 3);
  expect((await operator.call(line(3), small)).reason).toBe("busy");
  leaving.abort();
  await until("the first to end", () => runs[0].aborted && uploadsOf(world).length === 2);
  released.resolve();
  for (const upload of [...others, operator.call(line(0), small)]) expect((await upload).done).toBe("Took 2048 bytes");

  const cut = new AbortController();
  const endless = new ReadableStream({ start: (stream) => stream.enqueue(Buffer.alloc(10)) });
  const sending = operator.raw(line(0), endless, { signal: cut.signal }).catch(() => {});
  await until("its file", () => uploadsOf(world).length);
  await Promise.all([cut.abort(), sending]);
  await until("no file", () => !uploadsOf(world).length);
});
