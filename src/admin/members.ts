import type { OpenQuestions } from "../chats/open-questions.ts";
import { isBlocked } from "../chats/rights.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Erasures } from "../host/erasures.ts";
import type { Hooks } from "../host/hooks.ts";
import type { Store } from "../store/index.ts";
import type { Trace } from "../store/traces.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";

/** What is known of why a message was answered or not. */
export type Explanation = { trace: Trace } | { reason: string; notes: string[] } | undefined;

export interface MembersAdminNeeds {
  gate: Gate;
  store: Store;
  gateway: Gateway;
  openQuestions: OpenQuestions;
  erasures: Erasures;
  hooks: Hooks;
}

function ownIdOf({ id, kind }: Actor): number {
  if (kind === "anonymous_admin") throw new Refusal("shared_identity");
  return id;
}

/** What members do for themselves. None of it goes into the change log, which the chat's admins read. */
export class MembersAdmin {
  constructor(private readonly needs: MembersAdminNeeds) {}

  /** An id as the operator's settings write it. */
  idOf(personOrGroup: number): Promise<string> {
    return this.needs.gateway.identities.written(personOrGroup);
  }

  async setMuted(actor: Actor, chatId: number, muted: boolean): Promise<void> {
    const id = ownIdOf(actor);
    await this.needs.store.chats.changeSettings(chatId, (settings) => {
      const others = (settings.muted ?? []).filter((other) => other !== id);
      return { ...settings, muted: muted ? [...others, id] : others };
    });
  }

  /** Whether anyone is there to confirm an erasure. Refuses an actor who has nothing of their own to erase. */
  async canConfirm(actor: Actor, chatId: number): Promise<boolean> {
    ownIdOf(actor);
    return !(await this.needs.gate.asMember(chatId)).profile.scripted;
  }

  /** False if part of it is still being erased. */
  async forget(actor: Actor, chatId: number): Promise<boolean> {
    const { gate, erasures } = this.needs;
    return erasures.erase(await gate.asMember(chatId), { memberId: ownIdOf(actor) });
  }

  /** Ends the typing of a value, which in a group is for its admins. Returns whether a question was open. */
  async cancelQuestion(actor: Actor, chatId: number): Promise<boolean> {
    const { gate, store, openQuestions } = this.needs;
    const conversation = await gate.asMember(chatId);
    return openQuestions.close(store, conversation.oneToOne ? conversation : await gate.asAdmin(actor, chatId));
  }

  async explain(chatId: number, threadId: number, message: { id: number; senderId: number }): Promise<Explanation> {
    const { gate, store, hooks } = this.needs;
    const conversation = await gate.asMember(chatId, threadId);
    const turnId = await store.outbox.turnOf(chatId, message.id);
    const trace = await (turnId
      ? store.traces.find(chatId, "turn_id", turnId)
      : store.traces.find(chatId, "message_id", message.id));
    if (trace) return { trace };
    const entry = await store.history.byMessageId(chatId, message.id);
    if (entry?.reason) return { reason: entry.reason, notes: await hooks.explain(conversation, entry) };
    if (isBlocked(conversation, message.senderId)) return { reason: "blocked", notes: [] };
    return conversation.record.settings.muted?.includes(message.senderId) ? { reason: "muted", notes: [] } : undefined;
  }
}
