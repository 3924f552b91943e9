import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { holdsSecrets, replaceMasterKey } from "../admin/rotation.ts";
import { describeError, SetupError } from "../lib/errors.ts";
import { load } from "../store/backup.ts";
import { boundedLines } from "../store/backup-lines.ts";
import type { Database } from "../store/database.ts";
import { CORE_OWNER, Store } from "../store/index.ts";
import { loadMasterKey } from "../store/key-file.ts";
import { CORE_MIGRATIONS } from "../store/migrations.ts";
import { withDatabase } from "../store/open.ts";
import type { GlobalOptions } from "./setup.ts";
import { loadQuietly } from "./setup.ts";

async function* linesOf(file: string): AsyncGenerator<string> {
  // A failure of either stream reaches the reader through the last one.
  yield* boundedLines(pipeline(createReadStream(file), createGunzip(), () => {}));
}

async function holdsChats({ db, tables }: Database): Promise<boolean> {
  if (!(await tables.names(db)).includes("chats")) return false;
  return (await db.selectFrom("chats").select("id").limit(1).execute()).length > 0;
}

export async function restore(file: string, options: GlobalOptions & { force?: boolean }): Promise<void> {
  const { log, installed, config: live } = await loadQuietly(options);
  const config = live.current;
  const known = new Map([
    [CORE_OWNER, CORE_MIGRATIONS],
    ...installed.map(({ plugin: { name, migrations = [] } }) => [name, migrations] as const),
  ]);
  await withDatabase(config, { log, claim: "alone" }, async (database) => {
    if (!options.force && (await holdsChats(database))) {
      const place = config.DATABASE_URL ? "The database at DATABASE_URL" : config.DATA_DIR;
      throw new SetupError(`${place} already holds data. Back that up first, then add --force to replace it.`);
    }
    const count = await load(database, linesOf(file), known).catch((error: unknown) => {
      if (error instanceof SetupError) throw error;
      const cause = describeError(error).replace("incorrect header check", "it is not a Skald backup");
      throw new SetupError(`Cannot restore ${file}: ${cause}. No data was changed.`);
    });
    console.log(`Restored ${count} rows from ${file}.`);

    const store = await Store.open(database);
    const opens = await loadMasterKey(config, store.meta).then(
      () => true,
      () => false,
    );
    if (opens) return;
    if (await holdsSecrets(store)) {
      return console.log("It holds encrypted data. Before the first start, bring its secret.key or SECRET_KEY here.");
    }
    await replaceMasterKey(store, {});
  });
}
