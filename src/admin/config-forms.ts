// The config as the console's forms show it, and the checks on what they send back.

import type { ConfigShape } from "../api/setting.ts";
import type { LoadedConfig, Origin } from "../config/live.ts";
import { sectionsOf } from "../config/schema.ts";
import { formOf, type KeyForm, keyOfEndpoint, type StoredValues } from "../config/stored.ts";
import type { InstalledPlugin } from "../host/plugins.ts";
import { describeError } from "../lib/errors.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import { clip } from "../lib/text/clip.ts";
import { isUsualServer } from "../models/catalog.ts";
import { Refusal } from "./gate.ts";

export interface KeyView extends KeyForm {
  key: string;
  section: string;
  origin: Origin["kind"] | "default";
  isSet: boolean;
  /** As it was written. Never for a secret, or for an object that may hold one. */
  value?: unknown;
  isLive: boolean;
  /** It has changed since the start, and waits for the next. */
  isPending: boolean;
}

/** A value, "" for none, or null for whatever the file says. */
export type ConfigPatch = Record<string, unknown>;

export function shapesOf(
  installed: readonly InstalledPlugin[],
): Map<string, { section: string; schema: ConfigShape[string] }> {
  const sections = sectionsOf(installed.map(({ plugin }) => plugin));
  const shapes = new Map<string, { section: string; schema: ConfigShape[string] }>();
  // A key that two plugins share is listed under the first, and read as the last reads it.
  for (const [section, shape] of sections)
    for (const [key, schema] of Object.entries(shape))
      shapes.set(key, { section: shapes.get(key)?.section ?? section, schema });
  return shapes;
}

export function viewOf(
  key: string,
  schema: ConfigShape[string],
  { origins }: LoadedConfig,
): Omit<KeyView, "section" | "isLive" | "isPending"> {
  const form = formOf(key, schema);
  const { kind = "default", value } = origins[key] ?? {};
  const isHidden =
    form.kind === "secret" ||
    (form.fileOnly && (form.kind === "json" || /:\/\/[^/]*@|[?{]/.test(JSON.stringify(value ?? ""))));
  const shown = isHidden ? { default: undefined } : { value };
  return { ...form, ...shown, key, origin: kind, isSet: value !== undefined && value !== "" };
}

function refuse(key: string, why: string): never {
  throw new Refusal("invalid", `${clip(key, 80)} ${why}`);
}

/** The stored values after a patch. Refuses a key that the console may not set. */
export function patched(
  patch: ConfigPatch,
  { stored, origins }: LoadedConfig,
  installed: readonly InstalledPlugin[],
): StoredValues {
  const shapes = shapesOf(installed);
  const next = { ...stored };
  for (const [key, value] of Object.entries(patch)) {
    const schema = shapes.get(key)?.schema ?? refuse(key, "is no setting.");
    if (value === null) {
      delete next[key];
      continue;
    }
    if (formOf(key, schema).fileOnly) refuse(key, "can be set only in the config file or the environment.");
    if (origins[key]?.kind === "environment" || origins[key]?.kind === "dotenv")
      refuse(key, "is set by the environment or .env, which wins over the console. Change or remove it there.");
    const names = key === "PLUGINS_DISABLED" ? (schema.safeParse(value).data as string[] | undefined) : [];
    const unknown = names?.find((name) => !installed.some(({ plugin }) => plugin.name === name));
    if (unknown) refuse(key, `names no plugin ${clip(unknown, 60)}.`);
    next[key] = typeof value === "string" ? value.trim() : value;
  }
  return next;
}

function originOf(url: unknown): string | undefined {
  return typeof url === "string" ? new URL(url).origin : undefined;
}

/** A key never follows a new address by itself, and a new address passes the guard. */
export async function checkEndpoints(
  patch: ConfigPatch,
  before: LoadedConfig,
  after: LoadedConfig,
  guard: AddressGuard,
): Promise<void> {
  const [was, is]: [Record<string, unknown>, Record<string, unknown>] = [before.wanted, after.wanted];
  for (const name of Object.keys(patch)) {
    const [keyName, url] = [keyOfEndpoint(name), is[name]];
    if (!keyName || typeof url !== "string") continue;
    const isStored = name in after.stored;
    const comesAlong = isStored ? typeof patch[keyName] === "string" : !(keyName in after.stored);
    if (is[keyName] && originOf(url) !== originOf(was[name]) && !comesAlong)
      refuse(name, `names another server, so ${keyName} must change with it. Give that server's key, or none.`);
    if (isStored && !isUsualServer(url))
      await guard
        .check(url)
        .catch((error: unknown) =>
          refuse(
            name,
            `is refused: ${describeError(error)}. PRIVATE_NETWORK_ALLOWLIST in the config file can allow it.`,
          ),
        );
  }
  // Back under the file's own key, a stored address would be sent that key.
  for (const name of Object.keys(after.stored)) {
    const keyName = keyOfEndpoint(name);
    const isUncovered =
      keyName && patch[keyName] === null && is[keyName] && is[name] && after.origins[name]?.kind === "console";
    if (isUncovered && keyName in before.stored)
      refuse(keyName, `can go back to the file's value only together with ${name}.`);
  }
  if (after.wanted.LLM_PROVIDER === "local" && after.origins.LLM_MODEL?.kind === "console" && after.wanted.LLM_MODEL)
    refuse("LLM_MODEL", "names a file for a local model, which only the config file or the environment may do.");
}
