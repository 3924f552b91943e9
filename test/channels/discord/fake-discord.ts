// A stand-in for Discord, with one server. It refuses what Discord refuses, and needs no test runner.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { FakeGateway, INTENT } from "./fake-gateway.ts";
import { checkMessage, need, pingedBy, Refusal, rendered, tooFast, valid } from "./fake-rules.ts";

/** Neighbours above 2^53, which a number cannot tell apart. */
const idOf = (n: number) => String(1_100_000_000_000_000_001n + BigInt(n));
export const user = (n: number, name: string) => ({ id: idOf(n), username: name.toLowerCase(), global_name: name });
export const textChannel = (n: number) => ({ id: idOf(1e6 + n), type: 0, name: `room-${n}`, guild_id: SERVER });

export const TOKEN = "discord-token-of-the-stand-in";
export const [SERVER, ADMIN_ROLE, BOT_ROLE] = [idOf(-1), idOf(-2), idOf(-3)];
export const BOT = { ...user(0, "Skald"), bot: true };
export const [OWNER, ADMIN, MEMBER] = [user(1, "Owner"), user(2, "Admin"), user(3, "Member")];
export const [ROOM, OTHER_ROOM] = [textChannel(1), textChannel(2)];

export const BIT = { ban: 2, all: 3, manage: 5, view: 10, send: 11, delete: 13, history: 16, timeOut: 40, pin: 51 };
export const bits = (...shifts: number[]) => String(shifts.reduce((sum, n) => sum | (1n << BigInt(n)), 0n));
const [EPHEMERAL, LOADING] = [64, 128];

export class FakeDiscord {
  url = "";
  gateway = new FakeGateway(TOKEN, (session_id) => [
    ["READY", { session_id, resume_gateway_url: `${this.#socketUrl}/resume`, guilds: this.#servers }],
    ...this.#servers.map((): [string, object] => ["GUILD_CREATE", this.#arrival()]),
  ]);
  /** `{ method, path, body, status }` for each call. */
  calls = [];
  /** Everyone whom a send or an edit has notified: an id, or "everyone". */
  pings: string[] = [];
  commands = [];
  pins = new Set<string>();
  banned = new Set<string>();
  timedOut = new Map<string, string>();
  /** The permissions of each role, and the roles of each member. */
  roles = { [SERVER]: bits(BIT.view, BIT.send, BIT.history, 38), [ADMIN_ROLE]: bits(BIT.all), [BOT_ROLE]: "0" };
  rolesOf = { [ADMIN.id]: [ADMIN_ROLE], [BOT.id]: [BOT_ROLE] };
  /** Sends in one channel. */
  rate = { count: 5, ms: 5000 };
  startsLeft = 1000;
  /** They run before a call takes effect and after, and may throw a `Refusal`. Any other error cuts the connection. */
  before = (_call): unknown => undefined;
  after = (_call): unknown => undefined;
  #channels = new Map([ROOM, OTHER_ROOM].map((channel) => [channel.id, { ...channel, messages: [] }]));
  #users = new Map([BOT, OWNER, ADMIN, MEMBER].map((one) => [one.id, one]));
  #nonces = new Map();
  #interactions = new Map();
  #files = new Map();
  #windows = new Map();
  #joined: { at: string; by?: object } | undefined = { at: "2024-06-01T00:00:00Z" };
  #signature = 0;
  #newestId = 0n;
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));

