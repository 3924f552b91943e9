import { setMaxListeners } from "node:events";
import { DeliveryError } from "../api/channel.ts";
import type { ChatAddress, ConversationKey } from "../api/events.ts";
import type { Attempt, Receipt } from "../gateway/port.ts";
import type { LanesFactory } from "../lib/lanes.ts";
import { LaneGroups } from "../lib/lanes.ts";
import type { MasterKey } from "../lib/master-key.ts";
import { plainText } from "../lib/text/rich-text.ts";
import { backoff, pause, SECOND, within } from "../lib/time.ts";
import { untilStored } from "../store/faults.ts";
import type { Store } from "../store/index.ts";
import type { Delivery, Origin, OutboxRow } from "../store/outbox.ts";
import { BINDINGS } from "../store/sealed.ts";
import { Pacing } from "./pacing.ts";
import type { RecoveryNeeds } from "./recovery.ts";
import { REFUSAL_PATIENCE, recover } from "./recovery.ts";
import { SendGate } from "./send-gate.ts";

type Recipient = ChatAddress & ConversationKey;

const MENU_PATIENCE = 2 * SECOND;
const BLOCK_ATTEMPTS = 2;

export interface OutboxNeeds extends RecoveryNeeds {
  masterKey: MasterKey;
}

function isDue(row: OutboxRow | undefined): boolean {
  return row !== undefined && row.retryAt <= Date.now();
}

/** A server that keeps failing on a message's blocks must not hold up the chat. */
function formOf({ delivery, attempts }: OutboxRow): Delivery {
  return delivery.type === "text" && attempts >= BLOCK_ATTEMPTS ? { ...delivery, blocks: undefined } : delivery;
}

/** The one way out. Each chat's messages are stored, then sent in order, however long that takes. */
export class Outbox {
  readonly #lanes = new LaneGroups();
  readonly #gates = new Map<string, SendGate>();
  readonly #servedSince = new Map<string, number>();
  /** By address, the send of a numbered menu that is under way or not yet recorded. */
  readonly #menus = new Map<number, Promise<void>>();
  readonly #pacing: Pacing;
  readonly #closed = new AbortController();

