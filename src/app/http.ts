import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import type { Parts } from "../chats/parts.ts";
import type { Receiver } from "../gateway/receiver.ts";
import { describeError, SetupError } from "../lib/errors.ts";
import { SECOND } from "../lib/time.ts";
import { startMetrics } from "./metrics.ts";

/** Serves /healthz, /metrics and the channel's webhook. Returns what stops it. */
export async function serveHttp(runtime: Parts, receiver: Receiver): Promise<() => void> {
  const { HTTP_PORT: port, HTTP_HOST: host } = runtime.config;
  const { webhook } = runtime.channel;
  const app = new Hono()
    .get("/healthz", async (context) => {
      const health = await receiver.health();
      const ok = health.database && health.updates;
      return context.json({ ok, ...health }, ok ? 200 : 503);
    })
    .get("/metrics", startMetrics(runtime))
    // Compared as text, since hono would read a colon or a star in the operator's path as a pattern.
    .post("*", ({ req, notFound }) =>
      webhook?.path === new URL(req.url).pathname ? webhook.handle(req.raw) : notFound(),
    );
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer({ requestTimeout: 30 * SECOND, headersTimeout: 10 * SECOND }, listener);
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new SetupError(`Cannot listen on HTTP_HOST ${host}, HTTP_PORT ${port}: ${describeError(error)}`);
  });
  return () => server.close().closeAllConnections();
}
