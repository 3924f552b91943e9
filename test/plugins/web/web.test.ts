import { expect, test } from "vitest";
import { PNG, sendJson, serve } from "../../support/helpers.ts";
import { ADMIN, direct, OPERATOR } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";
import { docx, paragraph } from "../file/office.ts";
import { GBK_HELLO, pdfSaying } from "../file/pdf.ts";
import { findings } from "./doctor.ts";

const KEY = "tvly-operator-0001";

async function withTavily(config = {}) {
  const tavily = { requests: [], failures: [], content: "High\nat noon" };
  const url = await serve(({ body, headers }, response) => {
    const params = JSON.parse(body.toString());
    const refuse = (status, error) => sendJson(response, status, { detail: { error } });
    tavily.requests.push(params);
    if (headers.authorization !== `Bearer ${KEY}`) return refuse(401, "Unauthorized: missing or invalid API key.");
    if (params.query.length > 400) return refuse(400, "Query is too long.");
    if (tavily.failures.length) return refuse(...tavily.failures.shift());
    const result = {
      title: "Tides",
      url: "https://site.test/tides",
      content: tavily.content,
      published_date: "Monday",
    };
    sendJson(response, 200, { images: [], results: [result] });
  });
  return { tavily, world: await World.start({ TAVILY_API_BASE: url, TAVILY_API_KEY: KEY, ...config }) };
}

test("a search passes its filters on and returns links", async () => {
  const { tavily, world } = await withTavily();
  const result = await world.call(A, "search_web", { query: "潮".repeat(500), news: true, within: "week" });

  expect(result).toContain("Tides\nhttps://site.test/tides\nMonday\nHigh at noon\n\n[The query was cut");
  expect(tavily.requests).toMatchObject([{ topic: "news", time_range: "week", max_results: 5 }]);
});

test("without a key only fetch_url is offered", async () => {
  const { world } = await withTavily({ TAVILY_API_KEY: undefined });
  const { tools } = await world.ask(A, "hello");
  expect(tools).toContain("fetch_url");
  expect(tools).not.toContain("search_web");
});

test("a rate limit is tried once more, and the cap counts searches that ran, per chat", async () => {
  const { tavily, world } = await withTavily({ GROUP_DAILY_SEARCHES: 1 });
  const search = (chat) => world.call(chat, "search_web", { query: "tides" });
  const limit = [429, "Your request has been blocked due to excessive requests."];
  tavily.failures.push(limit, limit, limit);

  expect(await search(A)).toMatch(/^Error.*excessive requests/);
  expect(await search(A)).toMatch(/^Tides/);
  expect(await search(A)).toMatch(/budget.*spent/);
  expect(tavily.requests).toHaveLength(4);
  expect(await search(B)).toMatch(/^Tides/);
});

test("a spent plan is not retried, and the operator hears of it", async () => {
  const { tavily, world } = await withTavily();
  tavily.failures.push([432, "This request exceeds your plan's set usage limit."]);

  expect(await world.call(A, "search_web", { query: "tides" })).toMatch(/^Error.*usage limit/);
  await world.sees(direct(OPERATOR), "usage limit");
  expect(tavily.requests).toHaveLength(1);
});

test.each([
  [KEY, "ok"],
  ["tvly-wrong-0002", "fail"],
])("doctor finds the key %s %s", async (TAVILY_API_KEY, status) => {
  const { world } = await withTavily({ TAVILY_API_KEY });
  expect(await findings(world, "search")).toMatchObject([{ status }]);
});

const around = (start: string, middle: Buffer) => Buffer.concat([Buffer.from(start), middle]);
const PAGE = "<title>Tides &amp; times</title><script>x()</script><h1>Today</h1><table><tr><td>noon<td>4 m</table>";

