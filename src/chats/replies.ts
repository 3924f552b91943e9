import type { Reply } from "../api/scope.ts";
import type { Placement } from "../outbox/fitting.ts";
import { deliveriesOf } from "../outbox/fitting.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { NewEntry } from "../store/history.ts";
import type { Store } from "../store/index.ts";
import type { Delivery, Origin } from "../store/outbox.ts";
import type { Conversation } from "./conversation.ts";
import { resolvePointers } from "./pointers.ts";

export interface ReplyOptions extends Placement, Origin {
  /** The transaction to join. */
  store?: Store;
}

/** What the bot has posted apart from its answers, for the history. The model reads it as it does a member's message. */
export function noteOfBot({ chatId, threadId, profile: { bot } }: Conversation, text: string): NewEntry {
  const sender = { id: bot.id, name: bot.name, kind: "bot" } as const;
  return { chatId, threadId, role: "user", sender, text, date: Date.now(), reason: "from_bot" };
}

/** Writes to a conversation. Each call resolves once the outbox has stored it. */
export class Replies {
  constructor(
    private readonly outbox: Outbox,
    private readonly store: Store,
  ) {}

  async send(to: Conversation, reply: Reply, options: ReplyOptions = {}): Promise<void> {
    // A guest gets the answer to their query and nothing else.
    if (to.kind === "guest") return;
    const markdown = typeof reply !== "string" && reply.markdown ? reply.text : "";
    const { targets, unlinked } = (await resolvePointers(options.store ?? this.store, to, markdown)) ?? {};
    const placement: Placement = { ...options, targets, anchor: to.anchor };
    const preview = options.isAnswer ? options.replaces : undefined;
    const tidying: Delivery[] = [];
    // An edit cannot change what a message replies to, so the preview gives way to a new one.
    if (unlinked && preview && to.profile.can("delete")) {
      tidying.push({ type: "delete", messageId: preview });
      placement.replaces = undefined;
    }
    if (unlinked) placement.replyTo = unlinked;
    await this.outbox.post(to, [...deliveriesOf(reply, to, placement), ...tidying], options);
  }

  async sendFile(to: Conversation, name: string, bytes: Uint8Array, origin: Origin): Promise<void> {
    const { fileBytes } = to.profile.limits;
    if (to.kind === "guest") throw new Error("Files cannot be sent to a guest.");
    if (!bytes.length || bytes.length > fileBytes)
      throw new Error(`${name} is empty or over this platform's ${Math.floor(fileBytes / 2 ** 20)} MB.`);
    const id = await this.outbox.post(to, [{ type: "file", name: to.redact(name), bytes, replyTo: to.anchor }], origin);
    const refusal = await this.outbox.refusalOf(to, id);
    if (refusal) throw new Error(`${name} was not sent, and trying again will not help: ${refusal}`);
  }

  async react(to: Conversation, messageId: number, emoji: string): Promise<void> {
    if (to.kind !== "guest" && to.profile.can("react"))
      await this.outbox.post(to, [{ type: "reaction", messageId, emoji }]);
  }

  async delete(to: Conversation, messageId: number, store?: Store): Promise<void> {
    if (to.profile.can("delete")) await this.outbox.post(to, [{ type: "delete", messageId }], { store });
  }
}
