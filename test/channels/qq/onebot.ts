// A OneBot 11 program on loopback, as NapCat, LLOneBot or Lagrange, that refuses what they refuse. It replays no event.
// It needs no test runner: `await FakeOneBot.serve()`, start a bot with its `env`, then `say`, `mention` and `shown`.
import { once } from "node:events";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";

export const person = (id: number, nickname: string) => ({ id, nickname });
export const group = (n: number) => ({ kind: "group", id: 700_000_000 + n });
export const direct = (user) => ({ kind: "private", id: user.id });

export const ME = person(3_000_000_001, "小诗");
export const [OPERATOR, ADMIN, MEMBER] = [person(10_001, "Operator"), person(10_002, "Admin"), person(10_003, "小梅")];
export const TOKEN = "onebot-token-0123456789";
export const TIMEOUT = "Timeout: NTEvent serviceAndMethod:NodeIKernelMsgService/sendMsg";

export const text = (words: string) => ({ type: "text", data: { text: words } });
export const at = (who) => ({ type: "at", data: { qq: String(who.id ?? who) } });

const PROGRAMS = { napcat: "NapCat.Onebot", llonebot: "LLOneBot", lagrange: "Lagrange.OneBot" };
const ONLY_IN = {
  set_group_reaction: ["lagrange"],
  set_msg_emoji_like: ["napcat", "llonebot"],
  get_record: ["napcat", "llonebot"],
};
const LONGEST_TEXT = 4000;
const seconds = () => Math.floor(Date.now() / 1000);
const keyOf = ({ kind, id }) => `${kind}:${id}`;

export class Failure extends Error {
  constructor(
    message: string,
    readonly code = 1200,
  ) {
    super(message);
  }
}

function need(value, message: string, code = 1200) {
  if (!value) throw new Failure(message, code);
  return value;
}

export function asCq(segments) {
  const safe = (value) => String(value).replaceAll("&", "&amp;").replaceAll("[", "&#91;").replaceAll("]", "&#93;");
  const code = ({ type, data }) =>
    `[CQ:${type}${Object.entries(data)
      .map(([name, value]) => `,${name}=${safe(value).replaceAll(",", "&#44;")}`)
      .join("")}]`;
  return segments.map((segment) => (segment.type === "text" ? safe(segment.data.text) : code(segment))).join("");
}

