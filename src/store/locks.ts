import PQueue from "p-queue";
import { pause } from "../lib/time.ts";
import type { Database } from "./database.ts";

const RETRY_MS = 50;

/** Named locks: first come, first served within a process, and one holder at a time over all processes. */
export class Locks {
  readonly #queues = new Map<string, PQueue>();

  constructor(private readonly database: Pick<Database, "tryLock">) {}

  /** The signal ends the wait. Work that has begun keeps the lock until it settles. */
  hold<Result>(name: string, signal: AbortSignal, work: (lost: AbortSignal) => Promise<Result>): Promise<Result> {
    const queue = this.#queues.get(name) ?? new PQueue({ concurrency: 1 }).on("idle", () => this.#queues.delete(name));
    this.#queues.set(name, queue);
    return new Promise((resolve, reject) => {
      const giveUp = (): void => reject(signal.reason);
      signal.addEventListener("abort", giveUp, { once: true });
      const inTurn = (): Promise<Result> => {
        signal.removeEventListener("abort", giveUp);
        return this.#locked(name, signal, work);
      };
      queue.add(inTurn).then(resolve, reject);
    });
  }

  async #locked<Result>(
    name: string,
    signal: AbortSignal,
    work: (lost: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    for (let wait = RETRY_MS; ; wait = Math.min(2 * wait, 10 * RETRY_MS)) {
      signal.throwIfAborted();
      const lock = await this.database.tryLock(name);
      if (lock) return work(lock.lost).finally(() => lock.release());
      await pause(wait, signal);
    }
  }
}
