import PQueue from "p-queue";

/** Runs the work of each key one at a time, first come, first served. */
export class KeyedQueue {
  readonly #queues = new Map<string, PQueue>();

  /** The signal ends the wait. Work that has begun keeps its place until it settles. */
  run<Result>(key: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const queue = this.#queues.get(key) ?? new PQueue({ concurrency: 1 }).on("idle", () => this.#queues.delete(key));
    this.#queues.set(key, queue);
    return new Promise((resolve, reject) => {
      const giveUp = (): void => reject(signal.reason);
      if (signal.aborted) giveUp();
      signal.addEventListener("abort", giveUp, { once: true });
      const inTurn = (): Promise<Result> => {
        signal.removeEventListener("abort", giveUp);
        signal.throwIfAborted();
        return work();
      };
      queue.add(inTurn).then(resolve, reject);
    });
  }
}
