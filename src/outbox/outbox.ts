import { setMaxListeners } from "node:events";
import { DeliveryError } from "../api/channel.ts";
import type { ChatAddress, ConversationKey } from "../api/events.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { LanesFactory } from "../lib/lanes.ts";
import { LaneGroups } from "../lib/lanes.ts";
import type { Logger } from "../lib/log.ts";
import type { MasterKey } from "../lib/master-key.ts";
import { plainText } from "../lib/text/rich-text.ts";
import { backoff, DAY, pause, SECOND } from "../lib/time.ts";
import { untilStored } from "../store/faults.ts";
import type { Store } from "../store/index.ts";
import type { Delivery, Origin, OutboxRow } from "../store/outbox.ts";
import { BINDINGS } from "../store/sealed.ts";
import { Pacing } from "./pacing.ts";
import { SendGate } from "./send-gate.ts";

/** A message that fails this long, and this often, would otherwise block its chat for ever. */
const GIVE_UP = { afterMs: 2 * DAY, afterAttempts: 1000 };

type Recipient = ChatAddress & ConversationKey;

export interface OutboxNeeds {
  store: Store;
  gateway: Gateway;
  masterKey: MasterKey;
  log: Logger;
}

/** The one way out. Each chat's messages are stored, then sent in order, however long that takes. */
export class Outbox {
  readonly #lanes = new LaneGroups();
  readonly #gates = new Map<string, SendGate>();
  readonly #pacing: Pacing;
  readonly #closed = new AbortController();

