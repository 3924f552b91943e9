import { createHash } from "node:crypto";
import type { Screen } from "../../api/contract.ts";
import type { Button, Scope } from "../../api/scope.ts";
import type { Place } from "../../chats/place.ts";

/** A button's action, called once the presser has been found to be an admin. */
export interface Page {
  press(argument: string, place: Place, scope: Scope): Screen | Promise<Screen>;
  answer?(text: string, argument: string, place: Place, scope: Scope): Screen | Promise<Screen>;
}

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
