// Files on their way from out/ to the chat.
import { clip, describeError, oneLine, type Turn } from "skald-bot/plugin";
import { fileName } from "./attachments.ts";
import type { Sandbox } from "./backend.ts";

const MB = 2 ** 20;
const MAX_FILES = 10;
const MAX_FILE_BYTES = 20 * MB;
const MAX_TOTAL_BYTES = 50 * MB;
const MAX_LISTED = 200;
const MAX_LISTING_BYTES = 200_000;

/**
 * The newest entries first, with the folders that lie too deep to look into. `find` follows no link, not even one in
 * the place of out/. Names need not be UTF-8.
 */
const LIST = `find out -maxdepth 4 '(' ! -type d -o -path 'out/*/*/*/*' ! -empty ')' -printf '%T@ %y %s %p\\0' 2>/dev/null |
  sort -zrn | head -zn ${MAX_LISTED} | head -c ${MAX_LISTING_BYTES} | base64`;

export interface OutFile {
  path: string;
  size: number;
  /** As `find` gives it: `f` for a regular file, `d` for a folder. */
  type: string;
  /** Changes whenever the file does. */
  version: string;
}

/** What out/ holds, oldest first. */
export async function listOut(sandbox: Sandbox, signal: AbortSignal): Promise<OutFile[]> {
  const listing = Buffer.from(await sandbox.ask(LIST, signal), "base64").toString();
  return [...listing.matchAll(/[-\d.]+ (\w) (\d+) (out[^\0]*)\0/g)]
    .map(([version, type = "", size, path = ""]) => ({ path, size: Number(size), type, version }))
    .reverse();
}

function obstacle({ type, size }: OutFile, sentBytes: number): string | undefined {
  if (type === "d") return "this folder lies too deep, so move its files up";
  if (type !== "f") return "it is not a regular file";
  if (size === 0) return "it is empty";
  if (size > MAX_FILE_BYTES) return `it is over ${MAX_FILE_BYTES / MB} MB`;
  if (sentBytes + size > MAX_TOTAL_BYTES) return `one call sends at most ${MAX_TOTAL_BYTES / MB} MB`;
  return undefined;
}

/** Sends what the limits allow, and returns what the model should know. */
export async function deliver(files: OutFile[], sandbox: Sandbox, { chat, signal }: Turn): Promise<string[]> {
  const notes: string[] = [];
  let sentBytes = 0;
  for (const file of files.slice(0, MAX_FILES)) {
    const shown = clip(oneLine(file.path), 80);
    try {
      const reason = obstacle(file, sentBytes);
      if (reason) throw new Error(reason);
      await chat.sendFile(fileName(file.path, []), await sandbox.read(file.path, file.size, signal));
      sentBytes += file.size;
      notes.push(`Sent to the chat: ${shown}`);
    } catch (error) {
      signal.throwIfAborted();
      notes.push(`Not sent: ${shown}: ${clip(describeError(error), 100)}`);
    }
  }
  const more = files.length - MAX_FILES;
  const count = files.length === MAX_LISTED ? `at least ${more}` : more;
  if (more > 0) notes.push(`Not sent: ${count} more in out/. One call sends at most ${MAX_FILES} files, so zip them.`);
  return notes;
}
