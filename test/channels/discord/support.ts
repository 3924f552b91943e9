import { onTestFinished } from "vitest";
import { open } from "../../../src/channels/discord/index.ts";
import { openSocket } from "../../../src/lib/net/socket.ts";
import { until } from "../../support/helpers.ts";
import { World } from "../../support/world.ts";
import { stateInMemory } from "../contract.ts";
import { FakeDiscord, MEMBER, OWNER, ROOM, SERVER, TOKEN } from "./fake-discord.ts";

export const TO_ROOM = { chat: ROOM.id, kind: "group" };

export async function startDiscord() {
  const discord = await FakeDiscord.start();
  onTestFinished(() => discord.close());
  return discord;
}

export function accessTo(discord, more = {}) {
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const guardedFetch = () => Promise.reject(new Error("the guard was asked"));
  return { url: discord.env.DISCORD_API_ROOT, token: TOKEN, log, fetch, openSocket, guardedFetch, ...more };
}

/** The channel as a process has it that does not listen. */
export async function connected(discord, state = stateInMemory(), access = {}) {
  const channel = open(accessTo(discord, access));
  await channel.connect(AbortSignal.timeout(30_000), state);
  return channel;
}

/** The channel alone, with a state that outlives it. As in the inbox, an event that comes again is left out. */
export class Rig {
  state = stateInMemory();
  events = [];
  /** Runs before a batch is stored. */
  onBatch = (_batch): unknown => undefined;
  channel;
  ended: Promise<void>;
  #stop = new AbortController();

  constructor(readonly discord: FakeDiscord) {
    onTestFinished(() => this.stop());
  }

  static async start() {
    const rig = new Rig(await startDiscord());
    await rig.start();
    return rig;
  }

  async listen(access = {}) {
    this.#stop = new AbortController();
    this.channel = await connected(this.discord, this.state, access);
    this.ended = this.channel.listen(async (batch, changes = {}) => {
      await this.onBatch(batch);
      await this.state.save(changes);
      for (const event of batch)
        if (!event.key || !this.events.some(({ key }) => key === event.key)) this.events.push(event);
    }, this.#stop.signal);
    this.ended.catch(() => {});
  }

  async start(access = {}) {
    await this.listen(access);
    await until("a session", () => this.channel.isReceiving() && this.state.values.has("session"));
  }

  async stop() {
    this.#stop.abort();
    await Promise.allSettled([this.ended]);
  }

  /** Stops, for so long that the session is over. */
  async stopForLong() {
    await this.stop();
    this.discord.gateway.expire();
    this.state.values.delete("starts");
  }

  async hear(act: () => unknown) {
    const before = this.events.length;
    await act();
    return until("an event", () => this.events[before]);
  }

  async read(...said: Parameters<FakeDiscord["say"]>) {
    return (await this.hear(() => this.discord.say(...said))).event.message;
  }

  get texts() {
    return this.events.flatMap(({ event }) => event?.message?.text ?? []);
  }

  hears(text: string) {
    return until(`"${text}"`, () => this.texts.includes(text));
  }
}

/** The whole bot, with the server allowed and its owner as an operator. */
export async function startBot(config = {}) {
  const discord = await startDiscord();
  discord.rate.count = 1000;
  const ids = { ALLOWED_CHAT_IDS: `discord:${SERVER}`, ADMIN_IDS: `discord:${OWNER.id}` };
  const world = await World.start({ ...discord.env, ...ids, ...config });
  await until("the bot to be online", () => discord.gateway.isOnline && discord.commands.length);
  const sees = (text: string, channel = ROOM) =>
    until(`"${text}"`, () => discord.shown(channel).find((message) => message.text.includes(text)));
  let turns = 0;

  /** One turn, with these calls. Returns the model's last request. */
  async function ask(text: string, { from = MEMBER, channel = ROOM, calls = undefined, ...more } = {}) {
    const mark = `Answer ${++turns}.`;
    world.model.script = ({ results }) => (calls && !results.length ? { calls } : { text: mark });
    discord.mention(channel, from, text, more);
    await sees(mark, channel);
    return world.model.requests.findLast(({ question }) => question.includes("<context>Now:"));
  }

  /** Presses the newest button whose label holds the text. */
  async function press(label: string, from, channel = ROOM) {
    const find = ({ buttons }) => buttons.find((button) => button.label.includes(label));
    const message = await until(`a "${label}" button`, () => discord.shown(channel).findLast(find));
    const interaction = discord.press(message, find(message), from);
    await until("the press to be answered", () => interaction.answer);
    return interaction;
  }

  return { discord, world, sees, ask, press };
}
