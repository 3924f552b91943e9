import type { Migration, Storage, TextIndex } from "../api/storage.ts";
import { DAY } from "../lib/time.ts";
import { AuditStore } from "./audit.ts";
import { ChatStore } from "./chats.ts";
import type { Cluster, Database } from "./database.ts";
import { HistoryStore } from "./history.ts";
import { InboxStore } from "./inbox.ts";
import { LimitStore } from "./limits.ts";
import { Locks } from "./locks.ts";
import { MetaStore } from "./meta.ts";
import { migrate } from "./migrate.ts";
import { CORE_MIGRATIONS } from "./migrations.ts";
import { OutboxStore } from "./outbox.ts";
import { ChatIndex } from "./search.ts";
import { ChatStorage } from "./storage.ts";
import { atomically, type Db } from "./tables.ts";
import { TimerStore } from "./timers.ts";
import { TraceStore } from "./traces.ts";
import { UsageStore } from "./usage.ts";

/** Telegram redelivers for a day, and reuses update ids after a week. */
const HANDLED_UPDATES_KEPT = 3 * DAY;
const TRACES_KEPT = 7 * DAY;
const ACCOUNTS_KEPT = 400 * DAY;

/** Every query, by subject. Inside `transaction`, use only the store that it hands you. */
export class Store {
  readonly meta: MetaStore;
  readonly chats: ChatStore;
  readonly inbox: InboxStore;
  readonly outbox: OutboxStore;
  readonly history: HistoryStore;
  readonly traces: TraceStore;
  readonly limits: LimitStore;
  readonly timers: TimerStore;
  readonly usage: UsageStore;
  readonly audit: AuditStore;

  private constructor(
    private readonly database: Database,
    readonly locks: Locks,
    readonly db: Db,
    private readonly commitHooks?: (() => void)[],
  ) {
    this.meta = new MetaStore(db);
    this.chats = new ChatStore(db);
    this.inbox = new InboxStore(db);
    this.outbox = new OutboxStore(db);
    this.history = new HistoryStore(db);
    this.traces = new TraceStore(db);
    this.limits = new LimitStore(db);
    this.timers = new TimerStore(db);
    this.usage = new UsageStore(db);
    this.audit = new AuditStore(db);
  }

  static async open(database: Database): Promise<Store> {
    const store = new Store(database, new Locks(database), database.db);
    await store.migrate("skald", CORE_MIGRATIONS);
    return store;
  }

  /** Undefined on SQLite, which has one bot. */
  get cluster(): Cluster | undefined {
    return this.database.cluster;
  }

  migrate(owner: string, steps: readonly Migration[]): Promise<void> {
    return migrate(this.db, this.database.dialect, owner, steps);
  }

  storage(chatId: number, owner: string): Storage {
    return new ChatStorage(this.db, chatId, owner);
  }

  index(name: string, chatId: number): TextIndex {
    return new ChatIndex(this.db, this.database.dialect, name, chatId);
  }

  transaction<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
    return this.commitHooks ? work(this) : this.#transact((inner) => atomically(this.db, inner), work);
  }

  /** A transaction that is on the disk when it resolves: for what is acknowledged next. */
  durably<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
    return this.#transact(this.database.durably, work);
  }

  /** Runs `hook` once what has been written can be seen by others: at once, outside a transaction. */
  afterCommit(hook: () => void): void {
    if (this.commitHooks) this.commitHooks.push(hook);
    else hook();
  }

  async #transact<Result>(
    begin: (inner: (db: Db) => Promise<Result>) => Promise<Result>,
    work: (store: Store) => Promise<Result>,
  ): Promise<Result> {
    const hooks: (() => void)[] = [];
    const result = await begin((db) => work(new Store(this.database, this.locks, db, hooks)));
    for (const hook of hooks) hook();
    return result;
  }

  async prune(now: number = Date.now()): Promise<void> {
    await this.inbox.prune(now - HANDLED_UPDATES_KEPT);
    await this.outbox.prune(now - TRACES_KEPT);
    await this.traces.prune(now - TRACES_KEPT);
    await this.limits.prune();
    await this.audit.prune(now - ACCOUNTS_KEPT);
    await this.usage.prune(new Date(now - ACCOUNTS_KEPT).toISOString().slice(0, 10));
  }

  scrub(): Promise<void> {
    return this.database.scrub();
  }

  close(): Promise<void> {
    return this.database.close();
  }
}