test.each([
  ["HTML", "text/html", PAGE, /^Tides & times\n\nToday\n\nnoon \| 4 m \|$/],
  ["GBK by header", "text/plain; charset=GBK", GBK_HELLO, /\n你好$/],
  ["GBK by meta tag", "text/html", around('<meta content="text/html; charset=gb2312">', GBK_HELLO), /\n你好$/],
  ["a header over a meta tag", "text/html; charset=utf-8", '<meta charset="gbk">你好', /\n你好$/],
  ["a mislabelled PDF", "application/octet-stream", pdfSaying("High at noon"), /\nHigh at noon$/],
  ["a mislabelled Word file", "text/html", docx(paragraph("High at noon")), /\nHigh at noon$/],
  ["undeclared GBK", "text/plain", GBK_HELLO, /^Error.*not UTF-8/],
  ["a picture", "image/png", PNG, /^Error.*image\/png/],
  ["an empty page", "text/html", "<script>draw()</script>", /^Error.*JavaScript/],
  ["too much", "text/plain", Buffer.alloc(11 * 2 ** 20, "a"), /^Error.*10 MB/],
])("fetch_url on %s", async (_, type, body, expected) => {
  const url = await serve((_request, response) => response.writeHead(200, { "content-type": type }).end(body));
  const world = await World.start({ PRIVATE_NETWORK_ALLOWLIST: url });
  expect(await world.call(A, "fetch_url", { url })).toMatch(expected);
});

test("a page that declares no encoding is read in the one that is given", async () => {
  const url = await serve((_, response) => response.writeHead(200, { "content-type": "text/plain" }).end(GBK_HELLO));
  const world = await World.start({ PRIVATE_NETWORK_ALLOWLIST: url });
  expect(await world.call(A, "fetch_url", { url, encoding: "gb18030" })).toMatch(/\n你好$/);
  expect((await world.send(A, ADMIN, `/add_resource ${url}`)).text).toContain("encoding=gb18030");
  expect((await world.send(A, ADMIN, `/add_resource ${url} encoding=gb18030`)).text).toContain("Added");
});

test("fetch_url names a bad status, and keeps off private addresses", async () => {
  let visits = 0;
  const closed = await serve((_, response) => response.end(`visit ${++visits}`));
  const url = await serve((request, response) =>
    response.writeHead(Number(request.url.slice(1)), { location: closed }).end(),
  );
  const world = await World.start({ PRIVATE_NETWORK_ALLOWLIST: url });

  expect(await world.call(A, "fetch_url", { url: `${url}/404` })).toMatch(/^Error.*answered 404/);
  expect(await world.call(A, "fetch_url", { url: `${url}/302` })).toMatch(/^Error.*private address/);
  expect(await world.call(A, "fetch_url", { url: closed.replace("http://", "") })).toMatch(/^Error.*private address/);
  expect(visits).toBe(0);
});

test("the built bot reads a PDF", async () => {
  const url = await serve((_, response) => response.end(pdfSaying("High at noon")));
  const world = await World.create({ PRIVATE_NETWORK_ALLOWLIST: url });
  await world.spawn();
  expect(await world.call(A, "fetch_url", { url })).toMatch(/High at noon/);
});

test("a cut excerpt names the way to the rest", async () => {
  const { tavily, world } = await withTavily();
  tavily.content = "tide ".repeat(400);
  expect(await world.call(A, "search_web", { query: "tides" })).toMatch(/cut; fetch_url/);
});

test("where cut results are not kept, a long page is read in parts", async () => {
  const text = Array.from({ length: 300 }, (_, n) => `line ${n}\n`).join("");
  const url = await serve((_, response) => response.writeHead(200, { "content-type": "text/plain" }).end(text));
  const world = await World.start({
    PRIVATE_NETWORK_ALLOWLIST: url,
    PLUGINS_DISABLED: "memory",
    TOOL_RESULT_MAX_CHARS: 2000,
  });
  const parts = [await world.call(A, "fetch_url", { url }), await world.call(A, "fetch_url", { url: `${url}#part=2` })];
  expect(parts[0]).toMatch(/#part=N.*page 1 of 2/s);
  expect(parts.map((part) => part.split(" of 2:\n")[1]).join("")).toBe(text);
});
