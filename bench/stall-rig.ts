// The built bot with the probe in it, and the ways in which people reach it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { freePort, listenWith, PNG, sendJson, sleep, until } from "../test/support/helpers.ts";
import { FakeModel } from "../test/support/model.ts";
import { ADMIN, FakeTelegram, group, MEMBER, OPERATOR, TOKEN } from "../test/support/telegram.ts";
import { BOOK } from "./stall-data.ts";

const [CONSOLE_TOKEN, PATIENCE] = ["the token of the benchmark", 900];
export const CHAT = group(1);

function services(model: FakeModel) {
  return listenWith((request, response) => {
    if (request.url.includes("images"))
      return sendJson(response, 200, { data: [{ b64_json: PNG.toString("base64") }] });
    if (request.url.includes("search")) return sendJson(response, 200, { results: [], images: [] });
    if (request.url.includes("book")) return response.end(BOOK);
    if (request.url.includes("page")) return response.end("A page of some words. ".repeat(20_000));
    return model.handler(request, response);
  });
}

export async function startBot(dir: string) {
  const [telegram, model, port] = [new FakeTelegram(), new FakeModel(), await freePort()];
  // No update of an earlier run is taken for a repeat, and no message for an old one.
  const run = Math.floor(Date.now() / 1000) % 100_000;
  telegram.continueFrom({ updates: { length: run * 100 } }, 2_000_000 + run * 100);
  telegram.admins.add(telegram.me.id);
  const { origin } = await services(model);
  const env = {
    ...Object.fromEntries(["GROUP", "USER", "TOTAL"].map((holder) => [`${holder}_DAILY_TOKENS`, "100000000000"])),
    ...{ TELEGRAM_CHAT_RATE: "0", TELEGRAM_GLOBAL_RATE: "0", USER_TURNS_PER_MINUTE: "0" },
    ...{
      BOT_TOKEN: TOKEN,
      TELEGRAM_API_ROOT: (await listenWith(telegram.handler)).origin,
      ADMIN_IDS: `${OPERATOR.id}`,
    },
    ...{ LLM_API_BASE: origin, LLM_MODEL: "bench", TAVILY_API_BASE: origin, TAVILY_API_KEY: "tvly-bench" },
    ...{ IMAGE_GEN_API_BASE: origin, IMAGE_GEN_MODEL: "bench", PRIVATE_NETWORK_ALLOWLIST: origin },
    ...{ SANDBOX_PROVIDER: "local", LOCAL_SANDBOX_ISOLATION: "none", PATH: process.env.PATH, DATA_DIR: dir },
    ...{ WEB_PANEL_ENABLED: "true", WEB_PANEL_PORT: `${port}`, WEB_PANEL_ACCESS_TOKEN: CONSOLE_TOKEN },
    ADD_RESOURCE_TOOL_ENABLED: "true",
    HTTP_PORT: `${await freePort()}`,
  };
  const command = ["--import", resolve("bench/stall-probe.mjs"), resolve("dist/skald.js"), "start"];
  const child = spawn(process.execPath, command, { cwd: dir, env, stdio: ["ignore", "ignore", "inherit", "ipc"] });
  const exit = once(child, "exit");
  process.once("exit", () => child.kill("SIGKILL"));
  const waitFor = (what: string, check) => until(what, async () => (await check()) || sleep(50), PATIENCE);
  await waitFor("the first poll", () => telegram.callsTo("getUpdates").length);

  let [calls, results] = [undefined, []];
  model.script = (request) => {
    model.requests.length = 0;
    if (!request.tools.length) return { text: "- A summary." };
    if (calls && !request.results.length) return { calls };
    results = request.results;
    return { text: "An answer." };
  };

  const bot = {
    telegram,
    waitFor,
    origin,
    metrics: async () => (await fetch(`http://127.0.0.1:${env.HTTP_PORT}/metrics`)).text(),
    async probe(order: string) {
      child.send(order);
      return (await once(child, "message"))[0];
    },
    /** Waits until the work in the background has ended too. */
    async rest() {
      for (let before = -1, now = 0; now - before > 0; await sleep(250))
        [before, now] = [now, (await bot.probe("look")).ran];
    },
    /** Returns the bot's next message. */
    async say(text: string, from = MEMBER, extra = {}, chat = CHAT) {
      const before = telegram.sent.length;
      telegram.say(chat, from, text, extra);
      await until(text, () => telegram.sent[before], 60);
      await bot.rest();
      return telegram.sent.at(-1);
    },
    /** Returns what the tools gave. */
    async ask(text: string, toCall = undefined, from = ADMIN, extra = {}) {
      [calls, results] = [toCall, undefined];
      await bot.say(`@${telegram.me.username} ${text}`, from, extra);
      return (await waitFor("the answer", () => results)).join();
    },
    async press(message, label: string, from = ADMIN) {
      const button = message.buttons.find(({ text }) => text.includes(label));
      const id = telegram.press(message, button.callback_data, from);
      await waitFor(label, () => telegram.callsTo("answerCallbackQuery").some((one) => one.callback_query_id === id));
      await bot.rest();
      return message;
    },
    /** The end of the answer, which may be long. */
    async call(path: string, method = "GET", body = undefined) {
      const isFile = body instanceof Uint8Array;
      const type = isFile ? "application/octet-stream" : "application/json";
      const headers = { authorization: `Bearer ${CONSOLE_TOKEN}`, "content-type": type };
      const sent = { method, headers, body: isFile ? body : JSON.stringify(body) };
      const response = await fetch(`http://127.0.0.1:${port}/api${path}`, sent);
      let end = Buffer.alloc(0);
      for await (const chunk of response.body ?? []) end = Buffer.concat([end, chunk]).subarray(-2000);
      if (!response.ok) throw new Error(`${path}: ${end}`);
      return end.toString();
    },
    stop: () => child.kill() && exit,
  };
  return bot;
}
