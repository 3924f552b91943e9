import type { Erasure } from "../host/contract.ts";
import { Place } from "../host/place.ts";
import type { Runtime } from "../runtime.ts";
import { DAY } from "../util/time.ts";
import { settingIn } from "./settings.ts";

/** Erases part of a chat's history, or all, and then whatever plugins derived from it. Safe to repeat. */
export async function erase(place: Place, erasure: Erasure): Promise<void> {
  const { store, registry } = place.runtime;
  await store.transaction(async ({ history, traces }) => {
    await history.erase(place.chatId, erasure);
    // A trace may quote what was recalled.
    await traces.erase(place.chatId, erasure.before);
  });
  for (const { owner, item: hook } of registry.parts("onErase")) await hook(erasure, place.chat(owner));
  await store.scrub();
}

/** The shorter of the group's and the operator's limit. */
function retentionDays({ record, runtime }: Place): number {
  const limits = [settingIn(record, runtime.settings.retention), runtime.config.HISTORY_RETENTION_DAYS];
  return Math.min(...limits.filter((days) => days > 0));
}

export async function applyRetention(runtime: Runtime): Promise<void> {
  for (const record of await runtime.store.chats.all()) {
    const place = new Place(runtime, record, 0);
    const before = Date.now() - retentionDays(place) * DAY;
    if (before > 0 && (await runtime.store.history.list(record.id, { to: before, limit: 1 })).length) {
      await erase(place, { before }).catch((err: unknown) =>
        runtime.log.warn({ chat: record.id, err }, "retention failed"),
      );
    }
  }
}
