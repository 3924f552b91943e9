// A stand-in for the Bot API. It refuses what Telegram refuses.
import { type Handler, readForm, sendJson } from "./helpers.ts";
import { readRichMessage } from "./telegram-rich.ts";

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

const ADMIN_RIGHTS = ["can_delete_messages", "can_pin_messages", "can_restrict_members"];

const badRequest = (reason: string) => new Refusal(400, `Bad Request: ${reason}`);

function checkedBody({ rich_message = undefined, ...params }) {
  const rich = rich_message && readRichMessage(rich_message, badRequest);
  const { text = rich?.text ?? "", entities = [], reply_markup, message_thread_id } = params;
  const buttons = reply_markup?.inline_keyboard.flat() ?? [];
  if (!text.trim()) throw badRequest("message text is empty");
  if (!text.isWellFormed()) throw badRequest("strings must be encoded in UTF-8");
  if (text.length > (rich ? 32_768 : 4096)) throw badRequest("message is too long");
  if (message_thread_id === 1) throw badRequest("message thread not found");
  if (entities.some(({ offset, length }) => length < 1 || offset + length > text.length)) {
    throw badRequest("can't parse entities");
  }
  const dotless = entities.find(({ url }) => url && !new URL(url).hostname.includes("."));
  if (dotless) throw badRequest(`entity URL '${dotless.url}' is invalid: Wrong HTTP URL`);
  if (buttons.some((button) => Buffer.byteLength(button.callback_data ?? "") > 64))
    throw badRequest("BUTTON_DATA_INVALID");
  if (buttons.length > 100) throw badRequest("reply markup is too long");
  return { text, entities, buttons, blocks: rich?.blocks };
}

export class FakeTelegram {
  /** Every call: `{ method, params, at }`. */
  calls = [];
  /** The bot's messages, with edits applied: `{ id, chat, thread, replyTo, kind, text, entities, blocks, buttons, file }`. */
  sent = [];
  admins = new Set([OPERATOR.id, ADMIN.id]);
  /** What getChatMember says of a user, where that is not the usual. */
  members = new Map();
  /** The bot's rights as an admin of every group, such as "can_pin_messages". With none it is a plain member. */
  botRights = new Set<string>();
  /** What is pinned: `{ chat, id }`. */
  pins = [];
  /** What was done to members, in order: `{ method, chat, user, permissions, until }`. */
  restrictions = [];
  /** Members' messages that the bot has deleted: `{ chat, id }`. */
  deletions = [];
  /** Every group's default permissions. */
  permissions = { can_send_messages: true };
  /** Sticker sets by name: the emoji of each sticker, whose file id is `<name>-<index>`. */
  stickerSets = new Map<string, string[]>();
  /** The private chats whose users have barred voice notes. */
  noVoiceNotes = new Set<number>();
  me = { ...BOT, can_read_all_group_messages: true, supports_guest_queries: true };
  /** Runs before each call. It may wait, or throw a `Refusal`. */
  intercept = (_method: string, _params) => undefined as unknown;
  /** Every update so far. */
  updates = [];
  #acknowledged = 0;
  #wakers = new Set<() => void>();
  #files = new Map<string, Buffer>();
  #connections = new Map();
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

  /** Votes in one of the bot's polls, or with no options takes the vote back. */
  vote({ poll, votes }, from, option_ids: number[]) {
    votes.set(from.id, option_ids);
    const choices = [...votes.values()];
    for (const [index, option] of poll.options.entries())
      option.voter_count = choices.filter((choice) => choice.includes(index)).length;
    poll.total_voter_count = choices.filter((choice) => choice.length).length;
    this.push({ poll: structuredClone(poll) });
    if (!poll.is_anonymous) this.push({ poll_answer: { poll_id: poll.id, user: from, option_ids } });
  }

  /** The update by which a bot that is an admin hears of a join. */
  join(chat, member) {
    const as = (status: string) => ({ status, user: member });
    this.push({
      chat_member: { chat, from: member, date: 1, old_chat_member: as("left"), new_chat_member: as("member") },
    });
  }

