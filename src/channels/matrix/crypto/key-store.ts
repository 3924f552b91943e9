// The crypto library stores only to IndexedDB. It gets one in memory, whose records are mirrored in the channel's state.

import { createHash, randomUUID } from "node:crypto";
import { deserialize, serialize } from "node:v8";
import type { ChannelState, StateChanges } from "../../../api/channel.ts";
import type { Database, StoreLayout } from "./indexed-db.ts";
import { create, indexedDB, layoutOf, resultOf, watchers } from "./indexed-db.ts";

const LAYOUT = "layout";

/** By the database's name. It is kept too, so that a later version of the library finds what it must migrate. */
type Layout = Record<string, { version: number; stores: StoreLayout[] }>;

/** What has been written to one object store since the last save. */
interface Touched {
  keys: Set<unknown>;
  hasDeletions: boolean;
}

function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("base64");
}

export class KeyStore {
  /** What the names of its databases begin with. */
  readonly name: string = randomUUID();
  /** Of each saved record, since the library often writes what is already there. */
  readonly #digests = new Map<string, string>();
  #touched = new Map<Database, Map<string, Touched>>();
  #unsaved: StateChanges = {};

  private constructor(
    private readonly state: ChannelState,
    private readonly prefix: string,
  ) {}

  static async load(state: ChannelState, prefix: string): Promise<KeyStore> {
    const store = new KeyStore(state, prefix);
    const rows = await state.list<unknown>(prefix);
    for (const [key, value] of rows) store.#digests.set(key, digestOf(value));
    for (const [name, { version, stores }] of Object.entries((await state.get<Layout>(prefix + LAYOUT)) ?? {})) {
      const recordsOf = (table: string): [unknown, unknown][] => {
        const start = store.#startOf(name, table);
        return rows.flatMap(([key, value]) =>
          key.startsWith(start) ? [deserialize(Buffer.from(String(value), "base64"))] : [],
        );
      };
      await create(store.name + name, version, stores, recordsOf);
    }
    return store;
  }

  #startOf(database: string, table: string): string {
    return `${this.prefix}${database} ${table} `;
  }

  /** Lets the library open its databases, which it may create or migrate, and from then on follows its writes. */
  async open<Opened>(openThem: () => Promise<Opened>): Promise<Opened> {
    const opened = await openThem();
    const layout: Layout = {};
    const stale = new Set(this.#digests.keys());
    for (const { name, version } of await this.#databases()) {
      const database = await resultOf<Database>(indexedDB.open(name));
      const [shortName, stores] = [name.slice(this.name.length), layoutOf(database)];
      layout[shortName] = { version, stores };
      for (const { name: table } of stores) {
        const keys = await resultOf<unknown[]>(database.transaction(table).objectStore(table).getAllKeys());
        for (const key of keys) stale.delete(await this.#copy(database, table, key));
      }
      database.close();
      watchers.set(name, (written, table, key) => this.#touch(written, table, key));
    }
    for (const key of stale) this.#put(key, undefined);
    this.#put(this.prefix + LAYOUT, layout);
    return opened;
  }

  async #databases(): Promise<{ name: string; version: number }[]> {
    return (await indexedDB.databases()).filter(({ name }) => name.startsWith(this.name));
  }

  #touch(database: Database, table: string, key: unknown): void {
    const tables = this.#touched.get(database) ?? new Map<string, Touched>();
    const touched = tables.get(table) ?? { keys: new Set(), hasDeletions: false };
    this.#touched.set(database, tables.set(table, touched));
    if (key === undefined) touched.hasDeletions = true;
    else touched.keys.add(key);
  }

  #put(key: string, value: unknown): void {
    const digest = value === undefined ? undefined : digestOf(value);
    if (digest === this.#digests.get(key)) return;
    this.#unsaved[key] = value;
    if (digest) this.#digests.set(key, digest);
    else this.#digests.delete(key);
  }

  /** A record's key holds the ids of rooms and users, and the state's keys are not sealed. */
  #keyOf({ name }: Database, table: string, key: unknown): string {
    return this.#startOf(name.slice(this.name.length), table) + digestOf(key);
  }

  async #copy(database: Database, table: string, key: unknown): Promise<string> {
    const value = await resultOf(database.transaction(table).objectStore(table).get(key));
    const saved = this.#keyOf(database, table, key);
    this.#put(saved, value === undefined ? undefined : serialize([key, value]).toString("base64"));
    return saved;
  }

  async #dropDeleted(database: Database, table: string): Promise<void> {
    const keys = await resultOf<unknown[]>(database.transaction(table).objectStore(table).getAllKeys());
    const kept = new Set(keys.map((key) => this.#keyOf(database, table, key)));
    const start = this.#startOf(database.name.slice(this.name.length), table);
    for (const key of this.#digests.keys()) if (key.startsWith(start) && !kept.has(key)) this.#put(key, undefined);
  }

  /** Saves what has changed, in one transaction. The library must be at rest meanwhile. */
  async save(): Promise<void> {
    const touched = this.#touched;
    this.#touched = new Map();
    for (const [database, tables] of touched) {
      for (const [table, { keys, hasDeletions }] of tables) {
        for (const key of keys) await this.#copy(database, table, key);
        if (hasDeletions) await this.#dropDeleted(database, table);
      }
    }
    if (Object.keys(this.#unsaved).length) await this.state.save(this.#unsaved);
    this.#unsaved = {};
  }

  /** Frees the memory. What is saved stays. */
  async close(): Promise<void> {
    for (const { name } of await this.#databases()) {
      watchers.delete(name);
      indexedDB.deleteDatabase(name);
    }
  }
}
