// An IndexedDB in memory that tells of each write.

import * as fake from "fake-indexeddb";

// Its own types need those of the DOM, so here is the little that is used.
interface Pending {
  result: unknown;
  error: unknown;
  addEventListener(type: string, listener: () => void): void;
}

interface IndexLayout {
  name: string;
  keyPath: string | string[];
  unique: boolean;
  multiEntry: boolean;
}

export interface StoreLayout {
  name: string;
  keyPath: string | string[] | null;
  autoIncrement: boolean;
  indexes: IndexLayout[];
}

interface ObjectStore extends Omit<StoreLayout, "indexes"> {
  transaction: { db: Database };
  indexNames: Iterable<string>;
  index(name: string): IndexLayout;
  createIndex(name: string, keyPath: IndexLayout["keyPath"], options: object): void;
  put(value: unknown, key: unknown): Pending;
  get(key: unknown): Pending;
  getAllKeys(): Pending;
}

export interface Database {
  name: string;
  objectStoreNames: Iterable<string>;
  createObjectStore(name: string, options: object): ObjectStore;
  transaction(store: string): { objectStore(name: string): ObjectStore };
  close(): void;
}

interface Factory {
  open(name: string, version?: number): Pending;
  deleteDatabase(name: string): Pending;
  databases(): Promise<{ name: string; version: number }[]>;
}

interface Cursor {
  source: ObjectStore | { objectStore: ObjectStore };
}

export const indexedDB: Factory = fake.indexedDB;

/** By a database's name. Without a key, some records of the store may be gone. */
export const watchers: Map<string, (database: Database, store: string, key: unknown) => void> = new Map();

function watch(prototype: Record<string, (...args: unknown[]) => Pending>, method: string): void {
  const original = prototype[method];
  prototype[method] = function (this: ObjectStore | Cursor, ...args) {
    const source = "source" in this ? this.source : this;
    const { name, transaction } = "objectStore" in source ? source.objectStore : source;
    const request = original?.apply(this, args) as Pending;
    // The result of a write is its key, and a deletion has none.
    request.addEventListener("success", () =>
      watchers.get(transaction.db.name)?.(transaction.db, name, request.result),
    );
    return request;
  };
}

for (const method of ["add", "put", "delete", "clear"]) watch(fake.IDBObjectStore.prototype, method);
for (const method of ["update", "delete"]) watch(fake.IDBCursor.prototype, method);

// The library looks for these among the globals.
Object.assign(globalThis, Object.fromEntries(Object.entries(fake).filter(([name]) => /^(IDB|indexedDB)/.test(name))));

export function resultOf<Result>(request: Pending): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result as Result));
    request.addEventListener("error", () => reject(request.error));
  });
}

export function layoutOf(database: Database): StoreLayout[] {
  return [...database.objectStoreNames].map((name) => {
    const store = database.transaction(name).objectStore(name);
    const indexes = [...store.indexNames].map((index) => {
      const { keyPath, unique, multiEntry } = store.index(index);
      return { name: index, keyPath, unique, multiEntry };
    });
    return { name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes };
  });
}

export async function create(
  name: string,
  version: number,
  stores: StoreLayout[],
  recordsOf: (store: string) => [key: unknown, value: unknown][],
): Promise<void> {
  const opening = indexedDB.open(name, version);
  opening.addEventListener("upgradeneeded", () => {
    for (const layout of stores) {
      const store = (opening.result as Database).createObjectStore(layout.name, layout);
      for (const index of layout.indexes) store.createIndex(index.name, index.keyPath, index);
      for (const [key, value] of recordsOf(layout.name)) store.put(value, layout.keyPath === null ? key : undefined);
    }
  });
  (await resultOf<Database>(opening)).close();
}
