import { styleText } from "node:util";
import type { Finding } from "../api/finding.ts";
import { examine } from "../app/doctor.ts";
import { SetupError } from "../lib/errors.ts";
import { checkDataAndPlugins } from "./doctor-data.ts";
import { type GlobalOptions, loadQuietly, sourcesFor } from "./setup.ts";

const COLORS = { ok: "green", warn: "yellow", fail: "red", skip: "gray" } as const;

async function findingsFor(options: GlobalOptions): Promise<Finding[]> {
  try {
    const sources = sourcesFor(options);
    const setup = await loadQuietly(options);
    return [
      { name: "config", status: "ok", detail: sources.file ?? "no file; the environment only" },
      // The data comes first, since it holds what was set in the console.
      ...(await examine(setup, await checkDataAndPlugins(setup))),
    ];
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return [{ name: "config", status: "fail", detail: error.message, fix: "Correct it and run `skald doctor` again." }];
  }
}

export async function doctor(options: GlobalOptions & { json?: boolean }): Promise<void> {
  const checks = await findingsFor(options);
  const ok = checks.every(({ status }) => status !== "fail");
  const line = ({ name, status, detail, fix }: Finding): string => {
    const mark = process.stdout.isTTY ? styleText(COLORS[status], status.padEnd(4)) : status.padEnd(4);
    return `${mark}  ${name}: ${detail}${fix ? `\n      Fix: ${fix}` : ""}`;
  };
  console.log(options.json ? JSON.stringify({ ok, checks }, undefined, 2) : checks.map(line).join("\n"));
  process.exitCode = ok ? 0 : 1;
}
