import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { constants } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { SECOND, withDeadline } from "skald-bot/plugin";
import type { Outcome } from "../backend.ts";
import { JOB_MARK, killMarked } from "../shell.ts";
import { bash, FOLDERS, type Launcher } from "./launcher.ts";

export interface Execution {
  command: string;
  seconds: number;
  input?: string | Uint8Array;
  onOutput(chunk: Buffer): void;
  onErrors(chunk: Buffer): void;
}

/** Runs one of the plugin's own commands outside any sandbox. */
export async function onHost(command: string): Promise<void> {
  await promisify(execFile)("bash", bash(command), { timeout: 60 * SECOND });
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, "SIGKILL");
  } catch {
    // None of it is left.
  }
}

/** Runs a command in a local sandbox, and ends whatever it started. */
export async function execute(
  launcher: Launcher,
  folder: string,
  { command, seconds, input, onOutput, onErrors }: Execution,
  signal: AbortSignal,
): Promise<Outcome["ending"]> {
  signal.throwIfAborted();
  const mark = randomUUID();
  const { program, args, env } = launcher.launch(folder, command);
  const cwd = join(folder, FOLDERS.work);
  const child = spawn(program, args, { cwd, env: { ...env, [JOB_MARK]: mark }, detached: true });
  await once(child, "spawn");
  const [exited, closed] = [once(child, "exit"), once(child, "close")];
  child.stdout.on("data", onOutput);
  child.stderr.on("data", onErrors);
  // A command need not read its input.
  child.stdin.on("error", () => {}).end(input);

  const exit = await withDeadline(seconds * SECOND, signal, () => exited).catch(() => undefined);
  killGroup(child.pid as number);
  if (launcher.leavesStrays) await onHost(killMarked(mark));
  // Without isolation, a process that hid from both could hold the pipes open for ever.
  await withDeadline(2 * SECOND, undefined, () => closed).catch(() => {
    for (const pipe of child.stdio) pipe?.destroy();
  });
  signal.throwIfAborted();
  if (!exit) return "timeout";
  const [code, killer] = exit as [number | null, NodeJS.Signals];
  return { exitCode: code ?? 128 + constants.signals[killer] };
}
