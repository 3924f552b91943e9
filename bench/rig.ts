// The built bot as a process of its own, between the tests' stand-ins for Telegram and the model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { sleep, until } from "../test/support/helpers.ts";
import { FakeModel } from "../test/support/model.ts";
import { startPostgres } from "../test/support/postgres.ts";
import { FakeTelegram, group, MEMBER, TOKEN, user } from "../test/support/telegram.ts";

async function listen(handler) {
  const server = createServer(async (request, response) =>
    handler(Object.assign(request, { body: await buffer(request) }), response),
  );
  server.keepAliveTimeout = 600_000;
  await once(server.listen(0, "127.0.0.1", 4096).unref(), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const residentMb = ({ pid }) =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

/** With `workers`, that many processes share a PostgreSQL of their own. */
export async function startRig(chatCount: number, workers = 0) {
  const postgres = workers ? await startPostgres() : undefined;
  const [telegram, model] = [new FakeTelegram(), new FakeModel()];
  const chats = Array.from({ length: chatCount }, (_, n) => group(n + 1));
  const dir = mkdtempSync(join(tmpdir(), "skald-bench-"));
  const modelUrl = await listen(model.handler);
  const off = "TELEGRAM_CHAT_RATE TELEGRAM_GLOBAL_RATE USER_TURNS_PER_MINUTE".split(" ").map((key) => [key, "0"]);
  const roomy = ["GROUP", "USER", "TOTAL"].map((holder) => [`${holder}_DAILY_TOKENS`, "1000000000"]);
  const env = {
    ...Object.fromEntries([...off, ...roomy]),
    PATH: process.env.PATH,
    DATA_DIR: dir,
    BOT_TOKEN: TOKEN,
    TELEGRAM_API_ROOT: await listen(telegram.handler),
    DATABASE_URL: postgres?.url,
    GROUP_ACCESS: "open",
    MAX_CONCURRENT_TURNS: String(Math.min(chatCount, 1000)),
    LLM_API_BASE: modelUrl,
    LLM_MODEL: "bench",
    // Set so that every bundled tool is offered. None is called.
    TAVILY_API_BASE: modelUrl,
    TAVILY_API_KEY: "tvly-unused",
    IMAGE_GEN_API_BASE: modelUrl,
    IMAGE_GEN_MODEL: "unused",
    SANDBOX_PROVIDER: "local",
    LOCAL_SANDBOX_ISOLATION: "none",
  };

  const waiting = new Map<number, () => void>();
  telegram.intercept = (method, params) =>
    method === "sendMessage" && waiting.get(params.reply_parameters?.message_id)?.();
  const launched = performance.now();
  const options = { cwd: dir, env, stdio: ["ignore", "ignore", "inherit"] };
  const bots = Array.from({ length: workers || 1 }, () =>
    spawn(process.execPath, [resolve("dist/skald.js"), "start"], options),
  );
  const firstPoll = await until("the first poll", () => telegram.calls.find(({ method }) => method === "getUpdates"));
  let said = 0;

  const rig = {
    telegram,
    model,
    chats,
    startMs: firstPoll.at - launched,
    modelDelay: 0,
    residentMb: () => Math.round(bots.reduce((sum, bot) => sum + residentMb(bot), 0)),
    talk: (chat) =>
      telegram.say(chat, user(200 + (++said % 7)), `remark ${said}: the bus came at ${said % 24} and 晚饭又是面条`),
    /** Resolves with the milliseconds from a mention to its answer. */
    ask(chat) {
      const began = performance.now();
      const { message_id } = telegram.mention(chat, MEMBER, `any news of parcel${++said}?`);
      return new Promise<number>((answered) => {
        waiting.set(message_id, () => {
          waiting.delete(message_id);
          answered(performance.now() - began);
        });
      });
    },
    async stop() {
      await Promise.all(bots.map((bot) => bot.kill("SIGKILL") && once(bot, "exit")));
      await postgres?.remove();
      rmSync(dir, { recursive: true });
    },
  };
  model.script = async () => {
    if (rig.modelDelay) await sleep(rig.modelDelay);
    return { text: "Nothing yet." };
  };
  return rig;
}
