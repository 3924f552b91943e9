// Takes secrets out of a zipped folder before it leaves for a server that would store and embed them.
import type { FileEntry } from "@zip.js/zip.js";
import { decodeText, documentText } from "skald-bot/plugin";

const MAX_MEGABYTES = 100;
const MAX_FILES = 10_000;
/** Office files are zips too, so a zip in a zip is ordinary. */
const MAX_DEPTH = 3;
const OFFICE_FILE = /\.((doc|xls|ppt)[xm]|od[tsp]|epub)$/i;
const OPTIONS = { useWebWorkers: false };

interface File {
  name: string;
  bytes: Uint8Array;
}

/** One pass through a zip and the zips in it, which share its limits. */
interface Pass {
  redact(text: string): string;
  signal: AbortSignal;
  bytes: number;
  files: number;
}

const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

function count(bytes: number, pass: Pass): void {
  pass.bytes += bytes;
  if (pass.bytes > MAX_MEGABYTES * 2 ** 20) throw new Error(`it unpacks to more than ${MAX_MEGABYTES} MB`);
}

/** Counts what comes out, since the sizes that a zip states may be false. */
async function unpack(entry: FileEntry, pass: Pass): Promise<Uint8Array> {
  if (entry.encrypted) throw new Error("it needs a password");
  const chunks: Uint8Array[] = [];
  const write = (chunk: Uint8Array): void => {
    count(chunk.length, pass);
    chunks.push(chunk);
  };
  // Closing a stream that has failed throws on Node 24, and would hide why it failed.
  await entry.getData(new WritableStream({ write }), { signal: pass.signal, preventClose: true });
  return Buffer.concat(chunks);
}

/** An office file goes as its text: the server reads only some kinds, and markup can cut a key in two. */
async function officeText({ name, bytes }: File, pass: Pass): Promise<File | undefined> {
  const text = await documentText(bytes, { name }, pass.signal).catch(() => pass.signal.throwIfAborted());
  if (!text) return undefined;
  count(text.length, pass);
  return { name: `${name}.md`, bytes: Buffer.from(pass.redact(text)) };
}

/** The same `bytes` if they hold no secret. */
async function cleanFile({ name, bytes }: File, pass: Pass, depth: number): Promise<File> {
  const start = bufferOf(bytes).toString("latin1", 0, 5);
  if (start.startsWith("PK\x03\x04")) {
    const read = OFFICE_FILE.test(name) ? await officeText({ name, bytes }, pass) : undefined;
    return read ?? { name, bytes: await cleanZip(bytes, pass, depth + 1) };
  }
  const isPdf = start === "%PDF-";
  const text = await (isPdf ? documentText(bytes, { name }, pass.signal) : decodeText(bytes, { name })).catch(() => {
    pass.signal.throwIfAborted();
    return undefined;
  });
  // A key is ASCII, and so has the same bytes in every legacy encoding and in most binary files.
  const seen = text ?? bufferOf(bytes).toString("latin1");
  const redacted = pass.redact(seen);
  if (redacted === seen) return { name, bytes };
  if (text === undefined) return { name, bytes: Buffer.from(redacted, "latin1") };
  // A PDF cannot be edited, so its text goes in its place.
  return { name: isPdf ? `${name}.txt` : name, bytes: Buffer.from(redacted) };
}

async function cleanZip(zip: Uint8Array, pass: Pass, depth: number): Promise<Uint8Array> {
  if (depth > MAX_DEPTH) throw new Error(`it holds zips more than ${MAX_DEPTH} deep`);
  const { Uint8ArrayReader, Uint8ArrayWriter, ZipReader, ZipWriter } = await import("@zip.js/zip.js");
  const files = new Map<string, Uint8Array>();
  let isChanged = false;
  for await (const entry of new ZipReader(new Uint8ArrayReader(zip), OPTIONS).getEntriesGenerator()) {
    if (++pass.files > MAX_FILES) throw new Error(`it holds more than ${MAX_FILES} files`);
    const redactedName = pass.redact(entry.filename);
    isChanged ||= redactedName !== entry.filename;
    if (entry.directory) continue;
    const original = await unpack(entry, pass);
    const { name, bytes } = await cleanFile({ name: redactedName, bytes: original }, pass, depth);
    isChanged ||= bytes !== original;
    files.set(name, bytes);
  }
  if (!isChanged) return zip;
  const writer = new ZipWriter(new Uint8ArrayWriter(), OPTIONS);
  for (const [name, bytes] of files) await writer.add(name, new Uint8ArrayReader(bytes), { signal: pass.signal });
  return writer.close();
}

/** The zip itself if it holds no secret and no office file. Throws a cause that can be shown if it cannot be looked through. */
export function redactedZip(
  zip: Uint8Array,
  redact: (text: string) => string,
  signal: AbortSignal,
): Promise<Uint8Array> {
  return cleanZip(zip, { redact, signal, bytes: 0, files: 0 }, 1);
}
