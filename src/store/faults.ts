/** A full or failing disk, and PostgreSQL's classes for connections, resources, shutdown and deadlocks. */
const CODES = /^(SQLITE_(FULL|IOERR|BUSY|CANTOPEN|READONLY)|08...$|53...$|57P..$|40(001|P01)$)/;
const LOST = /^Connection terminated|not queryable|timeout exceeded when trying to connect/;

/** Whether the database itself has failed, so that the same work may well succeed later. */
export function isDatabaseFault(error: unknown): boolean {
  return error instanceof Error && (("code" in error && CODES.test(String(error.code))) || LOST.test(error.message));
}
