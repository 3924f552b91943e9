import { loadSetup } from "../../../src/app/setup.ts";
import { checkDataAndPlugins } from "../../../src/cli/doctor-data.ts";
import { readSources } from "../../../src/config/load.ts";
import type { World } from "../../support/world.ts";

export function setupOf(world: World, config = {}) {
  return loadSetup(() => readSources({ env: world.env(config), cwd: world.dataDir }), { output: { write() {} } });
}

/** What `skald doctor` says of the sandbox. */
export async function examine(world: World, config = {}) {
  const findings = await checkDataAndPlugins(await setupOf(world, config));
  return findings.find(({ name }) => name === "sandbox");
}
