import { runSkald, type World } from "../../support/world.ts";

/** What `skald doctor` finds, of the checks whose names start with `name`. */
export async function findings(world: World, name: string) {
  const run = runSkald(["doctor", "--json"], world.env(), world.dataDir);
  await run.exit;
  return JSON.parse(run.stdout).checks.filter((check) => check.name.startsWith(name));
}
