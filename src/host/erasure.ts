import type { Parts } from "../chats/parts.ts";
import { Place } from "../chats/place.ts";
import { settingIn } from "../chats/settings.ts";
import { DAY } from "../lib/time.ts";
import { erase } from "./chat.ts";

/** The shorter of the group's and the operator's limit. */
function retentionDays({ record, runtime }: Place): number {
  const limits = [settingIn(record, runtime.settings.retention), runtime.config.HISTORY_RETENTION_DAYS];
  return Math.min(...limits.filter((days) => days > 0));
}

export async function applyRetention(runtime: Parts): Promise<void> {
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
