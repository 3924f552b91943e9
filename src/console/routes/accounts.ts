import * as z from "zod";
import type { Api } from "../api.ts";
import type { ConsoleNeeds } from "../needs.ts";
import { account } from "../shapes.ts";

const id = account.pick({ plugin: true, name: true });

export function accountRoutes(api: Api, { accounts }: ConsoleNeeds): void {
  api.route(
    "GET /accounts",
    { summary: "What plugins can be signed in to", returns: z.object({ items: z.array(account) }) },
    async ({ actor }) => ({ items: await accounts.list(actor) }),
  );
  api.route(
    "POST /accounts/begin",
    {
      summary: "Begin a sign-in, and get the page to go to",
      body: id.extend({ redirectUrl: z.url({ protocol: /^https?$/ }).describe("The console's `oauth-callback`.") }),
      returns: z.object({ url: z.string() }),
    },
    async (call) => ({ url: await accounts.begin(call, call.body, call.body.redirectUrl) }),
  );
  api.route(
    "POST /accounts/finish",
    { summary: "Finish a sign-in with the query that came back", body: z.record(z.string(), z.string()) },
    (call) => accounts.finish(call, call.body, call.locale),
  );
  api.route("POST /accounts/sign-out", { summary: "Sign out of an account", body: id }, ({ actor, body }) =>
    accounts.signOut(actor, body),
  );
  // A browser that comes from another site brings no cookie, so this only hands the answer to the page, which has one.
  api.app.get("/oauth-callback", (context) => context.redirect(`./#/plugins${new URL(context.req.url).search}`, 303));
}
