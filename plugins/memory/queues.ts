import PQueue from "p-queue";

/** Runs each key's work one at a time. A key with no work costs no memory. */
export class Queues<Key> {
  readonly #busy = new Map<Key, PQueue>();

  add<Result>(key: Key, work: () => Promise<Result>): Promise<Result> {
    const queue = this.#busy.get(key) ?? new PQueue({ concurrency: 1 }).on("idle", () => this.#busy.delete(key));
    this.#busy.set(key, queue);
    return queue.add(work);
  }

  isBusy(key: Key): boolean {
    return this.#busy.has(key);
  }

  async idle(key: Key): Promise<void> {
    await this.#busy.get(key)?.onIdle();
  }

  async allIdle(): Promise<void> {
    await Promise.all([...this.#busy.keys()].map((key) => this.idle(key)));
  }
}
