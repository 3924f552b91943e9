import { createWriteStream, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { createGzip } from "node:zlib";
import { describeError, SetupError } from "../lib/errors.ts";
import { dump } from "../store/backup.ts";
import type { Database } from "../store/database.ts";
import { keyFilePath } from "../store/key-file.ts";
import { withDatabase } from "../store/open.ts";
import { SQLITE_FILE } from "../store/sqlite.ts";
import type { GlobalOptions } from "./setup.ts";
import { loadQuietly } from "./setup.ts";

async function writeBackup(database: Database, path: string): Promise<number> {
  const gzip = createGzip();
  const written = pipeline(gzip, createWriteStream(path, { mode: 0o600, flush: true }));
  const write = promisify<string, void>((text, done) => void gzip.write(text, (error) => done(error, undefined)));
  const dumped = dump(database, (line) => Promise.race([write(`${line}\n`), written])).finally(() => gzip.end());
  const [count, file] = await Promise.allSettled([dumped, written]);
  if (file.status === "rejected") throw file.reason;
  if (count.status === "rejected") throw count.reason;
  return count.value;
}

export async function backup(file: string, options: GlobalOptions & { force?: boolean }): Promise<void> {
  const { log, config: live } = await loadQuietly(options);
  const config = live.current;
  if (existsSync(file) && !options.force) throw new SetupError(`${file} exists. Choose another name, or add --force.`);
  if (!config.DATABASE_URL && !existsSync(join(config.DATA_DIR, SQLITE_FILE)))
    throw new SetupError(`There is no data in ${config.DATA_DIR} to back up. Check DATA_DIR.`);
  const partial = `${file}.partial`;
  try {
    const count = await withDatabase(config, { log, claim: "beside" }, (database) => writeBackup(database, partial));
    renameSync(partial, file);
    const key = config.SECRET_KEY ? "SECRET_KEY" : keyFilePath(config.DATA_DIR);
    console.log(
      `Wrote ${count} rows to ${file}. Groups' keys in it open only with ${key}, so keep that too, apart from it.`,
    );
  } catch (error) {
    rmSync(partial, { force: true });
    throw error instanceof SetupError ? error : new SetupError(`Cannot write ${file}: ${describeError(error)}`);
  }
}
