import { defineTool, localTime, sliceWhole, type Tool, z } from "skald-bot/plugin";
import { idOf, numberIn } from "../ids.ts";
import type { Memory } from "../memory.ts";
import { count, firstOf, id, roomIn } from "./shared.ts";

const MAX_MATCHES = 10;
const MAX_QUERY_CHARS = 200;
const CHARS_AROUND = 120;

function matchesIn(text: string, query: string, from: number): string[] {
  const literal = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
  const lines: string[] = [];
  literal.lastIndex = from;
  for (let match = literal.exec(text); match; match = literal.exec(text)) {
    if (lines.length === MAX_MATCHES) return [...lines, `More matches from offset ${match.index}.`];
    const [start, end] = [Math.max(0, match.index - CHARS_AROUND), literal.lastIndex + CHARS_AROUND];
    lines.push(`offset ${start}: ${sliceWhole(text, start, end)}`);
    // A match that the excerpt cuts off is shown again in its own.
    literal.lastIndex = Math.max(literal.lastIndex, end - query.length + 1);
  }
  return lines;
}

function pageAt(text: string, offset: number, room: number): string {
  if (offset >= text.length) throw new Error(`it ends at offset ${text.length}.`);
  const page = sliceWhole(text, offset, offset + room);
  const end = offset + page.length;
  return `Characters ${offset} to ${end} of ${text.length}${end < text.length ? `; next offset ${end}` : ""}:\n${page}`;
}

export function resultTool(memory: Memory): Tool {
  return defineTool({
    name: "read_tool_result",
    description: "Read or search a cut result. No id: all",
    parameters: z.object({ id: id.optional(), query: z.string().optional(), offset: count }),
    harmless: true,
    async run({ id: written, query, offset = 0 }, turn) {
      const { chat } = turn;
      if (query && query.length > MAX_QUERY_CHARS)
        throw new Error(`a query has at most ${MAX_QUERY_CHARS} characters.`);
      const results = memory.results(chat);
      if (written) {
        const text = await results.textOf(numberIn("result", written));
        if (text === undefined) throw new Error("there is no such result here. It may have expired.");
        if (!query) return pageAt(text, offset, roomIn(turn));
        const notice = "More matches. Search again from past the last offset.";
        return firstOf(matchesIn(text, query, offset), Infinity, turn, notice) || "No match.";
      }
      const lines: string[] = [];
      for (const kept of await results.list()) {
        const heading = `id=${idOf("result", kept.id)} ${kept.tool}, ${kept.chars} characters, ${localTime(kept.date, chat.timezone).time}`;
        const matches = query ? matchesIn((await results.textOf(kept.id)) ?? "", query, 0) : [];
        if (!query || matches.length) lines.push(heading, ...matches);
      }
      const notice = query
        ? "There is more. List the results, and search each by its id."
        : "There are more. Find them by a query.";
      return firstOf(lines, Infinity, turn, notice) || (query ? "No match." : "No results are kept.");
    },
  });
}
