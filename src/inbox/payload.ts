import type { ConversationKey } from "../api/events.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { MasterKey } from "../lib/master-key.ts";
import { BINDINGS, isSealed } from "../store/sealed.ts";

export function redactedJson(conversation: Conversation, value: object): string {
  return JSON.stringify(value, (_, field: unknown) => (typeof field === "string" ? conversation.redact(field) : field));
}

/** How events and their progress are kept in the inbox. */
export class Payloads {
  constructor(private readonly masterKey: MasterKey) {}

  /** An event from a private chat or a form may hold a key, and a guest's must leave no trace, so those are kept encrypted. */
  encode(conversation: Conversation, value: object, mayHoldKey = false): string {
    if (mayHoldKey || conversation.oneToOne || conversation.kind === "guest")
      return this.masterKey.seal(JSON.stringify(value), BINDINGS.event(conversation.chatId));
    return redactedJson(conversation, value);
  }

  decode<Value>({ chatId }: ConversationKey, stored: string): Value {
    return JSON.parse(isSealed(stored) ? this.masterKey.open(stored, BINDINGS.event(chatId)) : stored);
  }
}
