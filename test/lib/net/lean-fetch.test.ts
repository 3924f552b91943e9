import { once } from "node:events";
import { expect, test } from "vitest";
import { leanIfPlain } from "../../../src/lib/net/lean-fetch.ts";
import { serve } from "../../support/helpers.ts";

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
