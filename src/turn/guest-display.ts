import type { Conversation } from "../chats/conversation.ts";
import { plainText, type RichText, splitRichText } from "../lib/text/rich-text.ts";
import { SECOND } from "../lib/time.ts";
import type { Answer } from "../outbox/fitting.ts";
import { render } from "../outbox/fitting.ts";
import type { Store } from "../store/index.ts";
import type { Display, DisplayNeeds, DisplayOptions } from "./display.ts";

const PLACEHOLDER_AFTER = 1.5 * SECOND;

function shortened(content: RichText, maxChars: number): RichText {
  if (content.text.length <= maxChars) return content;
  const [start = plainText("")] = maxChars > 1 ? splitRichText(content, maxChars - 1) : [];
  return { ...start, text: `${start.text}…` };
}

/** A guest query takes one answer. A slow turn spends it on a placeholder, which it then edits. */
export class GuestDisplay implements Display {
  #timer: NodeJS.Timeout | undefined;
  #placing: Promise<void> | undefined;

  constructor(
    private readonly needs: DisplayNeeds,
    private readonly conversation: Conversation,
    private readonly queryId: string,
    private readonly options: Pick<DisplayOptions, "placeholder" | "save">,
  ) {}

  begin(): void {
    if (this.options.placeholder.inlineId) return;
    this.#timer = setTimeout(() => {
      this.#placing = this.#putPlaceholder().catch((err: unknown) => this.needs.log.warn({ err }, "a preview failed"));
    }, PLACEHOLDER_AFTER);
  }

  async #putPlaceholder(): Promise<void> {
    const { channel, say } = this.conversation;
    const working = { queryId: this.queryId, content: plainText(say.working) };
    this.options.placeholder.inlineId = await this.needs.gateway.port(channel).answerGuest(working);
    await this.options.save();
  }

  text(): void {}
  status(): void {}

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#placing;
  }

  async conclude(answer: Answer | undefined, store: Store): Promise<void> {
    const { conversation, queryId } = this;
    const { inlineId } = this.options.placeholder;
    const final = answer ?? (inlineId ? { text: conversation.say.failed } : undefined);
    if (!final) return;
    const whole = render(final, conversation);
    const content = shortened(whole, conversation.config.GUEST_MODE_MAX_REPLY_CHARS);
    await this.needs.outbox.post(conversation, [{ type: "guest", queryId, inlineId, content }], { store });
  }
}
