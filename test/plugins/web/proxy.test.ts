import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sendJson, serve } from "../../support/helpers.ts";
import { A, World } from "../../support/world.ts";

const tavily = () =>
  serve((_, response) => sendJson(response, 200, { images: [], results: [{ title: "Tides", url: "a", content: "" }] }));

/** A proxy that takes every connection to one loopback server, whatever address was asked for. */
async function proxyTo(origin: string, isSocks: boolean) {
  const server = createServer(async (socket) => {
    socket.on("error", () => {});
    onTestFinished(() => void socket.destroy());
    for (const reply of isSocks
      ? [
          [5, 0],
          [5, 0, 0, 1, 0, 0, 0, 0, 0, 0],
        ]
      : []) {
      await once(socket, "data");
      socket.write(Buffer.from(reply));
    }
    const onward = connect(Number(new URL(origin).port), "127.0.0.1").on("error", () => socket.destroy());
    socket.pipe(onward).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test.each(["http", "socks5"])("a %s proxy in .env carries searches", async (scheme) => {
  const refusing = await serve((_, response) => sendJson(response, 403, { detail: { error: "came directly" } }));
  const world = await World.create({ TAVILY_API_BASE: refusing, TAVILY_API_KEY: "tvly-operator-0001" });
  const proxy = await proxyTo(await tavily(), scheme === "socks5");
  const direct = [world.telegramUrl, world.modelUrl].map((url) => new URL(url).host);
  writeFileSync(join(world.dataDir, ".env"), `ALL_PROXY=${scheme}://${proxy}\nNO_PROXY=${direct}\n`);
  await world.spawn();
  expect(await world.call(A, "search_web", { query: "tides" })).toMatch(/^Tides/);
});

test("with no NO_PROXY, services on loopback skip the proxy", async () => {
  const seen = [];
  const HTTP_PROXY = await serve(({ url }, response) => response.writeHead(502).end(String(seen.push(url))));
  const world = await World.create({
    HTTP_PROXY,
    TAVILY_API_BASE: await tavily(),
    TAVILY_API_KEY: "tvly-operator-0001",
  });
  await world.spawn();
  expect(await world.call(A, "search_web", { query: "tides" })).toMatch(/^Tides/);
  expect(seen).toEqual([]);
});
