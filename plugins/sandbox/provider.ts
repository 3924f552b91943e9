// From the config to a backend.
import { join, resolve } from "node:path";
import type { Finding, Host } from "skald-bot/plugin";
import type { Backend } from "./backend.ts";
import { bubblewrap } from "./backends/bubblewrap.ts";
import { direct } from "./backends/direct.ts";
import { localBackend } from "./backends/local.ts";
import type { config as keys } from "./config.ts";

export interface Provider {
  backend: Backend;
  /** The time limit of one command. */
  seconds: number;
  /** A hosted sandbox costs money or memory while it waits. A local one is only a folder. */
  isRemote: boolean;
  isIsolated: boolean;
}

function local({ config, dataDir }: Host<typeof keys>): Provider {
  const root = resolve(config.LOCAL_SANDBOX_WORKDIR ?? join(dataDir, "local_sandbox"));
  const isIsolated = config.LOCAL_SANDBOX_ISOLATION === "bubblewrap";
  const launcher = isIsolated
    ? bubblewrap({
        memoryMb: config.LOCAL_SANDBOX_MEMORY_MB,
        processes: config.LOCAL_SANDBOX_PROCESSES,
        fileMb: config.LOCAL_SANDBOX_FILE_MB,
        hidden: [root, dataDir, resolve(".env"), resolve("config")],
      })
    : direct;
  return { backend: localBackend(root, launcher), seconds: config.LOCAL_SANDBOX_TIMEOUT, isRemote: false, isIsolated };
}

/** The configured backend, or the reason why there is none. */
export function chooseProvider(host: Host<typeof keys>): Provider | Omit<Finding, "name"> {
  if (host.config.SANDBOX_PROVIDER === "local") return local(host);
  return { status: "skip", detail: "none is configured" };
}
