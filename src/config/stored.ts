// Which settings the console may change. Whoever has a session must not gain the machine, or a key from the file.

import * as z from "zod";
import type { ConfigShape } from "../api/setting.ts";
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

/** Paths, commands, and addresses other than those of APIs, which may be reached past the address guard. */
const REACHES_THE_MACHINE =
  /(^|_)(DIRS?|WORKDIR|FOLDERS?|PATHS?|FILES?|ROOT|COMMANDS?|CMD|BIN|EXEC|ARGS|SCRIPT|SHELL|SOCKET|URLS?|URI|ENDPOINT|HOSTS?|HOMESERVER|PORT|PROXY|ALLOWLIST)$/;
const BASE_URL = "_API_BASE";

function kindOf(key: string, { type, enum: options, format }: z.core.JSONSchema.JSONSchema): KeyKind {
  if (isSecretKey(key)) return "secret";
  if (options) return "choice";
  if (type === "string") return format === "uri" || key.endsWith(BASE_URL) ? "url" : "text";
  return type === "boolean"
    ? "flag"
    : type === "array"
      ? "list"
      : type === "integer" || type === "number"
        ? "number"
        : "json";
}

/** How a key is shown and typed. `.meta({ console })` overrules the guess at whether the console may set it. */
export function formOf(key: string, schema: ConfigShape[string]): KeyForm {
  const described = z.toJSONSchema(schema, { unrepresentable: "any" });
  const kind = kindOf(key, described);
  const { items } = described;
  const holdsAddresses =
    kind === "list" &&
    typeof items === "object" &&
    !Array.isArray(items) &&
    (items.format === "uri" || items.type === "object");
  const isRisky =
    REACHES_THE_MACHINE.test(key) || kind === "json" || holdsAddresses || (kind === "url" && !key.endsWith(BASE_URL));
  return {
    kind,
    description: described.description ?? "",
    default: described.default,
    choices: described.enum?.map(String),
    fileOnly: NEEDED_BEFORE_DATA.has(key) || (typeof described.console === "boolean" ? !described.console : isRisky),
  };
}

/** For the base URL of an API: the name of the key that goes to it. */
export function keyOfEndpoint(name: string): string | undefined {
  return name.endsWith(BASE_URL) ? `${name.slice(0, -BASE_URL.length)}_API_KEY` : undefined;
}
