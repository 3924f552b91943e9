// On SQLite a query holds the whole process, so a table that can be large is walked in steps, with other work between.
import { type RawBuilder, sql } from "kysely";
import { breathe } from "../lib/time.ts";
import type { Db, Tables } from "./tables.ts";

export const ROWS_PER_STEP = 1000;

type Condition = RawBuilder<boolean>;

export interface Walk {
  table: keyof Tables;
  /** The columns of an index, after those that `within` fixes. */
  by: string[];
  within?: Condition;
  /** The values of `by` to start at. */
  from?: unknown[];
}

/** Gives the condition for each step's rows, which the caller may change or delete before the next. */
export async function* stepsThrough(db: Db, { table, by, within = sql`true`, from }: Walk): AsyncGenerator<Condition> {
  const key = sql.join(by.map((column) => sql.ref(column)));
  for (let rest = from ? sql<boolean>`${within} and (${key}) >= (${sql.join(from)})` : within; ; await breathe()) {
    const ahead = sql<object>`select ${key} from ${sql.table(table)} where ${rest}
      order by ${key} limit 1 offset ${sql.lit(ROWS_PER_STEP - 1)}`;
    const [last] = (await ahead.execute(db)).rows;
    if (!last) return yield rest;
    const end = sql.join(Object.values(last));
    yield sql`${rest} and (${key}) <= (${end})`;
    rest = sql`${within} and (${key}) > (${end})`;
  }
}

export async function deleteInSteps(db: Db, walk: Walk, doomed: Condition): Promise<void> {
  for await (const step of stepsThrough(db, walk))
    await sql`delete from ${sql.table(walk.table)} where ${step} and ${doomed}`.execute(db);
}
