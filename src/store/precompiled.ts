import type { Compilable, CompiledQuery, Kysely } from "kysely";
import { LRUCache } from "lru-cache";
import { sqliteDriverOf } from "./sqlite-dialect.ts";

const SHAPES_KEPT = 120;

/** By their text: the name under which PostgreSQL keeps each of these queries planned, and whether it returns no rows. */
export const KNOWN_STATEMENTS: Map<string, { name: string; isSilent: boolean }> = new Map();
const MAX_NAMED = 500;

/** Stands for one value of the input while a query is built. */
class Slot {
  constructor(readonly index: number) {}
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !(value instanceof Uint8Array);
}

/** Collects the values of an input, and returns a name for its shape. */
function flatten(input: unknown, values: unknown[]): string {
  if (input === undefined) return "-";
  if (!isRecord(input)) {
    values.push(input);
    return "?";
  }
  let shape = "(";
  if (Array.isArray(input)) for (const item of input) shape += flatten(item, values);
  else for (const key in input) shape += key + flatten(input[key], values);
  return `${shape})`;
}

function withSlots(input: unknown, slots: Slot[]): unknown {
  if (Array.isArray(input)) return input.map((item) => withSlots(item, slots));
  if (isRecord(input))
    return Object.fromEntries(Object.entries(input).map(([key, value]) => [key, withSlots(value, slots)]));
  if (input === undefined) return undefined;
  slots.push(new Slot(slots.length));
  return slots.at(-1);
}

function introduced<Row>(compiled: CompiledQuery<Row>): CompiledQuery<Row> {
  const { query } = compiled;
  // Marked, since a query with the same text that is built anew may want its count of rows.
  const sql = `${compiled.sql} -- precompiled`;
  const isSilent = /^(Insert|Update|Delete)QueryNode$/.test(query.kind) && !("returning" in query && query.returning);
  if (!KNOWN_STATEMENTS.has(sql) && KNOWN_STATEMENTS.size < MAX_NAMED)
    KNOWN_STATEMENTS.set(sql, { name: `skald ${KNOWN_STATEMENTS.size}`, isSilent });
  return { ...compiled, sql };
}

/**
 * A query for the path of every message, where building it costs more than running it. `build` runs once for each
 * shape of input, and may pass its values on but not look at them.
 */
export function precompiled<Schema, Input, Row>(
  build: (db: Kysely<Schema>, input: Input) => Compilable<Row>,
): (db: Kysely<Schema>, input: Input) => Promise<Row[]> {
  const byShape = new LRUCache<string, CompiledQuery<Row>>({ max: SHAPES_KEPT });
  return async (db, input) => {
    const values: unknown[] = [];
    const driver = sqliteDriverOf(db);
    const shape = (driver ? "sqlite" : "postgres") + flatten(input, values);
    let query = byShape.get(shape);
    if (!query) {
      query = build(db, withSlots(input, []) as Input).compile();
      if (!driver) query = introduced(query);
      byShape.set(shape, query);
    }
    const parameters = query.parameters.map((value) => (value instanceof Slot ? values[value.index] : value));
    if (driver) return driver.rows<Schema, Row>(db, query.sql, parameters);
    return (await db.executeQuery<Row>({ ...query, parameters })).rows;
  };
}

const BATCH_SIZES = [100, 32, 16, 8, 4, 2, 1];

/** Splits a list into batches of a few fixed sizes, so that a query over it has few shapes. */
export function* batchesOf<Item>(items: Item[]): Generator<Item[]> {
  let start = 0;
  for (const size of BATCH_SIZES)
    for (; start + size <= items.length; start += size) yield items.slice(start, start + size);
}
