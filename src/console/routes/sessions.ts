import * as z from "zod";
import type { Actor } from "../../admin/gate.ts";
import type { Api } from "../api.ts";
import type { Auth } from "../auth.ts";
import type { ConsoleNeeds } from "../needs.ts";
import { me, pageOf, paging, session } from "../shapes.ts";

function described({ name, confinedTo: chatId }: Actor, sessionId: number | undefined): z.input<typeof me> {
  return { name, chatId, sessionId, role: chatId === undefined ? "operator" : "admin" };
}

export function sessionRoutes(api: Api, { sessions }: ConsoleNeeds, auth: Auth): void {
  api.route(
    "POST /session",
    {
      summary: "Trade a one-time code for a cookie",
      for: "anyone",
      body: z.object({ code: z.string().max(200) }),
      returns: me,
    },
    async ({ context, body }) => {
      const opened = await auth.signIn(context, body.code);
      return described(await sessions.actorOf(opened, "read"), opened.id);
    },
  );
  api.route(
    "GET /session",
    { summary: "Who is signed in, or null", for: "anyone", returns: me.nullable() },
    async ({ context }) => {
      const identity = await auth.identifyIfSignedIn(context);
      return identity ? described(identity.actor, identity.session?.id) : null;
    },
  );
  api.route("DELETE /session", { summary: "Sign out", for: "anyone" }, ({ context }) => auth.signOut(context));

  api.route(
    "GET /sessions",
    {
      summary: "Your sessions, or for an operator everyone's",
      for: "anyone signed in",
      query: paging,
      returns: pageOf(session),
    },
    async ({ actor, query }) => {
      const { items, next } = await sessions.list(actor, query);
      return { next, items: items.map((one) => ({ ...one, name: one.holder?.name })) };
    },
  );
  api.route("DELETE /sessions/{id}", { summary: "End a session", for: "anyone signed in" }, ({ actor, param }) =>
    sessions.end(actor, Number(param("id"))),
  );
}
