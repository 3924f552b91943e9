// Stored summaries. Each goes by a hash of what it summarises, so talk that has changed finds none.
import type { ColumnDefinitionBuilder, Kysely } from "kysely";
import { DAY, type Erasure, type HistoryEntry, type Migration } from "skald-bot/plugin";
import type { Point } from "./points.ts";

/** Merges are seldom asked for again, and a filter may change its mind. */
const KEEP_PASSING = 2 * DAY;

export interface Tables {
  catchup_summaries: {
    chat_id: number;
    key: string;
    /** For a stretch of messages: its first and last entry, and its number of lines. For a merge, 0. */
    first_id: number;
    last_id: number;
    lines: number;
    first_date: number;
    last_date: number;
    /** Whom it draws on, each with a space on both sides. */
    members: string;
    /** JSON, or null where a content filter declined. */
    points: string | null;
    expires_at: number | null;
  };
}

export type Db = Kysely<Tables>;

export interface Stretch {
  firstId: number;
  lastId: number;
  lines: number;
}

export interface Summary {
  key: string;
  stretch?: Stretch;
  firstDate: number;
  lastDate: number;
  members: number[];
  points: Point[] | "declined";
}

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export const migrations: Migration[] = [
  async ({ db: { schema } }) => {
    await schema
      .createTable("catchup_summaries")
      .addColumn("chat_id", "bigint", required)
      .addColumn("key", "text", required)
      .addColumn("first_id", "bigint", required)
      .addColumn("last_id", "bigint", required)
      .addColumn("lines", "integer", required)
      .addColumn("first_date", "bigint", required)
      .addColumn("last_date", "bigint", required)
      .addColumn("members", "text", required)
      .addColumn("points", "text")
      .addColumn("expires_at", "bigint")
      .addPrimaryKeyConstraint("catchup_summaries_key", ["chat_id", "key"])
      .execute();
    for (const end of ["first_id", "last_id"])
      await schema.createIndex(`catchup_by_${end}`).on("catchup_summaries").columns(["chat_id", end]).execute();
  },
];

export class Summaries {
  constructor(
    private readonly db: Db,
    private readonly chatId: number,
  ) {}

  get #own() {
    return this.db.selectFrom("catchup_summaries").where("chat_id", "=", this.chatId);
  }

  get #doomed() {
    return this.db.deleteFrom("catchup_summaries").where("chat_id", "=", this.chatId);
  }

  async find(key: string): Promise<Summary["points"] | undefined> {
    const row = await this.#own.select("points").where("key", "=", key).executeTakeFirst();
    return row && (row.points === null ? "declined" : JSON.parse(row.points));
  }

  /** Those of the keys that are stored. */
  async among(keys: string[]): Promise<Set<string>> {
    const rows = keys.length ? await this.#own.select("key").where("key", "in", keys).execute() : [];
    return new Set(rows.map(({ key }) => key));
  }

  /** The stretches that have one of the entries at that end. */
  stretches(end: "first_id" | "last_id", ids: number[]): Promise<(Stretch & { key: string })[]> {
    return this.#own
      .select(["key", "first_id as firstId", "last_id as lastId", "lines"])
      .where(end, "in", ids)
      .execute();
  }

  async add({ key, stretch, firstDate, lastDate, members, points }: Summary): Promise<void> {
    const declined = points === "declined";
    await this.db
      .insertInto("catchup_summaries")
      .values({
        chat_id: this.chatId,
        key,
        first_id: stretch?.firstId ?? 0,
        last_id: stretch?.lastId ?? 0,
        lines: stretch?.lines ?? 0,
        first_date: firstDate,
        last_date: lastDate,
        members: ` ${members.join(" ")} `,
        points: declined ? null : JSON.stringify(points),
        expires_at: stretch && !declined ? null : Date.now() + KEEP_PASSING,
      })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  async remove(key: string): Promise<void> {
    await this.#doomed.where("key", "=", key).execute();
  }

  async removeExpired(): Promise<void> {
    await this.#doomed.where("expires_at", "<", Date.now()).execute();
  }

  async removeAround({ date, sender }: HistoryEntry): Promise<void> {
    const around = this.#doomed.where("first_date", "<=", date).where("last_date", ">=", date);
    await around.where("members", "like", `% ${sender.id} %`).execute();
  }

  async erase({ memberId, before }: Erasure): Promise<void> {
    let doomed = this.#doomed;
    if (memberId !== undefined) doomed = doomed.where("members", "like", `% ${memberId} %`);
    if (before !== undefined) doomed = doomed.where("first_date", "<", Math.ceil(before));
    await doomed.execute();
    // On PostgreSQL, a merge that was added meanwhile has still seen its parts.
    await doomed.execute();
  }
}
