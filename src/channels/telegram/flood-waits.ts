import type { Transformer } from "grammy/web";
import { LRUCache } from "lru-cache";
import { pause, SECOND } from "../../lib/time.ts";

/** A call waits this long for its method to be allowed again. Past that it fails at once, without being made. */
const PATIENCE = 10 * SECOND;
const TRIES = 3;
const WAITS_KEPT = 10_000;
/** The outbox keeps the waits of these, in the database. */
const WRITES_TO_CHAT = /^(send(?!ChatAction)|edit|deleteMessage|setMessageReaction|answerGuestQuery)/;

/** Any method can be answered with 429 and a time to wait, and calling it again sooner lengthens that time. */
export function keepingFloodWaits(): Transformer {
  let waits: LRUCache<string, true> | undefined;
  const left = (key: string): number => Math.max(0, waits?.getRemainingTTL(key) ?? 0);
  const keep = (key: string, seconds = 5): void => {
    waits ??= new LRUCache({ max: WAITS_KEPT, ttlResolution: 0 });
    waits.set(key, true, { ttl: Math.max(1, seconds * SECOND) });
  };

  return async (call, method, payload, signal) => {
    if (method === "getUpdates") return call(method, payload, signal);
    const chat = `chat ${(payload as { chat_id?: number } | undefined)?.chat_id}`;
    const [writes, types] = [WRITES_TO_CHAT.test(method), method === "sendChatAction"];
    const key = writes || types ? chat : method;
    for (let tries = 1; ; tries++) {
      const wait = writes ? 0 : left(key);
      if (wait > (types ? 0 : PATIENCE)) {
        const retry_after = Math.ceil(wait / SECOND);
        return {
          ok: false,
          error_code: 429,
          description: `Too Many Requests: retry after ${retry_after}`,
          parameters: { retry_after },
        };
      }
      await pause(wait, signal as AbortSignal | undefined);
      const answer = await call(method, payload, signal);
      if (answer.ok || answer.error_code !== 429) return answer;
      keep(key, answer.parameters?.retry_after);
      if (writes || tries === TRIES) return answer;
    }
  };
}
