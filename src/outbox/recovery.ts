// What follows a failed send.

import { DeliveryError } from "../api/channel.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { describeError } from "../lib/errors.ts";
import type { Logger } from "../lib/log.ts";
import { clip, oneLine } from "../lib/text/clip.ts";
import { backoff, DAY, MINUTE, SECOND } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import type { OutboxRow } from "../store/outbox.ts";
import type { Pacing } from "./pacing.ts";

/** A message that fails this long, and this often, is given up. The attempts keep an outage of our own from counting. */
const GIVE_UP = { afterMs: 2 * DAY, afterAttempts: 100 };
/** Later messages pass a file that has been failing for this long. */
const FILE_PATIENCE = 10 * SECOND;

/** How long whoever sends a file, a poll or an action waits to hear that it is refused. */
export const REFUSAL_PATIENCE: number = 5 * SECOND;

/** A delivery that will never arrive, or with "delayed", a file that has been put aside. */
export interface Setback {
  row: OutboxRow;
  outcome: "refused" | "muted" | "delayed";
  cause: string;
}

export interface RecoveryNeeds {
  store: Store;
  gateway: Gateway;
  log: Logger;
  /** The one report of a delivery that has failed. It joins the transaction that records that. */
  onSetback(store: Store, setback: Setback): Promise<void>;
}

function causeOf(error: unknown): string {
  return clip(oneLine(describeError(error)), 200);
}

async function tryLater(
  { store, onSetback }: RecoveryNeeds,
  pacing: Pacing,
  row: OutboxRow,
  err: unknown,
): Promise<void> {
  const failingFor = Date.now() - (row.failingSince ?? Date.now());
  if (row.delivery.type === "file" && failingFor >= FILE_PATIENCE) {
    return store.transaction(async (inside) => {
      await inside.outbox.countAttempt(row, Date.now() + Math.min(failingFor, 10 * MINUTE));
      if (!row.retryAt) await onSetback(inside, { row, outcome: "delayed", cause: causeOf(err) });
    });
  }
  await store.outbox.countAttempt(row);
  const longest = row.delivery.type === "file" ? FILE_PATIENCE / 4 : 30 * SECOND;
  await pacing.pause(row, backoff(row.attempts, 500, longest));
}

export async function recover(needs: RecoveryNeeds, pacing: Pacing, row: OutboxRow, err: unknown): Promise<void> {
  const { store, gateway, log, onSetback } = needs;
  const { chatId, channel, delivery } = row;
  const failure = err instanceof DeliveryError ? err.failure : ({ kind: "transient" } as const);
  const movedTo = failure.kind === "moved" ? await gateway.port(channel).numberOfGroup(failure.to) : row.address;
  const hopeless = Date.now() - row.createdAt > GIVE_UP.afterMs && row.attempts >= GIVE_UP.afterAttempts;
  // An action's refusal may be about its target, and says nothing of the bot's place in the chat.
  const isAction = delivery.type === "action";
  const fields = { chat: chatId, err };
  if (failure.kind === "wait") {
    log.warn({ chat: chatId, seconds: failure.ms / SECOND }, "the platform asked this chat to wait");
    await pacing.pause(row, failure.ms);
  } else if (movedTo !== row.address) {
    await store.chats.move(chatId, movedTo);
  } else if (failure.kind === "gone" && row.kind !== "guest" && !isAction) {
    log.warn(fields, "the bot cannot write to this chat; dropped its unsent messages");
    await store.chats.setGone(chatId, true);
    await store.outbox.dropWaiting(chatId);
  } else if (failure.kind === "transient" && !hopeless) {
    log.warn(fields, "a send failed; trying again");
    await tryLater(needs, pacing, row, err);
  } else {
    log["messageId" in delivery ? "debug" : isAction ? "warn" : "error"](fields, "a message was refused for good");
    const outcome = failure.kind === "muted" && row.kind === "group" && !isAction ? "muted" : "refused";
    await store.transaction(async (inside) => {
      await inside.outbox.refuse(row.id, causeOf(err));
      await onSetback(inside, { row, outcome, cause: causeOf(err) });
    });
  }
}
