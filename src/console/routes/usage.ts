import * as z from "zod";
import { readCap } from "../../admin/caps.ts";
import type { Money, UsageLine } from "../../admin/usage.ts";
import type { Api, Call } from "../api.ts";
import type { ConsoleNeeds } from "../needs.ts";
import { cap, span, usage as usageShape } from "../shapes.ts";

export function metersOf(lines: UsageLine[], say: Call["say"]): z.input<typeof usageShape>["today"] {
  return lines.map((line) => ({ ...line, item: line.item.name, label: say(line.item.label), unit: line.item.unit }));
}

function cells(money: Money[]): (string | number)[] {
  return money.flatMap(({ amount, currency }) => [Number(amount.toFixed(6)), currency]);
}

export function usageRoutes(api: Api, { usage, caps }: ConsoleNeeds): void {
  api.route(
    "GET /chats/{chatId}/usage",
    { summary: "Use by day, by tool and by member, and today's against the caps", query: span, returns: usageShape },
    async ({ actor, chatId, query: { days }, say }) => {
      const series = await usage.series(actor, chatId, days);
      const { lines, timezone } = await usage.view(actor, chatId);
      return { ...series, timezone, today: metersOf(lines, say), members: await usage.byMember(actor, chatId, days) };
    },
  );
  api.route(
    "GET /chats/{chatId}/usage.csv",
    {
      summary: "The same by day, or by member",
      query: span.extend({ by: z.enum(["day", "member"]).default("day") }),
      returns: "text/csv",
    },
    async ({ actor, chatId, query: { days, by }, context }) => {
      if (by === "member") {
        const rows = (await usage.byMember(actor, chatId, days)).map(({ id, name, tokens, money }) => [
          id,
          name,
          tokens,
          ...cells(money),
        ]);
        return api.csv(context, "members.csv", [["id", "name", "tokens", "cost", "currency"], ...rows]);
      }
      const rows = (await usage.series(actor, chatId, days)).days.map((one) => [
        one.day,
        one.turns,
        one.failed,
        one.tokens,
        one.cached,
        ...cells(one.money),
      ]);
      return api.csv(context, "usage.csv", [
        ["day", "turns", "failed", "tokens", "cached", "cost", "currency"],
        ...rows,
      ]);
    },
  );

  api.route(
    "GET /chats/{chatId}/caps",
    { summary: "The daily caps", returns: z.object({ items: z.array(cap) }) },
    async ({ actor, chatId, say }) => ({
      items: (await caps.list(actor, chatId)).map(({ item, ...rest }) => ({
        ...rest,
        item: item.name,
        label: say(item.label),
        unit: item.unit,
      })),
    }),
  );
  api.route(
    "PUT /chats/{chatId}/caps/{item}",
    {
      summary: "Set a cap on the group's own key, or as an operator on the operator's. 0 is none, and null the default",
      body: z.object({ ownKey: z.boolean(), cap: z.union([z.number(), z.string(), z.null()]) }),
    },
    ({ actor, chatId, param, body }) => {
      const wanted = {
        item: param("item"),
        cap: typeof body.cap === "string" ? (readCap(body.cap) ?? Number.NaN) : (body.cap ?? undefined),
      };
      return body.ownKey
        ? caps.setOwnCap(actor, chatId, { ...wanted, cap: wanted.cap ?? 0 })
        : caps.setOperatorCap(actor, chatId, wanted);
    },
  );
}
