// The example file, the JSON Schema and the reference page, all written from the one schema.

import * as z from "zod";
import type { Plugin } from "../api/contract.ts";
import type { ConfigShape } from "../api/setting.ts";
import { configSchema, isLiveCoreKey, sectionsOf } from "./schema.ts";

type Described = z.core.JSONSchema.JSONSchema;
type Section = [heading: string, keys: [name: string, schema: Described][]];

/** The keys that the example leaves uncommented, for a new user to fill in. */
const FIRST_KEYS = ["BOT_TOKEN", "ADMIN_IDS", "LLM_API_BASE", "LLM_API_KEY", "LLM_MODEL"];

function describe(shape: ConfigShape): Record<string, Described> {
  const { properties } = z.toJSONSchema(z.object(shape), { target: "draft-7", unrepresentable: "any" });
  return properties as Record<string, Described>;
}

function described(plugins: readonly Plugin[]): Section[] {
  const sections = sectionsOf(plugins);
  // A key that two plugins share is listed under the first.
  const homeOf = (key: string): string | undefined => sections.find(([, shape]) => key in shape)?.[0];
  return sections.map(([heading, shape]) => [
    heading,
    Object.entries(describe(shape)).filter(([key]) => homeOf(key) === heading),
  ]);
}

function meaning({ description = "", enum: options }: Described): string {
  return options ? `${description} One of ${options.map((option) => `\`${option}\``).join(", ")}.` : description;
}

export function exampleFile(plugins: readonly Plugin[]): string {
  const sections = described(plugins).map(([heading, keys]) => {
    const entries = keys.map(([name, schema]) => {
      const prefix = FIRST_KEYS.includes(name) ? "" : "// ";
      return `  // ${meaning(schema).replaceAll("`", "")}\n  ${prefix}"${name}": ${JSON.stringify(schema.default ?? "")},`;
    });
    return [`  // ==== ${heading} ====`, ...entries].join("\n\n");
  });
  return `// Copy this file to config.json. Values shown are the defaults; "" means unset.\n{\n  "$schema": "./config.schema.json",\n\n${sections.join("\n\n")}\n}\n`;
}

export function jsonSchemaFile(plugins: readonly Plugin[]): string {
  const keys = Object.entries(describe(configSchema(plugins.map((plugin) => plugin.config ?? {})).shape));
  // The loader also reads any value written as text, so an editor should not flag that.
  const properties = keys.map(([name, { description, default: fallback, live: _, console: __, ...type }]) => [
    name,
    { description, default: fallback, anyOf: [type, type.enum ? { const: "" } : { type: "string" }] },
  ]);
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "Skald configuration",
    type: "object",
    allowComments: true,
    allowTrailingCommas: true,
    properties: Object.fromEntries(properties),
  };
  return `${JSON.stringify(schema, undefined, 2)}\n`;
}

const MARK = "<!-- The tables below are written by `npm run generate`. -->";

/** The page with its hand-written start kept and its tables renewed. */
export function referencePage(plugins: readonly Plugin[], page: string): string {
  const shown = (value: unknown): string =>
    value === undefined || /^(\[\]|\{\})$/.test(JSON.stringify(value)) ? "" : `\`${value}\``;
  const tables = described(plugins).map(([heading, keys]) => {
    const rows = keys.map(
      ([name, schema]) =>
        `| \`${name}\` | ${shown(schema.default)} | ${isLiveCoreKey(name) || schema.live ? "live" : "restart"} | ${meaning(schema)} |`,
    );
    return [`## ${heading}\n`, "| Key | Default | A change | Meaning |", "|---|---|---|---|", ...rows].join("\n");
  });
  return `${page.split(MARK)[0]}${MARK}\n\n${tables.join("\n\n")}\n`;
}
