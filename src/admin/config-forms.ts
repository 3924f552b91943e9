// The config as the console's forms show it, and the checks on what they send back.

import type { ConfigShape } from "../api/setting.ts";
import type { LoadedConfig, Origin } from "../config/live.ts";
import { sectionsOf } from "../config/schema.ts";
import { formOf, type KeyForm, keyOfEndpoint, type StoredValues, without } from "../config/stored.ts";
import type { InstalledPlugin } from "../host/plugins.ts";
import { describeError } from "../lib/errors.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import { asHttp } from "../lib/net/socket.ts";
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

interface Declared {
  section: string;
  schema: ConfigShape[string];
  form: KeyForm;
}

export function shapesOf(installed: readonly InstalledPlugin[]): Map<string, Declared> {
  const sections = sectionsOf(installed.map(({ plugin }) => plugin));
  const shapes = new Map<string, Declared>();
  // A key that two plugins share is listed under the first, and read as the last reads it.
  for (const [section, shape] of sections)
    for (const [key, schema] of Object.entries(shape))
      shapes.set(key, {
        section: shapes.get(key)?.section ?? section,
        schema,
        form: formOf(key, schema, Object.keys(shape)),
      });
  return shapes;
}

export function viewOf(
  key: string,
  { section, form }: Declared,
  { origins }: LoadedConfig,
): Omit<KeyView, "isLive" | "isPending"> {
  const { kind = "default", value } = origins[key] ?? {};
  const mayHoldSecret = /:\/\/[^/]*@|[?{]/.test(JSON.stringify(value ?? ""));
  const isHidden =
    form.kind === "secret" ||
    (form.fileOnly && form.kind === "json") ||
    (mayHoldSecret && (form.fileOnly || form.kind === "url"));
  const shown = isHidden ? { default: undefined } : { value };
  return { ...form, ...shown, key, section, origin: kind, isSet: value !== undefined && value !== "" };
}

function refuse(key: string, why: string): never {
  throw new Refusal("invalid", `${clip(key, 80)} ${why}`);
}

/** The stored values after a patch. Refuses a key that the console may not set. */
export function patched(
  patch: ConfigPatch,
  { stored, setAside, origins }: LoadedConfig,
  installed: readonly InstalledPlugin[],
): StoredValues {
  const shapes = shapesOf(installed);
  // An address that the forms do not show must not come back with the next key.
  const next = without(stored, setAside);
  for (const [key, value] of Object.entries(patch)) {
    const { schema, form } = shapes.get(key) ?? refuse(key, "is no setting.");
    if (value === null) {
      delete next[key];
      continue;
    }
    if (form.fileOnly) refuse(key, "can be set only in the config file or the environment.");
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
  const needsKey = (name: string): never =>
    refuse(
      name,
      `names another server, so ${keyOfEndpoint(name)} must change with it. Give that server's key, or none.`,
    );
  for (const name of after.setAside) {
    if (name in patch) needsKey(name);
    refuse(keyOfEndpoint(name) ?? name, `can go back to the file's value only together with ${name}.`);
  }
  for (const name of Object.keys(patch)) {
    const [keyName, url] = [keyOfEndpoint(name), is[name]];
    if (!keyName || typeof url !== "string") continue;
    const isStored = name in after.stored;
    const hasStoredKey = is[keyName] && after.origins[keyName]?.kind === "console";
    if (hasStoredKey && originOf(url) !== originOf(was[name]) && !(isStored && keyName in patch)) needsKey(name);
    if (isStored && !isUsualServer(url))
      await guard
        .check(asHttp(url))
        .catch((error: unknown) =>
          refuse(
            name,
            `is refused: ${describeError(error)}. PRIVATE_NETWORK_ALLOWLIST in the config file can allow it.`,
          ),
        );
  }
}

/** With the provider `local`, a model's name is a path. */
export function checkLocalModels({ wanted, origins }: LoadedConfig): void {
  const values: Record<string, unknown> = wanted;
  for (const [key, origin] of Object.entries(origins)) {
    const isLocal = key.endsWith("_MODEL") && values[key.replace(/MODEL$/, "PROVIDER")] === "local";
    if (isLocal && origin?.kind === "console" && values[key])
      refuse(key, "names a file for a local model, which only the config file or the environment may do.");
  }
}
