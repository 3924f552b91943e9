// Everything that is sealed under the master key.

import { ASKING_OWNER, askingBinding } from "../chats/asking.ts";
import { secretBinding } from "../chats/secrets.ts";
import { isSealed, payloadBinding } from "../inbox/payload.ts";
import type { InboxRow } from "../store/inbox.ts";
import type { Store } from "../store/index.ts";

/** Gives a sealed value under another key. */
export type Swap = (sealed: string, binding: string) => string;

async function sealedEvents({ inbox }: Store): Promise<InboxRow[]> {
  const rows: InboxRow[] = [];
  for (const lane of await inbox.busyLanes()) rows.push(...(await inbox.waiting(lane, Number.MAX_SAFE_INTEGER)));
  return rows.filter(({ payload }) => isSealed(payload));
}

export async function holdsSecrets(store: Store): Promise<boolean> {
  const hasKeys = (await store.chats.all()).some(({ settings }) => Object.keys(settings.secrets ?? {}).length);
  return hasKeys || (await sealedEvents(store)).length > 0;
}

/** Swaps every sealed value, or without `swap` discards them. Returns how many of groups' keys there were. */
export function reseal(outer: Store, swap: Swap | undefined): Promise<number> {
  return outer.transaction(async (store) => {
    let count = 0;
    for (const { id, settings } of await store.chats.all()) {
      for (const [name, sealed] of Object.entries(settings.secrets ?? {})) {
        await store.chats.changeEntry(id, "secrets", name, swap?.(sealed, secretBinding(id, name)));
        count++;
      }
      const asking = store.storage(id, ASKING_OWNER);
      for (const [key, sealed] of await asking.list<string>()) {
        await (swap ? asking.set(key, swap(sealed, askingBinding(id))) : asking.delete(key));
      }
    }
    for (const { id, chat_id, payload, progress } of await sealedEvents(store)) {
      const binding = payloadBinding(chat_id);
      if (swap)
        await store.inbox.update(id, {
          payload: swap(payload, binding),
          progress: progress && swap(progress, binding),
        });
      else await Promise.all([store.timers.pause(id), store.inbox.finish(id)]);
    }
    return count;
  });
}
