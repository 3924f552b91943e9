import { resolve } from "node:path";
import type { Finding } from "../api/finding.ts";
import { withApp } from "../app/index.ts";
import type { Setup } from "../app/setup.ts";
import { describeError } from "../lib/errors.ts";

/** The data, and then the plugins' own checks, which may need it. */
export async function checkDataAndPlugins(setup: Setup): Promise<Finding[]> {
  const { DATA_DIR, DATABASE_URL } = setup.config.current;
  const name = DATABASE_URL ? "database" : "data folder";
  try {
    const detail = `${DATABASE_URL ? "PostgreSQL answers" : `${resolve(DATA_DIR)} is writable`}, and the master key fits`;
    return [{ name, status: "ok", detail }, ...(await withApp(setup, ({ hooks }) => hooks.doctor()))];
  } catch (error) {
    const fix = `${DATABASE_URL ? "DATABASE_URL must name a database" : "DATA_DIR must be a folder"} that this user can write to, and go with the master key that it was started with.`;
    return [{ name, status: "fail", detail: describeError(error), fix }];
  }
}
