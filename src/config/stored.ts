// Which settings the console may change. Whoever has a session must not gain the machine, or a key from the file.

import * as z from "zod";
import type { ConfigShape } from "../api/setting.ts";
import { PLATFORM_KEYS } from "./platforms.ts";
import { isSecretKey, NEEDED_BEFORE_DATA } from "./schema.ts";

/** As they were typed. "" stands for unset, whatever the file says. */
export type StoredValues = Record<string, unknown>;

export type KeyKind = "flag" | "number" | "choice" | "text" | "list" | "url" | "secret" | "json";

export interface KeyForm {
  kind: KeyKind;
  description: string;
  default?: unknown;
  choices?: string[];
  /** Only the file and the environment set it. */
  fileOnly: boolean;
}

/** Words for paths, commands, and addresses other than those of APIs, which may be reached past the address guard. */
const REACHES_THE_MACHINE =
  /(^|_)(\w*DIR|DIRECTORY|DIRECTORIE|FOLDER|PATH|FILE|FILENAME|ROOT|HOME|COMMAND|CMD|BIN|BINARY|EXEC|EXECUTABLE|PROGRAM|ARG|SCRIPT|SHELL|SOCKET|URL|URI|DSN|BASE|ENDPOINT|ADDR|ADDRESS|ADDRESSE|HOST|HOSTNAME|\w*SERVER|WEBHOOK|PORT|PROXY|ALLOWLIST)S?(_|$)/;
const BASE_URL = "_API_BASE";
const API_KEY = "_API_KEY";
/** Those whose server the operator names. */
const PLATFORM_SERVERS = Object.values(PLATFORM_KEYS).filter(({ url, needs }) => needs.includes(url));

export function without(stored: StoredValues, keys: string[]): StoredValues {
  return Object.fromEntries(Object.entries(stored).filter(([key]) => !keys.includes(key)));
}

function kindOf(key: string, { type, enum: options, format, writeOnly }: z.core.JSONSchema.JSONSchema): KeyKind {
  if (isSecretKey(key) || writeOnly) return "secret";
  if (options) return "choice";
  if (type === "string") return format === "uri" || keyOfEndpoint(key) ? "url" : "text";
  return type === "boolean"
    ? "flag"
    : type === "array"
      ? "list"
      : type === "integer" || type === "number"
        ? "number"
        : "json";
}

function isRisky(key: string, kind: KeyKind, { items }: z.core.JSONSchema.JSONSchema, beside: string[]): boolean {
  const item = typeof items === "object" && !Array.isArray(items) ? items : {};
  const ownKey = keyOfEndpoint(key);
  // Without a key of its own, there is no telling which secret is sent to it.
  if (ownKey && kind === "url") return !beside.includes(ownKey) && beside.some(isSecretKey);
  // Only a secret that is named as one is sealed, and kept out of the log.
  if (kind === "secret") return !isSecretKey(key);
  if (kind === "number") return /(^|_)PORT$/.test(key);
  if (kind === "text" || kind === "list")
    return REACHES_THE_MACHINE.test(key) || item.format === "uri" || item.type === "object";
  return kind === "json" || kind === "url";
}

/**
 * How a key is shown and typed, given the names of the others in its section. `.meta({ console })` overrules the guess
 * at whether the console may set it.
 */
export function formOf(key: string, schema: ConfigShape[string], beside: string[]): KeyForm {
  const described = z.toJSONSchema(schema, { unrepresentable: "any" });
  const kind = kindOf(key, described);
  const isSettable =
    typeof described.console === "boolean" ? described.console : !isRisky(key, kind, described, beside);
  return {
    kind,
    description: described.description ?? "",
    default: described.default,
    choices: described.enum?.map(String),
    fileOnly: NEEDED_BEFORE_DATA.has(key) || !isSettable,
  };
}

/** For the base URL of an API: the name of the key that goes to it. */
export function keyOfEndpoint(name: string): string | undefined {
  return name.endsWith(BASE_URL)
    ? name.slice(0, -BASE_URL.length) + API_KEY
    : PLATFORM_SERVERS.find(({ url }) => url === name)?.token;
}

/** For an API's base URL or its key: the other of the two. */
export function partnerOf(name: string): string | undefined {
  if (name.endsWith(API_KEY)) return name.slice(0, -API_KEY.length) + BASE_URL;
  return keyOfEndpoint(name) ?? PLATFORM_SERVERS.find(({ token }) => token === name)?.url;
}
