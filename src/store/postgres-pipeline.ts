import type pg from "pg";
import { KNOWN_STATEMENTS } from "./precompiled.ts";

type Outcome = Pick<pg.QueryResult, "rows" | "command">;

const NO_ROWS: Outcome = { rows: [], command: "" };

/**
 * Saves a pooled connection its two greatest costs. Kysely names no statement, and PostgreSQL then plans each anew.
 * And in a transaction nobody need wait for a statement that returns nothing: it travels with the next one, which
 * fails if it did.
 */
export function pipeline(client: pg.PoolClient): void {
  const send = client.query.bind(client);
  let unanswered: Promise<Outcome>[] | undefined;

  async function query(text: string, values: unknown[]): Promise<Outcome> {
    const { name, isSilent } = KNOWN_STATEMENTS.get(text) ?? {};
    if (text === "begin") unanswered = [];
    const { stream } = client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
    const outcome = send({ text, values, name });
    outcome.catch(() => {});
    if (unanswered && (isSilent || text === "begin")) {
      unanswered.push(outcome);
      return NO_ROWS;
    }
    const earlier = unanswered?.splice(0) ?? [];
    if (text === "commit" || text === "rollback") unanswered = undefined;
    if (text !== "rollback") for (const one of earlier) await one;
    return outcome;
  }

  Object.assign(client, { query });
}
