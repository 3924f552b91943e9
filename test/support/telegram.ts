// A stand-in for the Bot API. It refuses what Telegram refuses.
import { type Handler, readForm, sendJson } from "./helpers.ts";

export const BOT = { id: 4242, is_bot: true, first_name: "Skald", username: "skald_test_bot" };
export const TOKEN = `${BOT.id}:TestTokenTestTokenTestTokenTestToke`;

export const user = (id: number, first_name = `Member ${id}`) => ({ id, is_bot: false, first_name });
export const OPERATOR = user(11, "Operator");
export const ADMIN = user(12, "Admin");
export const MEMBER = user(13, "Member");
export const group = (n: number) => ({ id: -1002000000000 - n, type: "supergroup", title: `Group ${n}` });
export const direct = ({ id, first_name }) => ({ id, type: "private", first_name });

/** What makes a message part of a forum topic. */
export const inTopic = (id: number) => ({
  message_thread_id: id,
  is_topic_message: true,
  reply_to_message: { message_id: id, date: 1, from: BOT, forum_topic_created: { name: `Topic ${id}` } },
});

export class Refusal extends Error {
  constructor(
    readonly code: number,
    description: string,
    readonly parameters?: object,
  ) {
    super(description);
  }
}

const badRequest = (reason: string) => new Refusal(400, `Bad Request: ${reason}`);

function checkedBody({ text = "", entities = [], reply_markup = undefined, message_thread_id = undefined }) {
  const buttons = reply_markup?.inline_keyboard.flat() ?? [];
  if (!text.trim()) throw badRequest("message text is empty");
  if (!text.isWellFormed()) throw badRequest("strings must be encoded in UTF-8");
  if (text.length > 4096) throw badRequest("message is too long");
  if (message_thread_id === 1) throw badRequest("message thread not found");
  if (entities.some(({ offset, length }) => length < 1 || offset + length > text.length)) {
    throw badRequest("can't parse entities");
  }
  const dotless = entities.find(({ url }) => url && !new URL(url).hostname.includes("."));
  if (dotless) throw badRequest(`entity URL '${dotless.url}' is invalid: Wrong HTTP URL`);
  if (buttons.some((button) => Buffer.byteLength(button.callback_data ?? "") > 64))
    throw badRequest("BUTTON_DATA_INVALID");
  if (buttons.length > 100) throw badRequest("reply markup is too long");
  return { text, entities, buttons };
}

export class FakeTelegram {
  /** Every call: `{ method, params, at }`. */
  calls = [];
  /** The bot's messages, with edits applied: `{ id, chat, thread, replyTo, kind, text, entities, buttons, file }`. */
  sent = [];
  admins = new Set([OPERATOR.id, ADMIN.id]);
  /** What getChatMember says of a user, where that is not the usual. */
  members = new Map();
  /** Every group's default permissions. */
  permissions = { can_send_messages: true };
  me = { ...BOT, can_read_all_group_messages: true, supports_guest_queries: true };
  /** Runs before each call. It may wait, or throw a `Refusal`. */
  intercept = (_method: string, _params) => undefined as unknown;
  /** Every update so far. */
  updates = [];
  #acknowledged = 0;
  #wakers = new Set<() => void>();
  #files = new Map<string, Buffer>();
  #lastId = 100;

  get unacknowledged() {
    return this.updates.length - this.#acknowledged;
  }

  callsTo(method: string) {
    return this.calls.filter((call) => call.method === method).map((call) => call.params);
  }

  /** What the bot has standing in a chat. */
  in(chat) {
    return this.sent.filter((message) => message.chat === chat.id && !message.deleted);
  }

  textsIn(chat) {
    return this.in(chat).map((message) => message.text);
  }

