import type { Conversations } from "../chats/conversation.ts";
import type { Replies } from "../chats/replies.ts";
import type { LiveConfig } from "../config/live.ts";
import type { Label } from "../lib/text/locale.ts";
import type { ChatRecord } from "../store/chats.ts";
import type { Actor, Gate } from "./gate.ts";

const DID: Record<"allowed" | "denied", Label> = {
  allowed: { en: "Allowed this group to use the bot", "zh-CN": "允许本群使用机器人" },
  denied: { en: "Barred this group from the bot", "zh-CN": "禁止本群使用机器人" },
};

export interface GroupList {
  allowed: Pick<ChatRecord, "title" | "address">[];
  /** Those about which the operators have been asked. */
  waiting: ChatRecord[];
}

/** Which groups may use the bot. */
export class AccessAdmin {
  constructor(
    private readonly needs: { gate: Gate; config: LiveConfig; conversations: Conversations; replies: Replies },
  ) {}

  async list(actor: Actor): Promise<GroupList> {
    const { gate, config, conversations } = this.needs;
    gate.asOperator(actor);
    const groups = (await conversations.reachable()).filter(({ kind }) => kind === "group");
    const seen = new Set(groups.flatMap(({ chatId, address }) => [chatId, address]));
    const unseen = config.current.ALLOWED_CHAT_IDS.filter((id) => !seen.has(id)).map((address) => ({
      address,
      title: "",
    }));
    return {
      allowed: [...groups.filter(({ sponsored }) => sponsored).map(({ record }) => record), ...unseen],
      waiting: groups
        .filter(({ record, sponsored }) => record.access === "asked" && !sponsored)
        .map(({ record }) => record),
    };
  }

  async setAccess(actor: Actor, group: number | string, access: keyof typeof DID): Promise<ChatRecord> {
    const { gate, replies } = this.needs;
    const conversation = await gate.asOperatorOf(actor, group, "group");
    await gate.change(actor, conversation, DID[access], async (store) => {
      const { chatId, record, allowed, profile } = conversation;
      const changed = await store.chats.setAccess(chatId, access);
      // A group that has never been heard from has no title, and the bot may not be in it yet.
      const isNewcomer = changed && access === "allowed" && !allowed && record.title && !record.gone;
      if (isNewcomer) await replies.send(conversation, conversation.say.hello(profile.bot), { store });
      return changed;
    });
    return conversation.record;
  }
}
