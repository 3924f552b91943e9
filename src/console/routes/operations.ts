import { PassThrough, Readable } from "node:stream";
import { finished } from "node:stream/promises";
import * as z from "zod";
import { LOG_LEVELS } from "../../admin/operations.ts";
import { HOUR } from "../../lib/time.ts";
import type { Api } from "../api.ts";
import { asDownload } from "../files.ts";
import type { ConsoleNeeds } from "../needs.ts";
import { finding, logLine, overview, plugin, span } from "../shapes.ts";
import { metersOf } from "./usage.ts";

const FEW = 5;

const logQuery = z.object({
  after: z.coerce.number().int().min(0).default(0).describe("`last` of the answer before."),
  limit: z.coerce.number().int().min(1).max(1000).default(300),
  level: z.enum(LOG_LEVELS).default("debug"),
  chatId: z.coerce.number().optional(),
});

export function operationsRoutes(api: Api, { operations, usage, groups, log }: ConsoleNeeds): void {
  api.route(
    "GET /overview",
    { summary: "Health, traffic, spending and queues", query: span, returns: overview },
    async ({ actor, query, say }) => {
      const health = await operations.health(actor);
      const { items, counts } = await groups.list(actor, { order: "tokens", offset: 0, limit: FEW });
      return {
        ...health,
        ...(await usage.series(actor, undefined, query.days)),
        services: health.services.map((service) => ({ ...service, label: say(service.label) })),
        today: metersOf(await usage.today(actor), say),
        groups: counts,
        busiest: items.filter(({ tokens }) => tokens),
        failures: operations.log(actor, { after: 0, limit: FEW, level: "warn" }).items.reverse(),
      };
    },
  );
  api.route(
    "POST /doctor",
    {
      summary: "Run doctor's checks, which call the paid services",
      query: z.object({ platform: z.string().optional().describe("Check only this one, such as `discord`.") }),
      returns: z.object({ items: z.array(finding) }),
    },
    async ({ actor, query }) => ({
      items: await operations.doctor(actor, query.platform),
    }),
  );
  api.route(
    "GET /log",
    {
      summary: "The last of this process's 2,000 latest lines, without secrets",
      query: logQuery,
      returns: z.object({ items: z.array(logLine), last: z.number() }),
    },
    ({ actor, query }) => operations.log(actor, query),
  );
  api.route(
    "GET /plugins",
    { summary: "The plugins, and the state of their connections", returns: z.object({ items: z.array(plugin) }) },
    ({ actor }) => ({
      items: operations.plugins(actor),
    }),
  );
  api.route(
    "GET /backup",
    { summary: "A backup, as `skald backup` writes it", returns: "application/gzip" },
    ({ actor, context }) => {
      const headers = {
        "content-type": "application/gzip",
        ...asDownload(`skald-${new Date().toISOString().slice(0, 10)}.jsonl.gz`),
      };
      if (context.req.method === "HEAD") return context.body(null, 200, headers);
      const [written, sent] = [new PassThrough({ signal: AbortSignal.timeout(HOUR) }), new PassThrough()];
      sent.once("close", () => written.destroy());
      // The download ends only once the backup is known to be whole, so that a broken one is not taken for good.
      written.on("error", () => {}).pipe(sent, { end: false });
      const drained = finished(written).catch(() => {});
      operations.backup(actor, written).then(
        () => drained.then(() => sent.end()),
        (err: Error) => {
          log.warn({ err }, "a backup was not downloaded to its end");
          sent.destroy(err);
        },
      );
      return context.body(Readable.toWeb(sent) as ReadableStream, 200, headers);
    },
  );
}
