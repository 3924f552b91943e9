/** Lets work give its slot up while it waits for something else. Both calls are safe to repeat. */
export interface Slot {
  release(): void;
  take(): Promise<void>;
}

/** A limited number of slots. A freed one goes to the next key in turn, so no key's backlog holds up another. */
export class FairSlots<Key> {
  /** In the order in which the keys are served. */
  readonly #waiting = new Map<Key, Set<() => void>>();
  #waiters = 0;
  #taken = 0;

  constructor(private readonly limit: () => number) {}

  /** How many wait behind another of their own key. */
  get backlog(): number {
    return this.#waiters - this.#waiting.size;
  }

  /** The signal ends the wait. Work that has begun keeps its slot until it settles, or lends it. */
  async run<Result>(key: Key, signal: AbortSignal, work: (slot: Slot) => Promise<Result>): Promise<Result> {
    let held = false;
    const slot: Slot = {
      take: async () => {
        if (held) return;
        signal.throwIfAborted();
        if (this.#taken < this.limit() && !this.#waiting.size) this.#taken++;
        else await this.#wait(key, signal);
        held = true;
      },
      release: () => {
        if (held) this.#taken--;
        held = false;
        this.#handOut();
      },
    };
    await slot.take();
    try {
      return await work(slot);
    } finally {
      slot.release();
    }
  }

  #wait(key: Key, signal: AbortSignal): Promise<void> {
    const queue = this.#waiting.get(key) ?? new Set();
    this.#waiting.set(key, queue);
    return new Promise((resolve, reject) => {
      const begin = (): void => {
        signal.removeEventListener("abort", giveUp);
        resolve();
      };
      const giveUp = (): void => {
        queue.delete(begin);
        this.#waiters--;
        if (!queue.size) this.#waiting.delete(key);
        reject(signal.reason);
      };
      signal.addEventListener("abort", giveUp, { once: true });
      queue.add(begin);
      this.#waiters++;
      // The limit may have been raised.
      this.#handOut();
    });
  }

  #handOut(): void {
    for (const [key, queue] of this.#waiting) {
      const [begin] = queue;
      if (!begin || this.#taken >= this.limit()) return;
      queue.delete(begin);
      this.#waiters--;
      this.#waiting.delete(key);
      if (queue.size) this.#waiting.set(key, queue);
      this.#taken++;
      begin();
    }
  }
}
