import type { Access, Command } from "../api/contract.ts";
import type { Sender } from "../api/events.ts";
import type { Config } from "../config/schema.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { SECOND } from "../lib/time.ts";
import { isOperatorId } from "./access.ts";
import type { Conversation } from "./conversation.ts";

/** A command's check and its use case's follow within this time, and share one question to the platform. */
const ANSWER_KEPT = SECOND;

export function isOperator({ id, kind }: Sender, config: Config): boolean {
  return kind === "user" && isOperatorId(id, config);
}

export function isBlocked({ record }: Conversation, memberId: number): boolean {
  return record.settings.blocked?.includes(memberId) ?? false;
}

/** A blocked member keeps what is marked for that, and whatever needs an admin's rights, should they gain those. */
export function isIgnored(
  conversation: Conversation,
  { id }: Sender,
  wanted?: Pick<Command, "access" | "evenBlocked">,
): boolean {
  return isBlocked(conversation, id) && !wanted?.evenBlocked && (wanted?.access ?? "anyone") === "anyone";
}

/** Who may do what in a chat. Rights follow the id, never the name. */
export class Rights {
  /** By the very object, which is made anew for each event. */
  readonly #recent = new WeakMap<Sender, { chatId: number; at: number }>();

  constructor(private readonly gateway: Gateway) {}

  /** Asks the platform each time. Undefined if it does not say. */
  async isAdmin(
    { chatId, address, kind, channel, ownerId }: Conversation,
    sender: Sender,
  ): Promise<boolean | undefined> {
    if (kind !== "group") return sender.id === chatId && !ownerId;
    // An anonymous admin speaks under the group's own id.
    if (sender.kind === "anonymous_admin") return sender.id === chatId || sender.id === address;
    return (
      sender.kind === "user" && this.gateway.has(channel) && this.gateway.port(channel).isAdmin(address, sender.id)
    );
  }

  async allow(conversation: Conversation, sender: Sender, access: Access = "anyone"): Promise<boolean | undefined> {
    if (access !== "admin") return access === "anyone" || isOperator(sender, conversation.config);
    const { chatId } = conversation;
    const recent = this.#recent.get(sender);
    if (recent?.chatId === chatId && performance.now() - recent.at < ANSWER_KEPT) return true;
    const isAdmin = await this.isAdmin(conversation, sender);
    if (isAdmin) this.#recent.set(sender, { chatId, at: performance.now() });
    return isAdmin;
  }
}
