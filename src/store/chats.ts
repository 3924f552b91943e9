import { isDeepStrictEqual } from "node:util";
import { type Insertable, type Selectable, sql } from "kysely";
import { type ChatKind, GUEST_CHAT_ID, type Inbound } from "../api/events.ts";
import { moveChat } from "./chat-move.ts";
import { batchesOf, precompiled } from "./precompiled.ts";
import { stepsThrough } from "./steps.ts";
import { atomically, type Db, type Tables } from "./tables.ts";

export interface ChatSettings {
  /** Members who asked to be ignored. */
  muted?: number[];
  /** Members whom the admins told the bot to ignore. */
  blocked?: number[];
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
  channel: string;
  /** The id that the channel knows it by today. */
  address: number;
  /** What a group belongs to, or the person in whose name a private chat is held. */
  parent: number | null;
  kind: ChatKind;
  title: string;
  /** A group's own, or else that of what it belongs to. */
  access: Tables["chats"]["access"];
  /** The bot was removed or blocked. */
  gone: boolean;
  /** The bot may not speak there before this time. 0 if nothing says so. */
  mutedUntil: number;
  settings: ChatSettings;
}

/** A chat without its settings, for a list of thousands. */
export type ChatOutline = Omit<ChatRecord, "settings" | "mutedUntil"> & { createdAt: number };

function toRecord(row: Selectable<Tables["chats"]>): ChatRecord {
  const { id, channel, address, parent, kind, title, access, gone, muted_until: mutedUntil, settings } = row;
  return {
    id,
    channel,
    address,
    parent,
    kind,
    title,
    access,
    gone: gone === 1,
    mutedUntil,
    settings: JSON.parse(settings),
  };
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
    .onConflict((conflict) =>
      conflict.column("id").doUpdateSet({ title: row.title, channel: row.channel, parent: row.parent }),
    )
    .returningAll(),
);

export class ChatStore {
  constructor(private readonly db: Db) {}

