import type { InlineKeyboardMarkup, MessageEntity, ReplyParameters } from "grammy/types";
import { GrammyError, InputFile } from "grammy/web";
import type { DeliveryFailure, Destination, OutgoingFile, SendOptions } from "../../api/channel.ts";
import { DeliveryError } from "../../api/channel.ts";
import { imageType } from "../../lib/image-type.ts";
import type { RichText } from "../../lib/text/rich-text.ts";
import { MESSAGE_LENGTH, plainText, withLinksSpelt } from "../../lib/text/rich-text.ts";
import { MINUTE, SECOND } from "../../lib/time.ts";
import type { TelegramClient } from "./client.ts";
import { isRefusal } from "./client.ts";

const MAX_PHOTO_BYTES = 10 * 2 ** 20;
const UPLOAD_DEADLINE = 5 * MINUTE;
/** Refusals that no change to the message can help. */
const HOPELESS =
  /upgraded to a supergroup|thread not found|topic_(closed|deleted)|chat not found|no rights|not enough rights/i;
const MUTED = /not enough rights to send text|no rights to send a message|chat_restricted|chat_send_plain_forbidden/i;
/** A user may bar voice notes, and still be written to. */
const NO_VOICE_NOTES = /voice_messages_forbidden|voices_forbidden|receiving of voice/i;
const NOT_EDITABLE = /to edit not found|can't be edited|message_id_invalid/i;
/** Telegram would fetch a link that the model was tricked into filling with the chat's words. */
const NO_PREVIEW = { link_preview_options: { is_disabled: true } };

/** With `connection`, the message goes out in a connected account's name. */
export type Addressee = Destination & { connection?: string };

export function addressed({ chat, topic, connection }: Addressee): {
  chat_id: number;
  message_thread_id?: number;
  business_connection_id?: string;
} {
  return {
    chat_id: Number(chat),
    message_thread_id: topic ? Number(topic) : undefined,
    business_connection_id: connection,
  };
}

export function aimedAt({ chat }: Destination, messageId: string): { chat_id: number; message_id: number } {
  return { chat_id: Number(chat), message_id: Number(messageId) };
}

export function replying(messageId: string | undefined): ReplyParameters | undefined {
  return messageId ? { message_id: Number(messageId), allow_sending_without_reply: true } : undefined;
}

export function markup(keyboard: SendOptions["keyboard"]): InlineKeyboardMarkup | undefined {
  const inline_keyboard = keyboard?.map((row) =>
    row.map(({ label: text, ...target }) =>
      "url" in target ? { text, url: target.url } : { text, callback_data: target.data },
    ),
  );
  return inline_keyboard && { inline_keyboard };
}

export function entitiesOf({ text, entities }: RichText): MessageEntity[] {
  return entities.map((entity) => {
    if (entity.type !== "mention") return entity;
    const { offset, length } = entity;
    const user = { id: Number(entity.user), is_bot: false, first_name: text.slice(offset, offset + length) };
    return { type: "text_mention", offset, length, user };
  });
}

function bodyOf(content: RichText, { keyboard }: SendOptions) {
  const { text, entities } = content;
  return {
    text,
    entities: entities.length ? entitiesOf(content) : undefined,
    reply_markup: markup(keyboard),
    ...NO_PREVIEW,
  };
}

function isFixable(error: unknown): boolean {
  return isRefusal(error, /./) && !isRefusal(error, HOPELESS);
}

function unformatted(content: RichText): RichText {
  const spelt = withLinksSpelt(content);
  return plainText(spelt.length <= MESSAGE_LENGTH ? spelt : content.text);
}

export async function sendText(
  client: TelegramClient,
  to: Destination,
  content: RichText,
  options: SendOptions,
): Promise<number> {
  const message = { ...addressed(to), ...bodyOf(content, options), reply_parameters: replying(options.replyTo) };
  try {
    return (await client.call((api, signal) => api.sendMessage(message, signal))).message_id;
  } catch (error) {
    if (!isFixable(error)) throw error;
    // Each retry gives up one thing, starting with what the refusal names.
    if (options.replyTo && isRefusal(error, /repl(y|ied)/i))
      return sendText(client, to, content, { ...options, replyTo: undefined });
    if (content.entities.length) return sendText(client, to, unformatted(content), options);
    throw error;
  }
}

export async function editText(
  client: TelegramClient,
  target: ReturnType<typeof aimedAt>,
  content: RichText,
  options: SendOptions,
): Promise<void> {
  try {
    await client.call((api, signal) => api.editMessageText({ ...target, ...bodyOf(content, options) }, signal));
  } catch (error) {
    if (isRefusal(error, /not modified/i)) return;
    if (!content.entities.length || !isFixable(error) || isRefusal(error, NOT_EDITABLE)) throw error;
    await editText(client, target, unformatted(content), options);
  }
}

export async function sendFile(
  client: TelegramClient,
  to: Destination,
  { name, bytes, isVoice }: OutgoingFile,
  { replyTo }: SendOptions,
): Promise<number> {
  const common = { ...addressed(to), reply_parameters: replying(replyTo) };
  // grammY writes the name into a header unquoted.
  const upload = (): InputFile => new InputFile(bytes, name.replace(/[\p{Cc}";\\]/gu, "_"));
  const options = { deadline: UPLOAD_DEADLINE };
  if (isVoice)
    return (await client.call((api, signal) => api.sendVoice({ ...common, voice: upload() }, signal), options))
      .message_id;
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
  queryId: string,
  content: RichText,
  inlineId?: string,
): Promise<string> {
  const { text, entities } = content;
  const style = { entities: entitiesOf(content), ...NO_PREVIEW };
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
    return answerGuest(client, queryId, plainText(text), inlineId);
  }
}

function classify(error: unknown): DeliveryFailure {
  if (!(error instanceof GrammyError)) return { kind: "transient" };
  const { error_code: code, parameters, description } = error;
  if (parameters.migrate_to_chat_id) return { kind: "moved", to: String(parameters.migrate_to_chat_id) };
  if (code === 429) return { kind: "wait", ms: (parameters.retry_after ?? 5) * SECOND };
  if (MUTED.test(description)) return { kind: "muted" };
  if (NO_VOICE_NOTES.test(description)) return { kind: "refused" };
  if (code === 403 || /chat not found/i.test(description)) return { kind: "gone" };
  // A refused token is transient too: the answer waits for the operator to put it right.
  return code === 400 || code === 413 ? { kind: "refused" } : { kind: "transient" };
}

/** Turns a call's failure into a `DeliveryError`. */
export function delivering<Result>(client: TelegramClient, call: Promise<Result>): Promise<Result> {
  return call.catch((error: unknown) => {
    throw new DeliveryError(classify(error), client.explain(error));
  });
}
