import { Hono } from "hono";
import { WEB_CHAT } from "../api/web-chat.ts";
import { SECOND, within } from "../lib/time.ts";
import { FINGERPRINT } from "../store/key-file.ts";
import type { App } from "./assemble.ts";
import { listen } from "./listen.ts";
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
      const { [WEB_CHAT]: own, ...platforms } = channels;
      const updates = (Object.keys(platforms).length ? Object.values(platforms) : [own]).some(Boolean);
      return context.json({ ok: database && updates, database, updates, channels }, database && updates ? 200 : 503);
    })
    .get("/metrics", startMetrics(bot))
    // Compared as text, since hono would read a colon or a star in the operator's path as a pattern.
    .post(
      "*",
      ({ req, notFound }) =>
        gateway.routes.find(({ path }) => path === new URL(req.url).pathname)?.handle(req.raw) ?? notFound(),
    );
  return listen(app.fetch, { host, port, keys: "HTTP", requestTimeout: 30 * SECOND });
}
