#!/usr/bin/env node
import { Command } from "commander";
import { SetupError } from "../lib/errors.ts";
import { keepHeapSmall } from "./heap.ts";
import type { GlobalOptions } from "./setup.ts";

/** Set by the build. */
declare const SKALD_VERSION: string;

const program = new Command("skald")
  .description("A group-chat agent runtime for Telegram, Discord, QQ and Matrix")
  .version(SKALD_VERSION)
  .option("-c, --config <file>", "the config file (default: config/config.json)")
  .configureHelp({ showGlobalOptions: true });

const globals = (): GlobalOptions => program.opts();

program
  .command("start")
  .description("run the bot; with no platform set, chat in the terminal")
  .hook("preAction", keepHeapSmall)
  .action(async () => (await import("./start.ts")).start(globals()));

program
  .command("chat")
  .description("chat in the terminal; piped input is one message a line")
  .action(async () => (await import("./chat.ts")).chat(globals()));

program
  .command("init")
  .description("ask for the settings, check them and write the config file")
  .action(async () => (await import("./init.ts")).init(globals()));

program
  .command("doctor")
  .description("check each configured service and say how to fix what fails")
  .option("--json", "print the results as JSON")
  .action(async (own: { json?: boolean }) => (await import("./doctor.ts")).doctor({ ...globals(), ...own }));

program
  .command("rotate-key")
  .description("encrypt all stored keys under a new master key; stop the bot first")
  .option("--discard", "for a lost master key: delete groups' keys and unread private messages, and keep the rest")
  .action(async (own: object) => (await import("./rotate-key.ts")).rotateKey({ ...globals(), ...own }));

program
  .command("backup <file>")
  .description("write a portable copy of the database; the bot may be running")
  .option("--force", "replace the file if it exists")
  .action(async (file: string, own: object) => (await import("./backup.ts")).backup(file, { ...globals(), ...own }));

program
  .command("restore <file>")
  .description("load a backup into SQLite or PostgreSQL; stop the bot first")
  .option("--force", "replace the data that is there")
  .action(async (file: string, own: object) => (await import("./restore.ts")).restore(file, { ...globals(), ...own }));

try {
  const { operands } = program.parseOptions(process.argv.slice(2));
  const has = (name: string | undefined): boolean => program.commands.some((command) => command.name() === name);
  if (!has(operands[0])) await (await import("./plugin-commands.ts")).addPluginCommands(program, globals());
  // It came after the first release, so a plugin that has the name keeps it.
  if (!has("console"))
    program
      .command("console")
      .description("print a one-time link to the web console")
      .option("--chat <id>", "open only this group, as its admins see it")
      .action(async (own: object) => (await import("./console.ts")).consoleLink({ ...globals(), ...own }));
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
// A plugin's leftover socket or timer must not keep the process alive, but piped output has to arrive first.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
