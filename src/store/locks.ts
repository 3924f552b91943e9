import { KeyedQueue } from "../lib/keyed-queue.ts";
import { pause } from "../lib/time.ts";
import type { Database } from "./database.ts";

const RETRY_MS = 50;

/** Named locks: first come, first served within a process, and one holder at a time over all processes. */
export class Locks {
  readonly #queue = new KeyedQueue();

  constructor(private readonly database: Pick<Database, "tryLock">) {}

  /** The signal ends the wait. Work that has begun keeps the lock until it settles. */
  hold<Result>(name: string, signal: AbortSignal, work: (lost: AbortSignal) => Promise<Result>): Promise<Result> {
    return this.#queue.run(name, signal, async () => {
      for (let wait = RETRY_MS; ; wait = Math.min(2 * wait, 10 * RETRY_MS)) {
        signal.throwIfAborted();
        const lock = await this.database.tryLock(name);
        if (lock) return work(lock.lost).finally(() => lock.release());
        await pause(wait, signal);
      }
    });
  }
}