  /** A decision about a server holds for those of its channels about which there is none. */
  async #inheriting<Chat extends Pick<ChatRecord, "kind" | "parent" | "access">>(chats: Chat[]): Promise<Chat[]> {
    const parentOf = ({ kind, parent, access }: Chat): number | null =>
      kind === "group" && access !== "allowed" && access !== "denied" ? parent : null;
    const inherited = new Map<number | null, ChatRecord["access"]>();
    for (const batch of batchesOf([...new Set(chats.flatMap((chat) => parentOf(chat) ?? []))]))
      for (const { id, access } of await byAddresses(this.db, batch)) inherited.set(id, access);
    if (!inherited.size) return chats;
    return chats.map((chat) => ({ ...chat, access: inherited.get(parentOf(chat)) ?? chat.access }));
  }

  async get(id: number): Promise<ChatRecord> {
    const record = await this.find(id);
    if (!record) throw new Error(`there is no chat ${id}`);
    return record;
  }

  async find(id: number): Promise<ChatRecord | undefined> {
    return (await this.#inheriting((await byId(this.db, id)).map(toRecord)))[0];
  }

  async all(): Promise<ChatRecord[]> {
    const records: ChatRecord[] = [];
    for await (const step of stepsThrough(this.db, { table: "chats", by: ["id"] }))
      records.push(
        ...(await this.db.selectFrom("chats").selectAll().where(step).orderBy("id").execute()).map(toRecord),
      );
    return this.#inheriting(records);
  }

  /** All groups, or the one with an id. */
  async groups(id?: number): Promise<ChatOutline[]> {
    const all = this.db
      .selectFrom("chats")
      .select(["id", "channel", "address", "parent", "kind", "title", "access", "gone", "created_at as createdAt"])
      .where("kind", "=", "group");
    const groups: ChatOutline[] = [];
    const within = id === undefined ? undefined : sql<boolean>`id = ${id}`;
    for await (const step of stepsThrough(this.db, { table: "chats", by: ["id"], within }))
      for (const row of await all.where(step).execute()) groups.push({ ...row, gone: row.gone === 1 });
    return this.#inheriting(groups);
  }

  /** The chats at these addresses, old or new, by address. Unknown ones are created; what is left empty stays. */
  async resolve(seen: Inbound["chat"][]): Promise<Map<number, ChatRecord>> {
    const wanted = new Map(seen.map((chat) => [chat.address, chat]));
    const records: ChatRecord[] = [];
    for (const batch of batchesOf([...wanted.keys()]))
      records.push(...(await byAddresses(this.db, batch)).map(toRecord));
    const found = new Map([
      ...records.map((chat) => [chat.address, chat] as const),
      ...records.map((chat) => [chat.id, chat] as const),
    ]);
    for (const { address, kind, ...given } of wanted.values()) {
      const known = found.get(address);
      const title = given.title || (known?.title ?? "");
      const channel = known?.channel || given.channel;
      const parent = given.parent ?? known?.parent ?? null;
      if (known?.title === title && known.channel === channel && known.parent === parent) continue;
      const id = known?.id ?? address;
      const [row] = await upsert(this.db, { id, channel, address, parent, kind, title, created_at: Date.now() });
      if (row) found.set(address, toRecord(row));
    }
    const whole = await this.#inheriting([...found.values()]);
    return new Map([...found.keys()].map((address, index) => [address, whole[index] as ChatRecord]));
  }

  /** The chat at an address, which need not have been seen yet. Users' ids are positive and groups' negative. */
  async at(address: number, channel: string): Promise<ChatRecord> {
    const found = await this.resolve([
      { channel, address, kind: address > 0 ? "private" : address === GUEST_CHAT_ID ? "guest" : "group", title: "" },
    ]);
    return found.get(address) as ChatRecord;
  }

  /** False if it had that value already. */
  async setAccess(id: number, access: NonNullable<ChatRecord["access"]>): Promise<boolean> {
    const differing = this.db
      .updateTable("chats")
      // A request never undoes a decision that was made while it was being passed on.
      .where((where) =>
        access === "asked" ? where("access", "is", null) : where("access", "is", null).or("access", "!=", access),
      );
    return (await differing.set({ access }).where("id", "=", id).executeTakeFirst()).numUpdatedRows > 0;
  }

  async setMuted(id: number, muted_until: number): Promise<void> {
    await this.db.updateTable("chats").set({ muted_until }).where("id", "=", id).execute();
  }

  async setGone(id: number, gone: boolean): Promise<void> {
    await this.db
      .updateTable("chats")
      .set({ gone: gone ? 1 : 0 })
      .where("id", "=", id)
      .execute();
  }

  /** False if that changed nothing. */
  changeSettings(id: number, change: (settings: ChatSettings) => ChatSettings): Promise<boolean> {
    return atomically(this.db, async (db) => {
      const row = db.updateTable("chats").where("id", "=", id);
      // Reading through an update locks the row, so that two changes at once both land.
      const { settings } = await row.set({ id }).returning("settings").executeTakeFirstOrThrow();
      const changed = JSON.stringify(change(JSON.parse(settings)));
      await row.set({ settings: changed }).execute();
      return changed !== settings;
    });
  }

  /** Sets one entry of the settings, or with `undefined` removes it. */
  changeEntry<Part extends "values" | "tools" | "caps" | "secrets">(
    id: number,
    part: Part,
    key: string,
    value: NonNullable<ChatSettings[Part]>[string] | undefined,
  ): Promise<boolean> {
    return this.changeSettings(id, (settings) =>
      isDeepStrictEqual(settings[part]?.[key], value)
        ? settings
        : { ...settings, [part]: { ...settings[part], [key]: value } },
    );
  }

  /** Follows a group that became a supergroup. Safe to repeat. */
  move(id: number, address: number): Promise<void> {
    return moveChat(this.db, id, address);
  }
}
