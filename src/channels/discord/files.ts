import type { Attachment } from "../../api/events.ts";
import { describeError } from "../../lib/errors.ts";
import { readBody, TooLargeError } from "../../lib/net/body.ts";
import { MINUTE, withDeadline } from "../../lib/time.ts";
import type { Client } from "./client.ts";
import { VOICE_MESSAGE } from "./delivery.ts";
import type { WireContent, WirePost } from "./wire.ts";
import { messageSchema } from "./wire.ts";

const MAX_DOWNLOAD_BYTES = 20 * 2 ** 20;
const OWN_ORIGINS = ["https://cdn.discordapp.com", "https://media.discordapp.net"];

/** A forward is empty itself, and holds a copy of the original. */
export function contentOf(post: WirePost): WireContent {
  return post.message_snapshots[0]?.message ?? post;
}

function kindOf(type: string, flags: number): Attachment["kind"] {
  if (/^image\/(png|jpeg|gif|webp)$/.test(type)) return "photo";
  if (type.startsWith("audio/")) return flags & VOICE_MESSAGE ? "voice" : "audio";
  return type.startsWith("video/") ? "video" : "document";
}

export function attachmentsOf(post: WirePost): Attachment[] {
  const { attachments, flags } = contentOf(post);
  return attachments.map(({ id, filename: name, url, size, content_type, duration_secs }) => {
    const mimeType = content_type?.split(";")[0];
    const fileId = [post.channel_id, post.id, id, url].join(" ");
    const seconds = duration_secs ? Math.ceil(duration_secs) : undefined;
    return { kind: kindOf(mimeType ?? "", flags), fileId, name, mimeType, size, seconds };
  });
}

async function fetchFile({ access, rest }: Client, fileId: string, signal: AbortSignal): Promise<Uint8Array> {
  const [, channel, message, id, signedUrl] = /^(\d+) (\d+) (\d+) (.+)$/.exec(fileId) ?? [];
  if (!signedUrl) throw new Error("it is not one of Discord's");
  const get = (url: string): Promise<Response> => {
    const isOwn = [...OWN_ORIGINS, new URL(access.url).origin].includes(new URL(url).origin);
    return (isOwn ? access.fetch : access.guardedFetch)(url, { signal });
  };
  let response = await get(signedUrl);
  // An address expires, and the message then has a new one.
  if (response.status === 403 || response.status === 404) {
    await response.body?.cancel();
    const post = await rest.get(`/channels/${channel}/messages/${message}`, messageSchema, signal);
    const file = contentOf(post).attachments.find((other) => other.id === id);
    if (!file) throw new Error("it was removed");
    response = await get(file.url);
  }
  if (response.ok) return readBody(response, MAX_DOWNLOAD_BYTES);
  await response.body?.cancel();
  throw new Error(`Discord answered ${response.status}`);
}

export async function download(
  client: Client,
  { fileId, size = 0 }: Attachment,
  signal: AbortSignal,
): Promise<Uint8Array> {
  try {
    if (size > MAX_DOWNLOAD_BYTES) throw new TooLargeError(MAX_DOWNLOAD_BYTES);
    return await withDeadline(2 * MINUTE, signal, (bounded) => fetchFile(client, fileId, bounded));
  } catch (error) {
    throw new Error(`The file could not be downloaded: ${describeError(error)}`);
  }
}
