import { defineTool, type Tool, z } from "skald-bot/plugin";
import { byMeaning } from "../alike.ts";
import { addFact, correctFact, deleteFact } from "../facts.ts";
import { idOf, numberIn } from "../ids.ts";
import { factLine, fitting } from "../lines.ts";
import type { Memory } from "../memory.ts";
import { searchIn } from "../search/collection.ts";
import { merged } from "../search/matches.ts";
import { queryOf } from "../search/query.ts";
import { count, firstOf, id, roomIn } from "./shared.ts";

const [MAX_LISTED, MAX_FOUND] = [50, 10];

export function factTools(memory: Memory): Tool[] {
  return [
    defineTool({
      name: "add_memory",
      description: "Keep a lasting fact. about: its member's user id",
      parameters: z.object({ content: z.string(), about: z.coerce.number().int().optional() }),
      async run({ content, about }, turn) {
        const { fact, isNew } = await addFact(memory, turn, { content, aboutId: about, sourceId: turn.entryId });
        return `${isNew ? "Remembered" : "Already remembered"}: id=${idOf("memory", fact.id)}`;
      },
    }),
    defineTool({
      name: "list_memories",
      description: "Newest first",
      deferrable: true,
      parameters: z.object({ offset: count }),
      harmless: true,
      async run({ offset = 0 }, turn) {
        const { chat } = turn;
        const facts = memory.facts(chat);
        const all = (await facts.list(MAX_LISTED, offset)).map((fact) => factLine(fact, chat.timezone));
        const lines = fitting(all, roomIn(turn));
        const left = (await facts.size()).count - offset - lines.length;
        if (left > 0) lines.push(`${left} more from offset ${offset + lines.length}.`);
        return lines.join("\n") || "No memories.";
      },
    }),
    defineTool({
      name: "update_memory",
      description: "Reword one",
      deferrable: true,
      parameters: z.object({ id, content: z.string() }),
      async run(args, turn) {
        const fact = await correctFact(memory, turn, numberIn("memory", args.id), args.content);
        return `Updated: id=${idOf("memory", fact.id)}`;
      },
    }),
    defineTool({
      name: "delete_memory",
      description: "Forget one",
      parameters: z.object({ id }),
      async run(args, turn) {
        await deleteFact(memory, turn, numberIn("memory", args.id));
        return "Deleted.";
      },
    }),
    defineTool({
      name: "find_memory",
      description: "Search them",
      parameters: z.object({ query: z.string() }),
      harmless: true,
      async run({ query }, turn) {
        const { chat } = turn;
        const [byWords, alike] = await Promise.all([
          searchIn(memory.facts(chat), queryOf(query), MAX_FOUND + 1),
          byMeaning(memory, turn, query, { facts: true }),
        ]);
        const hits = merged(byWords, alike.facts);
        const lines = hits.map(
          ({ item }) =>
            `${factLine(item, chat.timezone)}${item.sourceId ? ` (source ${idOf("message", item.sourceId)})` : ""}`,
        );
        const notice = "More match. Use other words, or list_memories for all.";
        return firstOf(lines, MAX_FOUND, turn, notice) || "No memory matches. Try search_history.";
      },
    }),
  ];
}
