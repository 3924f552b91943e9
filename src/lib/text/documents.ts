// Bytes to text, for every plugin that reads pages or files.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { text as readText } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import PQueue from "p-queue";
import { SECOND, withDeadline } from "../time.ts";
import { oneLine, sliceWhole } from "./clip.ts";
import { decodeText, EncodingError } from "./decode.ts";
import type { Extracted, Loss, ParserJob, ParserResult } from "./document-job.ts";
import { describeLoss } from "./document-losses.ts";
import { inEachLocale, type Label } from "./locale.ts";

export { decodeText, EncodingError };

export interface ParsedDocument {
  /** A page's title, or else the name. */
  title: string;
  /** Says in brackets what could not be read. */
  text: string;
  /** The same, for people. Unset if nothing was lost. */
  loss?: Label;
}

export interface DocumentSource {
  /** What errors call it. */
  name: string;
  /** With its `charset`, if one was declared. */
  mimeType?: string;
  /** Such as `gb18030`. It goes before a declared charset, and a byte order mark goes before both. */
  encoding?: string;
}

const MAX_CHARS = 1_000_000;
const TOO_LONG: Loss = { kind: "tooLong" };
/** How far into a file its kind and its charset are looked for. */
const START_BYTES = 4096;
const MAX_SECONDS = 20;
const MAX_MEGABYTES = 384;

/** A process of its own, since a worker's limits do not count the buffers that a PDF inflates. */
const PARSER = fileURLToPath(new URL("./document-parser.js", import.meta.url));

/** PDF.js uses features that Node 20 keeps behind flags. */
const FLAGS = "Iterator" in globalThis ? [] : ["--harmony-iterator-helpers", "--harmony-rab-gsab-transfer"];

const parsers = new PQueue({ concurrency: 2 });

async function runParser(format: "pdf" | "html", bytes: Uint8Array, signal: AbortSignal): Promise<Extracted> {
  // The deadline here comes first, and names the cause.
  const job: ParserJob = {
    format,
    maxChars: MAX_CHARS,
    maxMegabytes: MAX_MEGABYTES,
    maxSeconds: MAX_SECONDS + 5,
    readingSeconds: MAX_SECONDS - 5,
  };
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

async function parse(format: "pdf" | "html", bytes: Uint8Array, name: string, signal: AbortSignal): Promise<Extracted> {
  const work = (): Promise<Extracted> =>
    withDeadline(MAX_SECONDS * SECOND, signal, (bounded) => runParser(format, bytes, bounded));
  try {
    return await parsers.add(work, { signal });
  } catch (error) {
    signal.throwIfAborted();
    throw new Error(`${name} could not be read as ${format.toUpperCase()}: ${(error as Error).message}`);
  }
}

async function extractPdf(bytes: Uint8Array, name: string, signal: AbortSignal): Promise<Extracted> {
  const pdf = await parse("pdf", bytes, name, signal);
  if (pdf.text) return pdf;
  const causes = pdf.losses.map((loss) => describeLoss(loss, "en"));
  throw new Error([`${name} has no text that can be extracted.`, ...causes].join(" "));
}

function declaredCharset(start: string, mimeType: string, isHtml: boolean): string | undefined {
  const inside =
    /^<\?xml[^<>]+encoding\s*=\s*["']([\w-]+)/i.exec(start) ??
    /<meta[^<>]+charset\s*=\s*["']?([\w-]+)/i.exec(isHtml || /xml/.test(mimeType) ? start : "");
  // A declaration that could be read byte by byte is wrong if it says UTF-16.
  return /charset=["']?([\w-]+)/i.exec(mimeType)?.[1] ?? inside?.[1]?.replace(/^utf-16.*/i, "utf-8");
}

async function extract(bytes: Uint8Array, source: DocumentSource, signal: AbortSignal): Promise<Extracted> {
  const { name, mimeType = "", encoding } = source;
  const start = Buffer.from(bytes.subarray(0, START_BYTES)).toString("latin1");
  const isPdf = /\.pdf$/i.test(name) ? start.includes("%PDF-") : start.startsWith("%PDF-");
  if (isPdf || /^application\/pdf/i.test(mimeType)) return extractPdf(bytes, name, signal);

  const isHtml = mimeType ? /^(text\/html|application\/xhtml)/i.test(mimeType) : /\.html?$/i.test(name);
  const declared = encoding ? undefined : declaredCharset(start, mimeType, isHtml);
  const binary = (): Error =>
    new EncodingError(
      `${name} holds NUL bytes, like a binary file. Only text, code, CSV, HTML and PDF can be read. Is it text after all?`,
    );
  // Pages often hold a stray byte, and a browser shows them all the same.
  const lenient = declared !== undefined;
  const text = await decodeText(bytes, { name, encoding: encoding || declared }, { lenient }).catch(
    (error: unknown) => {
      throw start.includes("\0") && !encoding ? binary() : error;
    },
  );
  if (text.slice(0, START_BYTES).includes("\0")) throw binary();
  const read = isHtml ? await parse("html", Buffer.from(text), name, signal) : { title: "", text };
  return { ...read, losses: lenient && read.text.includes("\ufffd") ? [{ kind: "badBytes" }] : [] };
}

/** Like `documentText`, with the title. */
export async function parseDocument(
  bytes: Uint8Array,
  source: DocumentSource,
  signal: AbortSignal,
): Promise<ParsedDocument> {
  const { title, text, losses } = await extract(bytes, source, signal);
  const notice = (loss: Loss): string => `[${describeLoss(loss, "en")}]`;
  // At the start, since whoever reads only the first page must know too.
  const whole = [...losses.map(notice), text].join("\n");
  const ending = whole.length > MAX_CHARS ? `\n${notice(TOO_LONG)}` : "";
  const kept = ending ? sliceWhole(whole, 0, MAX_CHARS - ending.length) + ending : whole;
  const all = ending ? [...losses, TOO_LONG] : losses;
  return {
    title: oneLine(title) || source.name,
    text: kept.replace(/\r\n?/g, "\n"),
    ...(all.length && { loss: inEachLocale((locale) => all.map((loss) => describeLoss(loss, locale)).join("\n")) }),
  };
}

/**
 * Up to a million characters of a text, code, CSV, HTML or PDF file, which is UTF-8 unless something says otherwise.
 * Throws with a cause that can be shown.
 */
export async function documentText(bytes: Uint8Array, source: DocumentSource, signal: AbortSignal): Promise<string> {
  return (await parseDocument(bytes, source, signal)).text;
}
