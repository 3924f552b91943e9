import { createHash } from "node:crypto";
import type { Button } from "../../api/scope.ts";

export function inRows(buttons: Button[], perRow: number): Button[][] {
  return Array.from({ length: Math.ceil(buttons.length / perRow) }, (_, row) =>
    buttons.slice(row * perRow, (row + 1) * perRow),
  );
}

export function pager(action: string, page: number, hasMore: boolean): Button[] {
  return [
    ...(page > 0 ? [{ label: "«", action, argument: String(page - 1) }] : []),
    ...(hasMore ? [{ label: "»", action, argument: String(page + 1) }] : []),
  ];
}

/** Stands for a name that may not fit in a button's 64 bytes. Unlike a position, it survives changes to the list. */
export function handleOf(name: string): string {
  return createHash("sha256").update(name).digest("base64url").slice(0, 10);
}

/** A switch's button carries the wanted value, so a second press changes nothing. Those of release 0.1.0 carry none. */
export function wantedValue(carried: string | undefined, present: boolean): boolean {
  return carried === undefined ? !present : carried === "true";
}
