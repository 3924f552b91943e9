import { defineTool, pageOf, type Tool, type Turn, z } from "skald-bot/plugin";
import { byMeaning } from "../alike.ts";
import { excerptsAt } from "../documents.ts";
import { numberIn } from "../ids.ts";
import { excerptText, resourceHeading } from "../lines.ts";
import type { Memory } from "../memory.ts";
import { addResource, withLoss } from "../resources.ts";
import { searchIn } from "../search/collection.ts";
import { merged } from "../search/matches.ts";
import { queryOf } from "../search/query.ts";
import { PASSAGES_PER_PAGE, type Resource } from "../store/resources.ts";
import { count, firstOf, id } from "./shared.ts";

const MAX_FOUND = 4;

async function search(memory: Memory, turn: Turn, query: string): Promise<string> {
  const resources = await memory.resources(turn.chat).list();
  if (!resources.length) return "This chat has no resources.";
  const [byWords, alike, theirs = []] = await Promise.all([
    searchIn(memory.resources(turn.chat), queryOf(query), MAX_FOUND + 1),
    byMeaning(memory, turn, query, { passages: true }),
    memory.backend(turn.chat)?.excerpts(turn, query),
  ]);
  const ours = await excerptsAt(memory, turn.chat, merged(byWords, alike.passages));
  const ranked = (depth: number): Set<string> => {
    const inTurn = Array.from({ length: depth }, (_, rank) => [ours[rank]?.item ?? [], theirs[rank] ?? []]);
    return new Set(inTurn.flat(2).map(excerptText));
  };
  const notice = "More passages match. Use other words, or read_resource for the whole.";
  const found = firstOf([...ranked(MAX_FOUND + 1)], ranked(MAX_FOUND).size, turn, notice);
  return found || ["No passage matches. The resources:", ...resources.map(resourceHeading)].join("\n");
}

async function read(memory: Memory, turn: Turn, resource: Resource, page: number, path?: string): Promise<string> {
  if (resource.bundle) {
    const backend = memory.backend(turn.chat);
    if (!backend) throw new Error("only OpenViking holds this resource, and it is not in use.");
    // The server clones a repository itself, and a key that the end of a page cut in two would not be recognised later.
    const text = turn.chat.redact(await backend.readBundle(turn, resource, path));
    return pageOf(path ?? resource.title, text, page, turn.maxResultChars);
  }
  const passages = await memory.resources(turn.chat).passagesOf(resource.id);
  const pages = Math.ceil(passages.length / PASSAGES_PER_PAGE);
  if (page > pages) throw new Error(`${resource.title} ends at page ${pages}.`);
  const shown = passages.slice((page - 1) * PASSAGES_PER_PAGE, page * PASSAGES_PER_PAGE);
  return `${resource.title}, page ${page} of ${pages}:\n${shown.map(({ text }) => text).join("")}`;
}

export function resourceTools(memory: Memory): Tool[] {
  const add = defineTool({
    name: "add_resource",
    description: "Keep a document for this chat. source: a URL, or an attached file's name.",
    parameters: z.object({ source: z.string(), encoding: z.string().optional() }),
    adminsOnly: true,
    async run({ source, encoding }, turn) {
      const file = [...turn.attachments, ...turn.recentAttachments].find(({ name }) => name === source.trim());
      const byAdmin =
        turn.kind === "asked" && (file ? turn.attachments.includes(file) : turn.text.includes(source.trim()));
      const resource = await addResource(memory, turn, file ?? source, { encoding, byAdmin });
      const added = `${resource.bundle ? "Queued for import" : "Added"}: ${resourceHeading(resource)}`;
      return withLoss(added, resource, "en");
    },
  });
  return [
    defineTool({
      name: "search_resources",
      description: "This chat's documents",
      parameters: z.object({ query: z.string() }),
      harmless: true,
      run: ({ query }, turn) => search(memory, turn, query),
    }),
    defineTool({
      name: "read_resource",
      description: "One of those",
      parameters: z.object({ id, page: count, path: z.string().optional() }),
      harmless: true,
      async run(args, turn) {
        const resources = await memory.resources(turn.chat).list();
        const resource = resources.find((one) => one.id === numberIn("resource", args.id));
        if (!resource) throw new Error("there is no such resource here.");
        return read(memory, turn, resource, args.page || 1, args.path || undefined);
      },
    }),
    ...(memory.host.config.ADD_RESOURCE_TOOL_ENABLED ? [add] : []),
  ];
}