  constructor(private readonly needs: OutboxNeeds) {
    setMaxListeners(0, this.#closed.signal);
    this.#pacing = new Pacing(needs.store.limits, needs.gateway);
  }

  /** Pass `store` to commit the messages together with other changes. */
  async post(to: Recipient, deliveries: Delivery[], options: Origin & { store?: Store } = {}): Promise<void> {
    const stored = deliveries.map((delivery) => this.#sealed(delivery));
    await (options.store ?? this.needs.store).transaction(async (store) => {
      await store.outbox.add(to, stored, options);
      store.afterCommit(() => this.#lanes.wake(to.channel, String(to.chatId)));
    });
  }

  /** Begins to send on a channel, starting with what was left unsent. */
  async serve(channel: string, lanes: LanesFactory): Promise<void> {
    const gate = this.#gates.get(channel) ?? new SendGate();
    this.#gates.set(channel, gate);
    this.#lanes.open(channel, () =>
      lanes(`${channel}.outbox`, (lane, closing) => this.#drain(Number(lane), gate, closing)),
    );
    await this.resume(channel);
  }

  async resume(channel: string): Promise<void> {
    for (const chatId of await this.needs.store.outbox.busyChats(channel)) this.#lanes.wake(channel, String(chatId));
  }

  leave(channel: string): Promise<void> {
    return this.#lanes.close(channel);
  }

  /** Makes a call that may be skipped, such as a preview. It yields to stored messages and is never repeated. */
  async ifSpare(to: Recipient, call: () => Promise<void>): Promise<void> {
    const { store, log } = this.needs;
    await this.#gates.get(to.channel)?.preview(async () => {
      if ((await store.outbox.next(to.chatId)) || !(await this.#pacing.takeSpare(to))) return;
      await this.#pacing.noteSent(to);
      await call().catch(async (err: unknown) => {
        log.debug({ chat: to.chatId, err }, "a preview was not shown");
        if (err instanceof DeliveryError && err.failure.kind === "wait") await this.#pacing.pause(to, err.failure.ms);
      });
    });
  }

  /** Resolves when this process has sent what it can to the chat. */
  sent({ channel, chatId }: Recipient): Promise<void> {
    return this.#lanes.idle(channel, String(chatId));
  }

  idle(): Promise<void> {
    return this.#lanes.idle();
  }

  close(): Promise<void> {
    this.#closed.abort();
    return this.#lanes.close();
  }

  /** A guest's answer is kept encrypted, so that the database's log holds no trace of it. */
  #sealed(delivery: Delivery): Delivery {
    if (delivery.type !== "guest") return delivery;
    const sealed = this.needs.masterKey.seal(JSON.stringify(delivery.content), BINDINGS.guestAnswer());
    return { ...delivery, content: plainText(sealed) };
  }

  #opened(delivery: Delivery): Delivery {
    if (delivery.type !== "guest") return delivery;
    try {
      return {
        ...delivery,
        content: JSON.parse(this.needs.masterKey.open(delivery.content.text, BINDINGS.guestAnswer())),
      };
    } catch {
      throw new DeliveryError({ kind: "refused" }, "it was sealed under another master key");
    }
  }

  async #drain(chatId: number, gate: SendGate, closing: AbortSignal): Promise<number | undefined> {
    const { outbox } = this.needs.store;
    while (!closing.aborted) {
      const first = await outbox.next(chatId);
      if (!first) break;
      const blockedFor = await this.#pacing.blockedFor(first);
      // Looked at again now and then, since the rate may be raised meanwhile.
      if (blockedFor) return Math.min(blockedFor, 5 * SECOND);
      const wait = await this.#pacing.reserve(first);
      await pause(wait, closing);
      // A /stop may have dropped it during the wait.
      const row = wait ? await outbox.next(chatId) : first;
      if (row) await gate.send(row.delivery, async () => (closing.aborted ? undefined : this.#send(row)));
    }
    return undefined;
  }

  async #send(row: OutboxRow): Promise<void> {
    const { store, gateway } = this.needs;
    let messageId: number | undefined;
    try {
      messageId = await gateway
        .port(row.channel)
        .deliver(row, this.#opened(row.delivery), `${row.createdAt}-${row.id}`);
    } catch (error) {
      return this.#recover(row, error);
    }
    const screen = row.delivery.type === "text" ? row.delivery.screen : undefined;
    const record = async ({ outbox, screens, limits }: Store): Promise<void> => {
      await outbox.finish(row.id, messageId);
      await this.#pacing.noteSent(row, limits);
      if (screen && messageId)
        await screens.add(row, messageId, { id: screen.id ?? messageId, buttons: screen.buttons });
    };
    // A send that is not recorded would be repeated.
    await untilStored(() => store.transaction(record), this.#closed.signal);
  }

  async #recover(row: OutboxRow, err: unknown): Promise<void> {
    const { store, gateway, log } = this.needs;
    const { chatId, channel, delivery, turnId } = row;
    const failure = err instanceof DeliveryError ? err.failure : ({ kind: "transient" } as const);
    const movedTo = failure.kind === "moved" ? await gateway.port(channel).numberOfGroup(failure.to) : row.address;
    const hopeless = Date.now() - row.createdAt > GIVE_UP.afterMs && row.attempts >= GIVE_UP.afterAttempts;
    const fields = { chat: chatId, err };
    if (failure.kind === "wait") {
      log.warn({ chat: chatId, seconds: failure.ms / SECOND }, "the platform asked this chat to wait");
      await this.#pacing.pause(row, failure.ms);
    } else if (movedTo !== row.address) {
      await store.chats.move(chatId, movedTo);
    } else if (failure.kind === "gone" && row.kind !== "guest") {
      log.warn(fields, "the bot cannot write to this chat; dropped its unsent messages");
      await store.chats.setGone(chatId, true);
      await store.outbox.dropWaiting(chatId);
    } else if (failure.kind === "transient" && !hopeless) {
      log.warn(fields, "a send failed; trying again");
      await store.outbox.countAttempt(row);
      await this.#pacing.pause(row, backoff(row.attempts, 500, 30 * SECOND));
    } else {
      log["messageId" in delivery ? "debug" : "error"](fields, "a message was refused for good");
      // A repeating task in a closed topic would otherwise be paid for with nobody to see it.
      if (turnId && delivery.type === "text") await store.timers.pauseAfter(chatId, turnId);
      await store.outbox.finish(row.id);
    }
  }
}
