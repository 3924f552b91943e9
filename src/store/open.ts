import type { Config } from "../config/schema.ts";
import type { Logger } from "../log.ts";
import { Store } from "./index.ts";
import { lockDataDir, openSqlite } from "./sqlite.ts";

export interface Opening {
  log: Logger;
  /** "bot" runs the bot. "alone" needs every bot stopped. "beside" may run next to one. */
  claim: "bot" | "alone" | "beside";
}

/** Opens the configured database, brings it up to date, and closes it after `work`. */
export async function withStore<Result>(
  config: Pick<Config, "DATA_DIR">,
  { claim }: Opening,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const lock = claim === "beside" ? undefined : lockDataDir(config.DATA_DIR);
  try {
    const store = await Store.open(openSqlite(config.DATA_DIR));
    return await work(store).finally(() => store.close());
  } finally {
    lock?.release();
  }
}
