import { createWriteStream, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describeError, SetupError } from "../lib/errors.ts";
import { writeBackup } from "../store/backup-file.ts";
import { keyFilePath } from "../store/key-file.ts";
import { withDatabase } from "../store/open.ts";
import { SQLITE_FILE } from "../store/sqlite.ts";
import type { GlobalOptions } from "./setup.ts";
import { loadQuietly } from "./setup.ts";

export async function backup(file: string, options: GlobalOptions & { force?: boolean }): Promise<void> {
  const { log, config: live } = await loadQuietly(options);
  const config = live.current;
  if (existsSync(file) && !options.force) throw new SetupError(`${file} exists. Choose another name, or add --force.`);
  if (!config.DATABASE_URL && !existsSync(join(config.DATA_DIR, SQLITE_FILE)))
    throw new SetupError(`There is no data in ${config.DATA_DIR} to back up. Check DATA_DIR.`);
  const partial = `${file}.partial`;
  try {
    const count = await withDatabase(config, { log, claim: "beside" }, (database) =>
      writeBackup(database, createWriteStream(partial, { mode: 0o600, flush: true })),
    );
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
