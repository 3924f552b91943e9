import { existsSync } from "node:fs";
import { createRequire, register } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as z from "zod";
import type { Plugin } from "../api/contract.ts";
import { describeError, SetupError } from "../lib/errors.ts";

const pluginSchema = z.object({
  name: z.string().regex(/^[a-z][a-z\d_-]{0,39}$/, "must be small letters, digits, _ and -"),
  config: z
    .record(
      z.string(),
      z.custom<z.ZodType>((value) => "_zod" in Object(value), "must be a zod schema"),
    )
    .optional(),
  setup: z.custom<Plugin["setup"]>((value) => typeof value === "function", "must be a function"),
});

/** Lets a lone file anywhere import `skald-bot/plugin`, and finds packages installed in the working folder. */
function registerResolver(cwd: string): void {
  const self = JSON.stringify(import.meta.url);
  const here = JSON.stringify(pathToFileURL(join(cwd, "/")).href);
  const hook = `export function resolve(name, context, next) {
    if (name === "skald-bot/plugin") return next(name, { ...context, parentURL: ${self} });
    return name.startsWith("plugin:") ? next(name.slice(7), { ...context, parentURL: ${here} }) : next(name, context);
  }`;
  register(`data:text/javascript,${encodeURIComponent(hook)}`);
}

async function load(specifier: string, cwd: string): Promise<Plugin> {
  const path = resolve(cwd, specifier);
  try {
    const location = existsSync(path) ? pathToFileURL(createRequire(path).resolve(path)).href : `plugin:${specifier}`;
    const module: { default?: unknown } = await import(location);
    const checked = pluginSchema.safeParse(module.default);
    if (checked.success) return module.default as Plugin;
    throw new Error(`its default export is not a plugin.\n${z.prettifyError(checked.error)}`);
  } catch (error) {
    throw new SetupError(`PLUGINS: cannot load ${specifier}: ${describeError(error)}`);
  }
}

/** Imports the modules that `PLUGINS` names: paths, or packages. */
export function loadOutsidePlugins(specifiers: string[], cwd: string): Promise<Plugin[]> {
  if (specifiers.length) registerResolver(cwd);
  return Promise.all(specifiers.map((specifier) => load(specifier, cwd)));
}
