import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { constants } from "node:os";
import { join } from "node:path";
import { SECOND, withDeadline } from "skald-bot/plugin";
import { JOB_MARK, killMarked } from "../shell.ts";
import { onHost } from "./host-shell.ts";
import { FOLDERS, type Launcher } from "./launcher.ts";

export interface Execution {
  command: string;
  seconds: number;
  input?: string | Uint8Array;
  /** Runs beside the command, until its signal aborts. If it settles before that, the command is killed. */
  guard?(pid: number, signal: AbortSignal): Promise<void>;
  onOutput(chunk: Buffer): void;
  onErrors(chunk: Buffer): void;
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
  { command, seconds, input, guard, onOutput, onErrors }: Execution,
  signal: AbortSignal,
): Promise<{ exitCode: number } | "timeout"> {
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

  const pid = child.pid as number;
  const over = new AbortController();
  const endEarly = (): void => {
    if (!over.signal.aborted) killGroup(pid);
  };
  void guard?.(pid, over.signal).then(endEarly, endEarly);
  const exit = await withDeadline(seconds * SECOND, signal, () => exited).catch(() => undefined);
  over.abort();
  killGroup(pid);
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
