// Files in both directions. In an encrypted room each has a key of its own, which travels in its message.

import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { extname } from "node:path";
import * as z from "zod";
import type { OutgoingFile } from "../../api/channel.ts";
import type { Attachment } from "../../api/events.ts";
import { describeError } from "../../lib/errors.ts";
import { imageType } from "../../lib/image-type.ts";
import { TooLargeError } from "../../lib/net/body.ts";
import { clip } from "../../lib/text/clip.ts";
import type { MatrixClient } from "./client.ts";
import type { Content } from "./wire.ts";
import { VOICE } from "./wire.ts";

const MAX_DOWNLOAD_BYTES = 20 * 2 ** 20;
const CIPHER = "aes-256-ctr";
const ANY_BYTES = "application/octet-stream";
const MXC = /^mxc:\/\/([\w[][\w.:[\]-]{0,254}\/[\w-]{1,255})$/;
const TYPES = new Map([
  [".ogg", "audio/ogg"],
  [".opus", "audio/ogg"],
  [".mp3", "audio/mpeg"],
  [".wav", "audio/wav"],
  [".mp4", "video/mp4"],
  [".pdf", "application/pdf"],
]);

const base64 = z.string().regex(/^[\w+/=-]{1,64}$/);
const encryptedSchema = z.object({
  url: z.string().regex(MXC),
  key: z.object({ k: base64 }),
  iv: base64,
  hashes: z.object({ sha256: base64 }),
});

/** The file's address, followed by what opens it if it is encrypted. */
export function fileIdOf(urlOrFile: unknown): string | undefined {
  if (typeof urlOrFile === "string") return MXC.test(urlOrFile) ? urlOrFile : undefined;
  const file = encryptedSchema.safeParse(urlOrFile).data;
  return file && [file.url, file.key.k, file.iv, file.hashes.sha256].join(" ");
}

function sha256(bytes: Uint8Array): Buffer {
  return createHash("sha256").update(bytes).digest();
}

export async function download(
  client: MatrixClient,
  { fileId, size = 0 }: Attachment,
  signal: AbortSignal,
): Promise<Uint8Array> {
  try {
    const [url = "", ...secrets] = fileId.split(" ");
    const place = MXC.exec(url)?.[1];
    if (!place) throw new Error("it has no address on Matrix");
    if (size > MAX_DOWNLOAD_BYTES) throw new TooLargeError(MAX_DOWNLOAD_BYTES);
    const bytes = await client.download(place, MAX_DOWNLOAD_BYTES, signal);
    const [key, iv, hash] = secrets.map((secret) => Buffer.from(secret, "base64"));
    if (!key || !iv || !hash) return bytes;
    if (!sha256(bytes).equals(hash)) throw new Error("it is not the one that was sent");
    return createDecipheriv(CIPHER, key, iv).update(bytes);
  } catch (error) {
    throw new Error(`The file could not be downloaded: ${describeError(error)}`);
  }
}

async function uploadEncrypted(client: MatrixClient, bytes: Uint8Array): Promise<Content> {
  const unpadded = (value: Buffer): string => value.toString("base64").replaceAll("=", "");
  // The counter, which is the second half, starts at zero.
  const [key, iv] = [randomBytes(32), Buffer.concat([randomBytes(8)], 16)];
  const sealed = createCipheriv(CIPHER, key, iv).update(bytes);
  return {
    v: "v2",
    url: await client.upload(sealed, ANY_BYTES),
    key: { kty: "oct", alg: "A256CTR", ext: true, key_ops: ["encrypt", "decrypt"], k: key.toString("base64url") },
    iv: unpadded(iv),
    hashes: { sha256: unpadded(sha256(sealed)) },
  };
}

/** Uploads a file, and returns the content of its message. */
export async function fileContent(
  client: MatrixClient,
  { name, bytes, isVoice }: OutgoingFile,
  isEncrypted: boolean,
): Promise<Content> {
  const mimetype = imageType(bytes) ?? TYPES.get(extname(name).toLowerCase()) ?? ANY_BYTES;
  const filename = clip(name, 255);
  return {
    msgtype: `m.${/^(image|audio|video)/.exec(mimetype)?.[0] ?? "file"}`,
    body: filename,
    filename,
    info: { mimetype, size: bytes.length },
    ...(isEncrypted ? { file: await uploadEncrypted(client, bytes) } : { url: await client.upload(bytes, mimetype) }),
    ...(isVoice && { msgtype: "m.audio", [VOICE]: {}, "org.matrix.msc1767.audio": {} }),
  };
}
