import { type Turn, z } from "skald-bot/plugin";
import { fitting } from "../lines.ts";

const HEADING_CHARS = 100;

/** What a result may hold beside a heading, if it is not to be cut. */
export function roomIn({ maxResultChars }: Turn): number {
  return Math.max(HEADING_CHARS, maxResultChars - HEADING_CHARS);
}

/** The first `most` of the items that fit, and `notice` if that leaves any out. */
export function firstOf(items: string[], most: number, turn: Turn, notice: string): string {
  const shown = fitting(items.slice(0, most), roomIn(turn));
  return [...shown, ...(shown.length < items.length ? [notice] : [])].join("\n");
}

/** Models write an id that is all digits as a number. */
export const id = z.preprocess((value) => (typeof value === "number" ? String(value) : value), z.string());
export const count = z.coerce.number().int().nonnegative().optional();
