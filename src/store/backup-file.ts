import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { createGzip } from "node:zlib";
import { dump } from "./backup.ts";
import type { Database } from "./database.ts";

/** Writes a backup, gzipped, and ends the output. Returns the number of rows. */
export async function writeBackup(database: Database, output: Writable): Promise<number> {
  const gzip = createGzip();
  const written = pipeline(gzip, output);
  const write = promisify<string, void>((text, done) => void gzip.write(text, (error) => done(error, undefined)));
  const dumped = dump(database, (line) => Promise.race([write(`${line}\n`), written])).finally(() => gzip.end());
  const [count, file] = await Promise.allSettled([dumped, written]);
  if (file.status === "rejected") throw file.reason;
  if (count.status === "rejected") throw count.reason;
  return count.value;
}
