import type { Command } from "commander";
import type { Plugin } from "../api/contract.ts";
import { BUNDLED_PLUGINS, withRuntime } from "../app/index.ts";
import { pluginSpecifiers } from "../config/load.ts";
import { hostFor } from "../host/host.ts";
import { loadOutsidePlugins } from "../host/outside.ts";
import { SetupError } from "../lib/errors.ts";
import { type GlobalOptions, loadSetup, sourcesFor } from "./setup.ts";

async function outsidePlugins(options: GlobalOptions): Promise<Plugin[]> {
  try {
    return await loadOutsidePlugins(pluginSpecifiers(sourcesFor(options)), process.cwd());
  } catch (error) {
    // --help must work with a broken config. Any command that needs the config will report it.
    if (error instanceof SetupError) return [];
    throw error;
  }
}

export async function addPluginCommands(program: Command, globals: GlobalOptions): Promise<void> {
  for (const plugin of [...BUNDLED_PLUGINS, ...(await outsidePlugins(globals))]) {
    for (const own of plugin.cli ?? []) {
      const command = program.command(own.usage).description(own.description);
      for (const [flag, meaning] of Object.entries(own.options ?? {})) command.option(flag, meaning);
      command.action(async () => {
        const setup = await loadSetup(sourcesFor(globals), { output: process.stderr, quiet: true });
        if (!setup.plugins.includes(plugin)) throw new SetupError(`PLUGINS_DISABLED has switched ${plugin.name} off.`);
        await withRuntime(setup, (runtime) => own.run(hostFor(runtime, plugin), command.args, command.opts()));
      });
    }
  }
}
