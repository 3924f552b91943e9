import { createReadStream } from "node:fs";
import { isAbsolute } from "node:path";
import { Readable } from "node:stream";
import type { Attachment } from "../../api/events.ts";
import { readBody, TooLargeError } from "../../lib/net/body.ts";
import { MINUTE, withDeadline } from "../../lib/time.ts";
import type { TelegramAccess, TelegramClient } from "./client.ts";
import { isRefusal } from "./client.ts";

const MAX_DOWNLOAD_BYTES = 20 * 2 ** 20;

/** A Bot API server of one's own, run with `--local`, serves no files. It names their place in a folder of the bot's. */
function isLocal({ apiRoot, token }: TelegramAccess, path: string): boolean {
  const secret = token.slice(token.indexOf(":") + 1);
  return (
    new URL(apiRoot).host !== "api.telegram.org" && isAbsolute(path) && path.includes(secret) && !path.includes("..")
  );
}

function readLocal(path: string, signal: AbortSignal): Promise<Uint8Array> {
  const body = Readable.toWeb(createReadStream(path, { signal })) as Response["body"];
  return readBody({ body }, MAX_DOWNLOAD_BYTES).catch((error: unknown) => {
    // The system's message would quote the path, which holds the token.
    throw error instanceof TooLargeError
      ? error
      : new Error(`the Bot API server's folder cannot be read here (${Object(error).code})`);
  });
}

export async function download(
  client: TelegramClient,
  { fileId, size = 0 }: Attachment,
  signal: AbortSignal,
): Promise<Uint8Array> {
  const { apiRoot, token, fetch } = client.access;
  try {
    if (size > MAX_DOWNLOAD_BYTES) throw new TooLargeError(MAX_DOWNLOAD_BYTES);
    const { file_path: path = "" } = await client.call((api, bounded) => api.getFile({ file_id: fileId }, bounded), {
      signal,
    });
    return await withDeadline(2 * MINUTE, signal, async (bounded) => {
      if (isLocal(client.access, path)) return readLocal(path, bounded);
      const response = await fetch(`${apiRoot}/file/bot${token}/${path}`, { signal: bounded });
      if (!response.ok) throw new Error(`Telegram answered ${response.status}`);
      return readBody(response, MAX_DOWNLOAD_BYTES);
    });
  } catch (error) {
    const cause = isRefusal(error, /too big/i) ? new TooLargeError(MAX_DOWNLOAD_BYTES) : error;
    throw new Error(`The file could not be downloaded: ${client.explain(cause)}`);
  }
}