  /** Connects the bot to a user's account. Returns the connection's id. */
  connect(owner, changes = {}) {
    const id = `connection-${owner.id}`;
    const connection = {
      id,
      user: owner,
      user_chat_id: owner.id,
      date: 1,
      is_enabled: true,
      rights: { can_reply: true },
    };
    this.#connections.set(id, { ...connection, ...changes });
    this.push({ business_connection: this.#connections.get(id) });
    return id;
  }

  #checkBusiness(method: string, { business_connection_id: id, chat_id }) {
    const connection = this.#connections.get(id);
    if (!connection) throw badRequest("business connection not found");
    if (method === "getBusinessConnection") return connection;
    if (!connection.is_enabled || !connection.rights.can_reply) throw badRequest("BOT_ACCESS_FORBIDDEN");
    const hasWritten = ({ business_message: message }) =>
      message?.business_connection_id === id && message.from.id === Number(chat_id);
    if (!this.updates.some(hasWritten)) throw badRequest("BUSINESS_PEER_USAGE_MISSING");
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
  asUpdate({ id, chat, thread, text, kind, file, blocks }) {
    return {
      message_id: id,
      date: 1,
      chat: { id: chat, type: chat > 0 ? "private" : "supergroup" },
      from: BOT,
      ...(kind === "photo" ? this.photo(file.bytes) : blocks ? { rich_message: { blocks } } : { text }),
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
      const connection = params.business_connection_id && this.#checkBusiness(name, params);
      const result =
        name === "getUpdates" ? await this.#poll(params, response) : (connection ?? this.#answer(name, params));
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
      JSON.stringify({
        text: message.text,
        entities: message.entities,
        buttons: message.buttons,
        blocks: message.blocks,
      })
    ) {
      throw badRequest("message is not modified");
    }
    return this.asUpdate(Object.assign(message, body));
  }

  #member(id: number) {
    const rights = id === BOT.id && this.botRights.size ? [...this.botRights] : this.admins.has(id) && ADMIN_RIGHTS;
    const asAdmin = rights && {
      status: "administrator",
      ...Object.fromEntries(["can_manage_chat", ...rights].map((right) => [right, true])),
    };
    const known = [BOT, OPERATOR, ADMIN, MEMBER].find((one) => one.id === id);
    return { user: known ?? user(id), ...(this.members.get(id) ?? (asAdmin || { status: "member" })) };
  }

  #need(right: string, chat: number, refusal: string) {
    if (chat < 0 && !this.#member(BOT.id)[right]) throw badRequest(refusal);
  }

  #own({ chat_id, message_id }) {
    return this.sent.find(({ id, chat, deleted }) => id === message_id && chat === chat_id && !deleted);
  }

  #exists({ chat_id, message_id }) {
    const isIt = ({ chat, id }) => chat === chat_id && id === message_id;
    const written = this.updates.some(
      (update) => update?.message && isIt({ chat: update.message.chat.id, id: update.message.message_id }),
    );
    return Boolean(this.#own({ chat_id, message_id })) || (written && !this.deletions.some(isIt));
  }

