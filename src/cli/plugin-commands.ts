import type { Command } from "commander";
import type { Plugin } from "../api/contract.ts";
import { withApp } from "../app/index.ts";
import { BUNDLED_PLUGINS, installPlugins } from "../app/plugins.ts";
import { pluginSpecifiers } from "../config/load.ts";
import { loadOutsidePlugins } from "../host/outside.ts";
import { isEnabled } from "../host/plugins.ts";
import { SetupError } from "../lib/errors.ts";
import { type GlobalOptions, loadQuietly, sourcesFor } from "./setup.ts";

async function installedPlugins(options: GlobalOptions): Promise<readonly Plugin[]> {
  try {
    const { installed } = installPlugins(
      await loadOutsidePlugins(pluginSpecifiers(sourcesFor(options)), process.cwd()),
    );
    return installed.map(({ plugin }) => plugin);
  } catch (error) {
    // --help must work with a broken config. Any command that needs the config will report it.
    if (error instanceof SetupError) return BUNDLED_PLUGINS;
    throw error;
  }
}

export async function addPluginCommands(program: Command, globals: GlobalOptions): Promise<void> {
  for (const plugin of await installedPlugins(globals)) {
    for (const own of plugin.cli ?? []) {
      const command = program.command(own.usage).description(own.description);
      for (const [flag, meaning] of Object.entries(own.options ?? {})) command.option(flag, meaning);
      command.action(async () => {
        const setup = await loadQuietly(globals);
        if (!isEnabled(plugin, setup.config.current))
          throw new SetupError(`PLUGINS_DISABLED has switched ${plugin.name} off.`);
        await withApp(setup, ({ hostFor }) => own.run(hostFor(plugin), command.args, command.opts()));
      });
    }
  }
}
