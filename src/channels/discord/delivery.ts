import { createHash, randomUUID } from "node:crypto";
import * as z from "zod";
import type { DeliveryFailure, Destination, OutgoingFile, SendOptions } from "../../api/channel.ts";
import { DeliveryError } from "../../api/channel.ts";
import { describeError } from "../../lib/errors.ts";
import type { RichText } from "../../lib/text/rich-text.ts";
import { plainText, withLinksSpelt } from "../../lib/text/rich-text.ts";
import { MINUTE } from "../../lib/time.ts";
import { componentsOf } from "./buttons.ts";
import type { Client } from "./client.ts";
import { markdownOf } from "./markdown.ts";
import type { CallOptions, Method } from "./rest.ts";
import { isRefusal, RateLimited, unlessRefused } from "./rest.ts";
import { describeRecording } from "./voice.ts";
import type { WireMessage } from "./wire.ts";
import { identified, messageSchema, snowflakeAt } from "./wire.ts";

export const MESSAGE_CHARS = 2000;
/** Discord would fetch a link that the model was tricked into filling with the chat's words. */
export const SUPPRESS_EMBEDS: number = 1 << 2;
export const VOICE_MESSAGE: number = 1 << 13;

const NONCE_CHARS = 25;
/** Discord knows a nonce again for "a few minutes". */
const NONCE_LASTS = 2 * MINUTE;
const RECENT_SENDS = 200;

const UNKNOWN_CHANNEL = 10003;
const CLOSED_TO_PRIVATE = [50007, 50278];
const NOT_PERMITTED = [50001, 50013];
const NO_REPLY_WITHOUT_HISTORY = 160002;

export interface Draft {
  content?: string;
  poll?: { question: { text: string } };
  [field: string]: unknown;
}

interface Body extends Draft {
  content: string;
  allowed_mentions: { parse: []; users: string[]; replied_user: boolean };
}

/** Only a refused text says that the bot may not speak, and a thread's troubles are not its channel's. */
function failureOf(error: unknown, { topic }: Destination, isText: boolean): DeliveryFailure {
  if (error instanceof RateLimited) return { kind: "wait", ms: error.ms };
  if (!topic && isRefusal(error, UNKNOWN_CHANNEL, ...CLOSED_TO_PRIVATE)) return { kind: "gone" };
  if (!topic && isText && isRefusal(error, ...NOT_PERMITTED)) return { kind: "muted" };
  return { kind: isRefusal(error) ? "refused" : "transient" };
}

/** Tells the outbox what a failure means. */
export function delivering<Result>(to: Destination, call: Promise<Result>, isText = false): Promise<Result> {
  return call.catch((error: unknown) => {
    throw error instanceof DeliveryError
      ? error
      : new DeliveryError(failureOf(error, to, isText), describeError(error));
  });
}

/** An edit inherits none of this, and without `allowed_mentions` every mention would ping. */
export function bodyOf(content: RichText, { keyboard }: SendOptions = {}): Body {
  const users = new Set(content.entities.flatMap((entity) => (entity.type === "mention" ? entity.user : [])));
  return {
    content: markdownOf(content),
    allowed_mentions: { parse: [], users: [...users], replied_user: true },
    flags: SUPPRESS_EMBEDS,
    components: componentsOf(keyboard),
  };
}

/** A slash command leaves no message to reply to, so only a mention reaches its author. */
function calling(user: string | undefined, body: Body): Body {
  const content = `${body.content}\n<@${user}>`;
  if (!user || content.length > MESSAGE_CHARS) return body;
  const { allowed_mentions: allowed } = body;
  return { ...body, content, allowed_mentions: { ...allowed, users: [...new Set([...allowed.users, user])] } };
}

function isSame(sent: WireMessage, { content = "", poll }: Draft, file: OutgoingFile | undefined): boolean {
  return (
    sent.content === content.trim() &&
    sent.attachments[0]?.size === file?.bytes.length &&
    sent.poll?.question.text === poll?.question.text
  );
}

export class Courier {
  /** An earlier message with the same words is not the one that is looked for. */
  #recent: string[] = [];

  constructor(private readonly client: Client) {}

  /** A call below the channel's path. The outbox does the waiting, so that no other chat is held up. */
  call(to: Destination, method: Method, path: string, options?: CallOptions): Promise<unknown> {
    const { places, rest } = this.client;
    return places.channelOf(to).then((id) => rest.call(method, `/channels/${id}${path}`, { patience: 0, ...options }));
  }

  async sendText(to: Destination, content: RichText, options: SendOptions): Promise<string> {
    const body = calling(options.notify, bodyOf(content, options));
    if (body.content.length <= MESSAGE_CHARS) return delivering(to, this.post(to, body, options), true);
    // The outbox cannot cut a link's address. Discord's own app sends what is too long in this way.
    const file = { name: "message.txt", bytes: Buffer.from(withLinksSpelt(content)) };
    return this.sendFile(to, file, options);
  }

  async sendFile(to: Destination, { name, bytes, isVoice }: OutgoingFile, options: SendOptions): Promise<string> {
    const filename = name.replace(/[\p{Cc}"/\\]/gu, "_");
    const recording = isVoice ? describeRecording(bytes) : undefined;
    const attachments = [{ id: 0, filename, ...recording }];
    const { allowed_mentions, ...ordinary } = bodyOf(plainText(""), options);
    const body = { allowed_mentions, attachments, ...(recording ? { flags: VOICE_MESSAGE } : ordinary) };
    const file = { name: filename, bytes, type: recording && "audio/ogg" };
    return delivering(to, this.post(to, body, options, file));
  }

  async edit(to: Destination, messageId: string, content: RichText, options: SendOptions): Promise<void> {
    await delivering(to, this.call(to, "PATCH", `/messages/${messageId}`, { body: bodyOf(content, options) }));
  }

  /** Posts a message once, however often it is asked to under one key. */
  async post(to: Destination, draft: Draft, options: SendOptions, file?: CallOptions["file"]): Promise<string> {
    const { key = randomUUID(), replyTo } = options;
    const nonce = createHash("sha256").update(key).digest("base64url").slice(0, NONCE_CHARS);
    const attempt = async (message_id: string | undefined): Promise<string> => {
      // A slash command has an id, but is no message.
      const message_reference = message_id && { message_id, fail_if_not_exists: false };
      const body = { ...draft, nonce, enforce_nonce: true, message_reference };
      return identified.parse(await this.call(to, "POST", "/messages", { body, file })).id;
    };
    const id =
      (await this.#sentBefore(to, draft, options, file)) ??
      (await attempt(replyTo).catch(unlessRefused(NO_REPLY_WITHOUT_HISTORY))) ??
      (await attempt(undefined));
    this.#recent = [id, ...this.#recent.slice(0, RECENT_SENDS)];
    return id;
  }

  /** Once Discord may have forgotten the nonce, only the channel's history tells. */
  async #sentBefore(to: Destination, draft: Draft, { triedSince, replyTo }: SendOptions, file?: OutgoingFile) {
    if (triedSince === undefined || Date.now() - triedSince < NONCE_LASTS) return undefined;
    const page = await this.call(to, "GET", `/messages?after=${snowflakeAt(triedSince)}&limit=100`).catch(
      unlessRefused(),
    );
    return z
      .array(messageSchema)
      .parse(page ?? [])
      .filter(({ id, author }) => author.id === this.client.me.id && !this.#recent.includes(id))
      .find((sent) => (sent.message_reference?.message_id ?? replyTo) === replyTo && isSame(sent, draft, file))?.id;
  }
}
