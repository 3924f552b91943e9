import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as prompts from "@clack/prompts";
import { applyEdits, modify } from "jsonc-parser";
import type { Setup } from "../app/setup.ts";
import { loadSetup } from "../app/setup.ts";
import { type ConfigSources, DEFAULT_CONFIG_FILE, findConfigFile } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { SetupError } from "../lib/errors.ts";
import type { Environment } from "../lib/net/fetch.ts";
import { askForModel } from "./init-model.ts";
import { askForPlatforms } from "./init-platforms.ts";
import { type Answers, answered, ask } from "./init-questions.ts";
import { type GlobalOptions, sourcesFor } from "./setup.ts";

async function interview(setup: Setup, env: Environment): Promise<Answers> {
  const config = setup.config.current;
  const options = [
    { value: "en", label: "English" },
    { value: "zh-CN", label: "简体中文" },
  ] as const;
  const LOCALE = answered(
    await prompts.select({ message: "The bot's language", options: [...options], initialValue: config.LOCALE }),
  );
  const TIMEZONE = await ask("TIMEZONE", "Time zone", config.TIMEZONE);
  const model = await askForModel(setup, env);
  const platforms = await askForPlatforms(setup);
  const { WEB_PANEL_ENABLED: hadConsole, WEB_PANEL_PORT: port } = config;
  const message = `Serve the web console, on this machine's port ${port}?`;
  const WEB_PANEL_ENABLED = answered(await prompts.confirm({ message, initialValue: hadConsole }));
  return {
    LOCALE,
    TIMEZONE,
    ...model,
    ...platforms,
    ...(WEB_PANEL_ENABLED !== hadConsole && { WEB_PANEL_ENABLED }),
  };
}

/** Undefined for a file that is missing or blank. */
function contentsOf(path: string): string | undefined {
  const text = existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : "";
  return text.trim() ? text : undefined;
}

/** Changes only the keys that were asked for, so that comments and other settings stay. */
function writeConfig(path: string, answers: Answers): void {
  let text = contentsOf(path) ?? "{}\n";
  for (const [key, value] of Object.entries(answers)) {
    text = applyEdits(text, modify(text, [key], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
  }
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.tmp`, text, { mode: 0o600 });
  renameSync(`${path}.tmp`, path);
}

/** A file that is missing or blank is the one to write, and no error. */
function locate(options: GlobalOptions): { sources: ConfigSources; path: string } {
  const withoutFile = sourcesFor({ config: false });
  const path = findConfigFile(options.config, withoutFile.env, process.cwd()) ?? resolve(DEFAULT_CONFIG_FILE);
  const isNew = !existsSync(path) || (statSync(path).isFile() && !contentsOf(path));
  return { sources: isNew ? withoutFile : sourcesFor(options), path };
}

export async function init(options: GlobalOptions): Promise<void> {
  if (!process.stdin.isTTY)
    throw new SetupError(
      "skald init needs a terminal. Without one, copy config/config.example.json to config/config.json.",
    );
  const { sources, path } = locate(options);
  prompts.intro("Setting up Skald");
  const setup = await loadSetup(() => sources, { output: process.stderr, quiet: true });
  // What the environment holds stays there: a secret must not be copied to a second place.
  const answers = Object.entries(await interview(setup, sources.env)).filter(
    ([key, value]) => !sources.env[key] || !isDeepStrictEqual(value, setup.config.current[key as keyof Config]),
  );
  writeConfig(path, Object.fromEntries(answers));
  const overruled = answers.map(([key]) => key).filter((key) => sources.env[key]);
  if (overruled.length)
    prompts.log.warn(`The environment or .env also sets ${overruled.join(", ")}, and wins over the file.`);
  if (setup.config.current.WEB_PANEL_ENABLED)
    prompts.log.info("Whatever has been saved in the console wins over the file too.");
  prompts.outro(`Wrote ${path}`);
}

export async function offerInit(options: GlobalOptions): Promise<void> {
  if (answered(await prompts.confirm({ message: "There is no config yet. Set Skald up now?" }))) await init(options);
}
