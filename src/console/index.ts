import { compress } from "hono/compress";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import { Api, localeOf } from "./api.ts";
import { Auth } from "./auth.ts";
import { Failure, worded } from "./failures.ts";
import { sweepUploads } from "./files.ts";
import type { ConsoleNeeds } from "./needs.ts";
import { servePages } from "./pages.ts";
import { accountRoutes } from "./routes/accounts.ts";
import { chatRoutes } from "./routes/chat.ts";
import { configRoutes } from "./routes/config.ts";
import { groupSettingsRoutes } from "./routes/group-settings.ts";
import { groupRoutes } from "./routes/groups.ts";
import { listRoutes } from "./routes/lists.ts";
import { operationsRoutes } from "./routes/operations.ts";
import { sessionRoutes } from "./routes/sessions.ts";
import { usageRoutes } from "./routes/usage.ts";

const SELF = ["'self'"];
const NONE = ["'none'"];

const guardingHeaders = secureHeaders({
  contentSecurityPolicy: { defaultSrc: SELF, objectSrc: NONE, baseUri: NONE, formAction: NONE, frameAncestors: NONE },
  xFrameOptions: "DENY",
  referrerPolicy: "same-origin",
  // That is for whoever owns the domain to promise.
  strictTransportSecurity: false,
  // Over plain HTTP, a browser logs an error for each.
  crossOriginOpenerPolicy: false,
  originAgentCluster: false,
});

/** The console's API and pages, as one handler. Its routes only parse, call a use case and word the result. */
export async function createConsole(
  needs: ConsoleNeeds,
): Promise<(request: Request, env: object) => Response | Promise<Response>> {
  const auth = new Auth(needs.sessions, needs.installationId);
  const base = needs.publicUrl ? new URL(needs.publicUrl).pathname.replace(/\/$/, "") : "";
  const api = new Api(needs, auth, decodeURI(base));
  const { app } = api;
  await sweepUploads(needs.uploads);

  app.use(guardingHeaders, compress());
  app.use("/api/*", async (context, next) => {
    await next();
    context.header("cache-control", "no-store");
  });
  app.onError((thrown, context) => {
    const error = thrown instanceof HTTPException ? new Failure("invalid", thrown.message) : thrown;
    const { status, ...body } = worded(error, localeOf(context));
    if (status === 500 && !context.req.raw.signal.aborted)
      needs.log.error({ err: error, path: context.req.routePath }, "a request to the console failed");
    return api.json(context, body, status);
  });
  app.notFound(() => Promise.reject(new Failure("not_found")));

  sessionRoutes(api, needs, auth);
  for (const add of [
    groupRoutes,
    usageRoutes,
    groupSettingsRoutes,
    listRoutes,
    configRoutes,
    operationsRoutes,
    accountRoutes,
    chatRoutes,
  ])
    add(api, needs);
  app.openAPIRegistry.registerComponent("securitySchemes", "token", {
    type: "http",
    scheme: "bearer",
    description: "WEB_PANEL_ACCESS_TOKEN",
  });
  app.doc31("/api/openapi.json", {
    openapi: "3.1.0",
    info: { title: "Skald's console", version: "1" },
    servers: [{ url: ".." }],
  });
  await servePages(app);
  if (base) app.get(decodeURI(base), (context) => context.redirect(`${base}/`, 308));
  return app.fetch;
}
