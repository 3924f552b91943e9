import { resolve } from "node:path";
import type { Config } from "../config/schema.ts";
import { loadMasterKey } from "../secrets/key-file.ts";
import { Store } from "../store/index.ts";
import { openSqlite } from "../store/sqlite.ts";
import { describeError } from "../util/errors.ts";
import type { Finding } from "./finding.ts";

export async function checkData(config: Config): Promise<Finding> {
  const name = "data folder";
  let store: Store | undefined;
  try {
    store = await Store.open(openSqlite(config.DATA_DIR));
    await loadMasterKey(config, store.meta);
    return { name, status: "ok", detail: `${resolve(config.DATA_DIR)} is writable, and the master key fits` };
  } catch (error) {
    const fix =
      "DATA_DIR must be a folder that this user can write to, and go with the master key that it was started with.";
    return { name, status: "fail", detail: describeError(error), fix };
  } finally {
    await store?.close();
  }
}
