import type { Sender } from "../api/events.ts";
import type { Chat, Scope, Speaker } from "../api/scope.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Rights } from "../chats/rights.ts";
import { isOperator } from "../chats/rights.ts";
import type { Bound } from "../lib/time.ts";
import type { ChatHandleNeeds, HandleOptions } from "./chat.ts";
import { ChatHandle } from "./chat.ts";

/** Makes what plugins are handed, already bound to one chat and one speaker. */
export class Handles {
  constructor(private readonly needs: ChatHandleNeeds & { rights: Rights }) {}

  chat(conversation: Conversation, owner: string, options: HandleOptions = {}): Chat {
    return new ChatHandle(this.needs, conversation, owner, options);
  }

  speaker(conversation: Conversation, sender: Sender): Speaker {
    const { id, name, kind, username } = sender;
    const isAdmin = async (): Promise<boolean> => (await this.needs.rights.isAdmin(conversation, sender)) ?? false;
    return {
      id,
      name,
      kind,
      ...(username && { username }),
      isOperator: isOperator(sender, conversation.config),
      isAdmin,
    };
  }

  scope(conversation: Conversation, owner: string, sender: Sender, bound: Bound, options: HandleOptions = {}): Scope {
    const { store, paidServices } = this.needs;
    const user = { userId: sender.id, background: options.background };
    return {
      chat: new ChatHandle(this.needs, conversation, owner, options, sender.id),
      speaker: this.speaker(conversation, sender),
      get signal() {
        return bound.signal;
      },
      use: (service, work) => paidServices.use(conversation, { ...user, signal: bound.signal }, service, work),
      audit: (what) => store.audit.add(conversation.chatId, sender, what),
    };
  }
}
