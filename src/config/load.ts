import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { closest, distance } from "fastest-levenshtein";
import * as z from "zod";
import { readRef } from "../api/ids.ts";
import type { ConfigShape } from "../api/setting.ts";
import { setting } from "../api/setting.ts";
import { SetupError } from "../lib/errors.ts";
import type { Environment } from "../lib/net/fetch.ts";
import { clip } from "../lib/text/clip.ts";
import { type EnvFile, readConfigFile, readEnvFile } from "./files.ts";
import type { LoadedConfig, Origin } from "./live.ts";
import { OPENMIM_KEYS, OPENMIM_PLUGINS } from "./openmim.ts";
import { type Config, configSchema, coreShape, isSecretKey, LATER_KEYS, yieldedKey } from "./schema.ts";
import { keyOfEndpoint, type StoredValues, without } from "./stored.ts";

export const DEFAULT_CONFIG_FILE = join("config", "config.json");

/** Where settings come from. The first layer that sets a key wins. */
export interface ConfigSources {
  layers: {
    origin: string;
    kind: Origin["kind"];
    values: Record<string, unknown>;
    doubts?: EnvFile["doubts"];
  }[];
  /** The config file in use, if there is one. */
  file: string | undefined;
  /** The process's variables over those of `.env`. */
  env: Environment;
}

function isSet(value: unknown): boolean {
  return value !== undefined && value !== null && !(typeof value === "string" && value.trim() === "");
}

/** The file that was named, whether or not it exists, else the first of the usual ones that does. */
export function findConfigFile(option: string | false | undefined, env: Environment, cwd: string): string | undefined {
  const named = option ?? env.CONFIG_FILE?.trim();
  if (named === false) return undefined;
  if (named) return resolve(cwd, named);
  const usual = [DEFAULT_CONFIG_FILE, join(env.DATA_DIR?.trim() || "data", "project_config.json")];
  return usual.map((path) => resolve(cwd, path)).find(existsSync);
}

export function readSources(options: { file?: string | false; env: Environment; cwd: string }): ConfigSources {
  const dotenvPath = resolve(options.cwd, ".env");
  // A folder of that name is usually a Python environment.
  const dotenv = statSync(dotenvPath, { throwIfNoEntry: false })?.isFile() ? readEnvFile(dotenvPath) : { values: {} };
  const env: Environment = {
    ...dotenv.values,
    ...Object.fromEntries(Object.entries(options.env).filter(([, value]) => isSet(value))),
  };
  const file = findConfigFile(options.file, env, options.cwd);
  const layers: ConfigSources["layers"] = [
    { origin: "The environment", kind: "environment", values: options.env },
    { origin: dotenvPath, kind: "dotenv", ...dotenv },
  ];
  if (file) layers.push({ origin: file, kind: "file", values: readConfigFile(file) });
  return { layers, file, env };
}

function explain(issue: z.core.$ZodIssue, origin: string, value: unknown): string {
  const key = String(issue.path[0]);
  const mayHoldSecret = isSecretKey(key) || typeof value === "object" || /:\/\/.*@|[{=]/.test(String(value));
  const shown = mayHoldSecret ? "" : value;
  const path = issue.path.map(String).join(".");
  const subject = `${origin}: ${path}${shown === "" || shown === undefined ? "" : ` = ${clip(JSON.stringify(shown), 60)}`}`;
  if (issue.code !== "invalid_value")
    return `${subject} ${/^must /.test(issue.message) ? "" : "is invalid: "}${issue.message}.`;
  const options = issue.values.map(String);
  return `${subject} must be one of ${options.join(", ")}. Did you mean ${closest(String(value), options)}?`;
}

/** The console can blank a key, so that one from the file does not go to an address from the console. */
function layerOf({ layers }: ConfigSources, key: string): ConfigSources["layers"][number] | undefined {
  return layers.find(({ kind, values }) => (kind === "console" ? key in values : isSet(values[key])));
}

function withStored(sources: ConfigSources, values: StoredValues): ConfigSources {
  const layers = [...sources.layers, { origin: "The console", kind: "console", values } as const];
  return { ...sources, layers: layers.toSorted((a, b) => Number(a.kind === "file") - Number(b.kind === "file")) };
}

/** A key that is written outside the console goes only to the address that is written there, whichever came first. */
function addressesToSetAside(written: ConfigSources, stored: StoredValues, shape: ConfigShape): string[] {
  const sources = withStored(written, stored);
  return Object.keys(stored).filter((name) => {
    const key = keyOfEndpoint(name);
    if (!key || !isSet(stored[name]) || (layerOf(sources, key)?.kind ?? "console") === "console") return false;
    const read = (from: ConfigSources): unknown => shape[name]?.safeParse(layerOf(from, name)?.values[name]).data;
    return read(sources) !== undefined && read(sources) !== read(written);
  });
}

function parseKeys(schema: z.ZodObject<ConfigShape>, sources: ConfigSources): Record<string, unknown> {
  const { layers } = sources;
  const keys = Object.keys(schema.shape);
  const doubts = keys.flatMap((key) => layers.flatMap((layer) => layer.doubts?.get(key) ?? []));
  if (doubts.length) throw new SetupError(doubts.join("\n"));
  const raw = Object.fromEntries(keys.map((key) => [key, [layerOf(sources, key)?.values[key]].find(isSet)]));
  // Compiling a parser for a single use would only slow the start.
  const parsed = schema.safeParse(raw, { jitless: true });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => {
    const key = String(issue.path[0]);
    return explain(issue, layerOf(sources, key)?.origin ?? "The config", raw[key]);
  });
  throw new SetupError(problems.join("\n"));
}

