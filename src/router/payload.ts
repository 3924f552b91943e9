import type { Runtime } from "../runtime.ts";

type Keys = Pick<Runtime, "masterKey" | "redactor">;

/** A private chat's update may hold a key, so what the inbox keeps of it is encrypted. Users' ids are positive. */
function isPrivate(chatId: number): boolean {
  return chatId > 0;
}

export function encodePayload({ masterKey, redactor }: Keys, chatId: number, value: unknown): string {
  if (isPrivate(chatId)) return masterKey.seal(JSON.stringify(value), `inbox:${chatId}`);
  return JSON.stringify(value, (_, field: unknown) => (typeof field === "string" ? redactor.redact(field) : field));
}

export function decodePayload<Value>({ masterKey }: Keys, chatId: number, stored: string): Value {
  return JSON.parse(isPrivate(chatId) ? masterKey.open(stored, `inbox:${chatId}`) : stored);
}
