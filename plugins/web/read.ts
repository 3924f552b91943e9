import { type AddressGuard, clip, parseDocument, readBody, SECOND, withDeadline } from "skald-bot/plugin";
import type { ReadDocument } from "./api.ts";

const MAX_BYTES = 10 * 2 ** 20;
const DOWNLOAD_DEADLINE = 30 * SECOND;
const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; Skald)",
  accept: "text/html, text/*;q=0.9, application/pdf;q=0.9, */*;q=0.5",
};
const MEDIA = /^(image(?!\/svg)|audio|video|font)\//i;

interface Download {
  bytes: Uint8Array;
  mimeType: string | undefined;
}

async function download(guard: AddressGuard, url: string, signal: AbortSignal): Promise<Download> {
  const response = await guard.fetch(url, { headers: HEADERS, signal });
  const mimeType = response.headers.get("content-type") ?? undefined;
  if (response.ok && !MEDIA.test(mimeType ?? "")) return { bytes: await readBody(response, MAX_BYTES), mimeType };
  await response.body?.cancel();
  throw new Error(
    response.ok ? `it is ${mimeType}, not a page or a document` : `the server answered ${response.status}`,
  );
}

export async function readUrl(
  guard: AddressGuard,
  given: string,
  signal: AbortSignal,
  encoding?: string,
): Promise<ReadDocument> {
  const url = /^[a-z][a-z\d+-]*:(?!\d)/i.test(given.trim()) ? given.trim() : `https://${given.trim()}`;
  const name = clip(url, 200);
  const { bytes, mimeType } = await withDeadline(DOWNLOAD_DEADLINE, signal, (bounded) =>
    download(guard, url, bounded),
  ).catch((cause: unknown) => {
    signal.throwIfAborted();
    throw new Error(`${name} could not be fetched`, { cause });
  });
  const document = await parseDocument(bytes, { name, mimeType, encoding }, signal);
  if (!document.text.trim()) throw new Error(`${name} has no text. It may need JavaScript.`);
  return document;
}
