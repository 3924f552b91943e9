import type { ChannelState, StateChanges } from "../api/channel.ts";
import type { MasterKey } from "../lib/master-key.ts";
import type { Store } from "./index.ts";
import { precompiled } from "./precompiled.ts";
import { BINDINGS } from "./sealed.ts";
import type { Db, Tables } from "./tables.ts";

const upsert = precompiled((db: Db, row: Tables["skald_channel_state"]) =>
  db
    .insertInto("skald_channel_state")
    .values(row)
    .onConflict((conflict) => conflict.columns(["channel", "key"]).doUpdateSet({ value: row.value })),
);

/** One channel's state. All of it is sealed, since some of it is keys. */
export class SealedState implements ChannelState {
  constructor(
    private readonly store: Store,
    private readonly masterKey: MasterKey,
    private readonly channel: string,
  ) {}

  get #rows() {
    return this.store.db.selectFrom("skald_channel_state").select(["key", "value"]).where("channel", "=", this.channel);
  }

  #open<Value>({ key, value }: { key: string; value: string }): Value {
    return JSON.parse(this.masterKey.open(value, BINDINGS.channelState(this.channel, key)));
  }

  async get<Value>(key: string): Promise<Value | undefined> {
    const row = await this.#rows.where("key", "=", key).executeTakeFirst();
    return row && this.#open(row);
  }

  async list<Value>(prefix: string): Promise<[string, Value][]> {
    // LIKE and collation differ between the databases.
    const rows = await this.#rows
      .where(({ eb, fn, ref, lit }) => eb(fn("substr", [ref("key"), lit(1), lit([...prefix].length)]), "=", prefix))
      .execute();
    return rows.map((row) => [row.key, this.#open(row)]);
  }

  save(changes: StateChanges): Promise<void> {
    return this.store.durably((inside) => this.write(inside, changes));
  }

  /** As part of a transaction. */
  async write({ db }: Store, changes: StateChanges): Promise<void> {
    const { channel, masterKey } = this;
    for (const [key, value] of Object.entries(changes)) {
      if (value === undefined)
        await db.deleteFrom("skald_channel_state").where("channel", "=", channel).where("key", "=", key).execute();
      else {
        const sealed = masterKey.seal(JSON.stringify(value), BINDINGS.channelState(channel, key));
        await upsert(db, { channel, key, value: sealed });
      }
    }
  }
}
