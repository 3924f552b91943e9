import type { Delivery, KeyboardButton } from "../api/channel.ts";
import type { Button, Reply } from "../api/scope.ts";
import { storable } from "../lib/text/clip.ts";
import { renderMarkdown } from "../lib/text/markdown.ts";
import { plainText, type RichText, splitRichText } from "../lib/text/rich-text.ts";

export interface Answer {
  text: string;
  markdown?: boolean;
}

const MAX_BUTTON_BYTES = 64;

function keyboardButton(button: Button): KeyboardButton {
  if ("url" in button) return button;
  const data = `${button.action}:${button.argument ?? ""}`;
  if (Buffer.byteLength(data) > MAX_BUTTON_BYTES)
    throw new Error(`The data of button "${button.label}" is over 64 bytes.`);
  return { label: button.label, data };
}

export function parseButtonData(data: string): { action: string; argument: string } {
  const [action = "", ...rest] = data.split(":");
  return { action, argument: rest.join(":") };
}

export function render({ text, markdown }: Answer, redact: (text: string) => string): RichText {
  const safe = redact(storable(text));
  if (!markdown) return plainText(safe);
  const rendered = renderMarkdown(safe);
  // Rendering drops escapes, which can join a secret up again.
  const again = redact(rendered.text);
  return again === rendered.text ? rendered : plainText(again);
}

/** A reply as messages. The first one replies or replaces, and the last one has the buttons. */
export function deliveriesOf(
  reply: Reply,
  redact: (text: string) => string,
  { replyTo, replaces }: { replyTo?: number; replaces?: number } = {},
): Delivery[] {
  const { buttons, ...words }: Exclude<Reply, string> = typeof reply === "string" ? { text: reply } : reply;
  const parts = splitRichText(render(words, redact));
  const keyboard = buttons
    ?.filter((row) => row.length)
    .map((row) => row.map((button) => keyboardButton({ ...button, label: redact(button.label) })));
  return parts.map((content, index) => ({
    type: "text",
    content,
    ...(index === 0 && { replyTo, replaces }),
    ...(index === parts.length - 1 && { keyboard }),
  }));
}
