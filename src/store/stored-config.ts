// The settings that were saved in the console. Secrets are sealed apart, so that the rest outlives a lost master key.
import { isSecretKey } from "../config/schema.ts";
import type { StoredValues } from "../config/stored.ts";
import type { MasterKey } from "../lib/master-key.ts";
import type { MetaStore } from "./meta.ts";
import { BINDINGS, STORED_SECRETS } from "./sealed.ts";

const STORED_VALUES = "console_values";

export async function readStoredConfig(meta: MetaStore, masterKey: MasterKey): Promise<StoredValues> {
  // Read apart, another process's change could pair one server's address with another's key.
  const [values, sealed] = await meta.getEach([STORED_VALUES, STORED_SECRETS]);
  if (!values) return {};
  return { ...JSON.parse(values), ...(sealed && JSON.parse(masterKey.open(sealed, BINDINGS.storedConfig()))) };
}

/** Call it in a transaction. A secret leaves a blank among the values, so that losing it uncovers no key of the file's. */
export async function writeStoredConfig(meta: MetaStore, masterKey: MasterKey, stored: StoredValues): Promise<void> {
  const secrets = Object.entries(stored).filter(([key, value]) => isSecretKey(key) && value !== "");
  await meta.set(
    STORED_VALUES,
    JSON.stringify({ ...stored, ...Object.fromEntries(secrets.map(([key]) => [key, ""])) }),
  );
  if (!secrets.length) return meta.delete(STORED_SECRETS);
  await meta.set(STORED_SECRETS, masterKey.seal(JSON.stringify(Object.fromEntries(secrets)), BINDINGS.storedConfig()));
}
