import type { Gateway } from "../gateway/gateway.ts";
import { MINUTE, SECOND } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import type { Conversation } from "./conversation.ts";

/** How long a refusal counts for, where the platform cannot be asked whether it still holds. */
export const MUTED_BY_REFUSAL = 10 * MINUTE;
const ASK_EVERY = 5 * SECOND;

/** Whether the bot may speak in a chat. An answer that nobody can be shown is not paid for. */
export class Muting {
  constructor(private readonly needs: { store: Store; gateway: Gateway }) {}

  async isMuted(conversation: Conversation): Promise<boolean> {
    const { store, gateway } = this.needs;
    const { chatId, channel, record } = conversation;
    if (!record.mutedUntil) return false;
    const mayAsk = await store.limits.once(`may write:${chatId}`, ASK_EVERY);
    const mayWrite = mayAsk ? await gateway.port(channel).mayWrite(conversation) : undefined;
    const until = mayWrite === false ? Math.max(record.mutedUntil, Date.now() + MUTED_BY_REFUSAL) : record.mutedUntil;
    const isMuted = !mayWrite && until > Date.now();
    await store.chats.setMuted(chatId, isMuted ? until : 0);
    return isMuted;
  }
}
