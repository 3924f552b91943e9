import type { Place } from "../chats/place.ts";

export function payloadBinding(chatId: number): string {
  return `inbox:${chatId}`;
}

export function isSealed(stored: string): boolean {
  return !stored.startsWith("{");
}

/** An update from a private chat may hold a key, and a guest's must leave no trace, so those are kept encrypted. */
export function encodePayload(place: Place, value: object): string {
  if (place.isOneToOne || place.record.kind === "guest")
    return place.runtime.masterKey.seal(JSON.stringify(value), payloadBinding(place.chatId));
  return JSON.stringify(value, (_, field: unknown) => (typeof field === "string" ? place.redact(field) : field));
}

export function decodePayload<Value>({ runtime, chatId }: Place, stored: string): Value {
  return JSON.parse(isSealed(stored) ? runtime.masterKey.open(stored, payloadBinding(chatId)) : stored);
}
