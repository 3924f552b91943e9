import type { Migration, Storage, TextIndex } from "../api/storage.ts";
import { DAY } from "../lib/time.ts";
import { AuditStore } from "./audit.ts";
import { ChatStore } from "./chats.ts";
import { CountStore } from "./counts.ts";
import type { Cluster, Database } from "./database.ts";
import { ErasureStore } from "./erasures.ts";
import { isDatabaseFault } from "./faults.ts";
import { HistoryStore } from "./history.ts";
import { HoldStore } from "./holds.ts";
import { IdentityStore } from "./identities.ts";
import { InboxStore } from "./inbox.ts";
import { LimitStore } from "./limits.ts";
import { Locks } from "./locks.ts";
import { MemberStore } from "./members.ts";
import { MetaStore } from "./meta.ts";
import { migrate } from "./migrate.ts";
import { CORE_MIGRATIONS } from "./migrations.ts";
import { OutboxStore } from "./outbox.ts";
import { PollStore } from "./polls.ts";
import { Presence } from "./presence.ts";
import { ScreenStore } from "./screens.ts";
import { ChatIndex } from "./search.ts";
import { SessionStore } from "./sessions.ts";
import { ChatStorage } from "./storage.ts";
import { atomically, type Db } from "./tables.ts";
import { TimerStore } from "./timers.ts";
import { TraceStore } from "./traces.ts";
import { UsageStore } from "./usage.ts";

/** Telegram redelivers for a day, and reuses update ids after a week. */
const HANDLED_UPDATES_KEPT = 3 * DAY;
const TRACES_KEPT = 7 * DAY;
const ACCOUNTS_KEPT = 400 * DAY;

/** The name under which the runtime keeps what plugins keep under theirs. */
export const CORE_OWNER = "skald";

/** What a store and its transactions have in common. */
interface Shared {
  database: Database;
  locks: Locks;
  presence: Presence;
  onFault(error: unknown): void;
}

/** Every query, by subject. Inside `transaction`, use only the store that it hands you. */
export class Store {
  private constructor(
    private readonly shared: Shared,
    readonly db: Db,
    private readonly commitHooks?: (() => void)[],
  ) {}

  static async open(database: Database): Promise<Store> {
    const shared = { database, locks: new Locks(database), presence: new Presence(database), onFault: () => {} };
    const store = new Store(shared, database.db);
    await store.migrate(CORE_OWNER, CORE_MIGRATIONS);
    return store;
  }

  get meta(): MetaStore {
    return new MetaStore(this.db);
  }

  get chats(): ChatStore {
    return new ChatStore(this.db);
  }

  get identities(): IdentityStore {
    return new IdentityStore(this.db);
  }

  get inbox(): InboxStore {
    return new InboxStore(this.db);
  }

  get outbox(): OutboxStore {
    return new OutboxStore(this.db);
  }

  get screens(): ScreenStore {
    return new ScreenStore(this.db);
  }

  get history(): HistoryStore {
    return new HistoryStore(this.db);
  }

  get members(): MemberStore {
    return new MemberStore(this.db);
  }

  get polls(): PollStore {
    return new PollStore(this.db);
  }

  get erasures(): ErasureStore {
    return new ErasureStore(this.db);
  }

  get traces(): TraceStore {
    return new TraceStore(this.db);
  }

  get limits(): LimitStore {
    return new LimitStore(this.db);
  }

  get timers(): TimerStore {
    return new TimerStore(this.db);
  }

  get usage(): UsageStore {
    return new UsageStore(this.db);
  }

  get counts(): CountStore {
    return new CountStore(this.db);
  }

  get sessions(): SessionStore {
    return new SessionStore(this.db);
  }

  get holds(): HoldStore {
    return new HoldStore(this.db);
  }

  get audit(): AuditStore {
    return new AuditStore(this.db);
  }

  get locks(): Locks {
    return this.shared.locks;
  }

  get presence(): Presence {
    return this.shared.presence;
  }

  /** Hears of each transaction that fails because the database does. */
  onFault(listener: (error: unknown) => void): void {
    this.shared.onFault = listener;
  }

  /** Undefined on SQLite, which has one bot. */
  get cluster(): Cluster | undefined {
    return this.shared.database.cluster;
  }

  migrate(owner: string, steps: readonly Migration[]): Promise<void> {
    return migrate(this.db, this.shared.database.dialect, owner, steps);
  }

  storage(chatId: number, owner: string): Storage {
    return new ChatStorage(this.db, chatId, owner);
  }

  index(name: string, chatId: number): TextIndex {
    return new ChatIndex(this.db, this.shared.database.dialect, name, chatId);
  }

  transaction<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
    return this.commitHooks ? work(this) : this.#transact(work);
  }

  /** A transaction that is on the disk when it resolves: for what is acknowledged next. */
  async durably<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
    const result = await this.#transact(work);
    await this.shared.database.flush();
    return result;
  }

  /** Runs `hook` once what has been written can be seen by others: at once, outside a transaction. */
  afterCommit(hook: () => void): void {
    if (this.commitHooks) this.commitHooks.push(hook);
    else hook();
  }

  async #transact<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
    const hooks: (() => void)[] = [];
    const result = await atomically(this.db, (db) => work(new Store(this.shared, db, hooks))).catch(
      (error: unknown) => {
        if (isDatabaseFault(error)) this.shared.onFault(error);
        throw error;
      },
    );
    for (const hook of hooks) hook();
    return result;
  }

  async prune(now: number = Date.now()): Promise<void> {
    await this.inbox.prune(now - HANDLED_UPDATES_KEPT);
    await this.outbox.prune(now - TRACES_KEPT);
    await this.traces.prune(now - TRACES_KEPT);
    await this.screens.prune(now - TRACES_KEPT);
    await this.polls.prune(now - DAY);
    await this.identities.prune(now);
    await this.limits.prune();
    await this.audit.prune(now - ACCOUNTS_KEPT);
    await this.sessions.prune(now);
    await this.db
      .deleteFrom("skald_transcript")
      .where("created_at", "<", now - TRACES_KEPT)
      .execute();
    const lastDayKept = new Date(now - ACCOUNTS_KEPT).toISOString().slice(0, 10);
    await this.usage.prune(lastDayKept);
    await this.counts.prune(lastDayKept);
  }

  scrub(): Promise<void> {
    return this.shared.database.scrub();
  }

  close(): Promise<void> {
    return this.shared.database.close();
  }
}
