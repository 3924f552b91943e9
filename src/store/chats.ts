import type { Insertable, Selectable } from "kysely";
import { type ChatKind, GUEST_CHAT_ID, type Inbound } from "../api/events.ts";
import { HOUR } from "../lib/time.ts";
import { batchesOf, precompiled } from "./precompiled.ts";
import { atomically, type Db, type Tables } from "./tables.ts";

export interface ChatSettings {
  /** Members who asked to be ignored. */
  muted?: number[];
  /** What admins chose, by a setting's key. */
  values?: Record<string, unknown>;
  tools?: Record<string, { off?: boolean; admins?: boolean }>;
  /** Daily caps that differ from the config. */
  caps?: Record<string, number>;
  /** Sealed, by name. */
  secrets?: Record<string, string>;
}

export interface ChatRecord {
  /** The first id that the chat had. It never changes, so a move to a supergroup touches no other table. */
  id: number;
  /** The id that the channel knows it by today. */
  address: number;
  kind: ChatKind;
  title: string;
  access: Tables["chats"]["access"];
  /** The bot was removed or blocked. */
  gone: boolean;
  settings: ChatSettings;
}

function toRecord({ id, address, kind, title, access, gone, settings }: Selectable<Tables["chats"]>): ChatRecord {
  return { id, address, kind, title, access, gone: gone === 1, settings: JSON.parse(settings) };
}

const byId = precompiled((db: Db, id: number) => db.selectFrom("chats").selectAll().where("id", "=", id));

const byAddresses = precompiled((db: Db, addresses: number[]) =>
  db
    .selectFrom("chats")
    .selectAll()
    .where((where) => where.or([where("id", "in", addresses), where("address", "in", addresses)])),
);

const upsert = precompiled((db: Db, row: Insertable<Tables["chats"]>) =>
  db
    .insertInto("chats")
    .values(row)
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ title: row.title }))
    .returningAll(),
);

export class ChatStore {
  constructor(private readonly db: Db) {}

  async get(id: number): Promise<ChatRecord> {
    const record = await this.find(id);
    if (!record) throw new Error(`there is no chat ${id}`);
    return record;
  }

  async find(id: number): Promise<ChatRecord | undefined> {
    const [row] = await byId(this.db, id);
    return row && toRecord(row);
  }

  async all(): Promise<ChatRecord[]> {
    return (await this.db.selectFrom("chats").selectAll().orderBy("id").execute()).map(toRecord);
  }

  /** The chats at these addresses, old or new, by address. Unknown ones are created; an empty title changes none. */
  async resolve(seen: Inbound["chat"][]): Promise<Map<number, ChatRecord>> {
    const wanted = new Map(seen.map((chat) => [chat.address, chat]));
    const records: ChatRecord[] = [];
    for (const batch of batchesOf([...wanted.keys()]))
      records.push(...(await byAddresses(this.db, batch)).map(toRecord));
    const found = new Map([
      ...records.map((chat) => [chat.address, chat] as const),
      ...records.map((chat) => [chat.id, chat] as const),
    ]);
    for (const { address, kind, title } of wanted.values()) {
      const known = found.get(address);
      if (known && (!title || known.title === title)) continue;
      const [row] = await upsert(this.db, { id: known?.id ?? address, address, kind, title, created_at: Date.now() });
      if (row) found.set(address, toRecord(row));
    }
    return found;
  }

  /** The chat at an address, which need not have been seen yet. Users' ids are positive and groups' negative. */
  async at(address: number): Promise<ChatRecord> {
    const found = await this.resolve([
      { address, kind: address > 0 ? "private" : address === GUEST_CHAT_ID ? "guest" : "group", title: "" },
    ]);
    return found.get(address) as ChatRecord;
  }

  async setAccess(id: number, access: ChatRecord["access"]): Promise<void> {
    await this.db.updateTable("chats").set({ access }).where("id", "=", id).execute();
  }

  async setGone(id: number, gone: boolean): Promise<void> {
    await this.db
      .updateTable("chats")
      .set({ gone: gone ? 1 : 0 })
      .where("id", "=", id)
      .execute();
  }

  changeSettings(id: number, change: (settings: ChatSettings) => ChatSettings): Promise<ChatSettings> {
    return atomically(this.db, async (db) => {
      const row = db.updateTable("chats").where("id", "=", id);
      // Reading through an update locks the row, so that two changes at once both land.
      const { settings } = await row.set({ id }).returning("settings").executeTakeFirstOrThrow();
      const changed = change(JSON.parse(settings));
      await row.set({ settings: JSON.stringify(changed) }).execute();
      return changed;
    });
  }

  /** Sets one entry of the settings, or with `undefined` removes it. */
  async changeEntry<Part extends "values" | "tools" | "caps" | "secrets">(
    id: number,
    part: Part,
    key: string,
    value: NonNullable<ChatSettings[Part]>[string] | undefined,
  ): Promise<void> {
    await this.changeSettings(id, (settings) => ({ ...settings, [part]: { ...settings[part], [key]: value } }));
  }

  /** Follows a group that became a supergroup. Safe to repeat. */
  move(id: number, address: number): Promise<void> {
    return atomically(this.db, async (db) => {
      const moved = await db
        .updateTable("chats")
        .set({ address, gone: 0 })
        .where("id", "=", id)
        .where("address", "!=", address)
        .executeTakeFirst();
      if (!moved.numUpdatedRows) return;
      // The supergroup numbers its messages from 1 again. Negative ids, which imports use, cannot clash.
      for (const table of ["messages", "outbox", "traces"] as const) {
        await db
          .updateTable(table)
          .set({ message_id: null })
          .where("chat_id", "=", id)
          .where("message_id", ">", 0)
          .execute();
      }
      // Updates from the new address may have outrun the news. A chat that has lived there longer keeps its own data.
      const stub = await db
        .deleteFrom("chats")
        .where("id", "=", address)
        .where("created_at", ">", Date.now() - HOUR)
        .executeTakeFirst();
      if (!stub.numDeletedRows) return;
      for (const table of ["messages", "inbox", "outbox"] as const) {
        await db.updateTable(table).set({ chat_id: id }).where("chat_id", "=", address).execute();
      }
    });
  }
}
