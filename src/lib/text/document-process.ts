// Runs the parser in a process of its own, within limits of time and memory.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { text as readText } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import PQueue from "p-queue";
import { SECOND, withDeadline } from "../time.ts";
import type { Extracted, ParserJob, ParserResult } from "./document-job.ts";

export const MAX_CHARS = 1_000_000;
const MAX_SECONDS = 20;
const MAX_MEGABYTES = 384;
const MAX_UNPACKED_MEGABYTES = 100;
const FORMAT_NAMES = { pdf: "PDF", html: "HTML", office: "an office file or book" };

/** A process of its own, since a worker's limits do not count the buffers that a PDF inflates. */
const PARSER = fileURLToPath(new URL("./document-parser.js", import.meta.url));

/** PDF.js uses features that Node 20 keeps behind flags. */
const FLAGS = "Iterator" in globalThis ? [] : ["--harmony-iterator-helpers", "--harmony-rab-gsab-transfer"];

const parsers = new PQueue({ concurrency: 2 });

async function runParser(format: ParserJob["format"], bytes: Uint8Array, signal: AbortSignal): Promise<Extracted> {
  // The deadline here comes first, and names the cause.
  const job: ParserJob = {
    format,
    maxChars: MAX_CHARS,
    maxMegabytes: MAX_MEGABYTES,
    maxUnpackedMegabytes: MAX_UNPACKED_MEGABYTES,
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

/** Throws with a cause that can be shown. */
export async function parse(
  format: ParserJob["format"],
  bytes: Uint8Array,
  name: string,
  signal: AbortSignal,
): Promise<Extracted> {
  const work = (): Promise<Extracted> =>
    withDeadline(MAX_SECONDS * SECOND, signal, (bounded) => runParser(format, bytes, bounded));
  try {
    return await parsers.add(work, { signal });
  } catch (error) {
    signal.throwIfAborted();
    throw new Error(`${name} could not be read as ${FORMAT_NAMES[format]}: ${(error as Error).message}`);
  }
}
