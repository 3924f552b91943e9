import { readRef } from "../api/ids.ts";
import { setting } from "../api/setting.ts";
import type { Conversations } from "../chats/conversation.ts";
import type { Replies } from "../chats/replies.ts";
import { greeting } from "../chats/texts.ts";
import type { LiveConfig } from "../config/live.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { ChatName } from "../gateway/ids.ts";
import type { Label } from "../lib/text/locale.ts";
import { breathe } from "../lib/time.ts";
import type { ChatRecord } from "../store/chats.ts";
import { type Actor, type Gate, Refusal } from "./gate.ts";

const DID: Record<"allowed" | "denied", Label> = {
  allowed: { en: "Allowed this group to use the bot", "zh-CN": "允许本群使用机器人" },
  denied: { en: "Barred this group from the bot", "zh-CN": "禁止本群使用机器人" },
};

export interface GroupList {
  allowed: ChatName[];
  /** Those about which the operators have been asked. */
  waiting: ChatName[];
}

/** Which groups may use the bot. */
export class AccessAdmin {
  constructor(
    private readonly needs: {
      gate: Gate;
      gateway: Gateway;
      config: LiveConfig;
      conversations: Conversations;
      replies: Replies;
    },
  ) {}

  async list(actor: Actor): Promise<GroupList> {
    const { gate, config, conversations } = this.needs;
    gate.asOperator(actor);
    await this.#claimListed();
    const groups = (await conversations.reachable()).filter(({ kind }) => kind === "group");
    await breathe();
    const seen = new Set(groups.flatMap(({ chatId, address }) => [chatId, address]));
    const unseen = config.current.ALLOWED_CHAT_IDS.filter((id) => !seen.has(id)).map((address) => ({
      address,
      title: "",
    }));
    const allowed = [...groups.filter(({ sponsored }) => sponsored).map(({ record }) => record), ...unseen];
    const waiting = groups.filter(({ record, sponsored }) => record.access === "asked" && !sponsored);
    return {
      allowed: await Promise.all(allowed.map((chat) => this.nameOf(chat))),
      waiting: await Promise.all(waiting.map(({ record }) => this.nameOf(record))),
    };
  }

  /** The config holds only numbers, and nothing else leads back from that of a group which has not been heard from. */
  async #claimListed(): Promise<void> {
    const { config, gateway } = this.needs;
    const listed = setting.list(setting.text()).safeParse(config.loaded.origins.ALLOWED_CHAT_IDS?.value).data ?? [];
    for (const ref of listed.flatMap((id) => readRef(id)?.ref ?? [])) await gateway.identities.claim(ref);
  }

  nameOf(chat: { title: string; address: number }): Promise<ChatName> {
    return this.needs.gateway.identities.nameOf(chat);
  }

  /** Decides for the group, or for the server that it belongs to. Returns the one that it has decided for. */
  async setAccess(
    actor: Actor,
    group: number | string,
    access: keyof typeof DID,
    reach: "group" | "server" = "group",
  ): Promise<ChatRecord> {
    const { gate, replies, conversations } = this.needs;
    const conversation = await gate.asOperatorOf(actor, group, "group");
    const decidedId = reach === "server" ? conversation.record.parent : conversation.chatId;
    if (decidedId === null) throw new Refusal("invalid", "that group belongs to no server");
    const decided = (await conversations.at(decidedId)).record;
    await gate.change(actor, conversation, DID[access], async (store) => {
      const { record, allowed, profile } = conversation;
      const changed = await store.chats.setAccess(decided.id, access);
      // A group that has never been heard from has no title, and the bot may not be in it yet.
      const isNewcomer = changed && access === "allowed" && !allowed && record.title && !record.gone;
      if (isNewcomer) await replies.send(conversation, greeting(conversation.say, profile), { store });
      return changed;
    });
    return decided;
  }
}
