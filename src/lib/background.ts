import type { Logger } from "./log.ts";

/** Work that nobody waits for, tracked so that its failures are logged and shutdown can let it finish. */
export class Background {
  readonly #running = new Set<Promise<void>>();

  constructor(private readonly log: Logger) {}

  run(what: string, work: () => unknown): void {
    const task: Promise<void> = (async () => void (await work()))()
      .catch((err: unknown) => this.log.warn({ err }, `${what} failed`))
      .finally(() => this.#running.delete(task));
    this.#running.add(task);
  }

  async idle(): Promise<void> {
    while (this.#running.size) await Promise.all(this.#running);
  }
}
