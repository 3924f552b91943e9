import type { Vault } from "../api/accounts.ts";
import type { MasterKey } from "../lib/master-key.ts";
import { MINUTE } from "../lib/time.ts";
import { SealedState } from "./channel-state.ts";
import type { Store } from "./index.ts";

/** It lies among the channels' state, under a name that no channel can have, and so is rotated and backed up. */
export function vaultOf({ store, masterKey }: { store: Store; masterKey: MasterKey }, owner: string): Vault {
  const state = new SealedState(store, masterKey, `vault.${owner}`);
  return {
    get: (key) => state.get(key),
    change: (key, revise) =>
      store.locks.hold(`vault ${owner} ${key}`, AbortSignal.timeout(MINUTE), async () => {
        const stored = await state.get<never>(key);
        const before = JSON.stringify(stored);
        const value = await revise(stored);
        if (JSON.stringify(value) !== before) await state.save({ [key]: value });
        return value;
      }),
  };
}
