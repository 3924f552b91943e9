import { DAY, defineTool, startOfDay, type Tool, z } from "skald-bot/plugin";
import { numberIn } from "../ids.ts";
import { entryLine, fitting } from "../lines.ts";
import type { Memory } from "../memory.ts";
import { findMessages } from "../search/lookup.ts";
import { count, id, roomIn } from "./shared.ts";

const MAX_FOUND = 20;
const RADIUS = 5;

const day = z
  .string()
  .refine((text) => z.iso.date().safeParse(text).success, "must be a day such as 2027-03-28")
  .optional();

function dayAfter(date: string): string {
  return new Date(Date.parse(date) + DAY).toISOString().slice(0, 10);
}

export function historyTools(memory: Memory): Tool[] {
  return [
    defineTool({
      name: "search_history",
      description: "All past messages. speaker: name or id. from, to: YYYY-MM-DD",
      parameters: z.object({ query: z.string().optional(), speaker: id.optional(), from: day, to: day, offset: count }),
      harmless: true,
      async run({ query = "", speaker, from, to, offset = 0 }, turn) {
        const { timezone } = turn.chat;
        const filter = {
          speaker,
          from: from === undefined ? undefined : startOfDay(from, timezone),
          to: to === undefined ? undefined : startOfDay(dayAfter(to), timezone),
        };
        const found = await findMessages(memory, turn, query, filter, { offset, limit: MAX_FOUND });
        const lines = fitting(
          found.entries.map((entry) => entryLine(entry, timezone)),
          roomIn(turn),
        );
        const hasMore = found.hasMore || lines.length < found.entries.length;
        return [
          lines.join("\n") || (offset ? "No more messages match." : "No message matches."),
          ...(hasMore ? [`More match: search again with offset ${offset + lines.length}.`] : []),
          ...(found.isPartial && !hasMore ? ["Not all were searched. Use rarer words, or from and to alone."] : []),
        ].join("\n");
      },
    }),
    defineTool({
      name: "read_history",
      description: "A message and those around it",
      parameters: z.object({ id }),
      harmless: true,
      async run(args, turn) {
        const { chat } = turn;
        const [entry] = await chat.history.get([numberIn("message", args.id)]);
        if (!entry) throw new Error("there is no such message here.");
        let around = await chat.history.around(entry, RADIUS);
        const whole = around.length;
        const render = (): string => around.map((one) => entryLine(one, chat.timezone)).join("\n");
        while (around.length > 1 && render().length > roomIn(turn)) {
          around = around.indexOf(entry) >= around.length / 2 ? around.slice(1) : around.slice(0, -1);
        }
        const notice = around.length < whole ? "\nSome around it did not fit. Read on from the first or the last." : "";
        return render() + notice;
      },
    }),
  ];
}
