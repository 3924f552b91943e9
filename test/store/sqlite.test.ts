import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Store } from "../../src/store/index.ts";
import { openSqlite } from "../../src/store/sqlite.ts";
import { scratchDir } from "../support/helpers.ts";
import { storeContract } from "./contract.ts";
import { featureContract } from "./features.ts";

async function open(dir = scratchDir()) {
  const store = await Store.open(openSqlite(dir));
  onTestFinished(() => store.close());
  return store;
}

storeContract(open);
featureContract(open);

test("only the owner can read the database", async () => {
  const dir = scratchDir();
  await open(dir);
  expect(["skald.db", "skald.db-wal"].map((name) => statSync(join(dir, name)).mode & 0o777)).toEqual([0o600, 0o600]);
});
