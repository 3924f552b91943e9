import type { Delivery, KeyboardButton } from "../channels/channel.ts";
import type { Button, Reply } from "../host/scope.ts";
import { storable } from "../text/clip.ts";
import { renderMarkdown } from "../text/markdown.ts";
import { plainText, splitRichText } from "../text/rich-text.ts";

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

/** A reply as messages. The first one replies or replaces, and the last one has the buttons. */
export function deliveriesOf(
  reply: Reply,
  redact: (text: string) => string,
  { replyTo, replaces }: { replyTo?: number; replaces?: number } = {},
): Delivery[] {
  const { text, markdown, buttons }: Exclude<Reply, string> = typeof reply === "string" ? { text: reply } : reply;
  const safe = redact(storable(text));
  const parts = splitRichText(markdown ? renderMarkdown(safe) : plainText(safe));
  const keyboard = buttons?.filter((row) => row.length).map((row) => row.map(keyboardButton));
  return parts.map((content, index) => ({
    type: "text",
    content,
    ...(index === 0 && { replyTo, replaces }),
    ...(index === parts.length - 1 && { keyboard }),
  }));
}
