// What the console has stored, joined to the rest of the config once the data is open.

import type { LiveConfig } from "../config/live.ts";
import { NEWLY_HEEDED, unconfirmed } from "../config/openmim.ts";
import { secretsIn } from "../config/schema.ts";
import { keyOfEndpoint } from "../config/stored.ts";
import type { Logger } from "../lib/log.ts";
import type { MasterKey } from "../lib/master-key.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import type { Redactor } from "../lib/redactor.ts";
import { isUsualServer } from "../models/catalog.ts";
import type { Store } from "../store/index.ts";
import { FROM_FIRST_RELEASE } from "../store/migrations.ts";
import { readStoredConfig } from "../store/stored-config.ts";

export async function adoptStored(
  { config, redactor }: { config: LiveConfig; redactor: Redactor },
  store: Store,
  masterKey: MasterKey,
): Promise<void> {
  const stored = await readStoredConfig(store.meta, masterKey);
  if (!Object.keys(stored).length) return;
  const loaded = config.read(stored);
  redactor.add(...secretsIn(loaded.wanted));
  config.swap(loaded);
}

/** Says once which of the settings that the first release ignored now take effect. */
export async function noteUpgrade(
  { config, log }: { config: LiveConfig; log: Logger },
  { meta }: Store,
): Promise<void> {
  if (!(await meta.get(FROM_FIRST_RELEASE))) return;
  const keys = NEWLY_HEEDED.filter((key) => config.loaded.origins[key]);
  if (keys.length)
    log.warn(`These settings were ignored until now, and take effect from this start: ${keys.join(", ")}`);
  // Openmim's file has a usual place, where it lay unread with no key set.
  for (const key of [...keys, "CUSTOMIZATION_FILE"]) await meta.set(unconfirmed(key), "1");
  await meta.delete(FROM_FIRST_RELEASE);
}

/** A name may resolve or redirect otherwise than when it was saved, so every request to it is checked. */
export function guardingStored(config: LiveConfig, guard: AddressGuard): (plain: Fetch) => Fetch {
  /** It only grows, since work under way, and a plugin until the next start, may still use an earlier address. */
  const guarded = new Set<string>();
  config.onSwap(({ origins, wanted }) => {
    for (const [key, url] of Object.entries(wanted)) {
      const isTyped = origins[key]?.kind === "console" && keyOfEndpoint(key);
      if (isTyped && typeof url === "string" && !isUsualServer(url)) guarded.add(new URL(url).origin);
    }
  });
  const isGuarded = (url: string): boolean => guarded.size > 0 && URL.canParse(url) && guarded.has(new URL(url).origin);
  return (plain) => (url, init) => (isGuarded(String(url)) ? guard.fetch : plain)(url, init);
}

export function warnOfSetAside(config: LiveConfig, log: Logger): void {
  config.onSwap(({ setAside }) => {
    for (const name of setAside)
      log.warn(
        `The console's ${name} is not used, since ${keyOfEndpoint(name)} is set outside the console. Set both in one place.`,
      );
  });
}