export class FakeOneBot {
  flavour: keyof typeof PROGRAMS = "napcat";
  /** Events hold CQ strings. */
  asStrings = false;
  online = true;
  /** It answers calls and sends heartbeats, but reports no message. */
  deaf = false;
  heartbeatMs = 30_000;
  groups = [group(1), group(2)];
  friends = new Set([OPERATOR.id, MEMBER.id]);
  admins = new Set([ADMIN.id, ME.id]);
  robots = new Set<number>();
  /** By user, when their mute ends, in seconds. 0 stands for everyone. */
  mutes = new Map<number, number>();
  banned = new Set<number>();
  /** A message that matches times out, and never arrives. */
  blocked: RegExp | undefined;
  /** The id of the next message. */
  nextId: number | undefined;
  /** `{ action, params }` of each call. */
  calls = [];
  connections = 0;
  /** These run before a call takes effect, and after. Either may wait, or throw a `Failure`. */
  before = (_call): unknown => undefined;
  after = (_call): unknown => undefined;
  url = "";
  readonly #people = new Map([ME, OPERATOR, ADMIN, MEMBER].map((user) => [user.id, user]));
  readonly #chats = new Map();
  /** The ids that the program can resolve, in all chats together. */
  readonly #known = new Map();
  readonly #files = new Map<string, { bytes: Buffer; path: string }>();
  readonly #forwards = new Map();
  /** By stranger, the group from which they have written. */
  readonly #temporary = new Map<number, number>();
  readonly #http = createServer(({ url }, response) => {
    const file = [...this.#files.values()].find(({ path }) => path === url);
    response.writeHead(file ? 200 : 400).end(file?.bytes);
  });
  readonly #sockets = new WebSocketServer({
    server: this.#http,
    maxPayload: 50 * 2 ** 20,
    verifyClient: ({ req }, done) => done(this.flavour !== "lagrange" || hasToken(req), 403),
  });
  #count = 0;

  static async serve(options = {}) {
    const qq = Object.assign(new FakeOneBot(), options);
    qq.#sockets.on("connection", (socket, request) => qq.#serve(socket, request));
    await once(qq.#http.listen(0, "127.0.0.1"), "listening");
    qq.url = `ws://127.0.0.1:${qq.#http.address().port}`;
    return qq;
  }

  get env() {
    return { ONEBOT_URL: this.url, ONEBOT_ACCESS_TOKEN: TOKEN };
  }

  get listeners() {
    return this.#sockets.clients.size;
  }

  drop() {
    for (const socket of this.#sockets.clients) socket.terminate();
  }

  close() {
    this.drop();
    this.#http.close().closeAllConnections();
  }

  push(event) {
    const frame = JSON.stringify({ time: seconds(), self_id: ME.id, ...event });
    for (const socket of this.#sockets.clients) socket.send(frame);
  }

  notice(chat, notice_type: string, fields) {
    this.push({ post_type: "notice", notice_type, ...(chat.kind === "group" && { group_id: chat.id }), ...fields });
  }

  callsTo(action: string) {
    return this.calls.filter((call) => call.action === action).map(({ params }) => params);
  }

  /** All that the chat shows: `{ id, time, from, text, replyTo, pings, bytes, name, isVoice, pinned, reactions }`. */
  in(chat) {
    return (this.#chats.get(keyOf(chat)) ?? []).filter(({ recalled }) => !recalled);
  }

  /** The bot's part of that. */
  shown(chat) {
    return this.in(chat).filter(({ from }) => from === ME);
  }

  /** `content` is a text, or segments. Someone who is no friend writes in private from the first group. */
  say(chat, from, content, { replyTo = undefined, time = seconds() } = {}) {
    this.#people.set(from.id, from);
    if (chat.kind === "private" && !this.friends.has(from.id)) this.#temporary.set(from.id, this.groups[0].id);
    const reply = replyTo ? [{ type: "reply", data: { id: String(replyTo.id) } }] : [];
    return this.#post(chat, { from, time, segments: [...reply, ...[content].flat().map(asSegment)] });
  }

  mention(chat, from, words: string, options = {}) {
    return this.say(chat, from, [at(ME), ` ${words}`], options);
  }

  /** As QQ's own app does it, with a mention in front. */
  reply(chat, from, replyTo, words: string) {
    return this.say(chat, from, chat.kind === "group" ? [at(replyTo.from), ` ${words}`] : words, { replyTo });
  }

  /** A segment of the type "image", "record" or "file". A recording is given as what it converts to. */
  file(type: string, bytes: Buffer, name = `${this.#files.size}.dat`) {
    const id = `file-${this.#files.size}`;
    this.#files.set(id, { bytes, path: `/${id}` });
    if (type === "record") this.#files.set(`${id}-silk`, { bytes: Buffer.from("\x02#!SILK_V3"), path: `/${id}-silk` });
    return { type, data: { file: type === "file" ? name : id, file_id: id, file_size: String(bytes.length) } };
  }

  /** Lagrange reports it only by a notice, and the others as a message too. */
  upload(chat, from, bytes: Buffer, name: string) {
    const segment = this.file("file", bytes, name);
    if (this.flavour !== "lagrange") this.say(chat, from, segment);
    const file = { id: segment.data.file_id, name, size: bytes.length, busid: 102 };
    this.notice(chat, "group_upload", { user_id: from.id, file });
  }

  /** A segment that holds `[person, text]` pairs. */
  forward(lines) {
    this.#forwards.set(`forward-${++this.#count}`, lines);
    return { type: "forward", data: { id: `forward-${this.#count}` } };
  }

  expireAddresses() {
    for (const file of this.#files.values()) file.path += "-new";
  }

  /** As a restart of the program does. Reading a history brings its ids back. */
  forgetIds() {
    this.#known.clear();
  }

  recall(message, by = message.from) {
    message.recalled = true;
    const fields = { user_id: message.from.id, operator_id: by.id, message_id: message.id };
    this.notice(message.chat, message.chat.kind === "group" ? "group_recall" : "friend_recall", fields);
  }

  join(chat, user, by = user) {
    this.#people.set(user.id, user);
    if (user === ME) this.groups.push(chat);
    this.notice(chat, "group_increase", { sub_type: "invite", user_id: user.id, operator_id: by.id });
  }

  #post(chat, fields) {
    const hash = Math.imul(++this.#count, 0x9e3779b1);
    const id = this.nextId ?? (this.flavour === "napcat" ? hash >>> 1 : hash);
    const message = { id, chat, time: seconds(), reactions: [], ...fields };
    this.nextId = undefined;
    if (!this.#chats.has(keyOf(chat))) this.#chats.set(keyOf(chat), []);
    this.#chats.get(keyOf(chat)).push(message);
    this.#known.set(id, message);
    if (this.online && !this.deaf) this.push(this.#wire(message));
    return message;
  }

  #addressOf(id: string) {
    return this.url.replace("ws", "http") + need(this.#files.get(id), "file not found").path;
  }

  #wire({ id, chat, from, time, segments }) {
    const withAddress = ({ type, data }) => {
      const file = { image: data.file_id, record: data.file_id && `${data.file_id}-silk` }[type];
      return { type, data: file ? { ...data, url: this.#addressOf(file) } : data };
    };
    const message = segments.map(withAddress);
    const through = this.#temporary.get(chat.id);
    const where = through ? { sub_type: "group", group_id: through } : { sub_type: "friend" };
    return {
      post_type: from === ME && this.flavour !== "lagrange" ? "message_sent" : "message",
      message_type: chat.kind,
      ...(chat.kind === "group" ? { sub_type: "normal", group_id: chat.id } : where),
      message_id: id,
      user_id: from.id,
      time,
      sender: this.#member(from),
      message: this.asStrings ? asCq(message) : message,
    };
  }

  #member({ id, nickname }) {
    const role = this.admins.has(id) ? "admin" : "member";
    const shut_up_timestamp = this.mutes.get(id) ?? 0;
    return { user_id: id, nickname, card: "", role, is_robot: this.robots.has(id), shut_up_timestamp };
  }

  #group({ group_id }) {
    return need(
      this.groups.find(({ id }) => id === Number(group_id)),
      "no such group",
    );
  }

  #person({ user_id }) {
    return need(this.#people.get(Number(user_id)), "no such user");
  }

  #message({ message_id }) {
    const message = this.#known.get(Number(message_id));
    return need(!message?.recalled && message, "消息不存在");
  }

  #privateChat(params) {
    const user = this.#person(params);
    const through = this.#temporary.get(user.id);
    const isTemporary = through && (this.flavour === "napcat" || Number(params.group_id) === through);
    need(this.friends.has(user.id) || isTemporary, "not a friend");
    return direct(user);
  }

  #send(chat, given, isMerged = false) {
    // The real ones would search a string for CQ codes, which no test may come to rely on.
    const bubbles = isMerged ? given.map(({ data }) => data.content) : [given];
    need(bubbles.every(Array.isArray), "a message was given as a string", 1400);
    const isMuted = this.mutes.get(ME.id) > seconds() || (this.mutes.has(0) && !this.admins.has(ME.id));
    need(this.online && !(isMuted && chat.kind === "group"), "EventChecker Failed");
    const of = (type, segments = bubbles.flat()) => segments.filter((one) => one.type === type).map(({ data }) => data);
    const texts = bubbles.map((segments) =>
      of("text", segments)
        .map((data) => data.text)
        .join(""),
    );
    need(Math.max(...texts.map(({ length }) => length)) <= LONGEST_TEXT, "EventChecker Failed");
    need(!this.blocked?.test(texts.join("")), TIMEOUT);
    const [file] = [...of("image"), ...of("record"), ...of("file")];
    need(!file || file.file.startsWith("base64://"), "ENOENT: no such file or directory");
    const replyTo = of("reply").map(({ id }) => this.#known.get(Number(id)))[0];
    need(!of("reply").length || (replyTo && !replyTo.recalled) || this.flavour !== "lagrange", "no such message");
    const segments = isMerged ? [this.forward(texts.map((words) => [ME, words]))] : given;
    const { id } = this.#post(chat, {
      from: ME,
      segments: segments.map(({ type, data }) => ({
        type,
        data: data === file ? { file: file.name ?? "a.dat" } : data,
      })),
      text: texts.join(""),
      replyTo,
      pings: of("at").map(({ qq }) => qq),
      ...(file && { bytes: Buffer.from(file.file.slice(9), "base64"), name: file.name }),
      isVoice: of("record").length > 0,
    });
    return { message_id: id };
  }

  #upload(chat, { file, name }) {
    need(this.flavour !== "lagrange" && !/[\\/]/.test(name), "ENOENT: no such file or directory");
    this.#send(chat, [{ type: "file", data: { file, name } }]);
    return null;
  }

  #history(chat, { count = 20, ...params }) {
    need(!("message_seq" in params || "message_id" in params), "each program pages another way from an anchor", 1400);
    const messages = this.in(chat).slice(-count);
    need(messages.length || this.flavour !== "napcat", "消息undefined不存在");
    for (const message of messages) if (!this.#known.has(message.id)) this.#known.set(message.id, message);
    return { messages: messages.map((message) => this.#wire(message)) };
  }

  #nodes({ id }) {
    const lines = need(this.#forwards.get(id), "消息已过期");
    const node = ([{ nickname }, words]) => ({ type: "node", data: { nickname, content: [text(words)] } });
    if (this.flavour === "lagrange") return { message: lines.map(node) };
    const holder = this.flavour === "napcat" ? "message" : "content";
    return { messages: lines.map(([from, words]) => ({ sender: this.#member(from), [holder]: [text(words)] })) };
  }

  /** The id of someone whom the bot may act against. */
  #subject({ id }) {
    need(this.admins.has(ME.id) && !this.admins.has(id), "ERR_NOT_GROUP_ADMIN");
    return id;
  }

  #pin(params, pinned: boolean) {
    need(this.admins.has(ME.id), "ERR_NOT_GROUP_ADMIN");
    this.#message(params).pinned = pinned;
  }

  readonly #actions = {
    get_login_info: () => ({ user_id: ME.id, nickname: ME.nickname }),
    get_version_info: () => ({ app_name: PROGRAMS[this.flavour], app_version: "4.0.0" }),
    get_status: () => ({ online: this.online, good: true }),
    get_group_list: () => this.groups.map(({ id }) => this.#actions.get_group_info({ group_id: id })),
    get_group_info: (p) => ({
      group_id: this.#group(p).id,
      group_name: `群 ${p.group_id}`,
      ...(this.flavour === "napcat" && { group_all_shut: this.mutes.has(0) ? -1 : 0 }),
    }),
    get_group_member_info: (p) => this.#group(p) && this.#member(this.#person(p)),
    get_group_member_list: (p) => this.#group(p) && [...this.#people.values()].map((user) => this.#member(user)),
    get_stranger_info: (p) => ({ nickname: this.#person(p).nickname }),
    get_msg: (p) => ({ ...this.#wire(this.#message(p)), ...(this.flavour === "lagrange" && { user_id: undefined }) }),
    get_group_msg_history: (p) => this.#history(this.#group(p), p),
    get_friend_msg_history: (p) => this.#history(direct(this.#person(p)), p),
    get_forward_msg: (p) => this.#nodes(p),
    get_group_file_url: (p) => ({ url: this.#addressOf(p.file_id) }),
    get_private_file_url: (p) => ({ url: this.#addressOf(p.file_id) }),
    get_record: (p) => ({
      url: `/app/cache/${p.file}.${need(p.out_format, "out_format is missing", 1400)}`,
      base64: need(this.#files.get(p.file), "file not found").bytes.toString("base64"),
    }),
    send_group_msg: (p) => this.#send(this.#group(p), p.message),
    send_private_msg: (p) => this.#send(this.#privateChat(p), p.message),
    send_group_forward_msg: (p) => this.#send(this.#group(p), p.messages, true),
    send_private_forward_msg: (p) => this.#send(this.#privateChat(p), p.messages, true),
    upload_group_file: (p) => this.#upload(this.#group(p), p),
    upload_private_file: (p) => this.#upload(this.#privateChat(p), p),
    delete_msg: (p) => {
      const message = this.#message(p);
      need(message.from === ME || (message.chat.kind === "group" && this.#subject(message.from)), "Recall failed");
      this.recall(message, ME);
    },
    set_essence_msg: (p) => this.#pin(p, true),
    delete_essence_msg: (p) => this.#pin(p, false),
    set_msg_emoji_like: (p) => void this.#message(p).reactions.push(need(Number(p.emoji_id), "no emoji", 1400)),
    set_group_reaction: (p) => void this.#message(p).reactions.push(need(p.is_add && Number(p.code), "no emoji")),
    set_group_ban: (p) => {
      const id = this.#subject(this.#person(p));
      need(p.duration <= 30 * 86_400, "too long");
      p.duration ? this.mutes.set(id, seconds() + p.duration) : this.mutes.delete(id);
    },
    set_group_kick: (p) => void this.banned.add(this.#subject(this.#person(p))),
    set_friend_add_request: (p) => void need(p.flag, "flag is missing", 1400),
    set_group_add_request: (p) => void need(p.flag && p.sub_type, "flag is missing", 1400),
  };

  async #answer(call) {
    this.calls.push(call);
    try {
      await this.before(call);
      const isHere = ONLY_IN[call.action]?.includes(this.flavour) ?? true;
      const data = need(isHere && this.#actions[call.action], "unknown action", 1404)(call.params) ?? null;
      await this.after(call);
      return { status: "ok", retcode: 0, data };
    } catch ({ code = 1200, message }) {
      if (this.flavour === "lagrange") return { status: "failed", retcode: code === 1404 ? 404 : 200, data: null };
      return { status: "failed", retcode: code, data: null, message, wording: message };
    }
  }

  #serve(socket, request) {
    const send = (frame) => socket.send(JSON.stringify(frame));
    socket.on("error", () => {});
    if (!hasToken(request)) {
      send({ status: "failed", retcode: 1403, data: null, message: "token验证失败", echo: null });
      return socket.close();
    }
    this.connections++;
    const beat = () => send({ post_type: "meta_event", meta_event_type: "heartbeat", status: { online: this.online } });
    const beating = setInterval(beat, this.heartbeatMs);
    socket.on("close", () => clearInterval(beating));
    socket.on("message", async (bytes) => {
      const { action, params, echo } = JSON.parse(bytes);
      send({ ...(await this.#answer({ action, params })), echo });
    });
  }
}

function hasToken({ headers }) {
  return headers.authorization === `Bearer ${TOKEN}`;
}

function asSegment(part) {
  return typeof part === "string" ? text(part) : part;
}
