import { createHash } from "node:crypto";
import { clip, defineTool, type Tool } from "skald-bot/plugin";
import * as z from "zod";
import type { ServerConfig } from "./config.ts";
import type { CallToolResult, RemoteTool } from "./connection.ts";
import { presented } from "./results.ts";

const MAX_NAME_CHARS = 64;
const DESCRIPTION_CHARS = 1000;

type Call = (args: Record<string, unknown>, signal: AbortSignal) => Promise<CallToolResult>;

/** `server__tool`. A name that providers would refuse is mended, and kept apart from others by a hash. */
export function toolName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  const valid = name.replace(/[^\w-]/g, "_");
  if (valid === name && name.length <= MAX_NAME_CHARS) return name;
  const hash = createHash("sha256").update(name).digest("hex").slice(0, 6);
  return `${valid.slice(0, MAX_NAME_CHARS - hash.length - 1)}_${hash}`;
}

export function localTool(
  server: string,
  { chats, timeoutSeconds }: ServerConfig,
  remote: RemoteTool,
  call: Call,
): Tool {
  return defineTool({
    name: toolName(server, remote.name),
    description: clip(remote.description || remote.title || remote.name, DESCRIPTION_CHARS),
    // The server checks the arguments.
    parameters: z.record(z.string(), z.unknown()),
    jsonSchema: remote.inputSchema,
    timeoutSeconds,
    deferrable: true,
    offered: ({ id, address }) => chats.includes(id) || chats.includes(address),
    run: async (args, turn) => presented(await call(args, turn.signal), turn),
  });
}
