import { backoff, pause, SECOND } from "../lib/time.ts";

/** A full or failing disk, and PostgreSQL's classes for connections, resources, shutdown and deadlocks. */
const CODES = /^(SQLITE_(FULL|IOERR|BUSY|CANTOPEN|READONLY)|08...$|53...$|57P..$|40(001|P01)$)/;
const LOST = /^Connection terminated|not queryable|timeout exceeded when trying to connect|^Query read timeout/;

/** Whether the database itself has failed, so that the same work may well succeed later. */
export function isDatabaseFault(error: unknown): boolean {
  return error instanceof Error && (("code" in error && CODES.test(String(error.code))) || LOST.test(error.message));
}

/** SQLite reports a disk quota or a file size limit as a failed write. */
export function isDiskFull(error: unknown): boolean {
  return error instanceof Error && "code" in error && /^(SQLITE_(FULL|IOERR_WRITE)|53100)$/.test(String(error.code));
}

/** Keeps trying a write for as long as the database fails, for what would cost money or a repeat to make again. */
export async function untilStored<Result>(write: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await write();
    } catch (error) {
      if (!isDatabaseFault(error) || signal?.aborted) throw error;
      await pause(backoff(attempt, 200, 2 * SECOND), signal);
    }
  }
}
