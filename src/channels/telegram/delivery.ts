import type { InlineKeyboardMarkup, ReactionTypeEmoji, ReplyParameters } from "grammy/types";
import { GrammyError, InputFile } from "grammy/web";
import { type Delivery, DeliveryError, type DeliveryFailure, type Destination } from "../../api/channel.ts";
import { imageType } from "../../lib/image-type.ts";
import { MESSAGE_LENGTH, plainText, withLinksSpelt } from "../../lib/text/rich-text.ts";
import { MINUTE, SECOND } from "../../lib/time.ts";
import { isRefusal, type TelegramClient } from "./client.ts";

type Of<Type> = Extract<Delivery, { type: Type }>;

const MAX_PHOTO_BYTES = 10 * 2 ** 20;
const UPLOAD_DEADLINE = 5 * MINUTE;
/** Refusals that no change to the message can help. */
const HOPELESS =
  /upgraded to a supergroup|thread not found|topic_(closed|deleted)|chat not found|no rights|not enough rights/i;

export function addressed({ address, threadId }: Destination): { chat_id: number; message_thread_id?: number } {
  return { chat_id: address, message_thread_id: threadId || undefined };
}

function replying(messageId: number | undefined): ReplyParameters | undefined {
  return messageId && messageId > 0 ? { message_id: messageId, allow_sending_without_reply: true } : undefined;
}

function markup(keyboard: Of<"text">["keyboard"]): InlineKeyboardMarkup | undefined {
  const inline_keyboard = keyboard?.map((row) =>
    row.map(({ label: text, ...target }) =>
      "url" in target ? { text, url: target.url } : { text, callback_data: target.data },
    ),
  );
  return inline_keyboard && { inline_keyboard };
}

function isFixable(error: unknown): boolean {
  return isRefusal(error, /./) && !isRefusal(error, HOPELESS);
}

async function sendText(client: TelegramClient, to: Destination, delivery: Of<"text">): Promise<number> {
  const { content, replaces, replyTo } = delivery;
  const body = {
    text: content.text,
    entities: content.entities.length ? content.entities : undefined,
    reply_markup: markup(delivery.keyboard),
    // Telegram would fetch a link that the model was tricked into filling with the chat's words.
    link_preview_options: { is_disabled: true },
  };
  try {
    if (!replaces) {
      const message = { ...addressed(to), ...body, reply_parameters: replying(replyTo) };
      return (await client.call((api, signal) => api.sendMessage(message, signal))).message_id;
    }
    await client.call((api, signal) =>
      api.editMessageText({ chat_id: to.address, message_id: replaces, ...body }, signal),
    );
    return replaces;
  } catch (error) {
    if (replaces && isRefusal(error, /not modified/i)) return replaces;
    if (!isFixable(error)) throw error;
    // Each retry gives up one thing, starting with what the refusal names.
    const retry = (change: Partial<Of<"text">>): Promise<number> => sendText(client, to, { ...delivery, ...change });
    if (replaces && isRefusal(error, /to edit not found|can't be edited|message_id_invalid/i))
      return retry({ replaces: undefined });
    if (replyTo && isRefusal(error, /repl(y|ied)/i)) return retry({ replyTo: undefined });
    if (content.entities.length) {
      const spelt = withLinksSpelt(content);
      return retry({ content: plainText(spelt.length <= MESSAGE_LENGTH ? spelt : content.text) });
    }
    if (replaces) return retry({ replaces: undefined });
    throw error;
  }
}

async function sendFile(
  client: TelegramClient,
  to: Destination,
  { name, bytes, replyTo }: Of<"file">,
): Promise<number> {
  const common = { ...addressed(to), reply_parameters: replying(replyTo) };
  // grammY writes the name into a header unquoted.
  const upload = (): InputFile => new InputFile(bytes, name.replace(/[\p{Cc}";\\]/gu, "_"));
  const options = { deadline: UPLOAD_DEADLINE };
  if (bytes.length <= MAX_PHOTO_BYTES && /png|jpeg|webp/.test(imageType(bytes) ?? "")) {
    try {
      return (await client.call((api, signal) => api.sendPhoto({ ...common, photo: upload() }, signal), options))
        .message_id;
    } catch (error) {
      if (!isFixable(error) && !isRefusal(error, /rights to send photos/i)) throw error;
    }
  }
  return (await client.call((api, signal) => api.sendDocument({ ...common, document: upload() }, signal), options))
    .message_id;
}

/** Returns the id of the inline message that shows the content. */
export async function answerGuest(
  client: TelegramClient,
  { queryId, inlineId, content }: Omit<Of<"guest">, "type">,
): Promise<string> {
  const { text, entities } = content;
  const style = { entities, link_preview_options: { is_disabled: true } };
  try {
    if (inlineId) {
      await client.call((api, signal) => api.editMessageText({ inline_message_id: inlineId, text, ...style }, signal));
      return inlineId;
    }
    const result = {
      type: "article",
      id: "answer",
      title: "Answer",
      input_message_content: { message_text: text, ...style },
    } as const;
    const sent = await client.call((api, signal) => api.answerGuestQuery({ guest_query_id: queryId, result }, signal));
    return sent.inline_message_id;
  } catch (error) {
    if (!entities.length || !isFixable(error)) throw error;
    return answerGuest(client, { queryId, inlineId, content: plainText(text) });
  }
}

function classify(error: unknown): DeliveryFailure {
  if (!(error instanceof GrammyError)) return { kind: "transient" };
  const { error_code: code, parameters, description } = error;
  if (parameters.migrate_to_chat_id) return { kind: "moved", to: parameters.migrate_to_chat_id };
  if (code === 429) return { kind: "wait", ms: (parameters.retry_after ?? 5) * SECOND };
  if (code === 403 || /chat not found/i.test(description)) return { kind: "gone" };
  // A refused token is transient too: the answer waits for the operator to put it right.
  return code === 400 || code === 413 ? { kind: "refused" } : { kind: "transient" };
}

export function deliveryError(client: TelegramClient, error: unknown): DeliveryError {
  return new DeliveryError(classify(error), client.explain(error));
}

export async function deliver(
  client: TelegramClient,
  to: Destination,
  delivery: Delivery,
): Promise<number | undefined> {
  try {
    switch (delivery.type) {
      case "text":
        return await sendText(client, to, delivery);
      case "file":
        return await sendFile(client, to, delivery);
      case "guest":
        return void (await answerGuest(client, delivery));
      case "reaction": {
        const reaction = [{ type: "emoji", emoji: delivery.emoji } as ReactionTypeEmoji];
        const target = { chat_id: to.address, message_id: delivery.messageId };
        return void (await client.call((api, signal) => api.setMessageReaction({ ...target, reaction }, signal)));
      }
      case "delete":
        if (delivery.messageId <= 0) return undefined;
        await client.call((api, signal) =>
          api.deleteMessage({ chat_id: to.address, message_id: delivery.messageId }, signal),
        );
        return undefined;
    }
  } catch (error) {
    const failed = deliveryError(client, error);
    // All guests share one queue, and one chat's refusal says nothing of the others.
    throw delivery.type === "guest" && failed.failure.kind === "gone"
      ? new DeliveryError({ kind: "refused" }, failed.message)
      : failed;
  }
}