  static async start() {
    const discord = new FakeDiscord();
    const server = Object.assign(discord.#server, { keepAliveTimeout: 60_000 });
    new WebSocketServer({ server }).on("connection", (socket, { url }) =>
      discord.gateway.accept(socket, new URL(url, discord.url)),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    discord.url = `http://127.0.0.1:${server.address().port}`;
    return discord;
  }

  close() {
    this.gateway.cut();
    this.#server.close().closeAllConnections();
  }

  get env() {
    return { DISCORD_TOKEN: TOKEN, DISCORD_API_ROOT: `${this.url}/api` };
  }

  /** The bot's messages in a channel as people see them, with `text` and `styles` rendered. */
  shown(channel) {
    return this.#in(channel)
      .messages.filter(({ author }) => author.id === BOT.id)
      .map((message) => ({
        ...message,
        ...rendered(message.content),
        replyTo: message.message_reference?.message_id,
        bytes: this.#files.get(message.attachments[0]?.id),
        buttons: message.components
          .flatMap((row) => row.components)
          .flatMap(({ options, custom_id, label, url }) =>
            options ? options.map((option) => ({ ...option, custom_id })) : { label, custom_id, url },
          ),
      }));
  }

  callsTo(method: string, path: RegExp) {
    return this.calls.filter((call) => call.method === method && path.test(call.path));
  }

  /** `more` goes into the message as it is, but for `replyTo`, `file` and `at`, a time in the past. */
  say(channel, author, content: string, { replyTo, file, at, ...more } = {}) {
    this.#users.set(author.id, author);
    const reply = replyTo && { message_reference: { message_id: replyTo.id } };
    return this.#create(this.#in(channel), author, { content, ...reply, ...more }, file, at);
  }

  mention(channel, author, text: string, more = {}) {
    return this.say(channel, author, `<@${BOT.id}> ${text}`, more);
  }

  /** Without `content`, as when a link's preview arrives. */
  edit(message, content?: string) {
    if (content) Object.assign(message, { content, edited_timestamp: new Date().toISOString() });
    this.#announce("MESSAGE_UPDATE", message);
  }

  remove(...messages) {
    const [{ channel_id, id }, ids] = [messages[0], messages.map(({ id }) => id)];
    const channel = this.#channel(channel_id);
    channel.messages = channel.messages.filter(({ id }) => !ids.includes(id));
    if (ids.length > 1) this.gateway.dispatch("MESSAGE_DELETE_BULK", { channel_id, ids }, INTENT.messages);
    else this.gateway.dispatch("MESSAGE_DELETE", { channel_id, id }, INTENT.messages);
  }

  thread(parent, type = 11) {
    const thread = { id: this.#nextId(), type, name: "aside", guild_id: SERVER, parent_id: parent.id };
    this.gateway.dispatch("THREAD_CREATE", thread, INTENT.guilds);
    return this.#in(thread);
  }

  privateChannel(other) {
    const known = [...this.#channels.values()].find(({ recipients }) => recipients?.[0].id === other.id);
    return known ?? this.#in({ id: this.#nextId(), type: 1, recipients: [other] });
  }

  /** Gives a channel `permission_overwrites`, or closes a private one with `isClosed`. */
  change(channel, fields: object) {
    Object.assign(this.#in(channel), fields);
  }

  kickBot() {
    this.#joined = undefined;
    this.gateway.dispatch("GUILD_DELETE", { id: SERVER }, INTENT.guilds);
  }

  inviteBot(by) {
    this.#joined = { at: new Date().toISOString(), by };
    this.gateway.dispatch("GUILD_CREATE", this.#arrival(), INTENT.guilds);
  }

  expireAddresses() {
    this.#signature++;
  }

  vote({ id, channel_id }, voter, option: number, isAdded = true) {
    const { votes } = this.#message(this.#channel(channel_id), id);
    votes[option][isAdded ? "add" : "delete"](voter.id);
    const vote = { user_id: voter.id, channel_id, message_id: id, guild_id: SERVER, answer_id: option + 1 };
    this.gateway.dispatch(`MESSAGE_POLL_VOTE_${isAdded ? "ADD" : "REMOVE"}`, vote, INTENT.polls);
  }

  /** Each of these three returns the interaction, which gains `answer`, `original` and `followUps`. */
  slash(channel, from, name: string, value?: string) {
    const [option] = this.commands.find((command) => command.name === name).options;
    return this.#interact(2, channel.id, from, { name, options: value && [{ ...option, value }] });
  }

  press(message, { custom_id, value }, from) {
    return this.#interact(3, message.channel_id, from, { custom_id, values: value && [value] }, message);
  }

  submit({ answer: { data: form }, message }, from, value: string) {
    const components = form.components.map(({ type, component }) => ({ type, component: { ...component, value } }));
    return this.#interact(5, message.channel_id, from, { custom_id: form.custom_id, components }, message);
  }

  get #socketUrl() {
    return this.url.replace("http", "ws");
  }

  get #servers() {
    return this.#joined ? [{ id: SERVER, name: "Harbour", permissions: String(this.#permissions(BOT.id)) }] : [];
  }

  #nextId(at?: number) {
    const lowest = BigInt((at ?? Date.now()) - 1_420_070_400_000) << 22n;
    this.#newestId = (lowest > this.#newestId ? lowest : this.#newestId) + 1n;
    return String(this.#newestId);
  }

  #in(channel) {
    if (!this.#channels.has(channel.id)) this.#channels.set(channel.id, { ...channel, messages: [] });
    return this.#channels.get(channel.id);
  }

  #channel(id: string) {
    const channel = need(this.#channels.get(id), 404, 10003, "Unknown Channel");
    need(!channel.guild_id || this.#may(BIT.view, channel), 403, 50001, "Missing Access");
    return channel;
  }

  #message({ messages }, id: string) {
    return need(
      messages.findLast((message) => message.id === id),
      404,
      10008,
      "Unknown Message",
    );
  }

  #permissions(id: string) {
    return [SERVER, ...(this.rolesOf[id] ?? [])].reduce((sum, role) => sum | BigInt(this.roles[role]), 0n);
  }

  /** Of a channel's rules, only what they deny is played. */
  #may(bit: number, channel = undefined, id = BOT.id) {
    const denied = BigInt(channel?.permission_overwrites?.[0].deny ?? 0);
    const granted = this.#permissions(id);
    return id === OWNER.id || Boolean(granted & BigInt(bits(BIT.all)) || granted & ~denied & BigInt(bits(bit)));
  }

  #permit(bit: number, channel = undefined, target = "") {
    const isOutOfReach = target && this.#may(BIT.all, undefined, target);
    need(channel?.type === 1 || (this.#may(bit, channel) && !isOutOfReach), 403, 50013, "Missing Permissions");
  }

  #member(id: string) {
    return { user: need(this.#users.get(id), 404, 10007, "Unknown Member"), roles: this.rolesOf[id] ?? [] };
  }

  #guild() {
    const role = ([id, permissions]) => ({
      id,
      name: "crew",
      permissions,
      ...(id === BOT_ROLE && { tags: { bot_id: BOT.id } }),
    });
    return { id: SERVER, name: "Harbour", owner_id: OWNER.id, roles: Object.entries(this.roles).map(role) };
  }

  #arrival() {
    const all = [...this.#channels.values()].flatMap(({ messages, guild_id, ...channel }) =>
      guild_id ? { ...channel, last_message_id: messages.at(-1)?.id ?? null } : [],
    );
    const [channels, threads] = [all.filter(({ type }) => type < 10), all.filter(({ type }) => type >= 10)];
    return { ...this.#guild(), joined_at: this.#joined.at, system_channel_id: ROOM.id, channels, threads };
  }

  #signed(message) {
    const attachments = message.attachments.map((file) => ({
      ...file,
      url: `${this.url}/files/${file.id}?hm=${this.#signature}`,
    }));
    return { ...message, attachments, votes: undefined };
  }

  /** Only the gateway adds the server and the member. */
  #announce(type: string, message) {
    const { guild_id } = this.#channels.get(message.channel_id);
    const inServer = guild_id && { guild_id, member: { roles: this.rolesOf[message.author.id] ?? [] } };
    this.gateway.dispatch(type, { ...this.#signed(message), ...inServer }, guild_id ? INTENT.messages : INTENT.direct);
  }

  #create(channel, author, { content = "", message_reference, poll, ...body }, file?, at?: number) {
    const id = this.#nextId(at);
    const original =
      message_reference && channel.messages.findLast((other) => other.id === message_reference.message_id);
    valid(original || !message_reference || message_reference.fail_if_not_exists === false, "message_reference");
    if (file) this.#files.set(id, file.bytes);
    const named = [...content.matchAll(/<@(\d+)>/g)].flatMap(([, id]) => this.#users.get(id) ?? []);
    const message = {
      type: original ? 19 : 0,
      components: [],
      ...body,
      id,
      channel_id: channel.id,
      author,
      content: content.trim(),
      edited_timestamp: null,
      mentions: original ? [...named, original.author] : named,
      attachments: file
        ? [{ ...body.attachments?.[0], id, filename: file.name, size: file.bytes.length, content_type: file.type }]
        : [],
      ...(original && {
        message_reference,
        referenced_message: { ...this.#signed(original), referenced_message: undefined },
      }),
      ...(poll && {
        poll: { ...poll, answers: poll.answers.map((answer, n) => ({ ...answer, answer_id: n + 1 })) },
        votes: poll.answers.map(() => new Set()),
      }),
    };
    channel.messages.push(message);
    this.#announce("MESSAGE_CREATE", message);
    return message;
  }

  #send(channel, { body, file }, headers) {
    const now = performance.now();
    if (!(this.#windows.get(channel.id)?.end > now))
      this.#windows.set(channel.id, { left: this.rate.count, end: now + this.rate.ms });
    const window = this.#windows.get(channel.id);
    const seconds = (window.end - now) / 1000;
    Object.assign(headers, { "x-ratelimit-remaining": Math.max(0, --window.left), "x-ratelimit-reset-after": seconds });
    if (window.left < 0) throw tooFast(seconds);
    this.#permit(BIT.send, channel);
    need(!channel.isClosed, 403, 50007, "Cannot send messages to this user");
    need(!body.message_reference || channel.type === 1 || this.#may(BIT.history, channel), 400, 160002, "Cannot reply");
    need(body.content?.trim() || file || body.poll, 400, 50006, "Cannot send an empty message");
    checkMessage(body, file);
    const twin = body.enforce_nonce && this.#nonces.get(body.nonce);
    if (twin) return twin;
    this.pings.push(...pingedBy(body));
    const message = this.#create(channel, BOT, body, file);
    if (message.referenced_message && body.allowed_mentions?.replied_user !== false)
      this.pings.push(message.referenced_message.author.id);
    this.#nonces.set(body.nonce, message);
    return message;
  }

  /** As after some minutes. */
  forgetNonces() {
    this.#nonces.clear();
  }

  #interact(type: number, channel_id: string, from, data: object, message?) {
    const who = this.#channels.get(channel_id).guild_id ? { member: this.#member(from.id) } : { user: from };
    const sent = { id: this.#nextId(), token: randomUUID(), type, channel_id, data, message, ...who };
    const interaction = { ...sent, at: performance.now(), answer: undefined, original: undefined, followUps: [] };
    this.#interactions.set(sent.token, interaction);
    this.gateway.dispatch("INTERACTION_CREATE", sent);
    return interaction;
  }

  #answered(token: string) {
    const interaction = this.#interactions.get(token);
    need(interaction?.answer, 404, 10015, "Unknown Webhook");
    return interaction;
  }

  /** Each takes the call, the ids in its path, and the answer's headers. */
  #routes: Record<string, (call, ids: string[], headers) => unknown> = {
    "GET /users/@me": () => BOT,
    "GET /users/@me/guilds": () => this.#servers,
    "GET /users/*": (_, [id]) => this.#member(id).user,
    "POST /users/@me/channels": ({ body }) => ({ id: this.privateChannel(this.#member(body.recipient_id).user).id }),
    "GET /applications/@me": () => ({ id: BOT.id, flags: this.gateway.privileged & INTENT.content ? 1 << 19 : 0 }),
    "PUT /applications/*/commands": ({ body }) => {
      for (const { name, description } of [...body, ...body.flatMap(({ options }) => options)])
        valid(/^[-_a-z\d]{1,32}$/.test(name) && /^.{1,100}$/s.test(description), "command");
      this.commands = body;
      return body;
    },
    "GET /gateway/bot": () => ({
      url: this.#socketUrl,
      session_start_limit: { remaining: this.startsLeft, reset_after: 3_600_000 },
    }),
    "GET /guilds/*": () => this.#guild(),
    "GET /guilds/*/audit-logs": () => {
      this.#permit(7);
      return { audit_log_entries: [{ user_id: this.#joined.by.id, target_id: BOT.id }], users: [this.#joined.by] };
    },
    "GET /guilds/*/members/*": (_, [, id]) => this.#member(id),
    "PATCH /guilds/*/members/*": ({ body: { communication_disabled_until: end } }, [, id]) => {
      this.#permit(BIT.timeOut, undefined, id);
      valid(!(Date.parse(end) > Date.now() + 28 * 86_400_000), "communication_disabled_until");
      if (end) this.timedOut.set(id, end);
      else this.timedOut.delete(id);
    },
    "PUT /guilds/*/bans/*": (_, [, id]) => {
      this.#permit(BIT.ban, undefined, id);
      this.banned.add(id);
    },
    "DELETE /guilds/*/bans/*": (_, [, id]) => void need(this.banned.delete(id), 404, 10026, "Unknown Ban"),
    "GET /channels/*": (_, [id]) => ({ ...this.#channel(id), messages: undefined }),
    "POST /channels/*/typing": (_, [id]) => void this.#channel(id),
    "POST /channels/*/messages": (call, [id], headers) => this.#signed(this.#send(this.#channel(id), call, headers)),
    "GET /channels/*/messages": ({ query: { limit = 50, before = 2n ** 64n, after } }, [id]) => {
      valid(limit <= 100, "limit");
      const channel = this.#channel(id);
      const all = channel.type === 1 || this.#may(BIT.history, channel) ? channel.messages : [];
      const page = after
        ? all.filter((message) => BigInt(message.id) > BigInt(after)).slice(0, limit)
        : all.filter((message) => BigInt(message.id) < BigInt(before)).slice(-limit);
      return page.reverse().map((message) => this.#signed(message));
    },
    "GET /channels/*/messages/*": (_, [channel, id]) => this.#signed(this.#message(this.#channel(channel), id)),
    "PATCH /channels/*/messages/*": ({ body }, [channel, id]) => {
      const message = this.#message(this.#channel(channel), id);
      need(message.author.id === BOT.id, 403, 50005, "Cannot edit a message authored by another user");
      checkMessage(body, undefined);
      this.pings.push(...pingedBy(body));
      this.edit(Object.assign(message, body), body.content.trim());
      return this.#signed(message);
    },
    "DELETE /channels/*/messages/*": (_, [channelId, id]) => {
      const channel = this.#channel(channelId);
      const message = this.#message(channel, id);
      if (message.author.id !== BOT.id) {
        need(channel.guild_id, 403, 50003, "Cannot execute action on a DM channel");
        this.#permit(BIT.delete, channel);
      }
      this.remove(message);
    },
    "PUT /channels/*/messages/*/reactions/*/@me": (_, [channel, id, emoji]) => {
      need(/^\p{RGI_Emoji}$/v.test(decodeURIComponent(emoji)), 400, 10014, "Unknown Emoji");
      this.#message(this.#channel(channel), id).reaction = decodeURIComponent(emoji);
    },
    "PUT /channels/*/messages/pins/*": (_, [channel, id]) => {
      this.#permit(BIT.pin, this.#channel(channel));
      this.pins.add(this.#message(this.#channel(channel), id).id);
    },
    "DELETE /channels/*/messages/pins/*": (_, [, id]) => void this.pins.delete(id),
    "POST /channels/*/polls/*/expire": (_, [channel, id]) => {
      const message = this.#message(this.#channel(channel), id);
      need(!message.poll.results, 400, 520001, "Poll expired");
      const answer_counts = message.votes.flatMap(({ size }, n) => (size ? { id: n + 1, count: size } : []));
      message.poll.results = { is_finalized: true, answer_counts };
      this.edit(message);
      return this.#signed(message);
    },
    "POST /interactions/*/*/callback": ({ body }, [, token]) => {
      const interaction = this.#interactions.get(token);
      need(!interaction.answer, 400, 40060, "Interaction has already been acknowledged");
      need(performance.now() - interaction.at < 3000, 404, 10062, "Unknown interaction");
      valid({ 2: [4, 5, 9], 3: [4, 5, 6, 7, 9], 5: [4, 5, 6, 7] }[interaction.type].includes(body.type), "type");
      valid(body.type !== 9 || body.data.title.length <= 45, "title");
      Object.assign(interaction, { answer: body, original: body.type === 5 ? { flags: LOADING } : undefined });
    },
    "DELETE /webhooks/*/*/messages/@original": (_, [, token]) => {
      this.#answered(token).original = undefined;
    },
    "POST /webhooks/*/*": ({ body }, [, token]) => {
      checkMessage(body, undefined);
      this.pings.push(...pingedBy(body));
      this.#answered(token).followUps.push({ ...rendered(body.content), isPrivate: Boolean(body.flags & EPHEMERAL) });
      return { id: this.#nextId() };
    },
  };
  #patterns = Object.keys(this.#routes).map(
    (route) => [new RegExp(`^${route.replaceAll("*", "([^/]+)")}$`), route] as const,
  );

  async #serve(request, response) {
    const { pathname, searchParams } = new URL(request.url, this.url);
    const raw = await buffer(request);
    if (pathname.startsWith("/files/")) {
      const bytes = searchParams.get("hm") === String(this.#signature) && this.#files.get(pathname.slice(7));
      return response.writeHead(bytes ? 200 : 404).end(bytes || "This content is no longer available.");
    }
    const { method, headers: given } = request;
    const call = { method, path: pathname.replace("/api/v10", ""), query: Object.fromEntries(searchParams), status: 0 };
    const headers = { "content-type": "application/json" };
    this.calls.push(call);
    let answer: unknown;
    try {
      need(given["user-agent"]?.startsWith("DiscordBot ("), 403, 40333, "internal network error");
      need(given.authorization === `Bot ${TOKEN}`, 401, 0, "401: Unauthorized");
      Object.assign(call, await readBody(raw, given["content-type"]));
      await this.before(call);
      const [pattern, route] = need(
        this.#patterns.find(([one]) => one.test(`${method} ${call.path}`)),
        404,
        0,
        "404: Not Found",
      );
      answer = this.#routes[route](call, pattern.exec(`${method} ${call.path}`).slice(1), headers);
      await this.after(call);
      call.status = answer ? 200 : 204;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      [call.status, answer] = [error.status, { message: error.message, code: error.code, ...error.more }];
    }
    response.writeHead(call.status, headers).end(JSON.stringify(answer));
  }
}

async function readBody(raw: Buffer, type = "") {
  if (!raw.length) return {};
  if (type === "application/json") return { body: JSON.parse(raw.toString()) };
  valid(type.startsWith("multipart/form-data"), "content-type");
  const form = await new Response(raw, { headers: { "content-type": type } }).formData();
  const file = form.get("files[0]");
  const bytes = Buffer.from(await file.arrayBuffer());
  return { body: JSON.parse(form.get("payload_json")), file: { name: file.name, type: file.type, bytes } };
}
