import { resolve } from "node:path";
import type { Plugin } from "../api/contract.ts";
import { LiveConfig } from "../config/live.ts";
import type { ConfigSources } from "../config/load.ts";
import { parseConfig, pluginSpecifiers } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { secretsIn } from "../config/schema.ts";
import type { StoredValues } from "../config/stored.ts";
import type { Surroundings } from "../host/host.ts";
import { loadOutsidePlugins } from "../host/outside.ts";
import type { InstalledPlugin } from "../host/plugins.ts";
import type { LogOutput } from "../lib/log.ts";
import { createLogger } from "../lib/log.ts";
import { LogTail } from "../lib/log-tail.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import { operatorFetch, proxyFor, proxySettings } from "../lib/net/fetch.ts";
import { addressGuard } from "../lib/net/guard.ts";
import { defaultModelsDir, onRequest, userPath } from "../lib/on-request/index.ts";
import { showProgress } from "../lib/on-request/progress.ts";
import { Redactor } from "../lib/redactor.ts";
import { portsToProbe } from "../models/catalog.ts";
import { LocalModel } from "../models/local/index.ts";
import { installPlugins } from "./plugins.ts";
import { guardingStored, warnOfSetAside } from "./stored-config.ts";

/** What every command starts from. */
export interface Setup extends Surroundings {
  config: LiveConfig;
  local: LocalModel;
  /** Those that are switched off too. */
  installed: readonly InstalledPlugin[];
  /** Kept only where there is a console to show it. */
  logTail: LogTail | undefined;
  /** The loopback ports on which to look for model servers. */
  probePorts(): number[];
  /** The same `fetch`, but addresses that were typed in the console pass the address guard. */
  guardingStored(plain: Fetch): Fetch;
}

export interface SetupOptions {
  output: LogOutput;
  /** Keeps routine lines out of a command's own output, unless LOG_LEVEL asks for more. */
  quiet?: boolean;
  /** Plugins to install beside those that the config names. */
  plugins?: Plugin[];
  /** Changes every reading of the config. */
  adjust?(config: Config): Config;
}

/** `readSources` is called again at each reload. */
export async function loadSetup(readSources: () => ConfigSources, options: SetupOptions): Promise<Setup> {
  const { output, quiet, plugins = [], adjust = (same) => same } = options;
  const sources = readSources();
  const { installed, warnings } = installPlugins([
    ...plugins,
    ...(await loadOutsidePlugins(pluginSpecifiers(sources), process.cwd())),
  ]);
  const parse = (from: ConfigSources, stored?: StoredValues): ReturnType<typeof parseConfig> => {
    const parsed = parseConfig(
      from,
      installed.map(({ plugin }) => plugin),
      stored,
    );
    return { ...parsed, wanted: adjust(parsed.wanted) };
  };
  const first = parse(sources);
  const config = new LiveConfig(first, (stored) => parse(readSources(), stored));
  const { LOG_LEVEL, DATA_DIR } = first.wanted;
  const proxy = proxySettings(sources.env);
  const redactor = new Redactor([...secretsIn(first.wanted), ...secretsIn(proxy ?? {})]);
  const logTail = first.wanted.WEB_PANEL_ENABLED ? new LogTail() : undefined;
  const log = createLogger(quiet && LOG_LEVEL === "info" ? "warn" : LOG_LEVEL, redactor, output, logTail);
  for (const warning of [...warnings, ...first.warnings]) log.warn(warning);
  warnOfSetAside(config, log);
  const files = sources.layers.flatMap(({ kind, origin }) => (kind === "environment" ? [] : origin));
  const fetch = operatorFetch(proxy);
  const guard = addressGuard({ allowlist: () => config.current.PRIVATE_NETWORK_ALLOWLIST, proxy });
  const downloads = onRequest({
    folder: userPath(first.wanted.MODELS_DIR ?? defaultModelsDir(sources.env)),
    hubUrl: first.wanted.HF_ENDPOINT ?? "https://huggingface.co",
    fetch,
    env: sources.env,
    // Even a quiet command must say why it takes minutes.
    report: showProgress(output, createLogger(LOG_LEVEL, redactor, output)),
  });
  return {
    config,
    installed,
    log,
    redactor,
    fetch,
    onRequest: downloads,
    local: new LocalModel({ config, log, onRequest: downloads }),
    guard,
    guardingStored: guardingStored(config, guard),
    logTail,
    probePorts: () => portsToProbe(sources.env),
    proxyUrl: proxy?.httpsProxy ?? proxy?.httpProxy,
    proxyFor: (url) => proxy && proxyFor(proxy, new URL(url)),
    privatePaths: [resolve(DATA_DIR), ...files],
  };
}
