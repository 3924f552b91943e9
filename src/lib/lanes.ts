import { setMaxListeners } from "node:events";
import type { Logger } from "./log.ts";
import { breathe, SECOND } from "./time.ts";

/** Works through one lane until it is empty. Returns the milliseconds after which to come back, if any. */
export type Drain = (lane: string, closing: AbortSignal) => Promise<number | undefined>;

/** Runs each lane's work one at a time, and different lanes side by side. The work itself is in the database. */
export interface Lanes {
  wake(lane: string): void;
  /** Resolves when that lane, or any, is not being worked on. One that waits for a later time counts as idle. */
  idle(lane?: string): Promise<void>;
  /** Starts nothing more, and resolves when the running work has ended. */
  close(): Promise<void>;
}

export type LanesFactory = (name: string, drain: Drain) => Lanes;

const RETRY_AFTER = 2 * SECOND;

/**
 * How many lanes start before the event loop looks at its sockets again. They advance in step, which runs each piece
 * of code while the processor still has it at hand. More would only keep the first of them waiting.
 */
const STARTS_AT_ONCE = 32;

/** A lane that waits to start is only its name, however many do. */
export class LocalLanes implements Lanes {
  readonly #running = new Map<string, { done: Promise<void>; again: boolean }>();
  readonly #waiting = new Set<string>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #closing = new AbortController();
  #isScheduled = false;

  constructor(
    private readonly drain: Drain,
    private readonly log: Logger,
    /** How many may run at once. */
    private readonly slots: () => number = () => Infinity,
  ) {
    setMaxListeners(0, this.#closing.signal);
  }

  wake(lane: string): void {
    const running = this.#running.get(lane);
    if (running) running.again = true;
    if (running || this.#closing.signal.aborted) return;
    clearTimeout(this.#timers.get(lane));
    this.#timers.delete(lane);
    this.#waiting.add(lane);
    this.#schedule();
  }

  get #startable(): number {
    return Math.min(STARTS_AT_ONCE, this.#waiting.size, this.slots() - this.#running.size);
  }

  #schedule(): void {
    if (this.#isScheduled || this.#startable <= 0) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      let room = this.#startable;
      for (const lane of this.#waiting) {
        if (room-- <= 0) break;
        this.#start(lane);
      }
      this.#schedule();
    });
  }

  #start(lane: string): void {
    this.#waiting.delete(lane);
    const state = { done: Promise.resolve(), again: false };
    this.#running.set(lane, state);
    state.done = this.drain(lane, this.#closing.signal)
      .catch((err: unknown) => {
        this.log.error({ err, lane }, "the database failed; trying again");
        state.again = false;
        return RETRY_AFTER;
      })
      .then((delay) => {
        this.#running.delete(lane);
        if (state.again) this.wake(lane);
        else if (delay !== undefined) this.#timers.set(lane, setTimeout(() => this.wake(lane), delay).unref());
        this.#schedule();
      });
  }

  #workOn(lane: string | undefined): Promise<void> | undefined {
    const [any] = this.#running.values();
    if (lane === undefined ? this.#waiting.size : this.#waiting.has(lane))
      return this.#isScheduled ? breathe() : (any?.done ?? breathe());
    return (lane === undefined ? any : this.#running.get(lane))?.done;
  }

  async idle(lane?: string): Promise<void> {
    for (let work = this.#workOn(lane); work; work = this.#workOn(lane)) await work;
  }

  close(): Promise<void> {
    this.#closing.abort();
    this.#waiting.clear();
    return this.idle();
  }
}

/** Sets of lanes that open and close apart. Work for one that is not open stays in the database for later. */
export class LaneGroups {
  readonly #groups = new Map<string, Lanes>();

  open(group: string, make: () => Lanes): void {
    if (!this.#groups.has(group)) this.#groups.set(group, make());
  }

  wake(group: string, lane: string): void {
    this.#groups.get(group)?.wake(lane);
  }

  #named(group: string | undefined): [string, Lanes][] {
    return [...this.#groups].filter(([name]) => name === (group ?? name));
  }

  /** Without a group, all of them. */
  async idle(group?: string, lane?: string): Promise<void> {
    await Promise.all(this.#named(group).map(([, lanes]) => lanes.idle(lane)));
  }

  async close(group?: string): Promise<void> {
    await Promise.all(
      this.#named(group).map(([name, lanes]) => lanes.close().finally(() => this.#groups.delete(name))),
    );
  }
}
