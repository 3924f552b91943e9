import type { ConversationKey, Sender } from "../api/events.ts";
import { readRef } from "../api/ids.ts";
import { setting } from "../api/setting.ts";
import type { Conversation, Conversations } from "../chats/conversation.ts";
import type { Rights } from "../chats/rights.ts";
import { isOperator } from "../chats/rights.ts";
import type { LiveConfig } from "../config/live.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Label } from "../lib/text/locale.ts";
import type { Store } from "../store/index.ts";

export interface Actor extends Sender {
  /** Has the rights of whoever has the machine: a signal, the command line, or an operator in the console. */
  atServer?: true;
  /** For a session in the console that holds one group. Its holder is nobody anywhere else. */
  confinedTo?: number;
  /** The platform has just said that they are that group's admin. */
  isVouchedFor?: true;
}

export const AT_SERVER: Actor = { id: 0, name: "Operator", kind: "user", atServer: true };

export type RefusalReason =
  "not_admin" | "rights_unknown" | "not_operator" | "shared_identity" | "not_found" | "invalid" | "check_failed";

/** Why a use case changed nothing. The message is the detail, for "invalid" and "check_failed". */
export class Refusal extends Error {
  constructor(
    readonly reason: RefusalReason,
    detail: string = reason,
    /** For "check_failed": the key was the fault, and not the address. */
    readonly keyFault = false,
  ) {
    super(detail);
  }
}

export interface GateNeeds {
  store: Store;
  config: LiveConfig;
  gateway: Gateway;
  conversations: Conversations;
  rights: Rights;
}

/** What every use case passes through: the check of rights, and the transaction that logs its change. */
export class Gate {
  constructor(private readonly needs: GateNeeds) {}

  /** For what any member may do in the chat where they spoke. */
  async asMember(chatId: number, threadId = 0): Promise<Conversation> {
    const conversation = await this.needs.conversations.find(chatId, threadId);
    if (!conversation) throw new Refusal("not_found");
    return conversation;
  }

  /** The refusal is the same for a chat that does not exist, so that it tells a stranger nothing. */
  async asAdmin(actor: Actor, chatId: number, threadId = 0): Promise<Conversation> {
    const { conversations, rights } = this.needs;
    const conversation = await conversations.find(chatId, threadId);
    if (!conversation || (actor.confinedTo ?? chatId) !== chatId) throw new Refusal("not_admin");
    const allowed =
      actor.atServer ||
      (conversation.allowed && (actor.isVouchedFor || (await rights.allow(conversation, actor, "admin"))));
    if (!allowed) throw new Refusal(allowed === false ? "not_admin" : "rights_unknown");
    return conversation;
  }

  asOperator(actor: Actor): void {
    if (actor.confinedTo !== undefined || !(actor.atServer || isOperator(actor, this.needs.config.current)))
      throw new Refusal("not_operator");
  }

  /** A chat as an operator names it, which need not have been seen yet. */
  async asOperatorOf(actor: Actor, chat: number | string, only?: "group"): Promise<Conversation> {
    this.asOperator(actor);
    const address = setting.id().safeParse(chat).data;
    if (!address || (only && address > 0)) throw new Refusal("invalid", `that is no ${only ?? "chat"}'s id`);
    const named = readRef(String(chat));
    if (named && !(await this.needs.gateway.identities.claim(named.ref)))
      throw new Refusal("invalid", "another chat has that id's number");
    return this.needs.conversations.at(address);
  }

  /** Commits a change together with its line in the chat's log. `write` returns false if all was as wanted already. */
  change(
    actor: Actor,
    { chatId }: ConversationKey,
    what: Label,
    write: (store: Store) => Promise<boolean>,
  ): Promise<void> {
    return this.needs.store.transaction(async (store) => {
      if (await write(store)) await store.audit.add(chatId, actor, what);
    });
  }
}