/** The outside plugins, which must be loaded before the rest is read because they add keys. */
export function pluginSpecifiers(sources: ConfigSources): string[] {
  return parseKeys(z.object({ PLUGINS: coreShape.PLUGINS }), sources).PLUGINS as string[];
}

function operatorRefsIn(sources: ConfigSources): string[] {
  const { ADMIN_IDS } = parseKeys(z.object({ ADMIN_IDS: setting.list(setting.text()).default([]) }), sources);
  return (ADMIN_IDS as string[]).flatMap((id) => readRef(id)?.ref ?? []);
}

/** Throws on a key that nobody knows, and returns those that only Openmim knows. */
function checkKeyNames({ layers }: ConfigSources, known: string[]): string[] {
  const openmimOnly: string[] = [];
  const problems: string[] = [];
  for (const { origin, kind, values } of layers) {
    for (const key of Object.keys(values).filter((name) => !known.includes(name) && name !== "$schema")) {
      if (OPENMIM_KEYS.has(key)) openmimOnly.push(key);
      if (OPENMIM_KEYS.has(key) || kind === "environment") continue;
      const nearest = closest(key.toUpperCase(), known);
      // A .env file also serves other programs, so only a near miss there is taken for a typo.
      if (kind === "file" || distance(key.toUpperCase(), nearest) <= 2) {
        problems.push(`${origin}: unknown key ${clip(key, 60)}. Did you mean ${nearest}?`);
      }
    }
  }
  if (problems.length) throw new SetupError(problems.join("\n"));
  return openmimOnly;
}

export function parseConfig(
  written: ConfigSources,
  plugins: readonly { name: string; config?: ConfigShape }[],
  stored: StoredValues = {},
): LoadedConfig & { warnings: string[] } {
  const schema = configSchema(plugins.map((plugin) => plugin.config ?? {}));
  const openmimKeys = checkKeyNames(written, Object.keys(schema.shape));
  const setAside = addressesToSetAside(written, stored, schema.shape);
  const sources = withStored(written, without(stored, setAside));
  const values = parseKeys(schema, sources);
  const yielded = LATER_KEYS.filter((key) => plugins.some((plugin) => plugin.config?.[key]));
  for (const key of yielded)
    Object.assign(values, { [yieldedKey(key)]: values[key], [key]: (coreShape as ConfigShape)[key]?.parse(undefined) });
  const config = values as Config;

  const names = plugins.map((plugin) => plugin.name);
  const absent = config.PLUGINS_DISABLED.filter((name) => !names.includes(name));
  // A plugin that was switched off in the console may have been taken out since, and only the console could mend that.
  const isStored = layerOf(sources, "PLUGINS_DISABLED")?.kind === "console";
  const misspelt = isStored ? undefined : absent.find((name) => !OPENMIM_PLUGINS.has(name));
  if (misspelt) {
    const origin = layerOf(sources, "PLUGINS_DISABLED")?.origin;
    throw new SetupError(
      `${origin}: PLUGINS_DISABLED names no plugin ${misspelt}. Did you mean ${closest(misspelt, names)}?`,
    );
  }

  const ignored = [...new Set([...openmimKeys, ...absent.filter((name) => OPENMIM_PLUGINS.has(name))])];
  const originOf = (key: string): Origin | undefined => {
    const layer = layerOf(sources, key);
    return layer && { kind: layer.kind, value: layer.values[key] };
  };
  return {
    wanted: config,
    stored,
    setAside,
    origins: Object.fromEntries(Object.keys(schema.shape).map((key) => [key, originOf(key)])),
    operatorRefs: operatorRefsIn(sources),
    warnings: [
      ...(ignored.length ? [`These Openmim settings have no effect here: ${ignored.join(", ")}`] : []),
      ...yielded.map((key) => `A plugin declares ${key}, so Skald's own key of that name is left out.`),
    ],
  };
}
