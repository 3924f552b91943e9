import type { Destination } from "../channels/channel.ts";
import type { Place } from "../host/place.ts";
import { renderMarkdown } from "../text/markdown.ts";
import { plainText, type RichText, splitRichText } from "../text/rich-text.ts";
import { SECOND } from "../util/time.ts";

/** Long enough for a quick answer to arrive as one message, and for most plans to turn into tool calls unseen. */
const HOLD_BACK = SECOND;
const STATUS_AFTER = 2 * SECOND;
const FIRST_INTERVAL = SECOND;
const LONGEST_INTERVAL = 4 * SECOND;
const TYPING_LASTS = 4.5 * SECOND;

export interface PreviewOptions {
  turnId: number;
  replyTo: number | undefined;
  /** The preview that a crashed run of this turn left behind. */
  messageId: number | undefined;
  statusText: string;
  /** Called with the id of a new message, which the answer must later replace. */
  onMessage(messageId: number): Promise<void>;
}

/** What a chat sees of a turn in progress: typing, then the growing answer or a status. None of it is retried. */
export class Preview {
  readonly #to: Destination;
  readonly #typing: NodeJS.Timeout;
  #messageId: number | undefined;
  /** The answer so far, or undefined for the status. */
  #wanted: string | undefined;
  #shown = "";
  #timer: NodeJS.Timeout | undefined;
  #sending: Promise<void> = Promise.resolve();
  #interval = FIRST_INTERVAL;
  #closed = false;

  constructor(
    private readonly place: Place,
    private readonly options: PreviewOptions,
  ) {
    this.#to = { address: place.record.address, threadId: place.threadId };
    this.#messageId = options.messageId;
    const type = (): void => void place.runtime.channel.showTyping(this.#to).catch(() => {});
    this.#typing = setInterval(type, TYPING_LASTS);
    type();
  }

  text(soFar: string): void {
    if (!soFar.trim()) return;
    const first = this.#wanted === undefined;
    this.#wanted = soFar;
    if (first || !this.#timer) this.#schedule(first ? HOLD_BACK : this.#interval);
  }

  status(): void {
    const planIsShowing = this.#shown !== "" && this.#shown !== this.options.statusText;
    const statusIsDue = this.#wanted === undefined && this.#timer;
    this.#wanted = undefined;
    if (!statusIsDue) this.#schedule(planIsShowing ? 0 : STATUS_AFTER);
  }

  /** Ends the preview, and returns the message that the answer must replace, if there is one. */
  async close(): Promise<number | undefined> {
    this.#closed = true;
    clearTimeout(this.#timer);
    clearInterval(this.#typing);
    await this.#sending;
    return this.#messageId;
  }

  #schedule(ms: number): void {
    clearTimeout(this.#timer);
    if (this.#closed || this.place.runtime.channel.instant) return;
    this.#timer = setTimeout(() => {
      this.#sending = this.#sending
        .then(() => this.#update())
        .catch((err: unknown) => this.place.runtime.log.warn({ err }, "a preview failed"));
    }, ms);
  }

  #content(): RichText | undefined {
    if (this.#wanted === undefined) return plainText(this.options.statusText);
    return splitRichText(renderMarkdown(this.place.redactor.redactUnfinished(this.#wanted).toWellFormed()))[0];
  }

  async #update(): Promise<void> {
    const content = this.#closed ? undefined : this.#content();
    if (!content || content.text === this.#shown) {
      this.#timer = undefined;
      return;
    }
    await this.place.runtime.outbox.ifSpare(this.place.chatId, () => this.#show(content));
    this.#schedule(this.#interval);
    this.#interval = Math.min(this.#interval * 1.25, LONGEST_INTERVAL);
  }

  async #show(content: RichText): Promise<void> {
    const { channel } = this.place.runtime;
    const { turnId, replyTo, onMessage } = this.options;
    if (this.place.record.kind === "private") await channel.draft(this.#to, turnId, content);
    else {
      const replaces = this.#messageId;
      this.#messageId = await channel.deliver(this.#to, { type: "text", content, replyTo, replaces });
      if (this.#messageId && this.#messageId !== replaces) await onMessage(this.#messageId);
    }
    this.#shown = content.text;
  }
}
