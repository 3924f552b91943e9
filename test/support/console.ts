// The console's API on a real bot, as a script or a browser calls it.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { scratchDir, until } from "./helpers.ts";
import { ADMIN, direct } from "./telegram.ts";
import { A, World } from "./world.ts";

export const ACCESS_TOKEN = "the-access-token-of-the-tests";

/** A free one from below those that the system hands out, so that nothing takes it before or between starts. */
export async function lastingPort(): Promise<number> {
  const port = randomInt(20_000, 32_000);
  const probe = createServer().listen(port, "127.0.0.1");
  return once(probe, "listening").then(() => once(probe.close(), "close").then(() => port), lastingPort);
}

export function passTime(ms: number) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

export class Client {
  constructor(
    readonly url: string,
    readonly headers: Record<string, string> = {},
  ) {}

  with(headers: object) {
    return new Client(this.url, { ...this.headers, ...headers });
  }

  /** Such as `call("PUT /chats/1/tools/x", { enabled: true })`. Bytes are sent as a file. */
  raw(line: string, body?: unknown, more = {}) {
    const [, method, path] = /^(\w+) (.*)$/s.exec(line);
    const isFile = body instanceof Uint8Array || body instanceof ReadableStream;
    const type = body === undefined ? {} : { "content-type": isFile ? "application/octet-stream" : "application/json" };
    const request = { method, headers: { ...type, ...this.headers }, body: isFile ? body : JSON.stringify(body) };
    return fetch(`${this.url}/api${path}`, { ...request, duplex: "half", ...more });
  }

  /** The status, the text, and the fields of its JSON, which of an upload is the last line. */
  async call(line: string, body?: unknown) {
    const response = await this.raw(line, body);
    const [text, { status, headers }] = [await response.text(), response];
    const json = headers.get("content-type")?.includes("json") && JSON.parse(text.trim().split("\n").at(-1));
    return { ...json, status, text, headers };
  }

  async ok(line: string, body?: unknown) {
    const answer = await this.call(line, body);
    if (answer.status >= 300 || answer.error) throw new Error(`${line}: ${answer.status} ${answer.text}`);
    return answer;
  }

  async items(path: string) {
    return (await this.ok(`GET ${path}`)).items;
  }

  /** Returns a client that holds the cookie. */
  async signIn(code: string) {
    const { headers } = await this.ok("POST /session", { code });
    return this.with({ cookie: headers.get("set-cookie").split(";")[0] });
  }
}

export const codeIn = (text: string) => /#code=([\w-]+)/.exec(text)?.[1];

export function clientsAt(url: string) {
  return {
    operator: new Client(url, { authorization: `Bearer ${ACCESS_TOKEN}` }),
    stranger: new Client(url, { origin: new URL(url).origin }),
  };
}

/** A bot with its console on, not yet started. The keys in `file` move from the environment to a config file. */
export async function consoleWorld({ env = {}, file = {}, plugins = [] } = {}) {
  const [port, CONFIG_FILE] = [await lastingPort(), join(scratchDir(), "config.json")];
  const panel = { WEB_PANEL_ENABLED: true, WEB_PANEL_PORT: port, WEB_PANEL_ACCESS_TOKEN: ACCESS_TOKEN };
  const world = await World.create({ ...panel, CONFIG_FILE, SKALD_PROBE_PORTS: 0, ...env }, plugins);
  const written = {};
  /** `true` keeps the value that the environment had. */
  function writeFile(keys: object) {
    for (const [key, value] of Object.entries(keys)) {
      written[key] = value === true ? world.env()[key] : value;
      world.config[key] = undefined;
    }
    writeFileSync(CONFIG_FILE, JSON.stringify(written));
  }
  writeFile(file);
  const { operator, stranger } = clientsAt(`http://127.0.0.1:${port}`);

  /** The bot's answer to someone who has pressed a group's Console button, or without a group, sent /console. */
  async function askForLink(from = ADMIN, chat = undefined) {
    const before = world.telegram.in(direct(from)).length;
    world.telegram.say(direct(from), from, chat ? `/start console${chat.id}` : "/console");
    return (await until("an answer", () => world.telegram.in(direct(from))[before])).text;
  }

  /** The bot knows a group once it has heard from it. */
  async function adminOf(chat = A, from = ADMIN) {
    await world.send(chat, from, "/console");
    return stranger.signIn(codeIn(await askForLink(from, chat)));
  }

  return { world, operator, stranger, writeFile, askForLink, adminOf };
}

export async function startConsole(options = {}) {
  const rig = await consoleWorld(options);
  await rig.world.start();
  return rig;
}
