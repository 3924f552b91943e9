import { resolve } from "node:path";
import type { Plugin } from "../api/contract.ts";
import { BUNDLED_PLUGINS, type Setup } from "../app/index.ts";
import { type ConfigSources, parseConfig, pluginSpecifiers, readSources } from "../config/load.ts";
import { secretsIn } from "../config/schema.ts";
import { loadOutsidePlugins } from "../host/outside.ts";
import { createLogger, type LogOutput } from "../lib/log.ts";
import { operatorFetch, proxySettings } from "../lib/net/fetch.ts";
import { addressGuard } from "../lib/net/guard.ts";
import { Redactor } from "../lib/redactor.ts";

export interface GlobalOptions {
  /** The config file, or false for none at all. */
  config?: string | false;
}

export function sourcesFor({ config: file }: GlobalOptions): ConfigSources {
  return readSources({ file, env: process.env, cwd: process.cwd() });
}

export interface Logging {
  output: LogOutput;
  /** Keeps routine lines out of a command's own output, unless LOG_LEVEL asks for more. */
  quiet?: boolean;
}

export async function loadSetup(sources: ConfigSources, logging: Logging, extraPlugins: Plugin[] = []): Promise<Setup> {
  const all = [
    ...BUNDLED_PLUGINS,
    ...extraPlugins,
    ...(await loadOutsidePlugins(pluginSpecifiers(sources), process.cwd())),
  ];
  const { config, warnings } = parseConfig(sources, all);
  const proxy = proxySettings(sources.env);
  const redactor = new Redactor([...secretsIn(config), ...secretsIn(proxy ?? {})]);
  const log = createLogger(
    logging.quiet && config.LOG_LEVEL === "info" ? "warn" : config.LOG_LEVEL,
    redactor,
    logging.output,
  );
  for (const warning of warnings) log.warn(warning);
  const guard = addressGuard({ allowlist: config.PRIVATE_NETWORK_ALLOWLIST, proxy });
  const files = sources.layers.flatMap(({ kind, origin }) => (kind === "environment" ? [] : origin));
  const privatePaths = [resolve(config.DATA_DIR), ...files];
  const plugins = all.filter(({ name }) => !config.PLUGINS_DISABLED.includes(name));
  return {
    config,
    plugins,
    log,
    redactor,
    fetch: operatorFetch(proxy),
    guard,
    privatePaths,
    installed: all,
    proxyUrl: proxy?.httpsProxy,
  };
}

/** Aborts at the first SIGINT or SIGTERM. The second SIGINT ends the process at once, which loses nothing. */
export function shutdownSignal(): AbortSignal {
  const controller = new AbortController();
  process.once("SIGINT", () => controller.abort());
  process.on("SIGTERM", () => controller.abort());
  return controller.signal;
}
