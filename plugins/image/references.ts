import { type Chat, isPicture, type Turn } from "skald-bot/plugin";
import { asPicture, type Picture } from "./client.ts";

const RECENT_MESSAGES = 200;
const MAX_KEPT_BYTES = 16 * 2 ** 20;

interface Drawn {
  picture: Picture;
  chatId: number;
  /** The last history entry before it. */
  after: number;
}

function keyOf({ id, threadId }: Chat): string {
  return `${id} ${threadId}`;
}

/** Finds the picture to edit. History does not hold the bot's own, so the latest of those are kept in memory. */
export class References {
  readonly #drawn = new Map<string, Drawn>();

  async find({ chat, attachments, signal }: Turn): Promise<Picture> {
    const drawn = this.#drawn.get(keyOf(chat));
    const query = {
      threadId: chat.threadId,
      imported: false,
      newest: true,
      limit: RECENT_MESSAGES,
      after: drawn?.after,
    };
    const attachment =
      attachments.find(isPicture) ??
      (await chat.history.list(query)).flatMap((entry) => entry.attachments ?? []).findLast(isPicture);
    if (attachment) return asPicture(await chat.download(attachment, signal), attachment.name);
    if (drawn) return drawn.picture;
    throw new Error("there is no picture to start from. Ask the user to attach one or reply to one.");
  }

  async keep(chat: Chat, picture: Picture): Promise<void> {
    const [last] = await chat.history.list({ newest: true, limit: 1 });
    this.#drawn.delete(keyOf(chat));
    this.#drawn.set(keyOf(chat), { picture, chatId: chat.id, after: last?.id ?? 0 });
    let total = 0;
    for (const [key, drawn] of [...this.#drawn].reverse()) {
      total += drawn.picture.bytes.length;
      if (total > MAX_KEPT_BYTES) this.#drawn.delete(key);
    }
  }

  forget(chatId: number): void {
    for (const [key, drawn] of this.#drawn) if (drawn.chatId === chatId) this.#drawn.delete(key);
  }
}
