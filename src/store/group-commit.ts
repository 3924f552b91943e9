import type { Kysely } from "kysely";
import { breathe } from "../lib/time.ts";

/** With more, the first would wait too long for its result. */
const MAX_SHARING = 64;
/** One reply needs no more in a turn of the event loop. Past that the bot is busy, and a wait finds others to share with. */
const PROMPT_COMMITS = 4;

interface Waiting {
  work(db: Kysely<unknown>): Promise<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

export interface Savepoints {
  /** A full disk ends a transaction by itself. */
  readonly inTransaction: boolean;
  step(statement: "savepoint one" | "release one" | "rollback to one"): void;
}

/**
 * Transactions that wait for the one connection share a commit, so that a page which all of them change is written
 * once. They still run one after another, each fails alone, and none returns before the commit.
 */
export class GroupCommit {
  readonly #waiting: Waiting[] = [];
  #commitsThisTurn = 0;

  constructor(private readonly connection: Savepoints) {}

  run<Schema, Result>(db: Kysely<Schema>, work: (db: Kysely<Schema>) => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ work, resolve, reject } as Waiting) === 1) void this.#commitNext(db as Kysely<unknown>);
    });
  }

  readonly #nextTurn = (): void => {
    this.#commitsThisTurn = 0;
  };

  async #commitNext(db: Kysely<unknown>): Promise<void> {
    if (this.#commitsThisTurn >= PROMPT_COMMITS) await breathe();
    if (this.#commitsThisTurn++ === 0) setImmediate(this.#nextTurn);
    let group: Waiting[] | undefined;
    try {
      const results = await db.transaction().execute((tx) => {
        group = this.#take(db);
        return this.#runAll(tx, group);
      });
      for (const [index, { resolve }] of (group ?? []).entries()) resolve(results[index]);
    } catch (error) {
      for (const { reject } of group ?? this.#take(db)) reject(error);
    }
  }

  #take(db: Kysely<unknown>): Waiting[] {
    const group = this.#waiting.splice(0, MAX_SHARING);
    if (this.#waiting.length) void this.#commitNext(db);
    return group;
  }

  async #runAll(tx: Kysely<unknown>, group: Waiting[]): Promise<unknown[]> {
    if (group.length === 1) return [await group[0]?.work(tx)];
    const results: unknown[] = [];
    for (const { work, reject } of group) {
      this.connection.step("savepoint one");
      try {
        results.push(await work(tx));
      } catch (error) {
        if (!this.connection.inTransaction) throw error;
        this.connection.step("rollback to one");
        results.push(reject(error));
      }
      this.connection.step("release one");
    }
    return results;
  }
}
