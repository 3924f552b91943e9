// Bytes to text, for every plugin that reads pages or files.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { text as readText } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import PQueue from "p-queue";
import { SECOND, withDeadline } from "../time.ts";
import { oneLine, sliceWhole } from "./clip.ts";
import { decodeUtf8 } from "./decode.ts";
import type { ParsedDocument, ParserJob, ParserResult } from "./document-job.ts";

export type { ParsedDocument };

export interface DocumentSource {
  /** What errors call it. */
  name: string;
  /** With its `charset`, if one was declared. */
  mimeType?: string;
}

const MAX_CHARS = 1_000_000;
const CUT_NOTICE = "\n[The rest is left out: the text is longer than a million characters.]";
const MAX_SECONDS = 20;
const MAX_MEGABYTES = 384;

/** A process of its own, since a worker's limits do not count the buffers that a PDF inflates. */
const PARSER = fileURLToPath(new URL("./document-parser.js", import.meta.url));

/** PDF.js uses features that Node 20 keeps behind flags. */
const FLAGS = "Iterator" in globalThis ? [] : ["--harmony-iterator-helpers", "--harmony-rab-gsab-transfer"];

const parsers = new PQueue({ concurrency: 2 });

async function runParser(format: "pdf" | "html", bytes: Uint8Array, signal: AbortSignal): Promise<ParsedDocument> {
  // The deadline here comes first, and names the cause.
  const job: ParserJob = { format, maxChars: MAX_CHARS, maxMegabytes: MAX_MEGABYTES, maxSeconds: MAX_SECONDS + 5 };
  const child = spawn(process.execPath, [...FLAGS, PARSER, JSON.stringify(job)], {
    cwd: dirname(PARSER),
    env: {},
    stdio: ["pipe", "pipe", "ignore"],
    signal,
    killSignal: "SIGKILL",
  });
  // A parser that ends early breaks the pipe, and its exit tells why.
  child.stdin.on("error", () => {}).end(bytes);
  const [output, [code, killedBy]] = await Promise.all([readText(child.stdout), once(child, "close")]);
  if (killedBy) throw new Error(`it needs more than ${MAX_MEGABYTES} MB of memory`);
  if (code !== 0) throw new Error(`the parser ended with code ${code}`);
  const result = JSON.parse(output) as ParserResult;
  if ("error" in result) throw new Error(result.error);
  return result;
}

async function parse(
  format: "pdf" | "html",
  bytes: Uint8Array,
  name: string,
  signal: AbortSignal,
): Promise<ParsedDocument> {
  const work = (): Promise<ParsedDocument> =>
    withDeadline(MAX_SECONDS * SECOND, signal, (bounded) => runParser(format, bytes, bounded));
  try {
    return await parsers.add(work, { signal });
  } catch (error) {
    signal.throwIfAborted();
    throw new Error(`${name} could not be read as ${format.toUpperCase()}: ${(error as Error).message}`);
  }
}

function decode(bytes: Uint8Array, name: string, charset: string | undefined): string {
  if (!charset) return decodeUtf8(bytes, name);
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    throw new Error(`${name} is declared to be in an unknown encoding, ${charset}.`);
  }
}

async function extract(bytes: Uint8Array, source: DocumentSource, signal: AbortSignal): Promise<ParsedDocument> {
  const { name, mimeType = "" } = source;
  const start = Buffer.from(bytes.subarray(0, 4096)).toString("latin1");
  if (start.startsWith("%PDF-") || /^application\/pdf/i.test(mimeType)) {
    const pdf = await parse("pdf", bytes, name, signal);
    if (!pdf.text)
      throw new Error(`${name} has no text that can be extracted. It may be a scan, or use an unsupported font.`);
    return pdf;
  }

  const isHtml = mimeType ? /^(text\/html|application\/xhtml)/i.test(mimeType) : /\.html?$/i.test(name);
  const charset =
    /charset=["']?([\w-]+)/i.exec(mimeType)?.[1] ??
    /(?:<meta[^<>]+charset|^<\?xml[^<>]+encoding)\s*=\s*["']?([\w-]+)/i.exec(
      isHtml || /xml/.test(mimeType) ? start : "",
    )?.[1];
  // UTF-16 text, which starts with this mark, is the only text that holds NUL bytes.
  if (start.includes("\0") && !/^(\xff\xfe|\xfe\xff)/.test(start) && !/^utf-16/i.test(charset ?? "")) {
    throw new Error(`${name} is a binary file. Only text, code, CSV, HTML and PDF can be read.`);
  }
  const text = decode(bytes, name, charset);
  return isHtml ? parse("html", Buffer.from(text), name, signal) : { title: "", text };
}

/** Like `documentText`, with the title. */
export async function parseDocument(
  bytes: Uint8Array,
  source: DocumentSource,
  signal: AbortSignal,
): Promise<ParsedDocument> {
  const { title, text } = await extract(bytes, source, signal);
  const kept = text.length > MAX_CHARS ? sliceWhole(text, 0, MAX_CHARS - CUT_NOTICE.length) + CUT_NOTICE : text;
  return { title: oneLine(title) || source.name, text: kept.replace(/\r\n?/g, "\n") };
}

/**
 * Up to a million characters of a text, code, CSV, HTML or PDF file, which is UTF-8 unless it declares otherwise.
 * Throws with a cause that can be shown.
 */
export async function documentText(bytes: Uint8Array, source: DocumentSource, signal: AbortSignal): Promise<string> {
  return (await parseDocument(bytes, source, signal)).text;
}
