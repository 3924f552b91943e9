// The built package with its dependencies alone. What it loads at first use would otherwise fail only then.
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startDiscord } from "../channels/discord/support.ts";
import { standIn } from "../models/support/server.ts";
import { chapter, docx, epub, paragraph, xlsx } from "../plugins/file/office.ts";
import { cidFont, GBK_HELLO, line, pdfOf } from "../plugins/file/pdf.ts";
import { FakeMcp } from "../plugins/mcp/fake-server.ts";
import { freePort, scratchDir, sendJson, serve, until } from "../support/helpers.ts";
import { startPostgres } from "../support/postgres.ts";
import { MEMBER } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

async function installed(config = {}) {
  const dir = scratchDir();
  for (const path of ["dist", "package.json"]) cpSync(path, join(dir, path), { recursive: true });
  mkdirSync(join(dir, "node_modules"));
  for (const name of Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies))
    symlinkSync(resolve("node_modules", name), join(dir, "node_modules", name));
  return Object.assign(await World.create(config), { program: join(dir, "dist/skald.js") });
}

test("it reads each kind of file", async () => {
  const world = await installed();
  await world.spawn();
  const files = [
    ["a.pdf", pdfOf([{ content: line("<c4e3bac3>", 100, "F2"), font: cidFont("GBK-EUC-H", "GB1") }]), "你好"],
    ["a.docx", docx(paragraph("The tide turns")), "The tide turns"],
    ["a.xlsx", xlsx([{ rows: "<row><c><v>0.25</v></c></row>" }], { formats: ["0%"] }), "25%"],
    ["a.epub", epub({ "a.xhtml": chapter("<p>First light</p>") }), "First light"],
    ["a.html", Buffer.concat([Buffer.from('<meta charset="gbk"><p>'), GBK_HELLO]), "你好"],
  ];
  for (const [file_name, bytes, text] of files) {
    const document = world.telegram.file(bytes, { file_name });
    expect(await world.call(A, "read_file", {}, { extra: { document } }), file_name).toContain(text);
  }
});

test("it searches, reads a skill, calls MCP servers, opens a socket and gives its metrics", async () => {
  const results = [{ title: "Tides", url: "a", content: "" }];
  const [mcp, discord] = [
    await FakeMcp.start([{ name: "look", inputSchema: { type: "object" } }]),
    await startDiscord(),
  ];
  const everything = resolve("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  const world = await installed({
    ...discord.env,
    HTTP_PORT: await freePort(),
    TAVILY_API_KEY: "tvly-operator-0001",
    TAVILY_API_BASE: await serve((_, response) => sendJson(response, 200, { images: [], results })),
    TOOL_SEARCH_CHARS: 0,
    MCP_SERVERS: JSON.stringify({
      desk: { url: mcp.url, chats: [A.id] },
      all: { command: process.execPath, args: [everything, "stdio"], chats: [A.id] },
    }),
  });
  mkdirSync(join(world.dataDir, "skills/tides"), { recursive: true });
  writeFileSync(join(world.dataDir, "skills/tides/SKILL.md"), "---\nname: tides\ndescription: High water\n---\nLook.");
  const run = await world.spawn();
  await until("both servers", () => `${run.stdout}${run.stderr}`.split("MCP server connected").length > 2, 60);
  await until("Discord's socket", () => discord.gateway.isOnline);

  expect(await world.call(A, "search_web", { query: "tides" })).toMatch(/^Tides/);
  expect(await world.call(A, "list_skills", {})).toContain("tides: High water");
  expect(await world.call(A, "desk__look", {})).toBe("done");
  expect(await world.call(A, "all__echo", { message: "ahoy" })).toContain("ahoy");
  await world.ask(A, "圖書館週末開門");
  expect(await world.call(A, "search_history", { query: "图书馆" })).toContain("圖書館");
  expect(await (await fetch(`http://127.0.0.1:${world.config.HTTP_PORT}/metrics`)).text()).toContain("process_cpu");
});

test("it answers on PostgreSQL, with Anthropic's protocol", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.remove);
  const model = await standIn("anthropic", { text: "From the other protocol." });
  const world = await installed({ DATABASE_URL: postgres.url, LLM_PROVIDER: "anthropic", LLM_API_BASE: model.baseUrl });
  await world.spawn();
  world.telegram.mention(A, MEMBER, "hello");
  await world.sees(A, "From the other protocol.");
  expect(model.heard).toHaveLength(1);
});
