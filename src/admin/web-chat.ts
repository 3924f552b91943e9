import type { WebChat } from "../api/web-chat.ts";
import { WEB_CHAT_ID } from "../api/web-chat.ts";
import type { Conversations } from "../chats/conversation.ts";
import type { Erasures } from "../host/erasures.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";

/** The console's chat page, which all operators share. */
export class WebChatAdmin {
  constructor(
    private readonly needs: {
      gate: Gate;
      webChat: WebChat | undefined;
      conversations: Conversations;
      erasures: Erasures;
    },
  ) {}

  open(actor: Actor): WebChat {
    const { gate, webChat } = this.needs;
    gate.asOperator(actor);
    if (!webChat) throw new Refusal("not_found");
    return webChat;
  }

  /** Erases the page, and all that the bot keeps of it. */
  async clear(actor: Actor): Promise<void> {
    const { conversations, erasures } = this.needs;
    await this.open(actor).transcript.remove();
    const conversation = await conversations.find(WEB_CHAT_ID);
    if (conversation) await erasures.erase(conversation, {});
  }
}
