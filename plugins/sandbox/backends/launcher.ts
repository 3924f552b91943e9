import type { Finding } from "skald-bot/plugin";

/** A local sandbox's folders, below its own. */
export const FOLDERS = { work: "work", tmp: "tmp" } as const;

export interface Launch {
  program: string;
  args: string[];
  env: Record<string, string>;
}

/** How the local backend starts a process. */
export interface Launcher {
  /** The user and group that must own a sandbox's folders, if not the bot's. */
  readonly owner?: number;
  /** What all of a sandbox's processes, and all of its files, may take together. */
  readonly quota?: { memoryMb: number; diskMb: number };
  /** Whether a process that leaves its group outlives the command. */
  readonly leavesStrays: boolean;
  /** What `doctor` says when a trial command works, and advises when it does not. */
  readonly working: Omit<Finding, "name">;
  readonly fix: string;
  launch(folder: string, command: string): Launch;
}

/** Nothing of the bot's own environment is passed on. */
export function environment(home: string, tmp: string): Record<string, string> {
  return { PATH: "/usr/local/bin:/usr/bin:/bin", HOME: home, TMPDIR: tmp, LANG: "C.UTF-8", USER: "sandbox" };
}

/** Without `--norc`, bash takes Node's sockets for a remote login and reads start-up files. */
export function bash(command: string): string[] {
  return ["--norc", "-c", command];
}
