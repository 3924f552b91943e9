import { randomUUID } from "node:crypto";
import type { Database, Lock } from "./database.ts";

/** Tells live processes from dead ones. Each holds a lock in its own name, which ends with its connection. */
export class Presence {
  readonly id: string = randomUUID();
  #lock: Lock | undefined;

  constructor(private readonly database: Pick<Database, "tryLock">) {}

  /** Call it now and then, since the lock is lost whenever the database restarts. */
  async announce(): Promise<void> {
    if (!this.#lock || this.#lock.lost.aborted) this.#lock = await this.database.tryLock(`process ${this.id}`);
  }

  async isAlive(id: string): Promise<boolean> {
    if (id === this.id) return true;
    const lock = await this.database.tryLock(`process ${id}`);
    await lock?.release();
    return !lock;
  }
}
