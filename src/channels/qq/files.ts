// Files that members send. The program is often in another container, so a path that it gives is never read.

import * as z from "zod";
import type { Destination } from "../../api/channel.ts";
import type { Attachment } from "../../api/events.ts";
import type { PlatformAccess } from "../../api/platform.ts";
import { describeError } from "../../lib/errors.ts";
import { readBody, TooLargeError } from "../../lib/net/body.ts";
import { asHttp } from "../../lib/net/socket.ts";
import { MINUTE, withDeadline } from "../../lib/time.ts";
import type { Account } from "./account.ts";
import { addressed, field, type Segment, type WireFile, type WireMessage } from "./wire.ts";

const MAX_DOWNLOAD_BYTES = 20 * 2 ** 20;

const KINDS = new Map<string, [kind: Attachment["kind"], extension: string]>([
  ["image", ["photo", "jpg"]],
  ["mface", ["photo", "gif"]],
  ["record", ["voice", "mp3"]],
  ["video", ["video", "mp4"]],
  ["file", ["document", "bin"]],
]);

/** QQ names no file's type, and these are told by it. */
const MIME_TYPES = new Map([
  ...["png", "jpeg", "gif", "webp"].map((extension) => [extension, `image/${extension}`] as const),
  ...["wav", "ogg", "flac"].map((extension) => [extension, `audio/${extension}`] as const),
  ["jpg", "image/jpeg"],
  ["mp3", "audio/mpeg"],
  ["m4a", "audio/mp4"],
]);

/** An attachment's `fileId`: enough to get a new address once the first has expired. */
const handleSchema = z.object({
  place: z.object({ kind: z.enum(["group", "private"]), chat: z.string() }),
  hash: z.string(),
  /** Among the message's files. */
  index: z.int(),
  url: z.string(),
  id: z.string(),
  extra: z.object({ busid: z.number(), file_hash: z.string() }),
});

type Handle = z.infer<typeof handleSchema>;

function filesIn({ message }: Pick<WireMessage, "message">): Segment[] {
  return message.filter(({ type }) => KINDS.has(type));
}

export function fileNameOf(segment: Segment): string {
  return field(segment, "name") || field(segment, "file_name") || field(segment, "file");
}

export function attachmentsIn(
  { kind, chat }: Destination,
  wire: Pick<WireMessage, "message" | "message_id">,
): Attachment[] {
  return filesIn(wire).map((segment, index) => {
    const [type, extension] = KINDS.get(segment.type) ?? ["document", "bin"];
    const hash = wire.message_id;
    const name = (type === "document" && fileNameOf(segment)) || `${type}-${hash}-${index + 1}.${extension}`;
    const id = field(segment, "file_id") || field(segment, "id") || field(segment, "file");
    const extra = { busid: Number(field(segment, "busid")) || 0, file_hash: field(segment, "file_hash") };
    const isSticker = segment.type === "mface" || !!field(segment, "emoji_id") || field(segment, "sub_type") === "1";
    return {
      kind: type,
      fileId: JSON.stringify({ place: { kind, chat }, hash, index, url: field(segment, "url"), id, extra }),
      name,
      mimeType: type === "photo" ? undefined : MIME_TYPES.get(name.split(".").at(-1)?.toLowerCase() ?? ""),
      size: Number(field(segment, "file_size") || field(segment, "size")) || undefined,
      ...(isSticker && { isSticker }),
    };
  });
}

type Source = () => Promise<Partial<WireFile>>;

/** The ways to a file, the cheapest first. */
function sourcesOf(
  account: Account,
  kind: Attachment["kind"],
  { place, hash, index, url, id, extra }: Handle,
): Source[] {
  const { link } = account;
  const given: Source = async () => ({ url });
  const renewed: Source = async () => {
    const segment = filesIn((await account.message(place, hash)) ?? { message: [] })[index];
    return { url: segment && field(segment, "url") };
  };
  // A recording's own address gives SILK, which no transcription service takes.
  if (kind === "voice") return [() => link.ask("get_record", { file: id, out_format: "mp3" }, MINUTE), given];
  if (kind !== "document") return [given, renewed];
  const action = place.kind === "group" ? "get_group_file_url" : "get_private_file_url";
  return [given, () => link.ask(action, { ...addressed(place), file_id: id, ...extra }), renewed];
}

async function fetchFile(access: PlatformAccess, url: string, signal: AbortSignal): Promise<Uint8Array> {
  const isOwn = new URL(url).origin === new URL(asHttp(access.url)).origin;
  const response = await (isOwn
    ? access.fetch(url, { signal, redirect: "error" })
    : access.guardedFetch(url, { signal }));
  if (response.ok) return readBody(response, MAX_DOWNLOAD_BYTES);
  await response.body?.cancel();
  throw new Error(`its address answered ${response.status}, and may have expired`);
}

async function firstOf(sources: Source[], access: PlatformAccess, signal: AbortSignal): Promise<Uint8Array> {
  let cause: unknown;
  for (const source of sources) {
    try {
      const { base64, url = "" } = await source();
      if (base64) return Buffer.from(base64, "base64");
      if (/^https?:\/\//i.test(url)) return await fetchFile(access, url, signal);
    } catch (error) {
      if (error instanceof TooLargeError || signal.aborted) throw error;
      cause ??= error;
    }
  }
  throw cause ?? new Error("the OneBot program has it only on its own disk");
}

export async function download(
  account: Account,
  access: PlatformAccess,
  { kind, fileId, size = 0 }: Attachment,
  signal: AbortSignal,
): Promise<Uint8Array> {
  try {
    if (size > MAX_DOWNLOAD_BYTES) throw new TooLargeError(MAX_DOWNLOAD_BYTES);
    const sources = sourcesOf(account, kind, handleSchema.parse(JSON.parse(fileId)));
    const bytes = await withDeadline(2 * MINUTE, signal, (bounded) => firstOf(sources, access, bounded));
    if (kind === "voice" && /#!(SILK|AMR)/.test(Buffer.from(bytes.subarray(0, 12)).toString("latin1")))
      throw new Error("the OneBot program does not convert QQ's recordings to MP3");
    return bytes;
  } catch (error) {
    throw new Error(`The file could not be downloaded: ${describeError(error)}`);
  }
}
