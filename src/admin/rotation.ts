import type { MasterKey } from "../lib/master-key.ts";
import type { Store } from "../store/index.ts";
import { FINGERPRINT } from "../store/key-file.ts";
import { sealedValues } from "../store/sealed.ts";

/** Whether anything would be lost with the master key. An open question would only have to be asked again. */
export async function holdsSecrets(store: Store): Promise<boolean> {
  for await (const { kind } of sealedValues(store)) if (kind !== "openQuestion") return true;
  return false;
}

/**
 * Puts every sealed value under the `next` key, or with no `current` one to open them, discards them. With no `next`,
 * whichever key the next start finds or makes will do. Returns how many of groups' keys there were.
 */
export function replaceMasterKey(
  outer: Store,
  { current, next }: { current?: MasterKey; next?: MasterKey },
): Promise<number> {
  return outer.durably(async (store) => {
    await (next ? store.meta.set(FINGERPRINT, next.fingerprint) : store.meta.delete(FINGERPRINT));
    let count = 0;
    for await (const value of sealedValues(store)) {
      await (current && next
        ? value.reseal((sealed, binding) => next.seal(current.open(sealed, binding), binding))
        : value.discard());
      if (value.kind === "secret") count++;
    }
    return count;
  });
}