  constructor(private readonly needs: OutboxNeeds) {
    setMaxListeners(0, this.#closed.signal);
    this.#pacing = new Pacing(needs.store.limits, needs.gateway);
  }

  /** Pass `store` to commit the messages together with other changes. Returns the id of the last. */
  async post(to: Recipient, deliveries: Delivery[], options: Origin & { store?: Store } = {}): Promise<number> {
    const stored = deliveries.map((delivery) => this.#sealed(delivery));
    return (options.store ?? this.needs.store).transaction(async (store) => {
      store.afterCommit(() => this.#lanes.wake(to.channel, String(to.chatId)));
      return store.outbox.add(to, stored, options);
    });
  }

  /** Begins to send on a channel, starting with what was left unsent. */
  async serve(channel: string, lanes: LanesFactory): Promise<void> {
    const gate = this.#gates.get(channel) ?? new SendGate();
    this.#gates.set(channel, gate);
    this.#servedSince.set(channel, Date.now());
    this.#lanes.open(channel, () =>
      lanes(`${channel}.outbox`, (lane, closing) => this.#drain(Number(lane), gate, closing)),
    );
    await this.resume(channel);
  }

  async resume(channel: string): Promise<void> {
    for (const chatId of await this.needs.store.outbox.busyChats(channel)) this.#lanes.wake(channel, String(chatId));
  }

  /** A number that arrives before its menu is recorded would pick from the menu before. */
  async menusRecorded(addresses: number[]): Promise<void> {
    const sends = addresses.flatMap((address) => this.#menus.get(address) ?? []);
    if (sends.length) await within(MENU_PATIENCE, Promise.all(sends)).catch(() => {});
  }

  leave(channel: string): Promise<void> {
    return this.#lanes.close(channel);
  }

  /** Makes a call that may be skipped, such as a preview. It yields to stored messages and is never repeated. */
  async ifSpare(to: Recipient, call: () => Promise<void>): Promise<void> {
    const { store, log } = this.needs;
    await this.#gates.get(to.channel)?.preview(async () => {
      if (isDue(await store.outbox.next(to.chatId)) || !(await this.#pacing.takeSpare(to))) return;
      await this.#pacing.noteSent(to);
      await call().catch(async (err: unknown) => {
        log.debug({ chat: to.chatId, err }, "a preview was not shown");
        if (err instanceof DeliveryError && err.failure.kind === "wait") await this.#pacing.pause(to, err.failure.ms);
      });
    });
  }

  /** Why the platform refused a message, if that is the next to go and the refusal comes soon. */
  async refusalOf(to: Recipient, id: number): Promise<string | undefined> {
    await this.#watch(to, (next) => next.id === id);
    return (await this.needs.store.outbox.outcomeOf(id)).refusal;
  }

  /** True once a delivery is made, false if it is still in line after a moment. Throws the platform's refusal. */
  async confirm(to: Recipient, id: number): Promise<boolean> {
    await this.#watch(to, (next) => next.id <= id);
    const { isWaiting, refusal } = await this.needs.store.outbox.outcomeOf(id);
    if (refusal) throw new Error(refusal);
    return !isWaiting;
  }

  /** Waits a moment while the next to go is one of some deliveries. */
  async #watch(to: Recipient, isAmong: (next: OutboxRow) => boolean): Promise<void> {
    const until = this.#gates.has(to.channel) ? performance.now() + REFUSAL_PATIENCE : 0;
    for (let looks = 0; performance.now() < until; looks++) {
      const next = await this.needs.store.outbox.next(to.chatId);
      if (!next || !isAmong(next) || next.attempts) break;
      await pause(backoff(looks, 10, 250), this.#closed.signal);
    }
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
      const blockedFor = isDue(first) ? await this.#pacing.blockedFor(first) : first.retryAt - Date.now();
      // Looked at again now and then, since the rate may be raised meanwhile.
      if (blockedFor) return Math.min(blockedFor, 5 * SECOND);
      const typing = await this.#type(first, closing);
      const wait = await this.#pacing.reserve(first);
      await pause(wait, closing);
      // A /stop may have dropped it during the wait.
      const row = wait || typing ? await outbox.next(chatId) : first;
      if (row && isDue(row)) await gate.send(row.delivery, async () => (closing.aborted ? undefined : this.#send(row)));
    }
    return undefined;
  }

  /** True if it made a pause. */
  async #type(row: OutboxRow, closing: AbortSignal): Promise<boolean> {
    const ms = row.delivery.type === "text" && !row.attempts ? row.delivery.pauseMs : 0;
    if (!ms) return false;
    this.needs.gateway.port(row.channel).showTyping(row);
    await pause(ms, closing);
    return true;
  }

  #send(row: OutboxRow): Promise<void> {
    const sending = this.#deliver(row);
    if (row.delivery.type !== "text" || !row.delivery.screen) return sending;
    this.#menus.set(row.address, sending);
    return sending.finally(() => this.#menus.delete(row.address));
  }

  /** What was stored before this process took the channel over may have been sent by the one before. */
  #attemptAt({ id, channel, createdAt, attempts }: OutboxRow): Attempt {
    const mayHaveArrived = attempts > 0 || createdAt <= (this.#servedSince.get(channel) ?? 0);
    return { key: `${createdAt}-${id}`, triedSince: mayHaveArrived ? createdAt : undefined };
  }

  async #deliver(row: OutboxRow): Promise<void> {
    const { store, gateway } = this.needs;
    let receipt: Receipt;
    try {
      receipt = await gateway.port(row.channel).deliver(row, this.#opened(formOf(row)), this.#attemptAt(row));
    } catch (error) {
      return recover(this.needs, this.#pacing, row, error);
    }
    const screen = row.delivery.type === "text" ? row.delivery.screen : undefined;
    const entryId = "entryId" in row.delivery ? row.delivery.entryId : undefined;
    const { messageId, pollId, totals } = receipt;
    const record = async ({ outbox, screens, limits, history, polls }: Store): Promise<void> => {
      await outbox.finish(row.id, messageId);
      if (entryId && messageId) await history.setMessageId(row.chatId, entryId, messageId);
      if (entryId && pollId) await polls.setPosted(entryId, pollId);
      if (totals) await polls.record([totals]);
      await this.#pacing.noteSent(row, limits);
      if (screen && messageId)
        await screens.add(row, messageId, { id: screen.id ?? messageId, buttons: screen.buttons });
    };
    // A send that is not recorded would be repeated.
    await untilStored(() => store.transaction(record), this.#closed.signal);
  }
}
