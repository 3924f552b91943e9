import * as z from "zod";
import { GROUP_ORDERS } from "../../admin/groups.ts";
import { paged } from "../../admin/paging.ts";
import { reasonInWords } from "../../admin/reasons.ts";
import { breathe } from "../../lib/time.ts";
import type { Api } from "../api.ts";
import { Failure } from "../failures.ts";
import type { ConsoleNeeds } from "../needs.ts";
import { change, group, groupState, groups as groupsPage, member, pageOf, paging, searching, turn } from "../shapes.ts";

const MAX_EXPORTED = 10_000;
const decision = z.object({ access: z.enum(["allowed", "denied"]) });

export function groupRoutes(api: Api, { groups, access, settings, blocking }: ConsoleNeeds): void {
  const filters = searching.extend({ state: groupState.optional(), order: z.enum(GROUP_ORDERS).default("tokens") });
  api.route(
    "GET /chats",
    {
      summary: "The groups: all of them for an operator, and one for an admin",
      for: "anyone signed in",
      query: filters,
      returns: groupsPage,
    },
    ({ actor, query }) => groups.list(actor, query),
  );
  api.route(
    "POST /chats",
    {
      summary: "Allow or bar a group by its id, which need not have been seen yet",
      body: decision.extend({ id: z.union([z.string(), z.number()]) }),
    },
    ({ actor, body }) => access.setAccess(actor, body.id, body.access),
  );
  api.route("GET /chats/{chatId}", { summary: "One group", returns: group }, async ({ actor, chatId }) => {
    return (await groups.one(actor, chatId)) ?? Promise.reject(new Failure("not_found"));
  });
  api.route(
    "PUT /chats/{chatId}/access",
    { summary: "Allow or bar a group", for: "operators", body: decision },
    ({ actor, chatId, body }) => access.setAccess(actor, chatId, body.access),
  );

  api.route(
    "GET /chats/{chatId}/turns",
    { summary: "The turns of the last 7 days, newest first", query: paging, returns: pageOf(turn) },
    async ({ actor, chatId, query, locale }) => {
      const { items, next } = await groups.turns(actor, chatId, query);
      return { next, items: items.map((one) => ({ ...one, reason: reasonInWords(one.reason, locale) })) };
    },
  );

  api.route(
    "GET /chats/{chatId}/changes",
    { summary: "The change log, newest first", query: paging, returns: pageOf(change) },
    async ({ actor, chatId, query: { offset, limit }, say }) => {
      const changes = await settings.changeLog(actor, chatId, { offset, limit: limit + 1 });
      return paged(
        changes.map((one) => ({ ...one, what: say(one.what) })),
        { offset, limit },
      );
    },
  );
  api.route(
    "GET /chats/{chatId}/changes.csv",
    { summary: "Its last 10,000 lines", returns: "text/csv" },
    async ({ actor, chatId, say, context }) => {
      const changes = await settings.changeLog(actor, chatId, { offset: 0, limit: MAX_EXPORTED });
      await breathe();
      const rows = changes.map(({ at, by, what }) => [new Date(at).toISOString(), by.id, by.name, say(what)]);
      return api.csv(context, "changes.csv", [["time", "id", "name", "change"], ...rows]);
    },
  );

  api.route(
    "GET /chats/{chatId}/members",
    {
      summary: "Those who have written or joined, most recently seen first",
      query: searching,
      returns: pageOf(member),
    },
    ({ actor, chatId, query }) => groups.members(actor, chatId, { named: query.search }, query),
  );
  api.route(
    "GET /chats/{chatId}/blocked",
    { summary: "The blocked members", query: paging, returns: pageOf(member) },
    async ({ actor, chatId, query }) => paged((await blocking.list(actor, chatId)).slice(query.offset), query),
  );
  api.route(
    "PUT /chats/{chatId}/blocked/{id}",
    { summary: "Block or unblock a member", body: z.object({ blocked: z.boolean() }) },
    ({ actor, chatId, param, body }) => blocking.setBlockedById(actor, chatId, Number(param("id")), body.blocked),
  );
}