  #restrict(method: string, { chat_id: chat, user_id, sender_chat_id, permissions, until_date }) {
    if (chat > 0 || (chat > -1e12 && method !== "banChatMember"))
      throw badRequest("method is available only for supergroups");
    if (user_id === BOT.id) throw badRequest("can't restrict self");
    this.#need("can_restrict_members", chat, "not enough rights to restrict/unrestrict chat member");
    if (/administrator|creator/.test(this.#member(user_id).status))
      throw badRequest("user is an administrator of the chat");
    const seconds = until_date - Date.now() / 1000;
    const until = seconds >= 30 && seconds <= 366 * 86_400 ? until_date : 0;
    return Boolean(this.restrictions.push({ method, chat, user: user_id ?? sender_chat_id, permissions, until }));
  }

  #sendPoll(params) {
    const { question, options, is_anonymous = true } = params;
    if (!question || [...question].length > 300) throw badRequest("poll question length must not exceed 300");
    if (!options.length || options.length > 12) throw badRequest("poll can't have more than 12 options");
    if (options.some(({ text }) => !text || [...text].length > 100))
      throw badRequest("poll options length must not exceed 100");
    const counted = options.map(({ text }) => ({ text, voter_count: 0 }));
    const poll = {
      id: `poll-${this.#lastId}`,
      question,
      options: counted,
      total_voter_count: 0,
      is_closed: false,
      is_anonymous,
    };
    return { ...this.#post("poll", params, { text: question, buttons: [], poll, votes: new Map() }), poll };
  }

  #stickerSet(wanted: string) {
    const found = [...this.stickerSets].find(([name]) => name.toLowerCase() === wanted.toLowerCase());
    if (!found) throw badRequest("STICKERSET_INVALID");
    const [name, emoji] = found;
    const stickers = emoji.map((emoji, index) => ({ file_id: `${name}-${index}`, emoji, set_name: name }));
    return { name, title: name, sticker_type: "regular", stickers };
  }

  #sendSticker({ sticker, ...params }) {
    const [, name, index] = /^(.+)-(\d+)$/.exec(sticker) ?? [];
    if (!this.stickerSets.get(name)?.[index]) throw badRequest("wrong file identifier/HTTP URL specified");
    if (this.permissions.can_send_other_messages === false && params.chat_id < 0)
      throw badRequest("not enough rights to send stickers to the chat");
    return this.#post("sticker", params, { text: "", buttons: [], sticker });
  }

  /** What is neither Ogg nor MP3 arrives as a file. */
  #sendVoice(params) {
    const file = params[params.voice.replace("attach://", "")];
    if (!file.bytes.length) throw badRequest("file must be non-empty");
    if (this.noVoiceNotes.has(Number(params.chat_id)))
      throw badRequest("user restricted receiving of voice note messages");
    if (this.permissions.can_send_voice_notes === false && params.chat_id < 0)
      throw badRequest("not enough rights to send voice notes to the chat");
    const kind = /^(OggS|ID3|\xff)/.test(file.bytes.toString("latin1", 0, 4)) ? "voice" : "document";
    return this.#post(kind, params, { text: "", buttons: [], file });
  }

  #answer(method: string, params) {
    const member = (id: number) => this.#member(id);
    switch (method) {
      case "sendPoll":
        return this.#sendPoll(params);
      case "getStickerSet":
        return this.#stickerSet(params.name);
      case "sendSticker":
        return this.#sendSticker(params);
      case "sendVoice":
        return this.#sendVoice(params);
      case "stopPoll": {
        const poll = this.#own(params)?.poll;
        if (!poll) throw badRequest("message with poll to stop not found");
        if (poll.is_closed) throw badRequest("poll has already been closed");
        poll.is_closed = true;
        this.push({ poll: structuredClone(poll) });
        return poll;
      }
      case "pinChatMessage":
      case "unpinChatMessage": {
        const { chat_id: chat, message_id: id } = params;
        if (!this.#exists(params)) throw badRequest("message to pin not found");
        this.#need("can_pin_messages", chat, "not enough rights to manage pinned messages in the chat");
        this.pins = this.pins.filter((pin) => pin.chat !== chat || pin.id !== id);
        return method === "unpinChatMessage" || Boolean(this.pins.push({ chat, id }));
      }
      case "restrictChatMember":
      case "banChatMember":
      case "unbanChatMember":
      case "banChatSenderChat":
      case "unbanChatSenderChat":
        return this.#restrict(method, params);
      case "getChat":
        return { id: params.chat_id, permissions: this.permissions };
      case "getMe":
        return this.me;
      case "sendMessage":
      case "sendRichMessage":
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
        if (!this.#exists(params)) throw badRequest("message to delete not found");
        if (this.#own(params)) return Boolean(Object.assign(this.#own(params), { deleted: true }));
        this.#need("can_delete_messages", params.chat_id, "message can't be deleted");
        return Boolean(this.deletions.push({ chat: params.chat_id, id: params.message_id }));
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
