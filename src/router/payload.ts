import type { Place } from "../host/place.ts";

export function payloadBinding(chatId: number): string {
  return `inbox:${chatId}`;
}

/** A private chat's update may hold a key, and a guest's must leave no trace, so those are kept encrypted. */
export function encodePayload(place: Place, value: unknown): string {
  if (place.record.kind !== "group")
    return place.runtime.masterKey.seal(JSON.stringify(value), payloadBinding(place.chatId));
  return JSON.stringify(value, (_, field: unknown) => (typeof field === "string" ? place.redact(field) : field));
}

export function decodePayload<Value>({ record, runtime, chatId }: Place, stored: string): Value {
  return JSON.parse(record.kind === "group" ? stored : runtime.masterKey.open(stored, payloadBinding(chatId)));
}
