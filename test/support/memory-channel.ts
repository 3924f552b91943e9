// A platform in memory, brought by a plugin as an outside one would be. It refuses what is past its own limits.
import { once } from "node:events";
import { DeliveryError, parseCommand } from "skald-bot/plugin";
import { until } from "./helpers.ts";
import { World } from "./world.ts";

export const [ROOT, BOSS, MEI, YUN] = ["root", "boss", "mei", "yun"];
const UNPACED = { count: 0, ms: 0 };

export class MemoryChannel {
  /** The bot's messages, with edits applied: `{ id, chat, kind, topic, replyTo, text, keyboard, file, deleted }`. */
  sent = [];
  admins = new Set([BOSS]);
  files = new Map();
  toasts = [];
  limits = { textChars: 1000, fileBytes: 2 ** 20, chatRate: UNPACED, overallRate: UNPACED };
  can = {};
  ownSocket = false;
  /** Runs before each connect and send. It may wait or throw. */
  intercept = (_call: string, _to?) => undefined as unknown;
  #accept = undefined;
  #lastId = 0;

  constructor(
    readonly name = "mem",
    capabilities: string[] = [],
  ) {
    const all = {
      edit: async (to, id, { text }, { keyboard }) => void Object.assign(this.#own(to, id), { text, keyboard }),
      delete: async (to, id) => void Object.assign(this.#own(to, id), { deleted: true }),
      buttons: { answer: async (_id, toast) => void this.toasts.push(toast) },
    };
    for (const capability of capabilities) this.can[capability] = all[capability];
  }

  get plugin() {
    return { name: `via_${this.name}`, channel: () => this, setup: () => ({}) };
  }

  get isListening() {
    return this.#accept !== undefined;
  }

  #own({ chat }, id) {
    const message = this.sent.find((one) => one.id === id && one.chat === chat && !one.deleted);
    if (!message) throw new DeliveryError({ kind: "refused" }, "no such message");
    return message;
  }

  async connect() {
    await this.intercept("connect");
    return { id: "bot", name: "Skald", username: "skald" };
  }

  async listen(accept, signal) {
    this.#accept = accept;
    if (!signal.aborted) await once(signal, "abort");
    this.#accept = undefined;
  }

  async send(to, content, { replyTo, keyboard } = {}) {
    await this.intercept("send", to);
    if (content.text?.length > this.limits.textChars || content.bytes?.length > this.limits.fileBytes)
      throw new DeliveryError({ kind: "refused" }, "too large");
    if (keyboard && !this.can.buttons) throw new DeliveryError({ kind: "refused" }, "there are no buttons here");
    const id = `$out:${++this.#lastId}`;
    this.sent.push({ id, ...to, replyTo, keyboard, text: content.text ?? "", file: content.bytes && content });
    return id;
  }

  async isAdmin(_chat, user) {
    return this.admins.has(user);
  }

  async download({ fileId }) {
    return this.files.get(fileId) ?? Promise.reject(new Error("There is no such file."));
  }

  /** Resolves once the event is stored. A chat that has its sender's name is a private one. */
  async push(chat, from, event, where = {}) {
    const accept = await until("the channel to listen", () => this.#accept);
    const kind = chat === from ? "private" : "group";
    await accept([{ key: `${++this.#lastId}`, chat, kind, title: chat, ...where, event }]);
  }

  /** `@skald` mentions the bot. `replyTo` is one of its messages. Returns the message's id. */
  async say(chat, from, text, { replyTo = undefined, where = {}, ...more } = {}) {
    const message = {
      id: `$in:${++this.#lastId}`,
      date: Date.now(),
      sender: { id: from, name: from, kind: "user" },
      text,
      attachments: [],
      mentionsMe: text.includes("@skald"),
      command: parseCommand(text, "skald"),
      replyTo: replyTo && {
        ...replyTo,
        sender: { id: "bot", name: "Skald", kind: "bot" },
        attachments: [],
        fromMe: true,
      },
      ...more,
    };
    await this.push(chat, from, { type: "message", message, edited: more.edited }, where);
    return message.id;
  }

  in(chat) {
    return this.sent.filter((message) => message.chat === chat && !message.deleted);
  }

  sees(chat, text, seconds = undefined) {
    return until(
      `"${text}" in ${chat}`,
      () => this.in(chat).findLast((message) => message.text.includes(text)),
      seconds,
    );
  }

  /** Sends /forgetme and confirms it. Returns the bot's last word on it. */
  async forget(chat, from) {
    return this.ask(chat, from, "1", { replyTo: await this.ask(chat, from, "/forgetme") });
  }

  /** Says something, and returns the bot's next new message in that chat. */
  async ask(chat, from, text, more = {}) {
    const before = this.in(chat).length;
    await this.say(chat, from, text, more);
    return until(`an answer to "${text}"`, () => this.in(chat)[before]);
  }
}

/** The number in front of a label in a numbered menu. */
export function numberOf({ text }, label: string) {
  return text
    .match(/\[\d+\] [^[\n]*/g)
    .find((entry) => entry.includes(label))
    .match(/\d+/)[0];
}

/** A bot with no Telegram, on which the groups "club" and "choir" are allowed. */
export async function inMemory(config = {}, plugins = [], channel = new MemoryChannel()) {
  const access = { BOT_TOKEN: undefined, ADMIN_IDS: `mem:${ROOT}`, ALLOWED_CHAT_IDS: "mem:club,mem:choir" };
  return { world: await World.start({ ...access, ...config }, [channel.plugin, ...plugins]), channel };
}

/** A plugin named "extra" with these parts. */
export const withParts = (parts) => [{ name: "extra", setup: () => parts }];
