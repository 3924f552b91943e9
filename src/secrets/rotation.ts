import { secretBinding } from "../groups/secrets.ts";
import { ASKING_OWNER } from "../router/answers.ts";
import { isSealed, payloadBinding } from "../router/payload.ts";
import type { Store } from "../store/index.ts";
import { FINGERPRINT } from "./key-file.ts";
import type { MasterKey } from "./master-key.ts";

/** Encrypts everything anew under another master key: all of it or none. Returns how many of groups' keys there are. */
export function reseal(outer: Store, from: MasterKey, to: MasterKey): Promise<number> {
  const swap = (sealed: string, binding: string): string => to.seal(from.open(sealed, binding), binding);
  return outer.durably(async (store) => {
    let count = 0;
    for (const { id, settings } of await store.chats.all()) {
      for (const [name, sealed] of Object.entries(settings.secrets ?? {})) {
        await store.chats.changeEntry(id, "secrets", name, swap(sealed, secretBinding(id, name)));
        count++;
      }
      const asking = store.storage(id, ASKING_OWNER);
      for (const [key, sealed] of await asking.list<string>()) await asking.set(key, swap(sealed, `asking:${id}`));
    }
    for (const lane of await store.inbox.busyLanes()) {
      const anew = (stored: string): string => (isSealed(stored) ? swap(stored, payloadBinding(lane.chatId)) : stored);
      for (const { id, payload, progress } of await store.inbox.waiting(lane, Number.MAX_SAFE_INTEGER)) {
        await store.inbox.update(id, { payload: anew(payload), progress: progress && anew(progress) });
      }
    }
    await store.meta.set(FINGERPRINT, to.fingerprint);
    return count;
  });
}
