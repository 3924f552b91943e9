import { once } from "node:events";
import { InputFile } from "grammy/web";
import { expect, test } from "vitest";
import { TelegramClient } from "../../../src/channels/telegram/client.ts";
import { leanIfPlain } from "../../../src/lib/net/lean-fetch.ts";
import { connect, DIALECTS, fails } from "../../models/support/server.ts";
import { sendJson, serve } from "../../support/helpers.ts";

test("a stream that is read up to its last event leaves its connection for the next request", async () => {
  const [lean, ports] = [leanIfPlain(fetch, 1), []];
  const origin = await serve(({ socket }, response) => {
    ports.push(socket.remotePort);
    response.end("last");
  });
  for (const _ of [1, 2]) for await (const _chunk of (await lean(origin)).body) break;
  expect(ports).toEqual([ports[0], ports[0]]);
});

test("an abort ends a request whose body never does", async () => {
  let closed: Promise<unknown>;
  const origin = await serve((_, response) => {
    closed = once(response, "close");
    response.write("{");
  });
  const controller = new AbortController();
  const reading = (await leanIfPlain(fetch)(origin, { signal: controller.signal })).json();
  controller.abort();
  await expect(reading).rejects.toThrow();
  await closed;
});

test("a redirect is followed with the body, and without the key if it leaves the origin", async () => {
  const target = await serve(({ body, headers }, response) =>
    response.end(JSON.stringify([String(body), headers.authorization])),
  );
  const origin = await serve((_, response) => response.writeHead(307, { location: target }).end());
  const response = await leanIfPlain(fetch)(origin, {
    method: "POST",
    body: "问",
    headers: { authorization: "Bearer key" },
  });
  expect(await response.json()).toEqual(["问", null]);
});

/** The lean `fetch`, which notes each member that is read of a response or its body and that only a real one has. */
function watched() {
  const [lean, real, lacking] = [leanIfPlain(fetch), new Response(""), new Set<string>()];
  const watch = (partial: object, whole: object, name: string) =>
    new Proxy(partial, {
      get(_, key) {
        if (key in whole && !(key in partial)) lacking.add(`${name}.${String(key)}`);
        const value = partial[key];
        if (key === "body") return watch(value, real.body, "body");
        return typeof value === "function" ? value.bind(partial) : value;
      },
    });
  return { lacking, via: async (url, init) => watch(await lean(url, init), real, "response") };
}

test("the watch notices a member that the lean response lacks", async () => {
  const { via, lacking } = watched();
  const response = await via(await serve((_, answer) => answer.end()), {});
  expect([response.status, response.clone, response.body.getReader]).toEqual([200, undefined, undefined]);
  expect([...lacking]).toEqual(["response.clone", "body.getReader"]);
});

test("grammY reads nothing that the lean response lacks", async () => {
  const apiRoot = await serve(({ url }, response) => {
    if (url.endsWith("getMe")) sendJson(response, 429, { ok: false, error_code: 429, description: "Slow down" });
    else if (url.endsWith("close")) response.writeHead(502).end("<html>");
    else sendJson(response, 200, { ok: true, result: "sent" });
  });
  const { via, lacking } = watched();
  const client = new TelegramClient({ token: "1:a", apiRoot, fetch: via });
  const document = new InputFile(Buffer.from("a"), "a.txt");
  const outcomes = await Promise.allSettled([
    client.call((api, signal) => api.sendMessage({ chat_id: 1, text: "a" }, signal)),
    client.call((api, signal) => api.sendDocument({ chat_id: 1, document }, signal)),
    client.call((api, signal) => api.getMe(signal)),
    client.call((api, signal) => api.close(signal)),
  ]);
  expect([...lacking]).toEqual([]);
  expect(outcomes).toMatchObject([
    { value: "sent" },
    { value: "sent" },
    { reason: { error_code: 429 } },
    { reason: { name: "HttpError" } },
  ]);
});

test.each(Object.keys(DIALECTS).flatMap((provider) => [true, false].map((streamed) => [provider, streamed])))(
  "the SDK for %s reads nothing that the lean response lacks (streamed: %s)",
  async (provider, STREAM_ENABLED) => {
    const { via, lacking } = watched();
    const steps = [{ text: "Hello" }, fails(429, "Slow down")];
    const { ask } = await connect(provider, steps, { via, config: { STREAM_ENABLED } });
    const outcomes = [await ask().catch(String), await ask().catch(String)];
    expect([...lacking]).toEqual([]);
    expect(outcomes).toMatchObject([{ message: { text: "Hello" } }, expect.stringContaining("Slow down")]);
  },
);
