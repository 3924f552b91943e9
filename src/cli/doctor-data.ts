import { resolve } from "node:path";
import type { Finding } from "../api/finding.ts";
import { type Setup, withRuntime } from "../app/index.ts";
import type { Parts } from "../chats/parts.ts";
import { describeError } from "../lib/errors.ts";
import { MINUTE, withDeadline } from "../lib/time.ts";

async function checkPlugins({ registry }: Parts): Promise<Finding[]> {
  const findings = registry
    .parts("doctor")
    .map(({ owner, item: check }) =>
      withDeadline(2 * MINUTE, undefined, check).catch((error: unknown): Finding[] => [
        { name: owner, status: "fail", detail: describeError(error), fix: `Check the settings of plugin ${owner}.` },
      ]),
    );
  return (await Promise.all(findings)).flat();
}

/** The data, and then the plugins' own checks, which may need it. */
export async function checkDataAndPlugins(setup: Setup): Promise<Finding[]> {
  const { DATA_DIR, DATABASE_URL } = setup.config;
  const name = DATABASE_URL ? "database" : "data folder";
  try {
    const detail = `${DATABASE_URL ? "PostgreSQL answers" : `${resolve(DATA_DIR)} is writable`}, and the master key fits`;
    return [{ name, status: "ok", detail }, ...(await withRuntime(setup, checkPlugins))];
  } catch (error) {
    const fix = `${DATABASE_URL ? "DATABASE_URL must name a database" : "DATA_DIR must be a folder"} that this user can write to, and go with the master key that it was started with.`;
    return [{ name, status: "fail", detail: describeError(error), fix }];
  }
}