  push(update) {
    this.updates.push({ update_id: this.updates.length + 1, ...update });
    // Updates pushed in one go arrive in one batch.
    setImmediate(() => {
      for (const wake of this.#wakers) wake();
    });
  }

  /** For data that comes from another world: ids go on from where they were there. */
  continueFrom({ updates }: { updates: { length: number } }, lastId = 10_000) {
    this.updates.length = updates.length;
    this.#acknowledged = updates.length;
    this.#lastId = lastId;
  }

  forgetAcknowledgements() {
    this.#acknowledged = 0;
  }

  write(chat, from, text: string, extra = {}) {
    const entities = [...text.matchAll(/^\/\w+(?:@\w+)?|\B@\w+/g)].map(({ 0: found, index }) => ({
      type: found.startsWith("/") ? "bot_command" : "mention",
      offset: index,
      length: found.length,
    }));
    const captioned = ["photo", "document", "voice", "audio"].some((kind) => kind in extra);
    const words = !text ? {} : captioned ? { caption: text, caption_entities: entities } : { text, entities };
    return { message_id: ++this.#lastId, date: Math.floor(Date.now() / 1000), chat, from, ...words, ...extra };
  }

  say(chat, from, text: string, extra = {}) {
    const message = this.write(chat, from, text, extra);
    this.push({ message });
    return message;
  }

  mention(chat, from, text: string, extra = {}) {
    return this.say(chat, from, `@${BOT.username} ${text}`, extra);
  }

  /** Returns the id of the callback query. */
  press(message, data: string, from) {
    const id = `press-${++this.#lastId}`;
    this.push({ callback_query: { id, from, chat_instance: "1", data, message: this.asUpdate(message) } });
    return id;
  }

  changeMembership(chat, from, before: string, after: string) {
    const member = (status: string) => ({ status, user: BOT });
    this.push({
      my_chat_member: { chat, from, date: 1, old_chat_member: member(before), new_chat_member: member(after) },
    });
  }

  /** Stores a file, and returns the fields that name it in a message. */
  file(bytes: Buffer, more = {}) {
    const file_id = `file-${++this.#lastId}`;
    this.#files.set(file_id, bytes);
    return { file_id, file_unique_id: file_id, file_size: bytes.length, ...more };
  }

  photo(bytes: Buffer) {
    return { photo: [this.file(bytes, { width: 1, height: 1 })] };
  }

  /** One of the bot's messages as an update would quote it. */
  asUpdate({ id, chat, thread, text, kind, file }) {
    return {
      message_id: id,
      date: 1,
      chat: { id: chat, type: chat > 0 ? "private" : "supergroup" },
      from: BOT,
      ...(kind === "photo" ? this.photo(file.bytes) : { text }),
      ...(thread && { message_thread_id: thread, is_topic_message: true }),
    };
  }

  handler: Handler = async (request, response) => {
    const [, isFile, token, name] = /^(\/file)?\/bot([^/]+)\/(.+)$/.exec(request.url) ?? [];
    try {
      if (token !== TOKEN) throw new Refusal(401, "Unauthorized");
      if (isFile) return response.end(this.#files.get(name));
      const multipart = request.headers["content-type"]?.startsWith("multipart");
      const params = multipart ? readForm(request) : JSON.parse(request.body.toString() || "{}");
      this.calls.push({ method: name, params, at: performance.now() });
      await this.intercept(name, params);
      const result = name === "getUpdates" ? await this.#poll(params, response) : this.#answer(name, params);
      sendJson(response, 200, { ok: true, result });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { code, message, parameters } = error;
      sendJson(response, code, { ok: false, error_code: code, description: message, parameters });
    }
  };

  async #poll({ offset = 0, timeout = 0, allowed_updates }, response) {
    this.#acknowledged = Math.max(this.#acknowledged, offset - 1);
    if (!this.unacknowledged && timeout) {
      await new Promise<void>((resolve) => {
        const wake = () => {
          clearTimeout(timer);
          this.#wakers.delete(wake);
          resolve();
        };
        const timer = setTimeout(wake, timeout * 1000);
        this.#wakers.add(wake);
        response.once("close", wake);
      });
    }
    const batch = this.updates.slice(this.#acknowledged, this.#acknowledged + 100);
    return batch.filter((update) => allowed_updates.some((kind) => kind in update));
  }

  #post(kind: string, params, body) {
    const me = this.members.get(BOT.id);
    const isMuted =
      me?.can_send_messages === false || (!this.permissions.can_send_messages && !this.admins.has(BOT.id));
    if (isMuted && params.chat_id < 0)
      throw badRequest(`not enough rights to send ${kind === "text" ? "text messages" : `${kind}s`} to the chat`);
    const reply =
      typeof params.reply_parameters === "string" ? JSON.parse(params.reply_parameters) : params.reply_parameters;
    const thread = Number(params.message_thread_id) || undefined;
    const message = {
      id: ++this.#lastId,
      kind,
      chat: Number(params.chat_id),
      thread,
      replyTo: reply?.message_id,
      ...body,
    };
    this.sent.push(message);
    return this.asUpdate(message);
  }

  #edit(params) {
    const message = this.sent.find(({ id, chat, inlineId }) =>
      params.inline_message_id
        ? inlineId === params.inline_message_id
        : id === params.message_id && chat === params.chat_id,
    );
    if (!message || message.deleted) throw badRequest("message to edit not found");
    const body = checkedBody(params);
    if (
      JSON.stringify(body) ===
      JSON.stringify({ text: message.text, entities: message.entities, buttons: message.buttons })
    ) {
      throw badRequest("message is not modified");
    }
    return this.asUpdate(Object.assign(message, body));
  }

  #answer(method: string, params) {
    const member = (id: number) => ({
      user: user(id),
      ...(this.members.get(id) ??
        (this.admins.has(id)
          ? { status: "administrator", can_manage_chat: true, can_delete_messages: true }
          : { status: "member" })),
    });
    switch (method) {
      case "getChat":
        return { id: params.chat_id, permissions: this.permissions };
      case "getMe":
        return this.me;
      case "sendMessage":
        return this.#post("text", params, checkedBody(params));
      case "sendPhoto":
      case "sendDocument": {
        const kind = method === "sendPhoto" ? "photo" : "document";
        return this.#post(kind, params, { text: "", buttons: [], file: params[params[kind].replace("attach://", "")] });
      }
      case "answerGuestQuery": {
        const { guest_query_id: inlineId, result } = params;
        if (this.sent.some((message) => message.inlineId === inlineId)) throw badRequest("query is too old");
        if (!result.title) throw badRequest("ARTICLE_TITLE_EMPTY");
        const { message_text: text, entities } = result.input_message_content;
        this.#post("guest", {}, { inlineId, ...checkedBody({ text, entities }) });
        return { inline_message_id: inlineId };
      }
      case "editMessageText":
        return this.#edit(params);
      case "sendMessageDraft":
        if (params.chat_id < 0) throw badRequest("TEXTDRAFT_PEER_INVALID");
        if (!params.draft_id) throw badRequest("RANDOM_ID_INVALID");
        return Boolean(checkedBody(params));
      case "deleteMessage":
        for (const message of this.sent) message.deleted ||= message.id === params.message_id;
        return true;
      case "getChatMember":
        return member(params.user_id);
      case "getChatAdministrators":
        return [...this.admins].map(member);
      case "getFile":
        if (!this.#files.has(params.file_id)) throw badRequest("invalid file_id");
        if (this.#files.get(params.file_id).length > 20 * 2 ** 20) throw badRequest("file is too big");
        return { file_id: params.file_id, file_path: params.file_id };
      case "setMyCommands":
        if (params.commands.some(({ command }) => !/^[a-z\d_]{1,32}$/.test(command)))
          throw badRequest("BOT_COMMAND_INVALID");
        return true;
      case "answerCallbackQuery":
        if (params.text?.length > 200) throw badRequest("MESSAGE_TOO_LONG");
        return true;
      case "setWebhook":
        if (!/^https:/.test(params.url) || !/^[\w-]{1,256}$/.test(params.secret_token)) throw badRequest("bad webhook");
        return true;
      case "setMessageReaction":
        if (!params.reaction.every(({ emoji }) => [..."👍❤🔥😁🎉"].includes(emoji)))
          throw badRequest("REACTION_INVALID");
        return true;
      case "deleteWebhook":
      case "sendChatAction":
        return true;
      default:
        throw new Refusal(404, "Not Found");
    }
  }
}
