// The real bot, on the real grammY and openai clients, between stand-ins for Telegram and the model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import { platformsOf } from "../../src/app/channels.ts";
import { runApp } from "../../src/app/index.ts";
import { loadSetup } from "../../src/app/setup.ts";
import { readSources } from "../../src/config/load.ts";
import { scratchDir, serve, until } from "./helpers.ts";
import { FakeModel } from "./model.ts";
import { createDatabase } from "./postgres.ts";
import { FakeTelegram, group, MEMBER, OPERATOR, TOKEN } from "./telegram.ts";

export const MODEL_KEY = "sk-operator-model-key-0001";
const PROGRAM = resolve("dist/skald.js");
export const [A, B] = [group(1), group(2)];

/** Runs the built executable in a folder, with nothing of the test's own environment. */
export function runSkald(args: string[], env: object, cwd: string, program = PROGRAM) {
  const child = spawn(process.execPath, [program, ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
  });
  const run = { child, stdout: "", stderr: "", exit: once(child, "close").then(([code]) => code) };
  child.stdout.on("data", (data) => Object.assign(run, { stdout: run.stdout + data }));
  child.stderr.on("data", (data) => Object.assign(run, { stderr: run.stderr + data }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await run.exit;
  });
  return run;
}

export class World {
  telegram = new FakeTelegram();
  model = new FakeModel();
  dataDir = scratchDir();
  telegramUrl = "";
  modelUrl = "";
  /** What `launch` runs. */
  program = PROGRAM;
  /** The log of the bot that runs in this process. */
  log = "";
  #stop = async () => {};
  #turns = 0;

  constructor(
    /** Config keys; `undefined` unsets a default. Changes take effect at the next start. */
    public config: object,
    public plugins = [],
  ) {}

  /** The stand-ins, with no bot running yet. In the project "postgres", its data is on a real PostgreSQL. */
  static async create(config = {}, plugins = []) {
    const world = new World(config, plugins);
    world.telegramUrl = await serve(world.telegram.handler);
    world.modelUrl = await serve(world.model.handler);
    const server = inject("postgres");
    if (server) world.config = { DATABASE_URL: await createDatabase(server), ...config };
    onTestFinished(async () => {
      await world.stop();
      expect(world.model.faults).toEqual([]);
    });
    return world;
  }

  static async start(config = {}, plugins = []) {
    const world = await World.create(config, plugins);
    await world.start();
    return world;
  }

  env(more = {}) {
    const all = {
      DATA_DIR: this.dataDir,
      BOT_TOKEN: TOKEN,
      TELEGRAM_API_ROOT: this.telegramUrl,
      TELEGRAM_CHAT_RATE: 0,
      TELEGRAM_GLOBAL_RATE: 0,
      USER_TURNS_PER_MINUTE: 0,
      ADMIN_IDS: OPERATOR.id,
      ALLOWED_CHAT_IDS: [A.id, B.id],
      LLM_API_BASE: `${this.modelUrl}/v1`,
      LLM_API_KEY: MODEL_KEY,
      LLM_MODEL: "test-model",
      ...this.config,
      ...more,
    };
    return Object.fromEntries(
      Object.entries(all).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]])),
    );
  }

  #polling() {
    const polls = this.telegram.callsTo("getUpdates").length;
    return () => this.telegram.callsTo("getUpdates").length > polls;
  }

  setup() {
    const output = { write: (line: string) => Object.assign(this, { log: this.log + line }) };
    return loadSetup(() => readSources({ env: this.env(), cwd: this.dataDir }), { output, plugins: this.plugins });
  }

  /** Starts the bot in this process. */
  async start() {
    const setup = await this.setup();
    const channels = await platformsOf(setup);
    const controller = new AbortController();
    const isPolling = this.#polling();
    let ended = false;
    const running = runApp(setup, { channels, signal: controller.signal });
    const settled = Promise.allSettled([running]).then(() => {
      ended = true;
    });
    this.#stop = async () => {
      controller.abort();
      await settled;
    };
    const [first] = channels;
    const isListening = () => first.isListening || (first.ownSocket && first.isReceiving?.());
    await until("the first poll", () => ended || isPolling() || isListening());
    if (ended) await running;
  }

  /** Starts the built bot as a process of its own, for tests that kill it. */
  launch(more = {}) {
    const run = runSkald(["start"], this.env(more), this.dataDir, this.program);
    const kill = (signal: NodeJS.Signals = "SIGKILL") => run.child.kill(signal) && run.exit;
    return Object.assign(run, { kill });
  }

  /** The same, and waits until it polls. */
  async spawn(more = {}) {
    const isPolling = this.#polling();
    const run = this.launch(more);
    await until("the first poll", () => {
      if (run.child.exitCode !== null) throw new Error(`the bot exited: ${run.stderr}`);
      return isPolling();
    });
    return run;
  }

  stop() {
    return this.#stop();
  }

  async restart(config = {}) {
    await this.stop();
    Object.assign(this.config, config);
    await this.start();
  }

  /** Waits for a message of the bot's that holds the text. */
  sees(chat, text: string | RegExp, seconds?: number) {
    const shows = (message) => (typeof text === "string" ? message.text.includes(text) : text.test(message.text));
    return until(`"${text}" in chat ${chat.id}`, () => this.telegram.in(chat).find(shows), seconds);
  }

  /** Says something, such as a command, and returns the bot's first reply to it, which may be a preview. */
  send(chat, from, text: string, extra = {}) {
    const { message_id } = this.telegram.say(chat, from, text, extra);
    return until(`a reply to "${text}"`, () => this.telegram.sent.find((message) => message.replyTo === message_id));
  }

  /** Presses the newest button whose label holds the text. Returns the toast, once the press has had its effect. */
  async press(chat, label: string, from) {
    const find = (message) => message.buttons.find((button) => button.text.includes(label));
    const message = await until(`a "${label}" button`, () => this.telegram.in(chat).findLast(find));
    const id = this.telegram.press(message, find(message).callback_data, from);
    const answer = () => this.telegram.callsTo("answerCallbackQuery").find((call) => call.callback_query_id === id);
    return (await until("the press to be answered", answer)).text;
  }

  /** Sends /forgetme and confirms it. */
  async forget(chat, from, extra = {}) {
    await this.send(chat, from, "/forgetme", extra);
    await this.press(chat, "Confirm", from);
  }

  /** One turn in which the model makes the calls, if any, and then answers. Replaces the script; returns the last request. */
  async turn(chat, { text = "go on", calls = undefined, from = MEMBER, extra = {}, seconds = undefined } = {}) {
    const mark = `Answer ${++this.#turns}.`;
    let last = this.model.requests[0];
    this.model.script = (request) => {
      if (!request.question.includes("<context>Now:")) return { text: "A background answer." };
      last = request;
      return calls && !request.results.length ? { calls } : { text: mark };
    };
    this.telegram.mention(chat, from, text, extra);
    await this.sees(chat, mark, seconds);
    return last;
  }

  ask(chat, text: string, options = {}) {
    return this.turn(chat, { text, ...options });
  }

  /** One turn with one tool call. Returns the result that the model got. */
  async call(chat, tool: string, args: object, options = {}): Promise<string> {
    return (await this.turn(chat, { calls: [[tool, args]], ...options })).results[0];
  }
}
