import { EventEmitter, once } from "node:events";
import type { Capped } from "../api/service.ts";
import type { Slot } from "../lib/fair-slots.ts";
import { KeyedQueue } from "../lib/keyed-queue.ts";
import { withDeadline } from "../lib/time.ts";
import { untilStored } from "../store/faults.ts";
import type { Hold } from "../store/holds.ts";
import type { Store } from "../store/index.ts";
import type { Charge, Meter } from "../store/usage.ts";
import { ALL } from "../store/usage.ts";
import { budgetDay, capsOf, spentNotice } from "./caps.ts";
import type { Conversation } from "./conversation.ts";

/** Background work gets no hold past this share of a cap, so that questions still get answers. */
const BACKGROUND_SHARE = 0.8;
/** How soon a hold is noticed that ended in another process. */
const LOOK_AGAIN = 250;
/** The narrowest first, so that a call waits only behind those that share its cap. */
const HOLDERS = ["user", "chat", "bot"] as const;

type Holder = (typeof HOLDERS)[number];

export interface Payer {
  /** Left out for work that no member asked for. */
  userId?: number;
  ownKey: boolean;
  background?: boolean;
  /** The turn's slot, which other chats get while this call waits for a hold. */
  slot?: Slot;
}

export interface Estimate {
  /** The most that the call should cost. */
  amount: number;
  /** What it costs once it has begun, such as a prompt. This counts if its end is never seen. */
  upfront: number;
  /** The milliseconds after which it is sure to have ended. */
  lasts: number;
  /** Ends the wait for other calls' holds. */
  signal: AbortSignal;
}

/** Reports what a call really cost. */
export type Bill = (charge: Charge) => void;

interface Claim {
  conversation: Conversation;
  payer: Payer;
  item: Capped;
}

/** Rolls back a hold that only other holds keep out. */
class HeldByOthers {
  constructor(readonly holder: Holder) {}
}

function meterOf({ conversation, payer: { userId = ALL, ownKey }, item }: Claim): Meter {
  return {
    day: budgetDay(conversation.config.TIMEZONE),
    chatId: conversation.payerId,
    userId,
    item: item.name,
    ownKey,
  };
}

function reached({ conversation, payer, item }: Claim, used: (holder: Holder) => number): Holder[] {
  const caps = capsOf(conversation, item, payer.ownKey);
  return HOLDERS.filter(
    (holder) => caps[holder] && used(holder) >= caps[holder] * (payer.background ? BACKGROUND_SHARE : 1),
  );
}

/** The only way to a paid call. Its likely cost is held first, so that calls at the same time cannot pass a cap together. */
export class Budgets {
  /** Of the calls that wait on one cap, only the first keeps asking. */
  readonly #waiting = new KeyedQueue();
  readonly #events = new EventEmitter<{ settled: [] }>().setMaxListeners(0);

  constructor(private readonly store: Store) {}

  /** Throws `Unavailable` if a cap is spent. If `work` bills nothing, the estimate's `upfront` counts. */
  async spend<Result>(
    conversation: Conversation,
    payer: Payer,
    item: Capped,
    estimate: Estimate,
    work: (bill: Bill) => Promise<Result>,
  ): Promise<Result> {
    const hold = await this.#hold({ conversation, payer, item }, estimate);
    let charge: Charge = { amount: 0 };
    try {
      await payer.slot?.take();
      charge.amount = hold.upfront;
      return await work(({ amount, cached = 0, cost }) => {
        charge = { amount: Math.round(amount), cached: Math.round(cached), cost };
      });
    } finally {
      await untilStored(() => this.#settle(hold, charge));
    }
  }

  async hasRoom(conversation: Conversation, payer: Payer, item: Capped): Promise<boolean> {
    const claim = { conversation, payer, item };
    const { spent } = await this.store.usage.balance(meterOf(claim));
    return !reached(claim, (holder) => spent[holder]).length;
  }

  /** Counts a cost that became known long after its call. */
  async charge(conversation: Conversation, payer: Payer, item: Capped, charge: Charge): Promise<void> {
    await this.store.usage.add(meterOf({ conversation, payer, item }), charge);
  }

  /** Ends the holds that are past their deadline, and those of dead processes. */
  async expireHolds(): Promise<void> {
    const { holds, presence } = this.store;
    const dead: string[] = [];
    for (const process of await holds.processes()) if (!(await presence.isAlive(process))) dead.push(process);
    for (const hold of await holds.abandoned(Date.now(), dead)) await this.#settle(hold, { amount: hold.upfront });
  }

  async #hold(claim: Claim, estimate: Estimate): Promise<Hold> {
    const { conversation, payer, item } = claim;
    const { signal } = estimate;
    let outcome = await this.#tryHold(claim, estimate);
    while (outcome instanceof HeldByOthers) {
      payer.slot?.release();
      const { holder } = outcome;
      const whose = { user: payer.userId, chat: conversation.payerId, bot: ALL }[holder];
      outcome = await this.#waiting.run(
        `${item.name} ${holder} ${whose} ${payer.background ?? false}`,
        signal,
        async () => {
          for (;;) {
            const next = await this.#tryHold(claim, estimate);
            if (!(next instanceof HeldByOthers) || next.holder !== holder) return next;
            await this.#nextSettlement(signal);
          }
        },
      );
    }
    return outcome;
  }

  async #nextSettlement(signal: AbortSignal): Promise<void> {
    await withDeadline(LOOK_AGAIN, signal, (bounded) => once(this.#events, "settled", { signal: bounded })).catch(
      () => {},
    );
    signal.throwIfAborted();
  }

  async #tryHold(claim: Claim, estimate: Estimate): Promise<Hold | HeldByOthers> {
    const meter = meterOf(claim);
    const [amount, upfront] = [Math.ceil(estimate.amount), Math.ceil(estimate.upfront)];
    try {
      return await this.store.transaction(async ({ usage, holds, presence }) => {
        const hold = await holds.add({ ...meter, amount, upfront }, presence.id, Date.now() + estimate.lasts);
        // This locks the sums, so that two processes cannot both see room. All calls wait for them, so it comes last.
        const { spent, held } = await usage.hold(meter, amount);
        const exhausted = reached(claim, (holder) => spent[holder]).at(-1);
        if (exhausted) throw spentNotice(claim.conversation, claim.item, meter, exhausted);
        const [crowded] = reached(claim, (holder) => spent[holder] + held[holder] - amount);
        if (crowded) throw new HeldByOthers(crowded);
        return hold;
      });
    } catch (error) {
      if (error instanceof HeldByOthers) return error;
      throw error;
    }
  }

  async #settle(hold: Hold, { amount, ...rest }: Charge): Promise<void> {
    await this.store.transaction(async ({ usage, holds }) => {
      // A hold that has expired has had its upfront share counted.
      const change = (await holds.remove(hold.id)) ? { amount, held: -hold.amount } : { amount: amount - hold.upfront };
      await usage.add(hold, { ...change, ...rest });
    });
    this.#events.emit("settled");
  }
}
