import type { Place } from "../chats/place.ts";
import { texts } from "../chats/texts.ts";
import { plainText, type RichText, splitRichText } from "../lib/text/rich-text.ts";
import { SECOND } from "../lib/time.ts";
import type { Answer } from "../outbox/replies.ts";
import { render } from "../outbox/replies.ts";
import type { Store } from "../store/index.ts";
import type { Display, DisplayOptions } from "./display.ts";

const PLACEHOLDER_AFTER = 1.5 * SECOND;

function within(content: RichText, maxChars: number): RichText {
  if (content.text.length <= maxChars) return content;
  const [start = plainText("")] = maxChars > 1 ? splitRichText(content, maxChars - 1) : [];
  return { ...start, text: `${start.text}…` };
}

/** A guest query takes one answer. A slow turn spends it on a placeholder, which it then edits. */
export class GuestDisplay implements Display {
  #timer: NodeJS.Timeout | undefined;
  #placing: Promise<void> = Promise.resolve();

  constructor(
    private readonly place: Place,
    private readonly queryId: string,
    private readonly options: Pick<DisplayOptions, "standing" | "save">,
  ) {}

  begin(): void {
    if (this.options.standing.inlineId) return;
    this.#timer = setTimeout(() => {
      this.#placing = this.#putPlaceholder().catch((err: unknown) =>
        this.place.runtime.log.warn({ err }, "a preview failed"),
      );
    }, PLACEHOLDER_AFTER);
  }

  async #putPlaceholder(): Promise<void> {
    const { runtime, locale } = this.place;
    this.options.standing.inlineId = await runtime.channel.answerGuest(this.queryId, plainText(texts[locale].working));
    await this.options.save();
  }

  text(): void {}
  status(): void {}

  close(): Promise<void> {
    clearTimeout(this.#timer);
    return this.#placing;
  }

  async conclude(answer: Answer | undefined, store: Store): Promise<void> {
    const { place, queryId } = this;
    const { inlineId } = this.options.standing;
    const final = answer ?? (inlineId ? { text: texts[place.locale].failed } : undefined);
    if (!final) return;
    const whole = render(final, (text) => place.redact(text));
    const content = within(whole, place.runtime.config.GUEST_MODE_MAX_REPLY_CHARS);
    await place.runtime.outbox.post(place, [{ type: "guest", queryId, inlineId, content }], { store });
  }
}
