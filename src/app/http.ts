import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { describeError, SetupError } from "../lib/errors.ts";
import { SECOND, within } from "../lib/time.ts";
import { FINGERPRINT } from "../store/key-file.ts";
import type { App } from "./assemble.ts";
import { startMetrics } from "./metrics.ts";

/** Serves /healthz, /metrics and the channels' own routes. Returns what stops it. */
export async function serveHttp(bot: App): Promise<() => void> {
  const { store, gateway, setup } = bot;
  const { HTTP_PORT: port, HTTP_HOST: host } = setup.config.current;
  const app = new Hono()
    .get("/healthz", async (context) => {
      const asking = within(3 * SECOND, store.meta.get(FINGERPRINT)).then(Boolean, () => false);
      const [database, channels] = await Promise.all([asking, gateway.health()]);
      // A restart would not mend one platform's outage, and would interrupt the others.
      const updates = Object.values(channels).some(Boolean);
      return context.json({ ok: database && updates, database, updates, channels }, database && updates ? 200 : 503);
    })
    .get("/metrics", startMetrics(bot))
    // Compared as text, since hono would read a colon or a star in the operator's path as a pattern.
    .post(
      "*",
      ({ req, notFound }) =>
        gateway.routes.find(({ path }) => path === new URL(req.url).pathname)?.handle(req.raw) ?? notFound(),
    );
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer({ requestTimeout: 30 * SECOND, headersTimeout: 10 * SECOND }, listener);
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new SetupError(`Cannot listen on HTTP_HOST ${host}, HTTP_PORT ${port}: ${describeError(error)}`);
  });
  return () => server.close().closeAllConnections();
}
