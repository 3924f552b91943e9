import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describeError, SetupError } from "../lib/errors.ts";
import { MasterKey } from "../lib/master-key.ts";
import type { MetaStore } from "./meta.ts";

export const FINGERPRINT = "master_key_fingerprint";

export function keyFilePath(dataDir: string): string {
  return join(dataDir, "secret.key");
}

/** Where a rotation keeps the new key until the data is under it. */
export function nextKeyFilePath(dataDir: string): string {
  return join(dataDir, "secret.key.next");
}

function unusable(verb: string, path: string, error: unknown): SetupError {
  return new SetupError(`Cannot ${verb} the master key's file in DATA_DIR (${path}): ${describeError(error)}`);
}

function moveKeyFile(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    throw unusable("replace", to, error);
  }
}

/** Writes a new random key that only its owner can read, whole or not at all. */
export function createKeyFile(path: string): string {
  const secret = randomBytes(32).toString("base64url");
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.tmp`, `${secret}\n`, { mode: 0o600, flush: true });
  } catch (error) {
    throw unusable("write", path, error);
  }
  moveKeyFile(`${path}.tmp`, path);
  return secret;
}

export function readKeyFile(path: string): string | undefined {
  // With PostgreSQL and SECRET_KEY, the data folder need not be within reach at all.
  if (!existsSync(path)) return undefined;
  try {
    return readFileSync(path, "utf8").trim() || undefined;
  } catch (error) {
    throw unusable("read", path, error);
  }
}

/** `SECRET_KEY`, else the key file, which the first start makes. Refuses any key but the one that sealed the data. */
export async function loadMasterKey(
  config: { SECRET_KEY?: string; DATA_DIR: string },
  meta: MetaStore,
): Promise<MasterKey> {
  const path = keyFilePath(config.DATA_DIR);
  const next = readKeyFile(nextKeyFilePath(config.DATA_DIR));
  if (next && new MasterKey(next).fingerprint === (await meta.get(FINGERPRINT)))
    moveKeyFile(nextKeyFilePath(config.DATA_DIR), path);
  const secret = config.SECRET_KEY ?? readKeyFile(path);
  if (secret === undefined && (await meta.get(FINGERPRINT))) {
    throw new SetupError(
      `The master key is missing: restore ${path} or set SECRET_KEY. If it is lost, see \`skald rotate-key --help\`. No data was changed.`,
    );
  }
  const key = new MasterKey(secret ?? createKeyFile(path));
  if ((await meta.setOnce(FINGERPRINT, key.fingerprint)) !== key.fingerprint) {
    const source = config.SECRET_KEY ? "SECRET_KEY" : `The key in ${path}`;
    throw new SetupError(
      `${source} is not the master key that this data was encrypted with. ` +
        "Put back the earlier SECRET_KEY or key file. No data was changed.",
    );
  }
  return key;
}
