// What the stand-ins for the three protocols have in common.
import { createHash } from "node:crypto";

/** An answer to give. */
export interface Answer {
  text?: string;
  calls?: [id: string, name: string, args: string][];
  reasoning?: string;
  truncated?: boolean;
  /** A content filter stopped it half way. */
  filtered?: boolean;
}

/** A request, in words that every protocol shares. */
export interface Heard {
  system: string;
  texts: string[];
  pictures: string[];
  calls: { id: string; name: string; args: object }[];
  results: string[];
  reasoning: string[];
  tools: string[];
  forbidden: boolean;
  limit?: number;
}

export interface Dialect {
  path: string;
  keyOf(headers): string | undefined;
  /** Throws what the real server would refuse the request with. */
  hear(body, headers): Heard;
  whole(answer: Answer, body): object;
  /** The last two events end the answer. */
  stream(answer: Answer, body): (object | string)[];
  /** A passing fault of the server's, inside a stream. */
  overloaded: object;
}

/** What every answer is said to cost. */
export const USAGE = { input: 100, cached: 30, output: 10 };

export function demand(condition: unknown, refusal: string) {
  if (!condition) throw new Error(refusal);
}

export function allowOnly(object: object, fields: string) {
  for (const key of Object.keys(object)) demand(fields.split(" ").includes(key), `Unknown parameter: '${key}'.`);
}

export const LEGAL_NAME = /^[\w-]{1,64}$/;
export const bearer = (headers) => headers.authorization?.replace("Bearer ", "");
export const piecesOf = (text = "") => text.match(/.{1,4}/gsu) ?? [];

/** A digest that does not depend on cache marks. */
export function sign(...signed: unknown[]) {
  const json = JSON.stringify(signed, (key, value) => (key === "cache_control" ? undefined : value));
  return createHash("sha256").update(json).digest("hex");
}
