import { GrammyError } from "grammy/web";
import { SetupError } from "../../lib/errors.ts";
import type { Logger } from "../../lib/log.ts";
import { backoff, pause, SECOND } from "../../lib/time.ts";
import { BAD_TOKEN, errorCode, isRefusal, type TelegramClient } from "./client.ts";
import { ALLOWED_UPDATES } from "./update-schema.ts";

const POLL_SECONDS = 20;
const POLL_DEADLINE = (POLL_SECONDS + 10) * SECOND;

export type StoreUpdates = (updates: unknown[]) => Promise<void>;

/** Long polling. The offset moves only after `store` has resolved, so a failure there loses nothing. */
export async function poll(
  client: TelegramClient,
  store: StoreUpdates,
  { log, signal, onPoll }: { log: Logger; signal: AbortSignal; onPoll(succeeded: boolean): void },
): Promise<void> {
  let offset: number | undefined;
  for (let failures = 0; !signal.aborted; ) {
    try {
      // After a failure, a poll that returns at once shows the recovery at once.
      const request = { offset, timeout: failures ? 0 : POLL_SECONDS, allowed_updates: ALLOWED_UPDATES };
      const updates = await client.call((api, bounded) => api.getUpdates(request, bounded), {
        deadline: POLL_DEADLINE,
        signal,
      });
      await store(updates);
      // Ids start again at random after a quiet week, and an old offset would then discard the new ones.
      offset = updates.length ? Math.max(...updates.map((update) => update.update_id)) + 1 : undefined;
      if (failures) log.info("receiving updates again");
      failures = 0;
      onPoll(true);
    } catch (error) {
      if (signal.aborted) return;
      onPoll(false);
      if (errorCode(error) === 401) throw new SetupError(BAD_TOKEN);
      const conflict = errorCode(error) === 409 || isRefusal(error, /webhook/i);
      const advice = conflict
        ? "Telegram reports a conflict (409): another instance is polling with this BOT_TOKEN, or a webhook was set. Stop the other one"
        : "could not take in updates; trying again";
      log.error({ err: client.explain(error) }, advice);
      const asked = error instanceof GrammyError ? error.parameters.retry_after : undefined;
      await pause(asked ? asked * SECOND : backoff(failures, 500, 10 * SECOND), signal);
      failures++;
    }
  }
}
