// The interface that E2B, Shipyard and the local backend share.
import type { Finding } from "skald-bot/plugin";

export interface Job {
  /** For bash. It may hold secrets, so it must not appear on a command line. */
  script: string;
  seconds: number;
}

export interface Outcome {
  /** Both streams in the order written, bounded by `output.ts`. */
  output: string;
  ending: { exitCode: number } | "timeout" | "out of memory";
}

/** Paths are relative to the working folder, where commands start too. */
export interface Sandbox {
  /** When it settles, by an abort too, the job's processes have been ended. */
  run(job: Job, signal: AbortSignal): Promise<Outcome>;
  /** Runs one of the plugin's own quick commands and returns what it prints, which must be short UTF-8 text. */
  ask(command: string, signal: AbortSignal): Promise<string>;
  /** Makes the folders on the way, and replaces whatever has that name. */
  write(path: string, bytes: Uint8Array, signal: AbortSignal): Promise<void>;
  /** Throws if the file is longer than `maxBytes`. */
  read(path: string, maxBytes: number, signal: AbortSignal): Promise<Uint8Array>;
}

export interface Backend {
  readonly name: "e2b" | "shipyard" | "shipyard_neo" | "local";
  /** Returns an id by which any process can open the new sandbox. */
  create(signal: AbortSignal): Promise<string>;
  /** Renews the sandbox's life. Undefined if it has died. */
  open(id: string, signal: AbortSignal): Promise<Sandbox | undefined>;
  /** Succeeds for one that is already gone. */
  destroy(id: string, signal: AbortSignal): Promise<void>;
  /** Whether the backend works, at no cost. */
  check(signal: AbortSignal): Promise<Omit<Finding, "name">>;
}

export class SandboxDied extends Error {
  constructor() {
    super("the sandbox died, and its files are lost. The next call gets a new one.");
  }
}
