import type { Place } from "../chats/place.ts";
import { texts } from "../chats/texts.ts";
import { plainText, type RichText, splitRichText } from "../lib/text/rich-text.ts";
import { SECOND } from "../lib/time.ts";
import type { Answer } from "../outbox/replies.ts";
import { render } from "../outbox/replies.ts";
import type { Store } from "../store/index.ts";
import type { Display, DisplayOptions } from "./display.ts";

/** Long enough for a quick answer to arrive as one message, and for most plans to turn into tool calls unseen. */
const HOLD_BACK = SECOND;
const STATUS_AFTER = 2 * SECOND;
const FIRST_INTERVAL = SECOND;
const LONGEST_INTERVAL = 4 * SECOND;
const TYPING_AFTER = 100;
const TYPING_LASTS = 4.5 * SECOND;

/** What a chat sees of a turn in progress: typing, then the growing answer or a status. None of it is retried. */
export class Preview implements Display {
  readonly #statusText: string;
  #typing: NodeJS.Timeout | undefined;
  /** The answer so far, or undefined for the status. */
  #wanted: string | undefined;
  #shown = "";
  #timer: NodeJS.Timeout | undefined;
  #sending: Promise<void> = Promise.resolve();
  #interval = FIRST_INTERVAL;
  #closed = false;

  constructor(
    private readonly place: Place,
    private readonly options: DisplayOptions,
  ) {
    this.#statusText = texts[place.locale].working;
  }

  begin(): void {
    if (this.#closed) return;
    const type = (): void => {
      this.place.runtime.channel.showTyping(this.place).catch(() => {});
      this.#typing = setTimeout(type, TYPING_LASTS);
    };
    this.#typing = setTimeout(type, TYPING_AFTER);
  }

  text(soFar: string): void {
    if (!soFar.trim()) return;
    const first = this.#wanted === undefined;
    this.#wanted = soFar;
    if (first || !this.#timer) this.#schedule(first ? HOLD_BACK : this.#interval);
  }

  status(): void {
    const planIsShowing = this.#shown !== "" && this.#shown !== this.#statusText;
    const statusIsDue = this.#wanted === undefined && this.#timer;
    this.#wanted = undefined;
    if (!statusIsDue) this.#schedule(planIsShowing ? 0 : STATUS_AFTER);
  }

  close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    clearTimeout(this.#typing);
    return this.#sending;
  }

  async conclude(answer: Answer | undefined, store: Store): Promise<void> {
    const { place } = this;
    const { turnId, replyTo } = this.options;
    const { messageId } = this.options.standing;
    if (answer) await place.send(answer, { replyTo, replaces: messageId, turnId, store });
    else if (messageId) await place.runtime.outbox.post(place, [{ type: "delete", messageId }], { store });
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
    if (this.#wanted === undefined) return plainText(this.#statusText);
    const { redactor } = this.place;
    const text = redactor.redactUnfinished(this.#wanted);
    return splitRichText(render({ text, markdown: true }, (shown) => redactor.redact(shown)))[0];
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
    const { turnId, replyTo, standing, save } = this.options;
    if (this.place.record.kind === "private") await channel.draft(this.place, turnId, content);
    else {
      const replaces = standing.messageId;
      standing.messageId = await channel.deliver(this.place, { type: "text", content, replyTo, replaces });
      if (standing.messageId !== replaces) await save();
    }
    this.#shown = content.text;
  }
}
