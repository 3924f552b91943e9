import { SECOND } from "../lib/time.ts";
import type { InboxRow, InboxStore, Lane, LaneHead } from "../store/inbox.ts";

/** A job that has run for `patience` steps aside, and lets others start beside it, up to `atOnce` in all. */
const PACE = {
  plain: { patience: 5 * SECOND, atOnce: 3 },
  urgent: { patience: 250, atOnce: 32 },
};

/** What the order keys of timers start with. */
export const TIMER_KEY = "timer ";
/** The same for long commands. */
export const LONG_KEY = "long ";

const mayTakeHours = (key: string | null): boolean => [TIMER_KEY, LONG_KEY].some((start) => key?.startsWith(start));

/**
 * The event that may start beside slow jobs with these order keys. Events with one key keep their order, and one
 * with no key keeps its order with all but timers and long commands, which may run for hours.
 */
export function nextBeside(heads: LaneHead[], running: (string | null)[]): LaneHead | undefined {
  if (running.includes(null)) return undefined;
  const next = heads.find(({ order_key }) => !running.includes(order_key));
  return next?.order_key === null && !running.every(mayTakeHours) ? undefined : next;
}

interface Running {
  orderKey: string | null;
  slow: boolean;
  done?: Promise<void>;
}

/** Works through one lane of a conversation: one job at a time, for as long as they are quick. */
export class LaneWorker {
  readonly #running = new Set<Running>();
  #failure: { error: unknown } | undefined;
  #nudged = false;
  #wakeUp: (() => void) | undefined;

  constructor(
    private readonly inbox: InboxStore,
    private readonly lane: Lane & { kind: keyof typeof PACE },
    private readonly attempt: (row: InboxRow) => Promise<void>,
  ) {}

  /** Something has changed that may let another job start. */
  nudge(): void {
    this.#nudged = true;
    this.#wakeUp?.();
  }

  async drain(closing: AbortSignal): Promise<void> {
    try {
      while (!closing.aborted && !this.#failure) {
        this.#nudged = false;
        const running = [...this.#running];
        const row = await (running.length ? this.#startBeside(running) : this.inbox.startNext(this.lane));
        if (row) this.#begin(row);
        else if (!running.length) break;
        else if (!this.#nudged) await this.#nextNudge();
      }
    } finally {
      await Promise.all([...this.#running].map(({ done }) => done));
    }
    if (this.#failure) throw this.#failure.error;
  }

  #nextNudge(): Promise<void> {
    return new Promise((resolve) => {
      this.#wakeUp = resolve;
    });
  }

  async #startBeside(running: Running[]): Promise<InboxRow | undefined> {
    if (running.length >= PACE[this.lane.kind].atOnce || running.some(({ slow }) => !slow)) return undefined;
    const keys = running.map(({ orderKey }) => orderKey);
    const next = nextBeside(await this.inbox.heads(this.lane, running.length + 1), keys);
    return next && this.inbox.start(next.id);
  }

  #begin(row: InboxRow): void {
    const job: Running = { orderKey: row.order_key, slow: false };
    const stepAside = setTimeout(() => {
      job.slow = true;
      this.nudge();
    }, PACE[this.lane.kind].patience);
    this.#running.add(job);
    job.done = this.attempt(row)
      .catch((error: unknown) => {
        this.#failure = { error };
      })
      .finally(() => {
        clearTimeout(stepAside);
        this.#running.delete(job);
        this.nudge();
      });
  }
}
