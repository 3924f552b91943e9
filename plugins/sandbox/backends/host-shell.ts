import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { MINUTE } from "skald-bot/plugin";
import { bash } from "./launcher.ts";

/** Runs one of the plugin's own commands outside any sandbox, and returns what it prints. */
export async function onHost(command: string): Promise<string> {
  return (await promisify(execFile)("bash", bash(command), { timeout: MINUTE })).stdout;
}
