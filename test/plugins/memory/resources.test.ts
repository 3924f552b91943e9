import { expect, test } from "vitest";
import { definePlugin, defineTool, z } from "../../../src/plugin.ts";
import { serve } from "../../support/helpers.ts";
import { ADMIN, MEMBER } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";
import { textCell, xlsx } from "../file/office.ts";
import { GBK_HELLO, line, pdfOf } from "../file/pdf.ts";
import { attached, idIn } from "./support.ts";

test("a file is searched and read by its chat alone, and replaced by one of its name", async () => {
  const world = await World.start();
  const add = (text: string, from = ADMIN) => world.send(A, from, "/add_resource", attached(world, "house.md", text));
  expect((await add("mine", MEMBER)).text).not.toContain("Added");
  await add("Descale the kettle yearly.");
  await add(`${"Nothing of note here. ".repeat(300)}Descale the kettle monthly.`);
  const found = await world.call(A, "search_resources", { query: "kettle" });
  expect(found).toMatch(/^id=r\d+ \(an admin's\) house.md, page 2:\n.*monthly\.$/);
  expect(await world.call(A, "read_resource", { id: idIn(found), page: 2 })).toContain("kettle monthly");
  expect(await world.call(B, "read_resource", { id: idIn(found) })).toContain("no such resource");
  expect((await world.send(A, ADMIN, "/add_resource", attached(world, "all.zip", "PK"))).text).toContain(
    "needs OpenViking",
  );
});

test("a URL passes the address guard, and the tool is for admins once it is enabled", async () => {
  const url = await serve((_, response) =>
    response.writeHead(200, { "content-type": "text/plain" }).end("Bins: Tuesday"),
  );
  const world = await World.start();
  expect((await world.send(A, ADMIN, `/add_resource ${url}`)).text).toContain("private address");
  expect((await world.ask(A, "hello")).tools).not.toContain("add_resource");

  await world.restart({ PRIVATE_NETWORK_ALLOWLIST: url, ADD_RESOURCE_TOOL_ENABLED: true });
  expect(await world.call(A, "add_resource", { source: url })).toContain("Error");
  await world.call(A, "add_resource", { source: url }, { from: ADMIN });
  expect(await world.call(A, "search_resources", { query: "bin" })).toContain("Tuesday");
});

test("a cut result is listed, searched and paged without loss", async () => {
  const whole = `${"😀 a".repeat(400)}Needle (7)${"b".repeat(1500)}`;
  const long = defineTool({ name: "long", description: "Long.", parameters: z.object({}), run: () => whole });
  const world = await World.start({ TOOL_RESULT_MAX_CHARS: 1000 }, [
    definePlugin({ name: "long", setup: () => ({ tools: [long] }) }),
  ]);
  const id = idIn(await world.call(A, "long", {}));
  expect(await world.call(A, "read_tool_result", {})).toContain(`id=${id} long, ${whole.length} characters`);
  expect(await world.call(A, "read_tool_result", { id, query: "needle (" })).toContain("Needle (7)");
  expect(await world.call(B, "read_tool_result", { id })).toContain("no such result");
  let read = "";
  while (read.length < whole.length)
    read += (await world.call(A, "read_tool_result", { id, offset: read.length })).split("\n")[1];
  expect(read).toBe(whole);
});

test("/add_resource finds its URL or file beside other words", async () => {
  const origin = await serve((request, response) =>
    response.writeHead(request.url === "/rules" ? 200 : 404, { "content-type": "text/plain" }).end("no diving"),
  );
  const world = await World.start({ PRIVATE_NETWORK_ALLOWLIST: origin });
  expect((await world.send(A, ADMIN, `/add_resource 群规 ${origin}/rules，谢谢`)).text).toMatch(/^Added/);
  const reply_to_message = world.telegram.say(A, ADMIN, "", attached(world, "notes.txt", "oil the gate"));
  expect((await world.send(A, ADMIN, "/add_resource this one", { reply_to_message })).text).toBe("Added: notes.txt");
});

test("/add_resource takes an encoding, and says what it could not read", async () => {
  const world = await World.start({ LOCALE: "zh-CN" });
  const add = async (args: string, content: Buffer, name = "old.csv") =>
    (await world.send(A, ADMIN, `/add_resource ${args}`.trim(), attached(world, name, content))).text;
  for (const args of ["", "prices", "encoding=runes"])
    expect(await add(args, GBK_HELLO)).toMatch(/^未添加.*encoding=gb18030/);
  for (const args of ["encoding=gb18030", "GBK", "--encoding gbk", "价目 编码：gbk"]) {
    expect(await add(args, GBK_HELLO)).toBe("已添加：old.csv");
  }
  expect(await world.call(A, "search_resources", { query: "你好" })).toContain("\n  你好");
  expect(await add("", pdfOf([{ content: line("(Rules)") }, { content: "" }]), "a.pdf")).toMatch(
    /^已添加.*\n.*第 2 页/,
  );
  const dues = xlsx([{ rows: `<row>${textCell("会费")}<c><v>42.5</v></c></row>` }], { more: { "xl/media/a.png": "" } });
  expect(await add("", dues, "a.xlsx")).toMatch(/^已添加：a.xlsx\n.*图片/);
  expect(await world.call(A, "search_resources", { query: "会费" })).toContain("| 会费 | 42.5 |");
});
