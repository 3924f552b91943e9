// From the config to a backend.
import { join, resolve } from "node:path";
import type { Finding, Host } from "skald-bot/plugin";
import type { Backend } from "./backend.ts";
import type { BayOptions } from "./backends/bay.ts";
import { bubblewrap } from "./backends/bubblewrap.ts";
import { direct } from "./backends/direct.ts";
import { e2bBackend } from "./backends/e2b.ts";
import { localBackend } from "./backends/local.ts";
import { shipyardBackend } from "./backends/shipyard.ts";
import { neoBackend } from "./backends/shipyard-neo.ts";
import type { config as keys } from "./config.ts";

export interface Provider {
  backend: Backend;
  /** The time limit of one command. */
  seconds: number;
  /** A hosted sandbox costs money or memory while it waits. A local one is only a folder. */
  isRemote: boolean;
  isIsolated: boolean;
}

type SandboxHost = Host<typeof keys>;
/** Why there is no backend. */
type Absence = Omit<Finding, "name">;

const SPARE_SECONDS = 180;
const E2B_API = "https://api.e2b.app";

function local({ config, dataDir, privatePaths }: SandboxHost): Provider {
  const root = resolve(config.LOCAL_SANDBOX_WORKDIR ?? join(dataDir, "local_sandbox"));
  const isIsolated = config.LOCAL_SANDBOX_ISOLATION === "bubblewrap";
  const launcher = isIsolated
    ? bubblewrap({
        memoryMb: config.LOCAL_SANDBOX_MEMORY_MB,
        processes: config.LOCAL_SANDBOX_PROCESSES,
        fileMb: config.LOCAL_SANDBOX_FILE_MB,
        diskMb: config.LOCAL_SANDBOX_DISK_MB,
        hidden: [root, resolve("config"), ...privatePaths],
      })
    : direct;
  return { backend: localBackend(root, launcher), seconds: config.LOCAL_SANDBOX_TIMEOUT, isRemote: false, isIsolated };
}

/** The service's own limit is only for when the bot fails to release a sandbox. */
function lifeSeconds({ config }: SandboxHost, commandSeconds: number): number {
  return config.SANDBOX_IDLE_SECONDS + commandSeconds + SPARE_SECONDS;
}

function missing(key: string): Absence {
  const fix = `Set ${key}, or set SANDBOX_PROVIDER=local to run code on this machine.`;
  return { status: "warn", detail: `the tools are off, since ${key} is not set`, fix };
}

function e2b(host: SandboxHost): Provider | Absence {
  const { E2B_API_KEY: apiKey, E2B_API_URL: apiUrl, E2B_SANDBOX_URL: sandboxUrl, E2B_TIMEOUT: seconds } = host.config;
  if (!apiKey) return missing("E2B_API_KEY");
  const { installationId } = host;
  // The SDK takes one proxy for the API and the sandboxes alike.
  const proxy = host.proxyFor(apiUrl ?? E2B_API);
  // `base` cannot draw a chart, but it is the only one that a self-hosted E2B is sure to have.
  const template = host.config.E2B_TEMPLATE ?? (apiUrl ? "base" : "code-interpreter-v1");
  const backend = e2bBackend({
    template,
    apiKey,
    apiUrl,
    sandboxUrl,
    proxy,
    installationId,
    lifeSeconds: lifeSeconds(host, seconds),
  });
  return { backend, seconds, isRemote: true, isIsolated: true };
}

function onBay(host: SandboxHost, port: number, connect: (bay: BayOptions) => Backend): Provider | Absence {
  const { SHIPYARD_ACCESS_TOKEN: token, SHIPYARD_EXEC_TIMEOUT: seconds } = host.config;
  if (!token) return missing("SHIPYARD_ACCESS_TOKEN");
  const endpoint = host.config.SHIPYARD_ENDPOINT ?? `http://127.0.0.1:${port}`;
  const backend = connect({ endpoint, token, fetch: host.fetch, lifeSeconds: lifeSeconds(host, seconds) });
  return { backend, seconds, isRemote: true, isIsolated: true };
}

function shipyard(host: SandboxHost): Provider | Absence {
  const spec = { cpus: host.config.SHIPYARD_CPUS, memory: host.config.SHIPYARD_MEMORY };
  return onBay(host, 8156, (bay) => shipyardBackend({ ...bay, spec }));
}

function shipyardNeo(host: SandboxHost): Provider | Absence {
  return onBay(host, 8114, (bay) => neoBackend({ ...bay, profile: host.config.SHIPYARD_PROFILE }));
}

export function chooseProvider(host: SandboxHost): Provider | Absence {
  const name = host.config.SANDBOX_PROVIDER ?? (host.config.E2B_API_KEY ? "e2b" : undefined);
  if (!name) return { status: "skip", detail: "SANDBOX_PROVIDER is not set, so the bot runs no code" };
  return { e2b, shipyard, shipyard_neo: shipyardNeo, local }[name](host);
}
