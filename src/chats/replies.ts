import type { AnswerPart } from "../api/contract.ts";
import type { Reply } from "../api/scope.ts";
import type { Answer, Placement } from "../outbox/fitting.ts";
import { asPart, deliveriesOf } from "../outbox/fitting.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { NewEntry } from "../store/history.ts";
import type { Store } from "../store/index.ts";
import type { Delivery, Origin } from "../store/outbox.ts";
import type { Conversation } from "./conversation.ts";
import { type Pointers, resolvePointers } from "./pointers.ts";

export interface ReplyOptions extends Placement, Origin {
  /** The transaction to join. */
  store?: Store;
}

/** What the bot has posted apart from its answers, for the history. The model reads it as it does a member's message. */
export function noteOfBot({ chatId, threadId, profile: { bot } }: Conversation, text: string): NewEntry {
  const sender = { id: bot.id, name: bot.name, kind: "bot" } as const;
  return { chatId, threadId, role: "user", sender, text, date: Date.now(), reason: "from_bot" };
}

/** A guest gets the answer to their query and nothing else. In someone's name, the bot sends answers and no notices. */
function takes({ kind, ownerId }: Conversation, { isAnswer }: ReplyOptions): boolean {
  return kind !== "guest" && (!ownerId || isAnswer === true);
}

/** Writes to a conversation. Each call resolves once the outbox has stored it. */
export class Replies {
  constructor(
    private readonly outbox: Outbox,
    private readonly store: Store,
  ) {}

  async send(to: Conversation, reply: Reply, options: ReplyOptions = {}): Promise<void> {
    if (takes(to, options)) await this.outbox.post(to, await this.#deliveries(to, reply, options), options);
  }

  /** A turn's answer, in place of its preview. */
  sendAnswer(to: Conversation, answer: Answer, placing: ReplyOptions): Promise<void> {
    const options = { ...placing, isAnswer: true, entryId: answer.entryId };
    return answer.parts ? this.sendParts(to, answer.parts, options) : this.send(to, answer, options);
  }

  /** One reply as several messages, of which the first takes its place. */
  async sendParts(to: Conversation, parts: AnswerPart[], options: ReplyOptions): Promise<void> {
    if (!takes(to, options)) return;
    const all: Delivery[] = [];
    // Each part may notify as many people as a whole answer, so they are resolved together.
    const pointers = await resolvePointers(options.store ?? this.store, to, parts.map(({ text }) => text).join("\n"));
    for (const [index, part] of parts.entries()) {
      const placing = index ? { isAnswer: options.isAnswer } : options;
      const found = index ? { targets: pointers?.targets } : (pointers ?? {});
      all.push(...asPart(this.#fitted(to, { text: part.text, markdown: true }, placing, found), part, to));
    }
    await this.outbox.post(to, all, options);
  }

  async #deliveries(to: Conversation, reply: Reply, options: ReplyOptions): Promise<Delivery[]> {
    const markdown = typeof reply !== "string" && reply.markdown ? reply.text : "";
    return this.#fitted(to, reply, options, (await resolvePointers(options.store ?? this.store, to, markdown)) ?? {});
  }

  #fitted(to: Conversation, reply: Reply, options: ReplyOptions, { targets, unlinked }: Partial<Pointers>): Delivery[] {
    const placement: Placement = { ...options, targets, anchor: to.anchor };
    const preview = options.isAnswer ? options.replaces : undefined;
    const tidying: Delivery[] = [];
    // An edit cannot change what a message replies to, so the preview gives way to a new one.
    if (unlinked && preview && to.profile.can("delete")) {
      tidying.push({ type: "delete", messageId: preview });
      placement.replaces = undefined;
    }
    if (unlinked) placement.replyTo = unlinked;
    return [...deliveriesOf(reply, to, placement), ...tidying];
  }

  async sendSticker(to: Conversation, stickerId: string, origin: Origin): Promise<void> {
    if (to.kind === "guest" || !to.profile.can("sticker")) throw new Error("Stickers cannot be sent here.");
    const id = await this.outbox.post(to, [{ type: "sticker", stickerId, replyTo: to.anchor }], origin);
    const refusal = await this.outbox.refusalOf(to, id);
    if (refusal) throw new Error(`The sticker was not sent: ${refusal}`);
  }

  async sendFile(to: Conversation, name: string, bytes: Uint8Array, origin: Origin): Promise<void> {
    const { fileBytes } = to.profile.limits;
    if (to.kind === "guest") throw new Error("Files cannot be sent to a guest.");
    if (to.ownerId) throw new Error("Files cannot be sent in someone else's name.");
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
