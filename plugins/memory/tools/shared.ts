import { type Turn, z } from "skald-bot/plugin";

const HEADING_CHARS = 100;

/** What a result may hold beside a heading, if it is not to be cut. */
export function roomIn({ maxResultChars }: Turn): number {
  return Math.max(HEADING_CHARS, maxResultChars - HEADING_CHARS);
}

/** Models write an id that is all digits as a number. */
export const id = z.preprocess((value) => (typeof value === "number" ? String(value) : value), z.string());
export const count = z.coerce.number().int().nonnegative().optional();
