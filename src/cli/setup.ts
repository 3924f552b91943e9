import type { Setup, SetupOptions } from "../app/setup.ts";
import { loadSetup } from "../app/setup.ts";
import type { ConfigSources } from "../config/load.ts";
import { readSources } from "../config/load.ts";
import type { Logger } from "../lib/log.ts";

export interface GlobalOptions {
  /** The config file, or false for none at all. */
  config?: string | false;
}

export function sourcesFor({ config: file }: GlobalOptions): ConfigSources {
  return readSources({ file, env: process.env, cwd: process.cwd() });
}

/** For a command whose own output goes to stdout. */
export function loadQuietly(options: GlobalOptions, adjust?: SetupOptions["adjust"]): Promise<Setup> {
  return loadSetup(() => sourcesFor(options), { output: process.stderr, quiet: true, adjust });
}

/** A plugin that forgets to await a call must not end the bot. */
export function logStrayRejections(log: Logger): void {
  process.on("unhandledRejection", (err) => log.error({ err }, "a promise failed with nobody waiting for it"));
}

/** Aborts at the first SIGINT or SIGTERM. The second SIGINT ends the process at once, which loses nothing. */
export function shutdownSignal(): AbortSignal {
  const controller = new AbortController();
  process.once("SIGINT", () => controller.abort());
  process.on("SIGTERM", () => controller.abort());
  return controller.signal;
}
