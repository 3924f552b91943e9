import { setMaxListeners } from "node:events";
import PQueue from "p-queue";
import { type Channel, type Delivery, DeliveryError } from "../api/channel.ts";
import type { Lanes, LanesFactory } from "../lib/lanes.ts";
import type { Logger } from "../lib/log.ts";
import type { MasterKey } from "../lib/master-key.ts";
import { plainText } from "../lib/text/rich-text.ts";
import { backoff, DAY, pause, SECOND } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import type { Conversation, Parcel } from "../store/outbox.ts";
import type { Pacing } from "./pacing.ts";

/** A message that fails this long, and this often, would otherwise block its chat for ever. */
const GIVE_UP = { afterMs: 2 * DAY, afterAttempts: 1000 };
const RECORD_AGAIN_AFTER = 200;
/** A send that is under way and unrecorded is repeated after a kill, so this bounds the repeats. */
const MAX_UNRECORDED = 8;

export interface OutboxParts {
  store: Store;
  channel: Channel;
  pacing: Pacing;
  masterKey: MasterKey;
  log: Logger;
  lanes: LanesFactory;
}

/** A guest's answer is kept encrypted, so that the database's log holds no trace of it. */
function sealed(delivery: Delivery, key: MasterKey): Delivery {
  return delivery.type === "guest"
    ? { ...delivery, content: plainText(key.seal(JSON.stringify(delivery.content), "guest")) }
    : delivery;
}

function opened(delivery: Delivery, key: MasterKey): Delivery {
  return delivery.type === "guest"
    ? { ...delivery, content: JSON.parse(key.open(delivery.content.text, "guest")) }
    : delivery;
}

/** The one way out. Each chat's messages are stored, then sent in order, however long that takes. */
export class Outbox {
  readonly #lanes: Lanes;
  readonly #sending = new PQueue({ concurrency: MAX_UNRECORDED });
  readonly #closed = new AbortController();

  constructor(private readonly parts: OutboxParts) {
    setMaxListeners(0, this.#closed.signal);
    this.#lanes = parts.lanes("outbox", (lane, closing) => this.#drain(Number(lane), closing));
  }

  /** Pass `store` to commit the messages together with other changes. */
  async post(
    to: Conversation & { address: number },
    deliveries: Delivery[],
    options: { turnId?: number; store?: Store } = {},
  ): Promise<void> {
    await (options.store ?? this.parts.store).transaction(async (store) => {
      await store.outbox.add(
        to,
        deliveries.map((delivery) => sealed(delivery, this.parts.masterKey)),
        options.turnId,
      );
      store.afterCommit(() => this.#lanes.wake(String(to.chatId)));
    });
  }

  start(): void {
    this.#lanes.start();
  }

  /** Takes up what was left unsent. */
  async resume(): Promise<void> {
    const { store, channel } = this.parts;
    for (const chatId of await store.outbox.busyChats()) if (channel.serves(chatId)) this.#lanes.wake(String(chatId));
  }

  /** Makes a call that may be skipped, such as a preview. It yields to stored messages and is never repeated. */
  async ifSpare<Result>(chatId: number, call: () => Promise<Result>): Promise<Result | undefined> {
    const { store, pacing, log } = this.parts;
    if ((await store.outbox.next(chatId)) || !(await pacing.takeSpare(chatId))) return undefined;
    try {
      return await this.#sending.add(call);
    } catch (err) {
      log.debug({ chat: chatId, err }, "a preview was not shown");
      if (err instanceof DeliveryError && err.failure.kind === "wait") await pacing.pause(chatId, err.failure.ms);
      return undefined;
    }
  }

  /** Resolves when this process has sent what it can to the chat. */
  sent(chatId: number): Promise<void> {
    return this.#lanes.idle(String(chatId));
  }

  idle(): Promise<void> {
    return this.#lanes.idle();
  }

  close(): Promise<void> {
    this.#closed.abort();
    return this.#lanes.close();
  }

  async #drain(chatId: number, closing: AbortSignal): Promise<number | undefined> {
    const { store, channel, pacing } = this.parts;
    for (;;) {
      const parcel = await store.outbox.next(chatId);
      if (!parcel) return undefined;
      const pausedFor = await pacing.pausedFor(chatId);
      if (pausedFor) return pausedFor;
      if (!channel.instant) await pacing.waitToSend(chatId, closing);
      if (closing.aborted) return undefined;
      const deliver = async () => channel.deliver(parcel, opened(parcel.delivery, this.parts.masterKey));
      await this.#sending.add(() =>
        deliver().then(
          (messageId) => this.#recordSent(parcel, messageId),
          (error: unknown) => this.#recover(chatId, parcel, error),
        ),
      );
    }
  }

  /** Keeps trying while the database is down, since a send that is not recorded would be repeated. */
  async #recordSent({ id }: Parcel, messageId: number | undefined): Promise<void> {
    for (;;) {
      try {
        return await this.parts.store.outbox.finish(id, messageId);
      } catch (error) {
        if (this.#closed.signal.aborted) throw error;
        await pause(RECORD_AGAIN_AFTER, this.#closed.signal);
      }
    }
  }

  async #recover(chatId: number, parcel: Parcel, err: unknown): Promise<void> {
    const { store, pacing, log } = this.parts;
    const failure = err instanceof DeliveryError ? err.failure : ({ kind: "refused" } as const);
    const hopeless = Date.now() - parcel.createdAt > GIVE_UP.afterMs && parcel.attempts >= GIVE_UP.afterAttempts;
    const fields = { chat: chatId, err };
    if (failure.kind === "wait") {
      log.warn({ chat: chatId, seconds: failure.ms / SECOND }, "Telegram asked this chat to wait");
      await pacing.pause(chatId, failure.ms);
    } else if (failure.kind === "moved" && failure.to !== parcel.address) {
      await store.chats.move(chatId, failure.to);
    } else if (failure.kind === "gone") {
      log.warn(fields, "the bot cannot write to this chat; dropped its unsent messages");
      await store.chats.setGone(chatId, true);
      await store.outbox.dropWaiting(chatId);
    } else if (failure.kind === "transient" && !hopeless) {
      log.warn(fields, "a send failed; trying again");
      await store.outbox.countAttempt(parcel);
      await pacing.pause(chatId, backoff(parcel.attempts, 500, 30 * SECOND));
    } else {
      log["messageId" in parcel.delivery ? "debug" : "error"](fields, "a message was refused for good");
      // A repeating task in a closed topic would otherwise be paid for with nobody to see it.
      if (parcel.turnId && parcel.delivery.type === "text") await store.timers.pauseAfter(chatId, parcel.turnId);
      await store.outbox.finish(parcel.id);
    }
  }
}
