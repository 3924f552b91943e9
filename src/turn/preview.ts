import PQueue from "p-queue";
import type { ToolCall } from "../api/model.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Port } from "../gateway/port.ts";
import { clip } from "../lib/text/clip.ts";
import { plainText, type RichText } from "../lib/text/rich-text.ts";
import { SECOND } from "../lib/time.ts";
import type { Answer } from "../outbox/fitting.ts";
import { render, splitFor } from "../outbox/fitting.ts";
import type { Store } from "../store/index.ts";
import type { Display, DisplayNeeds, DisplayOptions } from "./display.ts";

/** Long enough for a quick answer to arrive as one message, and for most plans to turn into tool calls unseen. */
const HOLD_BACK = SECOND;
const STATUS_AFTER = 2 * SECOND;
const FIRST_INTERVAL = SECOND;
/** How the interval grows. */
const LIVELY = { factor: 1.25, longest: 4 * SECOND };
const SPARING = { factor: 2, longest: 60 * SECOND };
/** A draft fades after 30 seconds, and its Stop button with it. */
const DRAFT_LASTS = 20 * SECOND;
const DETAIL_CHARS = 300;
const TYPING_AFTER = 100;
const TYPING_LASTS = 4.5 * SECOND;

/** What a chat sees of a turn in progress: typing, then the growing answer or a status. None of it is retried. */
export class Preview implements Display {
  readonly #statusText: string;
  readonly #port: Port;
  readonly #asDraft: boolean;
  #typing: NodeJS.Timeout | undefined;
  /** The answer so far, or undefined for the status. */
  #wanted: string | undefined;
  #shown = "";
  #shownAt = 0;
  #timer: NodeJS.Timeout | undefined;
  #sending: PQueue | undefined;
  #interval = FIRST_INTERVAL;
  #closed = false;
  #calls: ToolCall[] = [];

  constructor(
    private readonly needs: DisplayNeeds,
    private readonly conversation: Conversation,
    private readonly options: DisplayOptions,
  ) {
    this.#statusText = conversation.say.working;
    this.#port = needs.gateway.port(conversation.channel);
    this.#asDraft = conversation.kind === "private" && this.#port.can("draft");
  }

  begin(): void {
    if (this.#closed) return;
    const type = (): void => {
      this.#port.showTyping(this.conversation);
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

  tools(calls: ToolCall[]): void {
    if (this.#closed || !this.#port.can("activity")) return;
    const { conversation } = this;
    this.#calls = calls;
    const tools = calls.map(({ name, arguments: json, result }) => ({
      name: clip(conversation.redact(name), DETAIL_CHARS),
      detail: clip(conversation.redact(json), DETAIL_CHARS),
      done: result !== undefined,
    }));
    this.#inTurn(() => this.#port.activity(conversation, this.options.turnId, tools));
  }

  status(): void {
    if (this.#port.can("activity")) {
      // The calls stand in place of a status, and of what was written before them.
      clearTimeout(this.#timer);
      [this.#wanted, this.#timer, this.#shown] = [undefined, undefined, ""];
      return;
    }
    const planIsShowing = this.#shown !== "" && this.#shown !== this.#statusText;
    const statusIsDue = this.#wanted === undefined && this.#timer;
    this.#wanted = undefined;
    if (!statusIsDue) this.#schedule(planIsShowing ? 0 : STATUS_AFTER);
  }

  async close(): Promise<void> {
    // A call that was cut short would seem to run for ever.
    if (this.#calls.some(({ result }) => result === undefined))
      this.tools(this.#calls.map((call) => ({ ...call, result: "" })));
    this.#closed = true;
    clearTimeout(this.#timer);
    clearTimeout(this.#typing);
    await this.#sending?.onIdle();
  }

  async conclude(answer: Answer | undefined, store: Store): Promise<void> {
    const { conversation } = this;
    const { turnId, replyTo } = this.options;
    const { messageId } = this.options.placeholder;
    if (answer)
      await this.needs.replies.sendAnswer(conversation, answer, { replyTo, replaces: messageId, turnId, store });
    else if (messageId) await this.needs.replies.delete(conversation, messageId, store);
  }

  #schedule(ms: number): void {
    clearTimeout(this.#timer);
    if (this.#closed || this.conversation.character.style || !(this.#asDraft || this.#port.can("edit"))) return;
    this.#timer = setTimeout(() => this.#inTurn(() => this.#update()), Math.min(ms, this.#port.limits.previewMs ?? ms));
  }

  #inTurn(show: () => Promise<void>): void {
    this.#sending ??= new PQueue({ concurrency: 1 });
    this.#sending.add(show).catch((err: unknown) => this.needs.log.warn({ err }, "a preview failed"));
  }

  #content(): RichText | undefined {
    if (this.#wanted === undefined) return this.#port.can("activity") ? undefined : plainText(this.#statusText);
    const text = this.conversation.redactor.redactUnfinished(this.#wanted);
    return splitFor(this.#port, render({ text, markdown: true }, this.conversation))[0];
  }

  async #update(): Promise<void> {
    const content = this.#closed ? undefined : this.#content();
    const fades = this.#asDraft && this.#shown !== "";
    if (!content || (content.text === this.#shown && !(fades && performance.now() - this.#shownAt >= DRAFT_LASTS))) {
      if (fades) this.#schedule(this.#interval);
      else this.#timer = undefined;
      return;
    }
    await this.needs.outbox.ifSpare(this.conversation, () => this.#show(content));
    this.#schedule(this.#interval);
    const { factor, longest } = this.#port.limits.keepsEdits ? SPARING : LIVELY;
    this.#interval = Math.min(this.#interval * factor, longest);
  }

  async #show(content: RichText): Promise<void> {
    const { turnId, replyTo, placeholder, save } = this.options;
    if (this.#asDraft) await this.#port.draft(this.conversation, turnId, content);
    else {
      const replaces = placeholder.messageId;
      const receipt = await this.#port.deliver(this.conversation, { type: "text", content, replyTo, replaces });
      placeholder.messageId = receipt.messageId;
      if (placeholder.messageId !== replaces) await save();
    }
    this.#shown = content.text;
    this.#shownAt = performance.now();
  }
}
