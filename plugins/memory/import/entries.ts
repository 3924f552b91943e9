// An export's messages as history entries.
import { type HistoryEntry, momentOf, type Sender, storable, z } from "skald-bot/plugin";

export type ImportedEntry = Omit<HistoryEntry, "id" | "imported">;

const part = z.union([z.string(), z.object({ text: z.string(), href: z.string().optional() })]);
const exported = z.object({
  id: z.coerce.number().int(),
  type: z.string().optional(),
  action: z.string().optional(),
  date: z.string().optional(),
  date_unixtime: z.coerce.number().optional(),
  from: z.string().nullish(),
  from_id: z.union([z.string(), z.number()]).nullish(),
  forwarded_from: z.string().nullish(),
  reply_to_message_id: z.coerce.number().int().optional(),
  /** Only on a reply to a message in another chat. */
  reply_to_peer_id: z.unknown().optional(),
  poll: z.object({ question: z.string(), answers: z.array(z.object({ text: z.string() })) }).optional(),
  file_name: z.string().optional(),
  media_type: z.string().optional(),
  text: z.union([z.string(), z.array(part)]).default(""),
});
type Exported = z.infer<typeof exported>;

/** The Bot API's id for a supergroup or channel, whose export has the short form. */
export const channelAddress = (id: number): number => -1_000_000_000_000 - id;

function textOf({ text, poll, file_name, media_type }: Exported): string {
  if (poll) return storable(`[poll: ${poll.question}] ${poll.answers.map((answer) => answer.text).join(" / ")}`);
  const parts = typeof text === "string" ? [text] : text;
  const words = parts.map((one) => (typeof one === "string" ? one : one.text + (one.href ? ` (${one.href})` : "")));
  return storable(words.join("") || (file_name && !media_type ? `[document: ${file_name}]` : ""));
}

export interface Origin {
  /** The chat's id, as the Bot API has it. */
  address: number;
  /** The id to store a message under. */
  messageIdOf(id: number): number;
  timezone: string;
}

export class EntryReader {
  unreadable = 0;
  /** An export names no topics, but a topic's messages reply to its first message or to one another. */
  readonly #topics = new Map<number, number>();

  constructor(private readonly origin: Origin) {}

  #senderOf({ from, from_id }: Exported): Sender {
    const [, prefix, digits = 0] = /^([a-z]*)(\d{1,15})$/.exec(String(from_id)) ?? [];
    const name = storable(from ?? "Deleted Account");
    if (prefix !== "channel") return { id: Number(digits), name, kind: "user" };
    const id = channelAddress(Number(digits));
    return { id, name, kind: id === this.origin.address ? "anonymous_admin" : "channel" };
  }

  #dateOf({ date, date_unixtime }: Exported): number {
    if (date_unixtime !== undefined) return new Date(date_unixtime * 1000).getTime();
    return date && !Number.isNaN(Date.parse(`${date}Z`)) ? momentOf(date, this.origin.timezone) : NaN;
  }

  /** Undefined for what has no words, such as a sticker or a member joining. */
  read(written: unknown): ImportedEntry | undefined {
    const message = exported.safeParse(written).data;
    const date = message ? this.#dateOf(message) : NaN;
    if (!message || !(date >= 0 && date <= Date.now() * 2)) return void this.unreadable++;
    const repliesTo = message.reply_to_peer_id ? undefined : message.reply_to_message_id;
    const threadId = message.action === "topic_created" ? message.id : this.#topics.get(repliesTo ?? 0);
    if (threadId) this.#topics.set(message.id, threadId);
    const text = textOf(message);
    if (message.type === "service" || !text.trim()) return undefined;
    return {
      threadId: threadId ?? 0,
      messageId: this.origin.messageIdOf(message.id),
      replyTo: repliesTo && repliesTo !== threadId ? this.origin.messageIdOf(repliesTo) : undefined,
      role: "user",
      sender: this.#senderOf(message),
      text,
      date,
      forwardedFrom: message.forwarded_from ? storable(message.forwarded_from) : undefined,
    };
  }
}
