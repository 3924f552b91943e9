// Above the gateway every id is a number. Telegram's have at most 52 bits, so other platforms get 2^52 to 2^53.
import { createHash } from "node:crypto";

const HASHED_FROM = 2 ** 52;
/** A link, and a Telegram id, which is written bare and would otherwise match nobody in silence. */
const NO_REF = /^telegram:|^[^:]+:\/\//;
const REF = /^([a-z][a-z\d_-]*):(user:)?(\S+)$/i;

/** The number of a text such as `qq:123`. A person has it as it is, and a group has its negative. */
export function numberOfRef(ref: string): number {
  return HASHED_FROM + Number.parseInt(createHash("sha256").update(ref).digest("hex").slice(0, 13), 16);
}

export function isHashed(id: number): boolean {
  return Math.abs(id) >= HASHED_FROM;
}

/** Reads `qq:123`, or `qq:user:123`, which marks a person where a group could be meant. */
export function readRef(text: string): { ref: string; channel: string; id: string; isUser: boolean } | undefined {
  const [, name, user, id] = REF.exec(text.normalize("NFKC").trim()) ?? [];
  const channel = name?.toLowerCase();
  return channel && id && !NO_REF.test(`${channel}:${id}`)
    ? { ref: `${channel}:${id}`, channel, id, isUser: !!user }
    : undefined;
}
